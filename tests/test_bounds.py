"""Models against their native libraries, and every bound against sampled points."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import torch
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import random_yard
from safetensors.torch import save_file

import coalblend
from fuels.ratio import Ratio
from optimizer.cuts import network_cuts
from optimizer.problem import Limit, Quantity
from surrogates.native import from_xgboost, load_native
from surrogates.networks import Network


@pytest.fixture(scope="module")
def trees():
    random = np.random.default_rng(0)
    points = random.uniform(0, 10, (2000, 3))
    native = xgboost.XGBRegressor(n_estimators=8, max_depth=9).fit(points, np.sin(points).sum(axis=1))
    return native, from_xgboost(native.get_booster().save_raw("json"))


def random_network(random, inputs):
    sizes = [inputs, *random.integers(1, 40, random.integers(0, 5)), 1]
    return Network([(random.normal(0, (2 / a) ** 0.5, (b, a)), random.normal(0, 0.4, b)) for a, b in pairwise(sizes)])


def test_trees_match_xgboost_at_every_threshold_and_one_float_either_side(trees):
    native, model = trees
    splits = model.left != -1
    cuts = model.threshold[splits].astype(np.float32)
    for values in (
        cuts,
        np.nextafter(cuts, -np.inf),
        np.nextafter(cuts, np.inf),
        np.nextafter(cuts.astype(float), -np.inf),
    ):
        points = np.random.default_rng(1).uniform(0, 10, (len(cuts), 3))
        points[np.arange(len(cuts)), model.feature[splits]] = values
        np.testing.assert_allclose(model.predict(points), native.predict(points), atol=1e-5)


@given(st.integers(0, 10**6))
def test_bounds_hold_sampled_values(trees, seed):
    random = np.random.default_rng(seed)
    for model in (trees[1], random_network(random, 3)):
        low = random.uniform(-1, 9, 3)
        high = low + random.uniform(0, 1, 3) * 10.0 ** random.integers(-3, 1)
        values = model.predict(np.vstack([low, high, random.uniform(low, high, (300, 3))]))
        least, most = model.bound(low, high)
        assert least - 1e-12 <= values.min() <= values.max() <= most + 1e-12
        assert model.bound(low, low) == pytest.approx((values[0], values[0]), abs=1e-7)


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
        modelled = Quantity(
            "q", "", Ratio.constant(0, coals), network, tuple(Ratio(column * weights, weights) for column in points.T)
        )
        limits = (
            Limit(modelled, side, level),
            Limit(Quantity("p", "", Ratio.mean(other)), "max", np.quantile(other, 0.8)),
        )
        allowed = (values <= level if side == "max" else values >= level) & (shares @ other <= limits[1].level)
        cut_off = (shares @ network_cuts(limits, coals, 10**7).T > 0).any(axis=1)
        assert not (cut_off & allowed).any()
        removed += cut_off.mean()
    assert removed > 10


def test_networks_match_torch(tmp_path):
    torch.manual_seed(0)
    layers = (
        torch.nn.Linear(3, 9),
        torch.nn.ReLU(),
        torch.nn.Linear(9, 20, bias=False),
        torch.nn.Linear(20, 5),
        torch.nn.ReLU(),
        torch.nn.Linear(5, 1),
    )
    native, points = torch.nn.Sequential(*layers), 5 * torch.randn(101, 3)
    save_file(native.state_dict(), tmp_path / "m.safetensors")
    np.testing.assert_allclose(
        load_native(tmp_path / "m.safetensors").predict(points.numpy()), native(points).detach()[:, 0], atol=1e-5
    )


@given(st.integers(0, 10**6))
@settings(max_examples=20)
def test_capping_and_correcting_a_network(seed):
    random = np.random.default_rng(seed)
    network, points, slopes = random_network(random, 4), random.normal(0, 2, (50, 4)), random.normal(0, 3, 4)
    expected = np.minimum(network.predict(points), 0.2) + points @ slopes - 7
    np.testing.assert_allclose(network.capped(0.2).plus_linear(slopes, -7).predict(points), expected, atol=1e-8)


def test_both_spellings_of_base_score(trees):
    stored = json.loads(trees[0].get_booster().save_raw("json"))
    for spelling in ("2.07E0", "[2.07E0]"):
        stored["learner"]["learner_model_param"]["base_score"] = spelling
        assert from_xgboost(json.dumps(stored).encode()).base == pytest.approx(2.07)


def test_an_early_stopped_model_uses_only_its_best_trees(tmp_path):
    random = np.random.default_rng(0)
    points, target = random.normal(size=(200, 2)), random.normal(size=200)
    native = xgboost.XGBRegressor(n_estimators=50, early_stopping_rounds=5)
    native.fit(points[:100], target[:100], eval_set=[(points[100:], target[100:])], verbose=False).save_model(
        tmp_path / "m.json"
    )
    assert native.best_iteration + 1 < native.get_booster().num_boosted_rounds()
    np.testing.assert_allclose(load_native(tmp_path / "m.json").predict(points), native.predict(points), atol=1e-5)


@pytest.mark.parametrize(
    "settings_", [{"objective": "reg:gamma"}, {"booster": "gblinear"}, {"booster": "dart", "rate_drop": 0.5}]
)
def test_other_objectives_and_boosters_are_refused(settings_):
    native = xgboost.XGBRegressor(n_estimators=3, **settings_).fit(np.arange(20.0)[:, None], np.arange(1.0, 21))
    with pytest.raises(coalblend.InputError, match="not supported"):
        from_xgboost(native.get_booster().save_raw("json"))


@pytest.mark.parametrize(
    ("name", "content"), [("m.json", b"{}"), ("m.json", b"[" * 100_000), ("m.safetensors", b"junk"), ("m.pkl", b"")]
)
def test_damaged_models_and_pickles_get_an_error(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(coalblend.InputError, match=name):
        load_native(tmp_path / name)


def test_an_optimum_on_a_split_is_in_the_right_leaf(tmp_path):
    grid = np.round(np.arange(0.1, 1.1, 0.01), 2)[:, None]
    native = xgboost.XGBRegressor(n_estimators=1, max_depth=1, learning_rate=1).fit(
        grid, np.where(grid[:, 0] < 0.7, 50, 150)
    )
    native.save_model(tmp_path / "nox.json")
    model = {"file": tmp_path / "nox.json", "inputs": ["sulfur"]}
    for prices, side, share in (([100, 50], "max", 59), ([50, 100], "min", 60)):
        yard = pd.DataFrame({"coal": ["A", "B"], "price": prices, "gcv": 6000, "sulfur": [0.1, 1.1]})
        plan = coalblend.plan(
            {"coals": yard, "confidence": "nominal", "models": {"nox": model}, "limits": {"nox": {side: 100}}}
        )
        assert plan.shares["B"] == share
        assert (native.predict([[plan.properties["sulfur"]]])[0] < 100) == (side == "max")


def test_cuts_do_not_change_a_plan(monkeypatch):
    scenario = {"models": {"sox": "example-sox"}, "limits": {"sox": {"max": 600}, "gcv": {"min": 5400}}}
    for seed in range(6):
        yard = random_yard(np.random.default_rng(seed), 14).assign(ignition_point=np.linspace(370, 430, 14))
        with_cuts = coalblend.plan(scenario, coals=yard)
        with monkeypatch.context() as patch:
            patch.setattr("optimizer.cuts.FEWEST_SETS", np.inf)
            without = coalblend.plan(scenario, coals=yard)
        assert with_cuts.shares == without.shares != {}
        assert without.stages[0].bound <= with_cuts.stages[0].bound + 1e-9 <= with_cuts.cost_per_gj + 2e-9
