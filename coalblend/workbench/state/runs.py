"""The plant's saved runs: keeping a result, and opening one again."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from coalblend.api.plant import compare
from coalblend.api.request import Request
from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.jobs import Job
from coalblend.workbench.state.plant import Plant, Stamp, stamp
from fuels.errors import Code, InputError
from fuels.files import read_bytes
from scenarios.files.saving import variations
from scenarios.formulation.site import site_of
from scenarios.runs.routine import dated_folder
from scenarios.runs.store import MAX_RESULT_MB, RUN, Record, Run, load_run
from scenarios.studies.results.base import Provenance, Result
from scenarios.studies.results.blends import Evaluation
from scenarios.studies.results.cases import WhatIf
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.plans import Plan
from scenarios.studies.results.schedules import Schedule

KINDS: dict[str, tuple[str, type[Result]]] = {
    "plan": ("Plan", Plan),
    "evaluate": ("Blend", Evaluation),
    "whatif": ("Cases", WhatIf),
    "pareto": ("Front", Front),
    "schedule": ("Schedule", Schedule),
}


@dataclass(frozen=True)
class Listed:
    """`name` is its folder, within the plant's."""

    name: str
    kind: str
    provenance: Provenance


@lru_cache(4096)
def _summary(record: Path, _: Stamp) -> tuple[str, Provenance]:
    own = Record.model_validate_json(read_bytes(record, MAX_RESULT_MB))
    return own.command, Run(record.parent.name, own, None).provenance


def listed_runs(plant: Plant) -> list[Listed]:
    """Newest first, with those that the command line saved in the plant's folder."""
    found = []
    for folder in (plant.folder, plant.runs, plant.what_ifs):
        for record in folder.glob(f"[!.]*/{RUN}"):
            with suppress(ValueError), plant.confined():
                command, provenance = _summary(record, stamp(record))
                kind = KINDS[command][0] if command in KINDS else command.capitalize()
                found.append(Listed(record.parent.relative_to(plant.folder).as_posix(), kind, provenance))
    return sorted(found, key=lambda own: (own.provenance.made, Path(own.name).name), reverse=True)


def reopened(plant: Plant, name: str) -> Result:
    with plant.confined():
        run = load_run(plant.folder / name)
    if run.record.command not in KINDS or not isinstance(run.result, dict):
        raise InputError(Code.UNSUPPORTED, "This kind of run is not shown here.", f"Open {name}/report.html.")
    result = run.parsed(KINDS[run.record.command][1])
    result.provenance = run.provenance
    return result


def compared(plant: Plant, names: list[str]) -> Result:
    """With the oldest first."""
    if len(names) < 2:
        raise InputError(Code.MISSING, "Tick two or more runs of one kind.")
    with plant.confined():
        return compare(*(plant.folder / own.name for own in reversed(listed_runs(plant)) if own.name in names))


def request_of(job: Job, inputs: Inputs) -> Request:
    every_case = job.study.kind == "cases"
    case, document = None if every_case else inputs.case, inputs.document(every_case)
    return Request(scenario=document, coals=None, models=None, case=case, set=None, keys=job.study.keys or {})


def keep(job: Job, inputs: Inputs) -> None:
    """A run holds copies of its inputs, so they must still be those that the result was made from."""
    if job.result is None or job.is_stale(inputs):
        raise InputError(Code.CONFLICT, "The inputs have changed since.", "Work it out again, and keep that.")
    request, plant = request_of(job, inputs), inputs.plant
    folder = dated_folder(plant.what_ifs if request.case or request.document.edits else plant.runs)
    more = variations(request.document, None) if job.study.kind == "cases" else None
    with plant.confined():
        request.save(job.study.command, job.result, site_of(request.input), folder, more)
    job.kept_as = folder.relative_to(plant.folder).as_posix()
