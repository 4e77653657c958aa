"""What the planning functions share: opening the scenario, stopping early, and saving the run."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

lazy from pandas import DataFrame

from fuels.errors import Code, InputError
from optimizer.options import Listener, Method, SolverOptions, interruptible
from optimizer.threads import MAX_THREADS
from scenarios.files.document import CaseInput, Document, layer_of, open_document
from scenarios.files.layers import Layer, leaves
from scenarios.formulation.site import Site
from scenarios.runs.store import Inputs, check_unused, save_run
from scenarios.studies.results.base import Provenance, Result, Setting
lazy from coalblend.render.reports import write_reports
lazy from optimizer.startup import load_kernels

type TableLike = str | Path | DataFrame | Mapping[str, Any]
type Coals = TableLike | list[TableLike]
type ScenarioLike = str | Path | Mapping[str, Any] | DataFrame | Document | None
type Settings = Mapping[str, Any] | None


class SaveError(InputError):
    """The work was done, and could not be saved.

    Attributes:
        result: What the function would have returned.
    """

    result: Result


@contextmanager
def saving(result: Result) -> Iterator[None]:
    """An error within the block keeps the result."""
    try:
        yield
    except InputError as error:
        failure = SaveError.of(error.faults)
        failure.result = result
        raise failure from None


def _printable(value: Any) -> Any:
    """A table or a function from Python goes by the name of its type."""
    return json.loads(json.dumps(value, default=lambda own: type(own).__name__))


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of one call. `keys` are scenario keys that the function has parameters of its own for."""

    scenario: ScenarioLike
    coals: Coals | None
    models: Settings
    case: str | None
    set: Settings
    keys: Mapping[str, Any] = field(default_factory=dict)
    time_limit: float | None = None
    seed: int | None = None
    method: Method | None = None
    threads: int | None = None
    out: str | Path | None = None
    progress: Listener | None = None
    cancel: threading.Event | None = None

    def __post_init__(self) -> None:
        if self.out is not None:
            check_unused(Path(self.out))
        if self.threads is not None and not 1 <= self.threads <= MAX_THREADS:
            raise InputError(Code.INVALID, f"The number of threads must be from 1 to {MAX_THREADS}.")

    @cached_property
    def document(self) -> Document:
        solver = {"solver.time_limit": self.time_limit, "solver.seed": self.seed, "solver.method": self.method}
        given = {"coals": self.coals, "models": self.models, **solver, **self.keys}
        document = open_document({} if self.scenario is None and self.coals is not None else self.scenario)
        document = document.with_settings({key: value for key, value in given.items() if value is not None})
        return document.with_settings(self.set or {})

    @cached_property
    def input(self) -> CaseInput:
        return self.document.case(self.case)

    @cached_property
    def options(self) -> SolverOptions:
        solver = self.input.scenario.solver
        return SolverOptions(
            time_limit=solver.time_limit,
            seed=solver.seed,
            method=solver.method,
            gap=solver.gap_fraction,
            threads=self.threads,
            listener=self.progress,
            cancel=self.cancel or threading.Event(),
        )

    @contextmanager
    def solving(self) -> Iterator[SolverOptions]:
        """Within the block, Ctrl-C ends the work early and keeps what it has. Before it, there is nothing to keep."""
        load_kernels(self.options)
        with interruptible(self.options.cancel):
            yield self.options

    def sign(self, result: Result) -> None:
        """Note on the result what it was made from. Signed again, it keeps its time."""
        document = self.document
        case = document.spelling(self.case) if self.case else None
        given = {"coals": self.coals, "models": self.models} if self.scenario is not None else {}
        overrides = {key: own for key, own in given.items() if own is not None} | dict(self.set or {})
        edits = dict(document.edits) | dict(leaves(layer_of(overrides, Path.cwd(), {})))
        adjusted = dict(leaves({"adjust": document.layered(case).get("adjust") or {}}))
        result.provenance = replace(
            result.provenance or Provenance(),
            scenario=document.title,
            case=case,
            edits=[Setting(key, _printable(value)) for key, value in edits.items()],
            adjusted=[Setting(key, _printable(value)) for key, value in adjusted.items() if key not in edits],
        )

    def save(
        self,
        command: str,
        result: Result,
        site: Site,
        folder: Path | None = None,
        more: Layer | None = None,
        tables: Sequence[Any] = (),
    ) -> None:
        """Signed, and into `folder`, or else `out` if there is one.

        `more` holds further keys for its scenario, and `tables` further files to keep with it.
        """
        self.sign(result)
        if folder is None and self.out is None:
            return
        data, coals = site.case.data | (more or {}), site.yard.as_listed().names
        inputs = Inputs(
            command=command, case=self.case, data=data, solver=site.scenario.solver, yard=site.yard, tables=tables
        )
        with saving(result):
            save_run(folder or Path(self.out or ""), inputs, result, lambda draft: write_reports(draft, result, coals))
