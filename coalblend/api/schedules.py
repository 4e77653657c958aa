"""Schedules over many periods."""

import datetime as dt
import threading
from pathlib import Path

from coalblend.api.request import Coals, Request, ScenarioLike, Settings
from coalblend.wording.schedules import word_schedule
from fuels.errors import Code, InputError
from optimizer.options import Listener, Method
from scenarios.formulation.schedule.horizons import schedule_setup
from scenarios.formulation.site import site_of
from scenarios.runs import routine
from scenarios.runs.causes import since_last
from scenarios.studies.results.schedules import Schedule
from scenarios.studies.schedules import make_schedule


def schedule(
    scenario: ScenarioLike = None,
    *,
    start: str | dt.date | None = None,
    runs: str | Path | None = None,
    hold: int | None = None,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
    time_limit: float | None = None,
    seed: int | None = None,
    method: Method | None = None,
    threads: int | None = None,
    out: str | Path | None = None,
    progress: Listener | None = None,
    cancel: threading.Event | None = None,
) -> Schedule:
    """Plan many periods together, at least total cost. The other parameters are those of `plan`.

    Args:
        start: The first day, in place of the scenario's.
        runs: A folder of dated runs, for the morning routine: start today, save there, and say what changed.
        hold: Keep the last run's blends for this many days. It needs `runs`.
    """

    if runs is not None and out is not None:
        raise InputError(Code.CONFLICT, "Give either --runs or --out: with --runs, each run gets its own dated folder.")
    if hold and runs is None:
        raise InputError(Code.MISSING, "--hold keeps the blends of the last run, so it needs --runs FOLDER.")
    request = Request(
        scenario=scenario, coals=coals, models=models, case=case, set=set, time_limit=time_limit, seed=seed,
        method=method, threads=threads, out=out, progress=progress, cancel=cancel,
        keys={"schedule.start": start, "schedule.hold": hold},
    )  # fmt: skip
    not_before = dt.date.today() if runs is not None and start is None else dt.date.min
    first_day = routine.first_day(request.input, not_before)
    last = None if runs is None else routine.last_schedule(Path(runs), case, first_day)
    site = site_of(routine.for_this_morning(request.input, last, first_day))
    setup = schedule_setup(site)
    with request.solving() as options:
        result = word_schedule(make_schedule(setup, options))
    if last and result.periods:
        result.since_last = since_last(last, site, setup, result)
    request.save("schedule", result, site, None if runs is None else routine.dated_folder(Path(runs), first_day, case))
    return result
