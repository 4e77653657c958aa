"""The morning routine: a folder of dated runs, and the blends that the last of them committed."""

import datetime as dt
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from fuels.errors import InputError, located
from scenarios.files.document import CaseInput
from scenarios.files.schema import CommitSpec
from scenarios.formulation.dates import day_of
from scenarios.runs.store import RUN, Record, Run, load_record, load_run
from scenarios.studies.results.schedules import Schedule


@dataclass(frozen=True)
class DatedRun:
    """`date` is the first day that it plans: a schedule's start, or the day on which a plan was made."""

    date: dt.date
    folder: Path
    record: Record


@dataclass(frozen=True)
class LastSchedule:
    run: Run
    schedule: Schedule


def dated_folder(runs: Path, first_day: dt.date, case: str | None) -> Path:
    """Named by the day that it plans. Later runs for that day are numbered."""
    name = "_".join([str(first_day), *([re.sub(r"[^\w.-]+", "-", case)[:60]] if case else [])])
    folders = (runs / own for own in chain([name], (f"{name}_{number}" for number in count(2))))
    return next(folder for folder in folders if not folder.exists())


def dated_runs(runs: Path, case: str | None) -> list[DatedRun]:
    """The whole plans and schedules of this case, by the day that they plan and then by when they were made."""
    found = []
    for file in runs.glob(f"[!.]*/{RUN}"):
        with suppress(InputError, LookupError, TypeError):
            record = load_record(file.parent)
            if record.case == case and record.command in ("schedule", "plan"):
                start = record.scenario["schedule"]["start"] if record.command == "schedule" else record.created[:10]
                found.append(DatedRun(day_of(start), file.parent, record))
    return sorted(found, key=lambda run: (run.date, run.record.created))


def last_schedule(runs: Path, case: str | None, first_day: dt.date) -> LastSchedule | None:
    """The newest run that found a schedule, of those that start no later than this one."""
    for dated in reversed(dated_runs(runs, case)):
        with suppress(InputError):
            if dated.record.command == "schedule" and dated.date <= first_day:
                run = load_run(dated.folder)
                if (schedule := run.parsed(Schedule)).periods:
                    return LastSchedule(run, schedule)
    return None


def first_day(case: CaseInput, not_before: dt.date) -> dt.date:
    with located(case.where(("schedule", "start"))):
        return max(day_of(case.scenario.schedule.start), not_before) if case.scenario.schedule else not_before


def for_this_morning(case: CaseInput, last: LastSchedule | None, start: dt.date) -> CaseInput:
    """With the start as a date and the held blends committed, so that the saved run repeats on any later day."""
    spec = case.scenario.schedule
    if spec is None:
        return case
    held = [
        CommitSpec(date=period.date, shift=period.shift, boiler=period.boiler, shares=period.plan.shares, held=True)
        for period in (last.schedule.periods if last else ())
        if 0 <= (dt.date.fromisoformat(period.date) - start).days < spec.hold
    ]
    spec = spec.model_copy(update={"start": start.isoformat(), "committed": [*held, *spec.committed]})
    written = spec.model_dump(include={"start", "committed"} if held else {"start"})
    return replace(
        case,
        scenario=case.scenario.model_copy(update={"schedule": spec}),
        data=case.data | {"schedule": case.data["schedule"] | written},
    )
