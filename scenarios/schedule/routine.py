"""The morning routine: hold what the last run committed, re-plan the rest, and say what changed."""

import datetime as dt
from contextlib import suppress
from pathlib import Path

from fuels.errors import InputError
from scenarios.comparison import changes, parsed, yard_changes
from scenarios.runs import RUN, Run, load_run
from scenarios.schedule.calendar import day_of
from scenarios.schedule.results import Schedule, SinceLast
from scenarios.schema import ScheduleSpec


def dated_folder(runs: Path) -> Path:
    """Names sort in time order. The microseconds keep two runs of one second apart."""
    return runs / dt.datetime.now().strftime("%Y-%m-%d_%H%M%S_%f")


def last_schedule(runs: Path, case: str | None) -> tuple[Run, Schedule] | None:
    """The newest whole run of this case that found a schedule."""
    for record in sorted(runs.glob(f"[0-9]*/{RUN}"), reverse=True):
        with suppress(InputError):
            run = load_run(record)
            if run.command == "schedule" and run.case == case and (schedule := parsed(Schedule, run)).periods:
                return run, schedule
    return None


def morning_settings(spec: ScheduleSpec, last: Schedule | None, from_today: bool) -> dict[str, object]:
    """The start as a date, and the last run's blends for the days to hold, so that a saved run repeats."""
    try:
        start = max(day_of(spec.start), dt.date.today() if from_today else dt.date.min)
    except InputError:
        return {}  # scheduling reports it, with its line
    held = [
        {"date": period.date, "shift": period.shift, "boiler": period.boiler, "shares": period.shares}
        for period in (last.periods if last else ())
        if 0 <= (dt.date.fromisoformat(period.date) - start).days < spec.hold
    ]
    committed = {"schedule.committed": [*held, *(entry.model_dump() for entry in spec.committed)]} if held else {}
    return {"schedule.start": start, **committed}


def since_last(run: Run, last: Schedule, yard: dict[str, dict[str, float]], now: Schedule) -> SinceLast:
    before, after = ({period.label: period for period in schedule.periods} for schedule in (last, now))
    shared = [label for label in after if label in before]
    blends = changes(
        {label: before[label].recipe for label in shared}, {label: after[label].recipe for label in shared}
    )
    cost = sum((after[label].total_cost or 0.0) - (before[label].total_cost or 0.0) for label in shared)
    return SinceLast(run.name, yard_changes(run.yard, yard), blends, cost)
