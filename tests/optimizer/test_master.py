"""The schedule's master problem, on a case that can be worked by hand.

Each of four days needs 100 t. Coal A costs 1 a tonne, and there are 250 t of it. Coal B costs 3.
"""

import numpy as np
import pytest

from fuels.ratio import Ratio
from optimizer.blends import Blends
from optimizer.options import SolverOptions
from optimizer.schedule.horizon import Horizon, Requirement, RequirementKind, Row, Slot, Variant
from optimizer.schedule.master import Aim, Master
from optimizer.schedule.pool import Pool

from samples import linear_problem

STOCKS = [Requirement(RequirementKind.STOCK, coal) for coal in "AB"]
ALL_A, ALL_B, HALVES = range(3)


def master(columns, stock_of_b=1000, penalty=None, **changes):
    problem = linear_problem([1, 3])
    variant = Variant(problem, np.arange(2), heating=Ratio.constant(1, 2), cost=problem.cost.ratio, draw=np.ones(2))
    stocks = [250, stock_of_b]
    horizon = Horizon(
        slots=tuple(Slot(day, 0, variant, heat=100) for day in range(4)),
        rows=tuple(Row(np.eye(2)[coal], 0, 3, stocks[coal], STOCKS[coal]) for coal in range(2)),
        available=np.tile(stocks, (4, 1)),
        credit=np.zeros(2),
        planned=4,
        **changes,
    )
    pool = Pool(variant, 2, SolverOptions())
    pool.add(Blends.from_dense(np.array([[1, 0], [0, 1], [0.5, 0.5]])))
    return Master(horizon, {variant: pool}, [columns], Aim(weight=1.0, penalty=penalty), SolverOptions())


def test_the_linear_master_prices_the_scarce_pile():
    linear = master([ALL_A, ALL_B])
    answer = linear.solve()
    assert answer.bound == pytest.approx(250 + 3 * 150)
    assert linear.row_prices(answer) == pytest.approx([2, 0])  # a tonne more of A saves a tonne of B
    assert linear.slot_prices(answer) == pytest.approx([300])


@pytest.mark.parametrize(
    ("columns", "changes", "burnt"),
    [
        ([ALL_A, ALL_B], {}, [ALL_A, ALL_A, ALL_B, ALL_B]),
        ([ALL_A, ALL_B, HALVES], {"max_changes": 1}, [ALL_A, HALVES, HALVES, HALVES]),
        ([ALL_A, ALL_B, HALVES], {"max_changes": 0}, [HALVES] * 4),
        ([ALL_A, ALL_B, HALVES], {"change_cost": 99}, [ALL_A, HALVES, HALVES, HALVES]),
        ([ALL_A, ALL_B, HALVES], {"change_cost": 101}, [HALVES] * 4),
    ],
)
def test_the_integer_master_weighs_fuel_against_changes(columns, changes, burnt):
    integer = master(columns, **changes)
    integer.make_integer()
    integer.count_changes()
    assert sorted(integer.choice(integer.solve())) == burnt


def test_a_shortage_is_infeasible_or_with_a_penalty_measured():
    assert master([ALL_A, ALL_B], stock_of_b=100).solve().infeasible
    eased = master([ALL_A, ALL_B], stock_of_b=100, penalty=1000.0)
    assert eased.shortfalls(eased.solve()) == {STOCKS[0]: pytest.approx(50)}
