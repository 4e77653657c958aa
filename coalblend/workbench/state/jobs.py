"""One study at a time, on a thread of its own, so that it outlives the page that started it."""

import logging
import threading
from dataclasses import dataclass, field

from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.studies import Kind, Study
from fuels.errors import Code, Fault, InputError
from scenarios.studies.results.base import Result

logger = logging.getLogger("coalblend.workbench")


@dataclass(eq=False)
class Job:
    """It ends with a `result`, with `faults`, or with both if the result could not be saved."""

    study: Study
    inputs: Inputs
    basis: str
    message: str = "Starting"
    fraction: float | None = None
    result: Result | None = None
    faults: tuple[Fault, ...] = ()
    kept_as: str = ""
    cancel: threading.Event = field(default_factory=threading.Event)
    done: threading.Event = field(default_factory=threading.Event)

    def is_stale(self, inputs: Inputs) -> bool:
        return self.study.basis(inputs) != self.basis

    def listen(self, message: str, fraction: float | None) -> None:
        self.message = message
        self.fraction = fraction


def _slot(kind: Kind, inputs: Inputs) -> tuple[Kind, str, str | None]:
    return kind, inputs.scenario, None if kind == "cases" else inputs.case


class Jobs:
    """The running job, and the last result of each kind for each case."""

    def __init__(self) -> None:
        self.latest: Job | None = None
        self._results: dict[tuple[Kind, str, str | None], Job] = {}

    @property
    def running(self) -> Job | None:
        return self.latest if self.latest and not self.latest.done.is_set() else None

    def last(self, kind: Kind, inputs: Inputs) -> Job | None:
        return self._results.get(_slot(kind, inputs))

    def faults_on(self, inputs: Inputs) -> tuple[Fault, ...]:
        """Why the latest job failed, for as long as its inputs stand."""
        job = self.latest
        return job.faults if job and job.faults and job.inputs == inputs and not job.is_stale(inputs) else ()

    def of_scenario(self, scenario: str) -> list[Job]:
        return [job for job in list(self._results.values()) if job.inputs.scenario == scenario]

    def put(self, job: Job) -> None:
        self._results[_slot(job.study.kind, job.inputs)] = job

    def start(self, study: Study, inputs: Inputs) -> Job:
        if self.running:
            raise InputError(Code.CONFLICT, "Something is still being worked out.", "Wait for it, or press Cancel.")
        self.latest = job = Job(study, inputs, study.basis(inputs))
        threading.Thread(target=self._work, args=[job], daemon=True).start()
        return job

    def _work(self, job: Job) -> None:
        try:
            with job.inputs.plant.confined():
                job.result = job.study.work(job.inputs, {"progress": job.listen, "cancel": job.cancel})
        except InputError as error:
            job.faults = error.faults
            job.result = getattr(error, "result", None)
        except Exception as error:
            logger.exception("%s failed", job.study.title)
            job.faults = (Fault(Code.UNSUPPORTED, f"coalblend failed: {error!r}.", "Your edits are kept."),)
        if job.result is not None:
            self.put(job)
        job.done.set()

    def cancel(self) -> None:
        if job := self.running:
            job.cancel.set()
