"""What the buttons run, and what each result rests on."""

import datetime as dt
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypedDict

from coalblend.api import planning, reviews, schedules
from coalblend.api.plant import compare
from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.memory import Pin
from coalblend.workbench.state.runs import listed_runs
from coalblend.workbench.state.trial import Trial
from fuels.errors import Code, InputError
from optimizer.options import Listener
from scenarios.files.document import BASE
from scenarios.files.layers import Layer, normalised
from scenarios.files.saving import files_named
from scenarios.files.tables import TableSpec
from scenarios.runs.routine import dated_folder
from scenarios.studies.results.base import Result

Kind = Literal["plan", "cases", "fronts", "schedule", "review"]
ALTERNATIVES = 3


class Watch(TypedDict):
    progress: Listener
    cancel: threading.Event


@dataclass(frozen=True)
class Study:
    """`basis` is equal for two inputs that give the same result.

    `command` is the name under which the result can be kept as a run, with `keys` added to its scenario.
    """

    kind: Kind
    title: str
    work: Callable[[Inputs, Watch], Result]
    basis: Callable[[Inputs], str]
    command: str = ""
    keys: Mapping[str, Any] | None = None


def plan(explain: bool) -> Study:
    def work(inputs: Inputs, watch: Watch) -> Result:
        others = ALTERNATIVES if explain else 0
        return planning.plan(inputs.document(), case=inputs.case, why=explain, alternatives=others, **watch)

    return Study("plan", "Plan", work, Inputs.fingerprint, "plan")


def cases() -> Study:
    """Every case against the base, whichever is open."""

    def basis(inputs: Inputs) -> str:
        every = {case or BASE: inputs.in_case(case).fingerprint() for case in (None, *inputs.draft.cases)}
        return json.dumps([every, inputs.draft.sweep])

    return Study(
        "cases", "Cases", lambda inputs, watch: planning.whatif(inputs.document(True), **watch), basis, "whatif"
    )


def fronts(objectives: Sequence[str], other_cases: Sequence[str], pins: Mapping[str, Pin]) -> Study:
    """Of the open case, with those of other cases and of pins laid over it."""
    if len(set(objectives)) != len(objectives) or len(objectives) < 2:
        raise InputError(Code.INVALID, "Choose two or three different objectives.")

    def overlaid(inputs: Inputs) -> dict[str, Inputs]:
        named = {f"{inputs.case or BASE}{' (edited)' if inputs.unsaved else ''}": inputs}
        for case in other_cases:
            if case != (inputs.case or BASE) and case in (BASE, *inputs.draft.cases):
                named[case] = inputs.in_case(None if case == BASE else case)
        return named | {
            f"pin: {name}": replace(inputs, case=own.case, written=own.written) for name, own in pins.items()
        }

    def work(inputs: Inputs, watch: Watch) -> Result:
        found = {}
        for name, own in overlaid(inputs).items():
            found[name] = planning.pareto(own.document(), objectives, case=own.case, **watch)
            if watch["cancel"].is_set():
                break
        return compare(found) if len(found) > 1 else found[name]

    def basis(inputs: Inputs) -> str:
        return json.dumps(list(map(Inputs.fingerprint, overlaid(inputs).values())))

    command = "" if other_cases or pins else "pareto"
    return Study("fronts", "Fronts", work, basis, command, {"objectives": list(objectives)})


def _of_today(inputs: Inputs) -> str:
    return f"{dt.date.today()} {inputs.fingerprint()}"


def schedule() -> Study:
    def work(inputs: Inputs, watch: Watch) -> Result:
        return schedules.schedule(inputs.document(), case=inputs.case, **watch)

    return Study("schedule", "Schedule", work, _of_today)


def morning() -> Study:
    """From today, holding what the last run committed. It is saved among the runs, for tomorrow to start from."""

    def work(inputs: Inputs, watch: Watch) -> Result:
        if inputs.unsaved:
            cause = "The morning's schedule is the order on record, and these inputs have unsaved edits."
            raise InputError(Code.CONFLICT, cause, "Save or undo them, or press “Try the schedule”.")
        return schedules.schedule(inputs.document(), case=inputs.case, runs=inputs.plant.runs, **watch)

    return Study("schedule", "Morning's schedule", work, _of_today)


def _to_review(inputs: Inputs) -> Layer:
    return {name: normalised(own, inputs.plant.folder, TableSpec) for name, own in inputs.tables_to_review.items()}


def review(calibrate: bool) -> Study:
    def work(inputs: Inputs, watch: Watch) -> Result:
        plant, tables = inputs.plant, _to_review(inputs)
        if "file" not in tables.get("burns", ()):
            raise InputError(Code.MISSING, "There is no burn sheet yet.", "Press “Load a burn sheet”.")
        result = reviews.review(
            inputs.document(),
            tables["burns"],
            surveys=tables.get("surveys"),
            runs=plant.runs if plant.runs.is_dir() else None,
            calibrate=dated_folder(plant.folder / "models", dt.date.today(), "calibrated") if calibrate else None,
            case=inputs.case,
            **watch,
        )
        for own in (result.calibrated or {}).values():  # as the list of models has it
            own.folder = own.folder and Path(own.folder).relative_to(plant.folder).as_posix()
        return result

    def basis(inputs: Inputs) -> str:
        plant, tables = inputs.plant, _to_review(inputs)
        orders = [own.name for own in listed_runs(plant) if own.is_order]
        return json.dumps([inputs.fingerprint(), tables, list(map(plant.digest, files_named(tables))), orders])

    return Study("review", "Review", work, basis, "review")


def scored(inputs: Inputs, trial: Trial) -> Result:
    """This takes a moment only, so it is no job."""
    total = sum(trial.shares.values())
    if abs(total - 100) > 0.15:  # thirds may be typed as 33.3
        raise InputError(Code.INVALID, f"The shares total {total:.4g} %, not 100.", "Change one, or unlock one.")
    with inputs.plant.confined():
        return planning.evaluate(inputs.document(), trial.shares, case=inputs.case)
