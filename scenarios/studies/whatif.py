"""Every case and sweep point of a scenario, side by side."""

import logging
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fuels.errors import InputError
from optimizer.options import Activity, SolverOptions
from scenarios.files.document import BASE, Document, SweepPoint
from scenarios.formulation.setup import Setup, plan_setup
from scenarios.formulation.site import site_of
from scenarios.studies.journal import Journal
from scenarios.studies.results.cases import Case, WhatIf
from scenarios.studies.results.plans import Plan
from scenarios.studies.workers import Workers, workers_at

logger = logging.getLogger("coalblend.whatif")


@dataclass(frozen=True, eq=False)
class _Task:
    name: str
    case: str | None
    point: SweepPoint | None = None


def _failed(error: BaseException) -> Plan:
    if isinstance(error, InputError):
        return Plan(status="error", reason=" ".join(error.problems))
    logger.debug("A case failed", exc_info=error)
    return Plan(status="error", reason=f"{type(error).__name__}: {error}")


class _Run:
    """Keeps the workers busy with tasks, and gathers their plans. A failed case loses no other."""

    def __init__(self, document: Document, tasks: list[_Task], options: SolverOptions, journal: Journal | None) -> None:
        self.document = document
        self.options = options
        self.journal = journal
        self.total = len(tasks)
        self.waiting = deque(tasks)
        self.running: dict[Any, tuple[_Task, Path | None]] = {}
        self.plans: dict[_Task, Plan] = {}
        self.resumed = 0

    def work(self, workers: Workers) -> None:
        cancel = self.options.cancel
        try:
            while (self.waiting or self.running) and not cancel.is_set():
                while self.waiting and len(self.running) < workers.capacity and not cancel.is_set():
                    self._start(self.waiting.popleft(), workers)
                for future in workers.finished(self.running):
                    if not cancel.is_set():  # or its plan may have been cut short
                        self._finish(future)
                self.options.tell(Activity.PLANNING_CASES, len(self.plans) / self.total)
        finally:
            for future in self.running:
                with suppress(Exception):  # a lost cluster cannot be told
                    future.cancel()

    def _start(self, task: _Task, workers: Workers) -> None:
        try:
            site = site_of(self.document.case(task.case, task.point))
            setup = plan_setup(site)
        except InputError as error:
            self.plans[task] = _failed(error)
            return
        entry = self.journal.entry(task.name, site) if self.journal else None
        if known := entry and Journal.recall(entry):
            self.plans[task] = known
            self.resumed += 1
            return
        solver = site.scenario.solver
        options = replace(self.options, time_limit=solver.time_limit, seed=solver.seed, method=solver.method)
        options = replace(options, gap=solver.gap_fraction)
        self.running[workers.submit(setup, options)] = task, entry

    def _finish(self, future: Any) -> None:
        task, entry = self.running.pop(future)
        try:
            self.plans[task] = future.result()
        except Exception as error:
            self.plans[task] = _failed(error)
            return
        if entry:
            Journal.keep(entry, self.plans[task])


def _case(task: _Task, plan: Plan, base: Plan) -> Case:
    case = Case(plan=replace(plan, warnings=[]), name=task.name, point=task.point.values if task.point else None)
    before, after = base.value, plan.figure(base.objective)
    if before is not None and after is not None:
        case.change = after - before
        case.change_percent = 100 * case.change / abs(before) if before else None
    return case


def run_cases(
    document: Document,
    base: str | None,
    first: Setup,
    options: SolverOptions,
    *,
    scheduler: str | None,
    journal: Journal | None,
) -> WhatIf:
    """With a `base` case, the sweep starts from it and the other cases are left out. `first` is its setup."""
    tasks = [_Task(base or BASE, base)]
    tasks += [_Task(name, name) for name in document.cases if base is None]
    tasks += [_Task(point.name, base, point) for point in document.sweep_points]
    run = _Run(document, tasks, options, journal)
    lost: tuple[str, ...] = ()
    with workers_at(scheduler, len(tasks), options) as workers:
        try:
            run.work(workers)
        except InputError as error:  # the cluster is gone, and what it finished is kept
            lost = error.problems
    plans = [run.plans.get(task) or Plan(status="unknown", cause="interrupted") for task in tasks]
    return WhatIf(
        cases=[_case(task, plan, plans[0]) for task, plan in zip(tasks, plans, strict=True)],
        complete=len(run.plans) == len(tasks),
        resumed=run.resumed,
        sources=list(
            dict.fromkeys([*first.yard.origin.tables, *(name for own in plans for name in own.sources or ())])
        ),
        warnings=list(
            dict.fromkeys([*lost, *first.warnings, *(warning for plan in plans for warning in plan.warnings)])
        ),
    )
