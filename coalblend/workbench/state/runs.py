"""The plant's saved runs: listing them, and opening them again."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from coalblend.api.plant import compare
from coalblend.workbench.state.plant import Plant, Stamp, stamp
from fuels.errors import Code, InputError
from scenarios.runs.store import RUN, Run, load_record, load_run
from scenarios.studies.results.base import Provenance, Result
from scenarios.studies.results.blends import Evaluation
from scenarios.studies.results.cases import WhatIf
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.plans import Plan
from scenarios.studies.results.reviews import Review
from scenarios.studies.results.schedules import Schedule

KINDS: dict[str, tuple[str, type[Result]]] = {
    "plan": ("Plan", Plan),
    "evaluate": ("Blend", Evaluation),
    "whatif": ("Cases", WhatIf),
    "pareto": ("Front", Front),
    "schedule": ("Schedule", Schedule),
    "review": ("Review", Review),
}


@dataclass(frozen=True)
class Listed:
    """`name` is its folder, within the plant's. It `is_order` if a review would take it for what was planned."""

    name: str
    kind: str
    provenance: Provenance
    created: str
    is_order: bool


@lru_cache(4096)
def _listed(plant: Plant, folder: Path, _: Stamp) -> Listed:
    with plant.confined():
        record = load_record(folder)
    return Listed(
        name=folder.relative_to(plant.folder).as_posix(),
        kind=KINDS[record.command][0] if record.command in KINDS else record.command,
        provenance=Run(folder.name, record, None).provenance,
        created=record.created,
        is_order=folder.parent == plant.runs and record.command in ("plan", "schedule"),
    )


def listed_runs(plant: Plant) -> list[Listed]:
    """Newest first, with those that the command line saved in the plant's folder."""
    found = []
    for folder in (plant.folder, plant.runs, plant.what_ifs):
        for record in folder.glob(f"[!.]*/{RUN}"):
            with suppress(InputError):
                found.append(_listed(plant, record.parent, stamp(record)))
    return sorted(found, key=lambda own: own.created, reverse=True)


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
