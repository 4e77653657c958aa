"""Clipping and enclosures, on their own."""

from itertools import combinations

import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st

from fuels.ratio import Ratio
from optimizer.gauge import pack_of
from optimizer.kernels.enclosure import enclose
from optimizer.kernels.polytope import clip, start_simplex
from optimizer.quantities import Mixed, Modelled, Product
from optimizer.stages.layout import empty_workspace
from surrogates.imported.xgboost_json import read_xgboost
from surrogates.kernels.arrays import in_lanes
from surrogates.kernels.jit import kernel
from surrogates.kernels.lanes import load
from surrogates.kernels.trees import just_under

from samples import random_network

STEPS = 100


@kernel
def clip_simplex(workspace, planes) -> bool:
    cell, walk = workspace.cells[0], workspace.walk[0]
    start_simplex(cell, walk.size, STEPS)
    is_left = True
    for number in range(len(planes)):
        is_left = is_left and clip(cell, load(planes, (number, 0)), walk)
    return is_left


@kernel
def radius_of(pack, workspace) -> float:
    return enclose(pack, pack.quantities[0], workspace.cells[0], workspace, 1.0, np.inf)


@kernel
def under(cut) -> float:
    return just_under(cut)


@given(st.floats(-(2.0**100), 2.0**100, width=32) | st.integers(-149, 100).map(lambda power: 2.0**power))
def test_no_input_of_a_tree_lies_between_a_threshold_and_the_value_under_it(cut):
    for signed in (cut, -cut):
        assert under(signed) == np.nextafter(np.float32(signed), np.float32(-np.inf))


def workspace_for(quantity, size):
    pack = pack_of([quantity], size)
    workspace = empty_workspace(pack, 16)
    workspace.walk["size"] = size
    workspace.ids[:size] = range(size)
    return pack, workspace


def corners_of(workspace, size):
    return workspace.cells[0]["corners"][: workspace.cells[0]["count"], :size]


def true_corners(planes, size):
    """Every point where enough of the planes meet, and that breaks none."""
    walls, corners = np.vstack([-np.eye(size), planes]), []
    for chosen in combinations(walls, size - 1):
        point = np.linalg.solve(np.vstack([*chosen, np.ones(size)]), [0] * (size - 1) + [STEPS])
        if (walls @ point <= 1e-9).all():
            corners.append(point)
    return np.reshape(corners, (-1, size))


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 5))
def test_clipping_gives_the_corners_of_the_polytope(seed, size, count):
    planes = np.random.default_rng(seed).normal(-0.2, 1, (count, size))
    _, workspace = workspace_for(Mixed("", "", Ratio.constant(0, size)), size)
    expected = true_corners(planes, size)
    assert clip_simplex(workspace, in_lanes(planes)) == bool(len(expected))
    if len(expected):
        distances = abs(corners_of(workspace, size)[:, None] - expected).max(axis=2)
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-3


def test_a_blend_exactly_on_two_planes_is_kept():
    _, workspace = workspace_for(Mixed("", "", Ratio.constant(0, 2)), 2)
    assert clip_simplex(workspace, in_lanes(np.array([[0.7, -0.3], [-0.7, 0.3]])))
    np.testing.assert_allclose(corners_of(workspace, 2), [[30, 70]] * 2, atol=1e-5)


@pytest.fixture(scope="module")
def trees():
    points = np.random.default_rng(0).normal(size=(300, 3))
    native = xgboost.XGBRegressor(n_estimators=5, max_depth=5).fit(points, np.sin(points).sum(axis=1))
    return read_xgboost(native.get_booster().save_raw("json")).model


@pytest.mark.parametrize("kind", ["ratio", "product", "network", "trees"])
@given(seed=st.integers(0, 10**6), size=st.integers(2, 5))
def test_an_enclosure_holds_every_blend_of_its_cell_and_tightens_with_it(trees, kind, seed, size):
    random = np.random.default_rng(seed)
    ratios = [Ratio(random.normal(0, 1, size), random.uniform(0.5, 2, size)) for _ in range(5)]
    model = trees if kind == "trees" else random_network(random, 3)
    quantity = {"ratio": Mixed("", "", ratios[0]), "product": Product("", "", *ratios[:2])}.get(kind)
    quantity = quantity or Modelled("", "", model, tuple(ratios[:3]), *ratios[3:])
    centre, radii = random.dirichlet(np.ones(size)) * STEPS, []
    for width in (0.5, 1e-5):
        pack, workspace = workspace_for(quantity, size)
        workspace.cells[0]["low"][:size] = (1 - width) * centre
        clip_simplex(workspace, in_lanes(np.zeros((0, size))))
        radii.append(radius_of(pack, workspace))
        corners = corners_of(workspace, size)
        shares = np.vstack([corners, random.dirichlet(np.full(len(corners), 0.3), 200) @ corners])
        parts = np.column_stack([shares @ ratio.top / (shares @ ratio.bottom) for ratio in ratios])
        modelled = parts[:, 4] + parts[:, 3] * model.predict(parts[:, :3])
        values = {"ratio": parts[:, 0], "product": parts[:, 0] * parts[:, 1]}.get(kind, modelled)
        form, unit = (workspace.walk[0][name][:size] for name in ("form", "unit"))
        assert abs(values - shares @ form / (shares @ unit)).max() <= radii[-1] + 1e-9
        assert workspace.walk[0]["least"] <= values.min() <= values.max() <= workspace.walk[0]["most"]
    assert radii[1] <= 1e-3 * (1 + radii[0])
