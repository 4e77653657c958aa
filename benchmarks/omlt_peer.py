"""The whole problem as one MILP: OMLT encodes the models, and HiGHS solves it.

Oxides and cost per GJ are ratios. With shares written in binary, a share times one over a
denominator is linear and exact, so the MILP has the same blends and optimum as the problem.
"""

import json
import logging
from typing import Any

import numpy as np
import pyomo.environ as pyo
from omlt import OmltBlock
from omlt.gbt import GBTBigMFormulation, GradientBoostedTreeModel
from omlt.neuralnet import NetworkDefinition, ReluBigMFormulation
from omlt.neuralnet.layer import DenseLayer, InputLayer
from onnx import TensorProto, helper
from pyomo.contrib.solver.solvers.highs import Highs

from benchmarks.peers import Native
from benchmarks.workload import INPUTS, MAX_COALS, MIN_SHARE, model_files

BITS = 7
logging.getLogger("pyomo.core").setLevel(logging.ERROR)  # OMLT starts its variables outside their bounds


def _trees(bounds: dict[int, tuple[float, float]]) -> tuple[Any, float]:
    learner = json.loads(model_files()["ht"].read_text())["learner"]
    nodes = [
        (number, node, tree["split_indices"][node], tree["split_conditions"][node], left, tree["right_children"][node])
        for number, tree in enumerate(learner["gradient_booster"]["model"]["trees"])
        for node, left in enumerate(tree["left_children"])
    ]
    tree, node, feature, value, left, right = zip(*nodes, strict=True)
    leaves = [own for own in nodes if own[4] == -1]
    ensemble = helper.make_node(
        "TreeEnsembleRegressor", ["x"], ["y"], domain="ai.onnx.ml", n_targets=1, base_values=[0.0],
        nodes_treeids=tree, nodes_nodeids=node, nodes_featureids=feature, nodes_values=list(map(float, value)),
        nodes_modes=["LEAF" if own == -1 else "BRANCH_LT" for own in left],
        nodes_truenodeids=[max(own, 0) for own in left], nodes_falsenodeids=[max(own, 0) for own in right],
        target_treeids=[own[0] for own in leaves], target_nodeids=[own[1] for own in leaves],
        target_ids=[0] * len(leaves), target_weights=[float(own[3]) for own in leaves],
    )  # fmt: skip
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, size])]
        for name, size in (("x", len(bounds)), ("y", 1))
    ]
    model = GradientBoostedTreeModel(
        helper.make_model(helper.make_graph([ensemble], "ht", *ends)), scaled_input_bounds=bounds
    )
    return GBTBigMFormulation(model), float(learner["learner_model_param"]["base_score"].strip("[]"))


def _network(native: Native, gas: str, bounds: dict[int, tuple[float, float]]) -> Any:
    definition, last = NetworkDefinition(scaled_input_bounds=bounds), InputLayer([len(bounds)])
    definition.add_layer(last)
    linears = list(native.networks[gas])[::2]
    for linear in linears:
        weight, bias = (part.detach().double().numpy() for part in (linear.weight, linear.bias))
        layer = DenseLayer(
            [weight.shape[1]], [len(bias)], weight.T, bias, activation="linear" if linear is linears[-1] else "relu"
        )
        definition.add_layer(layer)
        definition.add_edge(last, layer)
        last = layer
    return ReluBigMFormulation(definition)


def _over(model: Any, name: str, weights: np.ndarray) -> list[Any]:
    """Each share divided by `weights · shares`."""
    most, coals = 1 / weights.min(), range(len(weights))
    block = pyo.Block(concrete=True)
    model.add_component(name, block)
    block.inverse, block.product = (
        pyo.Var(bounds=(1 / weights.max(), most)),
        pyo.Var(coals, range(BITS), bounds=(0, most)),
    )
    for key, product in block.product.items():
        model.rows.add(product <= most * model.bit[key])
        model.rows.add(product <= block.inverse)
        model.rows.add(product >= block.inverse - most * (1 - model.bit[key]))
    scaled = [sum(2**bit / 100 * block.product[coal, bit] for bit in range(BITS)) for coal in coals]
    model.rows.add(weights @ scaled == 1)
    model.rows.add(sum(scaled) == block.inverse)
    return scaled


def build(native: Native) -> Any:
    yard, model = native.yard, pyo.ConcreteModel()
    coals = range(len(yard))
    model.bit, model.used, model.rows = (
        pyo.Var(coals, range(BITS), domain=pyo.Binary),
        pyo.Var(coals, domain=pyo.Binary),
        pyo.ConstraintList(),
    )
    shares = [sum(2**bit / 100 * model.bit[coal, bit] for bit in range(BITS)) for coal in coals]
    model.rows.add(sum(shares) == 1)
    model.rows.add(sum(model.used.values()) <= MAX_COALS)
    for coal in coals:
        model.rows.add(shares[coal] >= MIN_SHARE / 100 * model.used[coal])
        model.rows.add(shares[coal] <= model.used[coal])
    by_ash = _over(model, "by_ash", yard.ash.to_numpy()) * yard.ash.to_numpy()
    model.cost = pyo.Objective(expr=yard.price.to_numpy() @ _over(model, "by_heat", 4.1868e-3 * yard.gcv.to_numpy()))
    for name, sign, level in native.limits:
        if name in INPUTS:
            bounds = {at: (yard[own].min(), yard[own].max()) for at, own in enumerate(INPUTS[name])}
            formulation, base = _trees(bounds) if name == "ht" else (_network(native, name, bounds), 0.0)
            model.add_component(name, block := OmltBlock())
            block.build_formulation(formulation)
            for at, own in enumerate(INPUTS[name]):
                model.rows.add(block.inputs[at] == yard[own].to_numpy() @ (by_ash if name == "ht" else shares))
        value = base + block.outputs[0] if name in INPUTS else yard[name].to_numpy() @ shares
        model.rows.add(sign * (value - level) <= 0)
    return model


def solve(native: Native, seconds: float, fixed: np.ndarray | None = None) -> bool:
    """Whether HiGHS proved an optimum. With `fixed` shares, that says whether the MILP admits them."""
    model = build(native)
    for (coal, bit), variable in model.bit.items() if fixed is not None else ():
        variable.fix(round(100 * fixed[coal]) >> bit & 1)
    native.restart()  # building the model is not counted
    result = Highs().solve(model, time_limit=seconds, load_solutions=False, raise_exception_on_nonoptimal_result=False)
    if result.incumbent_objective is not None:
        result.solution_loader.load_vars()
        shares = [
            sum(2**bit * round(model.bit[coal, bit].value) for bit in range(BITS)) for coal in range(len(native.yard))
        ]
        native.note(np.array([shares]) / 100, np.array([result.incumbent_objective]))
    return result.solution_status.name == "optimal"
