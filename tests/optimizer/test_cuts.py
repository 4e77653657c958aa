"""Cuts from a limit on a network."""

import numpy as np

import coalblend
from fuels.ratio import Ratio
from optimizer.cuts import CutBudget
from optimizer.linear import _cut_store, cuts_for
from optimizer.options import SolverOptions
from optimizer.problem import Limit
from optimizer.quantities import Mixed, Modelled

from oracle import random_yard
from samples import linear_problem, random_network


def test_cuts_keep_every_allowed_blend_and_remove_others():
    removed = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        inputs, coals = int(random.integers(1, 6)), int(random.integers(2, 15))
        weights = random.uniform(0.5, 2, coals) if seed % 2 else np.ones(coals)
        points, other, network = (
            random.normal(0, 1, (coals, inputs)),
            random.normal(0, 1, coals),
            random_network(random, inputs),
        )
        shares = np.vstack([np.eye(coals), random.dirichlet(np.full(coals, 0.15), 20_000)])
        values = network.predict(shares * weights @ points / (shares @ weights)[:, None])
        side, level = ("max", np.quantile(values, 0.3)) if seed % 3 else ("min", np.quantile(values, 0.7))
        features = tuple(Ratio(column * weights, weights) for column in points.T)
        modelled = Modelled("q", "", network, features, Ratio.constant(1, coals), Ratio.constant(0, coals))
        limits = Limit(modelled, side, level), Limit(Mixed("p", "", Ratio.mean(other)), "max", np.quantile(other, 0.8))
        allowed = (values <= level if side == "max" else values >= level) & (shares @ other <= limits[1].level)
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
