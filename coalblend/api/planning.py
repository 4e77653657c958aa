"""Plans, evaluations, what-if tables, fronts and schedules."""

import datetime as dt
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from coalblend.api.job import Options, ScenarioLike, started
from fuels.errors import InputError
from scenarios.describe import Evaluations
from scenarios.results import Evaluation, Plan
from scenarios.setup import build, scenario_of

if TYPE_CHECKING:  # each function imports its own machinery, so that none waits for the others'
    from scenarios.fronts import Front
    from scenarios.schedule.results import Schedule
    from scenarios.whatif import WhatIf

REPORT_ALTERNATIVES = 3
MAX_ALTERNATIVES = 1000


def plan(
    scenario: ScenarioLike = None,
    *,
    why: bool | None = None,
    alternatives: int | None = None,
    **options: Unpack[Options],
) -> Plan:
    """The best blend. With no scenario, that of the example plant.

    `why` prices each binding limit and unused coal, and `alternatives` lists the next-best blends on
    other coals. With `out`, both are on unless you turn them off.
    """
    from scenarios.planning import make_plan

    if not 0 <= (alternatives or 0) <= MAX_ALTERNATIVES:
        raise InputError(f"The number of alternatives must be from 0 to {MAX_ALTERNATIVES:,}.")
    with started(scenario, options) as job:
        setup, report = build(job.document, job.case), job.out is not None
        count = REPORT_ALTERNATIVES * report if alternatives is None else alternatives
        result = make_plan(setup, job.effort, why=report if why is None else why, alternatives=count)
        job.save("plan", result, setup.whole)
    return result


@overload
def evaluate(scenario: ScenarioLike, blend: str | Mapping[str, float], **options: Unpack[Options]) -> Evaluation: ...
@overload
def evaluate(scenario: ScenarioLike, blend: Any = None, *, blends: Any, **options: Unpack[Options]) -> Evaluations: ...
def evaluate(
    scenario: ScenarioLike = None,
    blend: str | Mapping[str, float] | None = None,
    *,
    blends: Any = None,
    **options: Unpack[Options],
) -> Evaluation | Evaluations:
    """Score one `blend`, or `blends`: a file or DataFrame with a row for each blend and a column for each coal."""
    from scenarios.blend_lists import listed_blends, typed_blend
    from scenarios.evaluation import coal_names, score
    from scenarios.risk import risks
    from scenarios.schema import table_source

    if (blend is None) == (blends is None):
        raise InputError('Give either one blend (--blend "A=40,B=60") or a table of them (--blends FILE).')
    with started(scenario, options) as job:
        listed = (
            listed_blends(table_source(blends), coal_names(job.document, job.case))
            if blend is None
            else typed_blend(blend)
        )
        scored = score(job.document, job.case, listed)
        result: Evaluation | Evaluations = scored
        if blend is not None:
            result = replace(scored[0], risk=risks(scored.setup, scored.blends, job.effort.seed))
        job.save("evaluate", result, scored.setup.whole)
    return result


def whatif(scenario: ScenarioLike = None, *, scheduler: str | None = None, **options: Unpack[Options]) -> "WhatIf":
    """The base, every case and every sweep point, on local cores or on the Dask cluster at `scheduler`.

    With `out`, an interrupted run resumes where it stopped when you call it again.
    """
    from scenarios.whatif import run_cases

    with started(scenario, options) as job:
        journal = job.out.absolute().with_name(f"{job.out.absolute().name}.unfinished") if job.out else None
        result = run_cases(job.document, job.case, job.effort, scheduler, journal)
        if result.complete and journal:
            job.save("whatif", result, build(job.document, job.case).whole)
            for entry in journal.glob("[0-9a-f]" * 64 + ".json"):
                entry.unlink()
            if journal.exists() and not any(not entry.name.endswith(".part") for entry in journal.iterdir()):
                shutil.rmtree(journal)
    return result


def pareto(
    scenario: ScenarioLike = None, objectives: str | Sequence[str] | None = None, **options: Unpack[Options]
) -> "Front":
    """Every blend that no other beats on all of two or three objectives."""
    from scenarios.fronts import make_front

    names = objectives.split(",") if isinstance(objectives, str) else objectives
    with started(scenario, options, {"objectives": names}) as job:
        setup = build(job.document, job.case, front=True)
        result = make_front(setup, job.effort)
        job.save("pareto", result, setup.whole)
    return result


def schedule(
    scenario: ScenarioLike = None,
    *,
    start: str | dt.date | None = None,
    runs: str | Path | None = None,
    hold: int | None = None,
    **options: Unpack[Options],
) -> "Schedule":
    """Many periods together, at least total cost.

    With `runs`, this is the morning routine: it starts today, keeps the last run's blends for `hold`
    days, saves a dated run in that folder, and says what changed.
    """
    from scenarios.runs import yard_values
    from scenarios.schedule import routine
    from scenarios.schedule.planning import make_schedule

    if runs is not None and options.get("out") is not None:
        raise InputError("Give either --runs or --out: with --runs, each run gets its own dated folder.")
    if hold and runs is None:
        raise InputError("--hold keeps the blends of the last run, so it needs --runs FOLDER.")
    with started(scenario, options, {"schedule.start": start, "schedule.hold": hold}) as job:
        spec, last = scenario_of(job.document, job.case).schedule, None
        if spec is not None:
            last = routine.last_schedule(Path(runs), job.case) if runs is not None else None
            settings = routine.morning_settings(spec, last and last[1], from_today=runs is not None and start is None)
            job = replace(job, document=job.document.with_settings(settings))
        result, yard = make_schedule(job.document, job.case, job.effort)
        if last and result.periods:
            result.since_last = routine.since_last(*last, yard_values(yard), result)
        replace(job, out=job.out if runs is None else routine.dated_folder(Path(runs))).save("schedule", result, yard)
    return result
