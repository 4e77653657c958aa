"""The cheapest blend that each period's rules and stock allowed."""

from dataclasses import dataclass, field

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.blends import Blends
from optimizer.options import SolverOptions
from optimizer.problem import Goal
from optimizer.quantities import Mixed
from optimizer.schedule.pool import within_stock
from optimizer.solve import solve
from scenarios.formulation.setup import Setup


@dataclass
class BestBlends:
    """Remembers its answers. One that was best with more stock is still best wherever it fits."""

    options: SolverOptions
    unproven: int = 0
    _known: dict[Setup, list[tuple[Floats, Floats | None]]] = field(default_factory=dict)
    _last: dict[str, float] = field(default_factory=dict)

    def shares(self, setup: Setup, output: Ratio, allowed: Floats) -> Floats | None:
        """`allowed` is the tonnes of each coal that may be burnt for one unit of `output`."""
        allowed = np.where(allowed * output.top.min() >= 1, np.inf, allowed)  # no blend could use more
        known = self._known.setdefault(setup, [])
        if not known:
            known.append((np.full(len(allowed), np.inf), self._solved(setup, output, np.full(len(allowed), np.inf))))
        for before, shares in (known[0], known[-1]):
            fits = shares is None or (shares / (shares @ output.top) <= allowed * (1 + 1e-9)).all()
            if fits and (allowed <= before).all():
                return shares
        known.append((allowed, self._solved(setup, output, allowed)))
        return known[-1][1]

    def _solved(self, setup: Setup, output: Ratio, allowed: Floats) -> Floats | None:
        coals = setup.problem.coals
        problem = setup.problem.aiming_at(Goal(Mixed("cost", "", setup.catalog.cost.over(output))))
        problem = problem if np.isinf(allowed).all() else within_stock(problem, output, allowed)
        start = np.array([self._last.get(coal, 0.0) for coal in coals])
        solution = solve(problem, self.options, Blends.from_dense(start) if start.any() else None)
        self.unproven += not solution.proven
        if not solution.found:
            return None
        shares = solution.blends.dense(len(coals))[0]
        self._last = dict(zip(coals, shares.tolist(), strict=True))
        return shares
