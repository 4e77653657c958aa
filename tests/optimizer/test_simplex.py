"""The regions' simplex method against SciPy's."""

import numpy as np
import pytest
from scipy.optimize import linprog

from optimizer.kernels.regions.simplex import BOTTOM, TOP, add_row, aim, certain_least, empty_tableau, optimise, start
from surrogates.kernels.jit import kernel


@kernel
def least_ratio(tableau, top, bottom, rows) -> float:
    """With the rows added one at a time, as regions add them."""
    start(tableau, len(top))
    for coal in range(len(top)):
        tableau.given[TOP, coal], tableau.given[BOTTOM, coal] = top[coal], bottom[coal]
    aim(tableau)
    for row in range(len(rows)):
        for coal in range(len(top)):
            tableau.given[tableau.header[0].lines, coal] = rows[row, coal]
        add_row(tableau)
        if not optimise(tableau):
            return np.inf
    return certain_least(tableau)


def test_the_least_ratio_equals_that_of_highs():
    empty = 0
    for seed in range(150):
        random = np.random.default_rng(seed)
        coals, count = random.integers(1, 40), random.integers(1, 25)
        top, bottom = random.normal(100, 30, coals), random.uniform(0.5, 2, coals)
        rows = random.normal(random.uniform(-0.5, 0.3), 1, (count, coals))
        rows = rows.round() if seed % 3 == 0 else rows  # degenerate corners
        # Charnes and Cooper: shares are scaled so that the bottom is one.
        answer = linprog(top, rows, np.zeros(count), [bottom], [1.0])
        empty += not answer.success
        expected = answer.fun if answer.success else np.inf
        found = least_ratio(empty_tableau(coals), top, bottom, rows)
        assert found == pytest.approx(expected, rel=1e-6)
        assert found <= expected + 1e-9
    assert 10 < empty < 100
