"""The options that all planning functions share."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict

from fuels.errors import InputError
from fuels.yard import Yard
from optimizer.clock import Effort, Listener, Method, interruptible
from optimizer.threads import MAX_THREADS
from scenarios.document import Document, open_document
from scenarios.results import Result
from scenarios.runs import check_unused, save_run, yard_values
from scenarios.setup import scenario_of, with_cases_checked

ScenarioLike = str | Path | Mapping[str, Any] | Any  # or a DataFrame of coals


class Options(TypedDict, total=False):
    coals: Any  # a path or DataFrame, in place of the scenario's
    models: Mapping[str, Any] | None  # entries of `models`, which may hold a Python `function`
    case: str | None
    set: Mapping[str, Any] | None  # dotted keys
    time_limit: float | None
    seed: int | None
    method: Method | None
    out: str | Path | None
    threads: int | None
    progress: Listener | None
    cancel: threading.Event | None  # set it to stop early, with the best so far


@dataclass(frozen=True)
class Job:
    document: Document
    case: str | None
    effort: Effort
    out: Path | None

    def save(self, command: str, result: Result, yard: Yard) -> None:
        if self.out is not None:
            from coalblend.render.reports import write_reports

            coals = yard.sheet.texts("coal")
            values = yard_values(yard)
            save_run(
                self.out,
                command,
                self.document,
                self.case,
                self.effort,
                values,
                result,
                lambda folder: write_reports(folder, result, coals),
            )


def document_of(scenario: ScenarioLike, options: Options, settings: Mapping[str, Any] | None = None) -> Document:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    coals = options.get("coals")
    given = {
        "coals": coals,
        "models": options.get("models"),
        **{f"solver.{name}": options.get(name) for name in ("time_limit", "seed", "method")},
        **(settings or {}),
    }
    document = open_document({} if scenario is None and coals is not None else scenario)
    document = document.with_settings({key: value for key, value in given.items() if value is not None})
    return with_cases_checked(document.with_settings(options.get("set") or {}))


@contextmanager
def started(scenario: ScenarioLike, options: Options, settings: Mapping[str, Any] | None = None) -> Iterator[Job]:
    """Within the block, Ctrl-C ends the work early and keeps what it has."""
    document, case, out = document_of(scenario, options, settings), options.get("case"), options.get("out")
    if out is not None:
        check_unused(Path(out))
    if (threads := options.get("threads")) is not None and not 1 <= threads <= MAX_THREADS:
        raise InputError(f"The number of threads must be from 1 to {MAX_THREADS}.")
    effort = Effort(
        **scenario_of(document, case).solver.model_dump(), threads=threads, listener=options.get("progress")
    )
    effort = replace(effort, cancel=options.get("cancel") or effort.cancel)
    with interruptible(effort.cancel):
        yield Job(document, case, effort, None if out is None else Path(out))
