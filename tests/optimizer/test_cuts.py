"""Cuts from a limit on a network."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

import coalblend
from fuels.ratio import Ratio
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.cuts import CutBudget
from optimizer.evaluator import Evaluator
from optimizer.linear import _cut_store, cuts_for
from optimizer.options import SolverOptions
from optimizer.problem import Goal, Limit
from optimizer.quantities import Mixed, Modelled
from optimizer.reliefs import relief_of
from optimizer.stages.proof import prove
from optimizer.stages.slabs import has_priced_gas, prove_priced_gas

from oracle import random_yard
from samples import linear_problem, random_network


def network_limit(random, inputs, coals, shares, seed):
    """A limit on a random network, and which of the blends meet it."""
    weights = random.uniform(0.5, 2, coals) if seed % 2 else np.ones(coals)
    points, network = random.normal(0, 1, (coals, inputs)), random_network(random, inputs)
    points[:, 0] *= seed % 7 != 0  # an input that is the same for all coals
    values = network.predict(shares * weights @ points / (shares @ weights)[:, None])
    side, level = ("max", np.quantile(values, 0.3)) if seed % 3 else ("min", np.quantile(values, 0.7))
    features = tuple(Ratio(column * weights, weights) for column in points.T)
    modelled = Modelled("q", "", network, features, Ratio.constant(1, coals), Ratio.constant(0, coals))
    limit = Limit(modelled, side, level)
    return limit, limit.sign * values <= limit.ceiling + limit.tolerance


def some_blends(random, coals):
    return np.vstack([np.eye(coals), random.dirichlet(np.full(coals, 0.15), 20_000)])


def all_trios():
    """Every blend of up to three of nine coals, in thirtieths."""
    trios = [(a, b, 30 - a - b) for a in range(31) for b in range(31 - a)]
    shares = np.zeros((84, len(trios), 9))
    for own, coals in zip(shares, combinations(range(9), 3), strict=True):
        own[:, coals] = np.array(trios) / 30
    return shares.reshape(-1, 9)


def in_thirtieths(problem):
    return problem.with_rules(replace(problem.rules, steps=30, max_coals=3, low=np.full(9, 1 / 30)))


def test_a_relief_keeps_every_allowed_blend_and_removes_most_others():
    removed = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        inputs, coals = int(random.integers(2, 4)), int(random.integers(1, 15))
        shares = some_blends(random, coals)
        limit, allowed = network_limit(random, inputs, coals, shares, seed)
        relief = relief_of(limit.quantity.input_space(limit.goal.gain, limit.loosest_ceiling(coals)))
        if relief and not allowed.all():
            height, *column = (shares * relief.weights @ relief.places / (shares @ relief.weights)[:, None]).T
            is_over = height > relief.heights[tuple(np.array(column, int))]
            assert not (is_over & allowed).any()
            removed.append(is_over[~allowed].mean())
    assert np.median(removed) > 0.8


def test_a_proof_with_local_cuts_equals_enumeration_in_fewer_cells(monkeypatch):
    monkeypatch.setattr("optimizer.stages.proof.FIRST_BUDGET", 1)
    shares, cells = all_trios(), {0: 0, np.inf: 0}
    for seed, fewest_cells in product(range(12), (np.inf, 0)):
        monkeypatch.setattr("optimizer.stages.local_cuts.FEWEST_CELLS", fewest_cells)
        random = np.random.default_rng(seed)
        limit, allowed = network_limit(random, int(random.integers(2, 4)), 9, shares, seed)
        prices = random.uniform(50, 100, 9)
        problem = in_thirtieths(linear_problem(prices).with_limits(limit))
        archive = Archive(Evaluator(problem))
        proof = prove(archive, problem.rules, np.zeros((0, 9)), None, SolverOptions(threads=1).started())
        assert (proof.complete, archive.best) == (True, pytest.approx((shares @ prices)[allowed].min(), rel=1e-9))
        cells[fewest_cells] += proof.cells
    assert cells[0] < 0.8 * cells[np.inf]


def test_a_cost_with_a_priced_gas_is_proven_in_slabs_as_enumeration_has_it(monkeypatch):
    monkeypatch.setattr("optimizer.stages.slabs.FEWEST_PRICED_SETS", 0)
    monkeypatch.setattr("optimizer.stages.local_cuts.FEWEST_CELLS", 0)
    shares = all_trios()
    for seed in range(1, 13):
        random = np.random.default_rng(seed)
        limit, allowed = network_limit(random, int(random.integers(1, 4)), 9, shares, seed)
        gas, heat = limit.quantity, random.uniform(20, 30, 9)
        scale = Ratio(heat * random.uniform(0.9, 1.1, 9) * 10.0 ** (seed % 4 - 3), heat)
        cost = Ratio(random.uniform(50, 100, 9), heat)
        aim = Goal(replace(gas, scale=scale, offset=cost))
        problem = in_thirtieths(linear_problem(cost.top).with_limits(limit).aiming_at(aim))
        inputs = np.column_stack([shares @ own.top / (shares @ own.bottom) for own in gas.features])
        values = (shares @ cost.top + shares @ scale.top * gas.model.predict(inputs)) / (shares @ heat)
        archive = Archive(Evaluator(problem))
        archive.offer(Blends.from_dense(shares[allowed][seed]))
        assert has_priced_gas(problem)
        proof = prove_priced_gas(archive, problem.rules, np.zeros((0, 9)), SolverOptions().started())
        assert (proof.complete, archive.best) == (True, pytest.approx(values[allowed].min(), rel=1e-9))


def test_cuts_keep_every_allowed_blend_and_remove_others():
    removed = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        inputs, coals = int(random.integers(1, 6)), int(random.integers(2, 15))
        shares, other = some_blends(random, coals), random.normal(0, 1, coals)
        limit, allowed = network_limit(random, inputs, coals, shares, seed)
        limits = limit, Limit(Mixed("p", "", Ratio.mean(other)), "max", np.quantile(other, 0.8))
        allowed &= shares @ other <= limits[1].level
        cut_off = (shares @ cuts_for(limits, linear_problem(other).rules, CutBudget(10**7, SolverOptions())).T > 0).any(
            axis=1
        )
        assert not (cut_off & allowed).any()
        removed += cut_off.mean()
    assert removed > 10


def test_cuts_do_not_change_a_plan(monkeypatch):
    scenario = {"models": {"sox": "example-sox"}, "limits": {"sox": {"max": 600}, "gcv": {"min": 5400}}}
    raised = 0
    for seed in range(6):
        yard = random_yard(np.random.default_rng(seed), 14).assign(ignition_point=np.linspace(370, 430, 14))
        with_cuts = coalblend.plan(scenario, coals=yard)
        with monkeypatch.context() as patch:
            patch.setattr("optimizer.linear._cuts_of", lambda *_: [])
            without = coalblend.plan(scenario, coals=yard)
        assert with_cuts.shares == without.shares != {}
        assert without.stages[0].bound <= with_cuts.stages[0].bound + 1e-9 <= with_cuts.cost_per_gj + 2e-9
        raised += with_cuts.stages[0].bound > without.stages[0].bound + 1e-6
    assert raised >= 3


def test_a_plan_takes_no_cuts_from_another_limit_or_yard():
    """They are kept from one plan to the next, for as long as the model sees the same coals under the same limits."""
    yard = random_yard(np.random.default_rng(0), 14).assign(ignition_point=np.linspace(370, 430, 14))
    scenario = {"models": {"sox": "example-sox"}, "limits": {"sox": {"max": 500}, "gcv": {"min": 5400}}}
    changes = [({}, yard), ({"limits.sox.max": 700}, yard), ({"limits.gcv.min": 4500}, yard)]
    changes += [({}, yard.assign(sulfur=yard.sulfur.to_numpy()[::-1])), ({}, yard.assign(price=yard.price + 30))]
    in_turn = [coalblend.plan(scenario, coals=coals, set=settings) for settings, coals in changes]
    for plan, (settings, coals) in zip(in_turn, changes, strict=True):
        _cut_store.cache_clear()
        alone = coalblend.plan(scenario, coals=coals, set=settings)
        assert (plan.shares, plan.stages[0].bound) == (alone.shares, alone.stages[0].bound)
