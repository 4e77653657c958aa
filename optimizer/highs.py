"""Solves linear and integer programs with HiGHS.

Pyomo's own interface redirects the process's standard output during a solve and cannot be interrupted, which rules
out progress bars, threads and Ctrl-C. So its models are handed over here too, by `modelling.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike

from fuels.errors import Code, InputError
from fuels.ratio import Floats
from optimizer.options import SolverOptions

GRACE_SECONDS = 0.25  # a linear program always gets a moment, since it gives the bound
WATCHED_ROWS = 500  # a smaller linear program ends sooner than it is worth looking at the clock


@dataclass(frozen=True)
class Row:
    """`low <= weights · variables[columns] <= high`."""

    columns: Sequence[int]
    weights: Sequence[float]
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def dense(cls, weights: ArrayLike, low: float = -np.inf, high: float = np.inf) -> Row:
        columns = np.flatnonzero(weights)
        return cls(columns.tolist(), np.asarray(weights)[columns].tolist(), low, high)


@dataclass(frozen=True)
class Program:
    """Variables between `low` and `high`, and the rows on them. The costs come with each solve."""

    low: Floats
    high: Floats
    rows: list[Row]
    integers: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Answer:
    """`values` is None where no solution was found; `bound` is HiGHS's dual bound."""

    infeasible: bool
    optimal: bool
    bound: float
    values: Floats | None
    duals: Floats


class Solver:
    """One program in HiGHS, to be solved for one cost after another."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.highs = highspy.Highs()
        self.set(output_flag=False, threads=1, mip_rel_gap=1e-9, mip_abs_gap=1e-10)
        rows, integers = program.rows, np.array(program.integers, np.int32)
        starts = np.cumsum([0, *(len(row.columns) for row in rows)], dtype=np.int32)
        columns = np.concatenate([np.array(row.columns, np.int32) for row in rows])
        weights = np.concatenate([np.array(row.weights, float) for row in rows])
        low, high = np.array([row.low for row in rows], float), np.array([row.high for row in rows], float)
        statuses = [
            self.highs.addVars(len(program.low), program.low, program.high),
            self.highs.changeColsIntegrality(len(integers), integers, np.ones(len(integers), np.uint8)),
            self.highs.addRows(len(rows), low, high, len(columns), starts[:-1], columns, weights),
        ]
        if highspy.HighsStatus.kError in statuses:
            raise _unsolvable()

    def set(self, **options: object) -> None:
        for name, value in options.items():
            self.highs.setOptionValue(name, value)

    def minimise(self, costs: Floats, options: SolverOptions, hint: Floats | None = None) -> Answer:
        """`costs` and `hint` are for the first variables. "Infeasible" is confirmed without presolve."""
        columns = np.arange(len(self.program.low), dtype=np.int32)
        if self.highs.changeColsCost(len(costs), columns[: len(costs)], costs) == highspy.HighsStatus.kError:
            raise _unsolvable()
        if hint is not None:
            self.highs.setSolution(len(hint), columns[: len(hint)], hint)
        answer = self._run(options)
        if answer.infeasible:
            self.highs.clearSolver()
            self.set(presolve="off")
            answer = self._run(options)
        return answer

    def _run(self, options: SolverOptions) -> Answer:
        def watch(event: Any) -> None:
            if options.expired:
                event.interrupt()

        if self.program.integers:
            self.set(time_limit=min(options.seconds_left + 0.01, 1e9))
        else:  # here HiGHS's clock runs on from earlier solves
            self.set(time_limit=self.highs.getRunTime() + min(options.seconds_left + GRACE_SECONDS, 1e9))
        callbacks = [self.highs.cbMipInterrupt]
        if len(self.program.rows) > WATCHED_ROWS:
            callbacks += [self.highs.cbSimplexInterrupt, self.highs.cbIpmInterrupt]
        for callback in callbacks:
            callback.subscribe(watch)
        status = self.highs.run()
        if status == highspy.HighsStatus.kError:
            # HiGHS keeps the threads of its first solve, and refuses another number. Zero takes what there is.
            self.set(threads=0)
            status = self.highs.run()
        for callback in callbacks:
            callback.clear()
        if status == highspy.HighsStatus.kError:
            raise _unsolvable()
        return self._answer()

    def _answer(self) -> Answer:
        status, info, solution = self.highs.getModelStatus(), self.highs.getInfo(), self.highs.getSolution()
        optimal = status == highspy.HighsModelStatus.kOptimal
        linear_bound = info.objective_function_value if optimal else -np.inf
        has_values = info.primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible
        return Answer(
            infeasible=status == highspy.HighsModelStatus.kInfeasible,
            optimal=optimal,
            bound=info.mip_dual_bound if self.program.integers else linear_bound,
            values=np.array(solution.col_value) if has_values else None,
            duals=np.array(solution.row_dual),
        )


def _unsolvable() -> InputError:
    cause = "HiGHS could not solve the linear model. Some amounts may be too large."
    return InputError(Code.IMPOSSIBLE, cause, "Check the units of heat, stock and prices.")
