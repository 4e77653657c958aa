"""Every case and sweep point of a scenario, side by side."""

import hashlib
import json
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from fuels.errors import InputError
from fuels.files import read_bytes, write_atomically
from optimizer.clock import Effort, Method
from optimizer.startup import load_kernels
from optimizer.threads import cores
from scenarios.document import BASE, Document
from scenarios.layers import Layer
from scenarios.planning import make_plan
from scenarios.results import Plan, Result, optional
from scenarios.setup import Setup, build

CONNECT_SECONDS = 10
QUEUED_TASKS = 64  # built ahead of the workers, which bounds memory on a long sweep


@dataclass(kw_only=True, repr=False)
class Case(Plan):
    """`change` is the objective less the base's. `point` holds a sweep point's values."""

    name: str
    change: float | None = None
    change_percent: float | None = None
    point: dict[str, Any] | None = optional()


@dataclass
class WhatIf(Result):
    """`complete` is False if the run was interrupted; the cases then missing have status `unknown`."""

    cases: list[Case]
    complete: bool = True
    resumed: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def interrupted(self) -> bool:
        return not self.complete

    @property
    def errors(self) -> list[str]:
        return [f"Case '{case.name}': {case.reason}" for case in self.cases if case.status == "error"]

    def __getitem__(self, name: str) -> Case:
        return {case.name: case for case in self.cases}[name]


class Journal:
    """Finished cases on disk, one file each, named after everything that decides the answer."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def path(self, name: str, setup: Setup, effort: Effort) -> Path | None:
        if self.folder is None or setup.problem.has_black_box:
            return None
        yard = setup.whole
        inputs = [
            json.dumps(setup.data, default=lambda value: type(value).__name__),
            repr((name, effort.time_limit, effort.seed, effort.method, yard.names, yard.texts("group"))),
            *(predictor.sha256 for _, predictor in setup.catalog.models.values() if predictor),
            *(own + yard.column(own).tobytes().hex() for own in yard.sheet.values),
        ]
        return self.folder / f"{hashlib.sha256(' '.join(inputs).encode()).hexdigest()}.json"

    @staticmethod
    def recall(path: Path | None) -> Plan | None:
        with suppress(ValueError):
            return TypeAdapter(Plan).validate_json(read_bytes(path, 50)) if path and path.exists() else None
        return None


@contextmanager
def _executor(scheduler: str | None, workers: int) -> Iterator[Executor]:
    if scheduler is None:
        with ThreadPoolExecutor(workers) as pool:
            yield pool
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except ImportError:
        raise InputError('--scheduler needs the `dask` extra. In the checkout, run: pip install ".[dask]"') from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler} ({error}). Check the address.") from None
    with client:
        yield client.get_executor(pure=False)


def _plan_remotely(setup: Setup, time_limit: float, seed: int, method: Method) -> Plan:
    return make_plan(setup, Effort(time_limit, seed, method, threads=1), price_margins=False)


def _failed(error: BaseException) -> Plan:
    cause = " ".join(error.problems) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return Plan(status="error", reason=cause)


def run_cases(
    document: Document, base: str | None, effort: Effort, scheduler: str | None = None, journal: Path | None = None
) -> WhatIf:
    """With a `base` case, the sweep starts from it and the other cases are left out."""
    first = build(document, base)
    rows: list[tuple[str, str | None, dict[str, Any] | None, Layer | None]] = [(base or BASE, base, None, None)]
    rows += [(name, name, None, None) for name in document.cases if base is None]
    rows += [
        (", ".join(f"{k}={v}" for k, v in point.items()), base, point, layer)
        for point, layer in document.sweep_points()
    ]
    workers = min(effort.threads or cores(), len(rows))
    each = replace(effort.quiet(), threads=max(1, (effort.threads or cores()) // workers))
    notes, plans, resumed = Journal(journal), dict[int, Plan](), 0
    running: dict[Future[Plan], tuple[int, Path | None]] = {}
    waiting = list(enumerate(rows))[::-1]
    load_kernels(effort)
    with _executor(scheduler, workers) as pool:
        while (waiting or running) and not effort.cancel.is_set():
            while waiting and len(running) < (QUEUED_TASKS if scheduler else 2 * workers):
                number, (name, case, _, layer) = waiting.pop()
                try:
                    setup = build(document, case, layer) if number else first
                except InputError as error:
                    plans[number] = _failed(error)
                    continue
                path = notes.path(name, setup, effort)
                if known := notes.recall(path):
                    plans[number], resumed = known, resumed + 1
                elif scheduler:
                    running[pool.submit(_plan_remotely, setup, effort.time_limit, effort.seed, effort.method)] = (
                        number,
                        path,
                    )
                else:
                    running[pool.submit(make_plan, setup, each, price_margins=False)] = number, path
            done, _ = wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
            for future in () if effort.cancel.is_set() else done:
                number, path = running.pop(future)
                failure = future.exception()
                plans[number] = _failed(failure) if failure else future.result()
                if path and not failure:
                    write_atomically(path, plans[number].to_json())
            effort.tell("Planning the cases", len(plans) / len(rows))
        for future in running:
            future.cancel()

    skipped = Plan(status="unknown", reason="The run was interrupted before this case.")
    cases = [
        Case(**vars(replace(plans.get(number, skipped), warnings=[])), name=name, point=point)
        for number, (name, _, point, _) in enumerate(rows)
    ]
    for row in cases:
        before, after = cases[0].value, row.figure(cases[0].objective)
        if before is not None and after is not None:
            row.change, row.change_percent = (after - before, 100 * (after - before) / abs(before) if before else None)
    warnings = list(dict.fromkeys(warning for plan in plans.values() for warning in plan.warnings))
    return WhatIf(cases, len(plans) == len(rows), resumed, warnings)
