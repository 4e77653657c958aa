"""The part of a schedule's Pyomo model that links its periods: running totals, and the horizon's rows on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pyomo.core import Constraint, Var

from fuels.ratio import Floats
from optimizer.modelling import dot
from optimizer.options import SolverOptions
from optimizer.schedule.horizon import Horizon

Use = tuple[int, Sequence[Any], Floats]  # a period, some variables, and [variable, resource] for one of each


def add_linking(
    model: Any, horizon: Horizon, uses: Sequence[Use], may_fall_short: bool, options: SolverOptions
) -> None:
    """Rows are written on `used[stage, resource]`, the total so far, so the model grows only linearly with the days."""
    stage_of, resources = horizon.stage_of, np.flatnonzero(horizon.what.any(axis=0)).tolist()
    totals = [(stage, resource) for stage in range(stage_of[-1] + 1) for resource in resources]
    model.used = Var(totals)
    model.shortfall = Var(range(len(horizon.requirements)), bounds=(0, None if may_fall_short else 0))
    shortfalls = dict(zip(horizon.requirements, model.shortfall.values(), strict=True))
    by_stage: dict[int, list[Use]] = {}
    for use in uses:
        by_stage.setdefault(int(stage_of[use[0]]), []).append(use)

    # Not Pyomo rules, since Pyomo would log the OutOfTimeError.
    model.running_total = Constraint(totals)
    for stage, resource in totals:
        options.check_time()
        terms = [(-1.0, model.used[stage, resource]), *([(1.0, model.used[stage - 1, resource])] if stage else [])]
        for _, variables, table in by_stage.get(stage, ()):
            terms += [(table[at, resource], variables[at]) for at in np.flatnonzero(table[:, resource]).tolist()]
        model.running_total[stage, resource] = dot(*zip(*terms, strict=True)) == 0

    model.resource_limit = Constraint(range(len(horizon.rows)))
    for number, row in enumerate(horizon.rows):
        options.check_time()
        first, last = int(stage_of[row.first]), int(stage_of[row.last])
        ends = [(last, row.last_weight), (last - 1, 1 - row.last_weight), (first - 1, -1.0)]
        terms = [(-1.0, shortfalls[row.requirement])]
        for resource in np.flatnonzero(row.what).tolist():
            terms += [(weight * row.what[resource], model.used[end, resource]) for end, weight in ends if end >= 0]
        model.resource_limit[number] = dot(*zip(*terms, strict=True)) <= row.cap
