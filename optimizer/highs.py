"""Solves Pyomo models with HiGHS.

Pyomo's own interface redirects the process's standard output during a solve and cannot be
interrupted, which rules out progress bars, threads and Ctrl-C. So the model is handed over here.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np

from fuels.errors import InputError
from fuels.ratio import Floats
from optimizer.clock import Effort
from optimizer.modelling import Constraint, Var, generate_standard_repn


@dataclass(frozen=True)
class Answer:
    """`values` is None where no solution was found; `bound` is HiGHS's dual bound."""

    infeasible: bool
    optimal: bool
    bound: float
    values: Floats | None
    duals: Floats


class Solver:
    def __init__(self, model: Any) -> None:
        self.highs = highspy.Highs()
        self.set(output_flag=False, threads=1, mip_rel_gap=1e-9, mip_abs_gap=1e-10)
        variables = list(model.component_data_objects(Var))
        self._column = {id(variable): number for number, variable in enumerate(variables)}
        self.highs.addVars(len(variables), *self._limits(variables))
        integers = self.columns(variable for variable in variables if variable.is_integer())
        self.highs.changeColsIntegrality(len(integers), integers, np.ones(len(integers), np.uint8))
        self.has_integers = bool(len(integers))

        constraints = list(model.component_data_objects(Constraint))
        self._row = {id(constraint): number for number, constraint in enumerate(constraints)}
        terms = [generate_standard_repn(constraint.body, quadratic=False) for constraint in constraints]
        low, high = self._limits(constraints) - np.array([term.constant for term in terms], float)
        starts = np.cumsum([0, *(len(term.linear_vars) for term in terms)], dtype=np.int32)
        columns = self.columns(variable for term in terms for variable in term.linear_vars)
        weights = np.array([weight for term in terms for weight in term.linear_coefs], float)
        status = self.highs.addRows(len(terms), low, high, len(columns), starts[:-1], columns, weights)
        if status == highspy.HighsStatus.kError:
            raise InputError("Some amounts are too large to solve with. Check the units of heat, stock and prices.")

    @staticmethod
    def _limits(items: Sequence[Any]) -> Floats:
        pairs = [(item.lb, item.ub) for item in items]
        sides = [(-np.inf if low is None else low, np.inf if high is None else high) for low, high in pairs]
        return np.array(sides, float).reshape(-1, 2).T.copy()

    def set(self, **options: object) -> None:
        for name, value in options.items():
            self.highs.setOptionValue(name, value)

    def columns(self, variables: Iterable[Any]) -> Any:
        return np.array([self._column[id(variable)] for variable in variables], np.int32)

    def rows(self, constraints: Iterable[Any]) -> Any:
        return np.array([self._row[id(constraint)] for constraint in constraints], np.int32)

    def minimise(self, columns: Any, costs: Floats, effort: Effort, hint: Floats | None = None) -> Answer:
        """Solve with these costs on these columns, whose first may start at `hint`.

        "Infeasible" is confirmed without presolve.
        """
        self.highs.changeColsCost(len(columns), columns, np.asarray(costs, float))
        if hint is not None:
            self.highs.setSolution(len(hint), columns[: len(hint)], hint)
        answer = self._run(effort)
        if answer.infeasible:
            self.highs.clearSolver()
            self.set(presolve="off")
            answer = self._run(effort)
        return answer

    def _run(self, effort: Effort) -> Answer:
        def check(event: Any) -> None:
            if effort.left <= 0:
                event.interrupt()

        # HiGHS's clock runs on from earlier solves of a linear model. One always gets a moment.
        spent = 0.0 if self.has_integers else self.highs.getRunTime()
        self.set(time_limit=spent + min(effort.left + (0.01 if self.has_integers else 1.0), 1e9))
        self.highs.cbMipInterrupt.subscribe(check)
        self.highs.run()
        self.highs.cbMipInterrupt.clear()
        status, info, solution = self.highs.getModelStatus(), self.highs.getInfo(), self.highs.getSolution()
        optimal = status == highspy.HighsModelStatus.kOptimal
        linear_bound = info.objective_function_value if optimal else -np.inf
        return Answer(
            infeasible=status == highspy.HighsModelStatus.kInfeasible,
            optimal=optimal,
            bound=info.mip_dual_bound if self.has_integers else linear_bound,
            values=np.array(solution.col_value) if info.primal_solution_status == 2 else None,
            duals=np.array(solution.row_dual),
        )
