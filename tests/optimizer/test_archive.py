"""The archive keeps the best of what it is offered, in whatever order."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.options import SolverOptions
from optimizer.problem import Goal, Limit
from optimizer.schedule.shortlist import Shortlist
from optimizer.stages.proof import prove

from oracle import lattice
from samples import linear_problem, mean

EVERY = lattice(4, 3, 10)


def filled(problem, shares, batches):
    archive = Archive(Evaluator(problem))
    for batch in np.array_split(shares, batches):
        archive.offer(Blends.from_dense(batch))
    return archive.blends.dense(4)


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_a_front_is_the_non_dominated_set_of_the_allowed_blends(seed, batches):
    random = np.random.default_rng(seed)
    first, second, third = random.integers(1, 5, (3, 4)).astype(float)  # few values, so many ties
    problem = linear_problem(first, [Limit(mean(third), "max", third.mean())], [Goal(mean(first)), Goal(mean(second))])
    points = {(round(own @ first, 9), round(own @ second, 9)) for own in EVERY if own @ third <= third.mean() + 1e-9}
    front = {
        own for own in points if not any(other != own and other[0] <= own[0] and other[1] <= own[1] for other in points)
    }
    kept = filled(problem, random.permutation(EVERY), batches)
    assert sorted((round(own @ first, 9), round(own @ second, 9)) for own in kept) == sorted(front)
    assert np.array_equal(kept, filled(problem, EVERY, 1))


def test_ties_go_to_cost_then_to_fewer_coals_then_to_names():
    problem = linear_problem([9, 5, 5, 5], objectives=[Goal(mean([1, 1, 1, 1]))])
    assert filled(problem, EVERY[::-1], 3).tolist() == [[0, 1, 0, 0]]


def test_a_blend_that_breaks_a_rule_is_not_taken():
    archive = Archive(Evaluator(linear_problem([1, 2, 3, 4])))
    assert not archive.offer(
        Blends.from_dense(np.array([[55, 45, 0, 0], [40, 20, 20, 20]]))
    )  # off the steps; four coals
    assert archive.offer(Blends.from_dense(np.array([[50, 50, 0, 0]])))
    assert not archive.offer(Blends.from_dense(np.array([[40, 60, 0, 0]])))


@pytest.mark.parametrize("room", [1000, 7])
def test_a_shortlist_holds_every_blend_up_to_its_cutoff(room):
    prices = np.array([1, 2.3, 3.1, 4.7])
    problem = linear_problem(prices)
    shortlist = Shortlist(Evaluator(problem), cutoff=2.005, room=room)
    assert prove(shortlist, problem.rules, np.zeros((0, 4)), None, SolverOptions()).complete
    found = shortlist.listed().dense(4)
    assert sorted(found.round(9).tolist()) == sorted(EVERY[EVERY @ prices <= shortlist.cutoff].tolist())
    assert len(found) == min(room, (EVERY @ prices <= 2.005).sum())
