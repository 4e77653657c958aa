"""XGBoost's JSON format."""

import json
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fuels.errors import Code, InputError
from surrogates.trees import TreeEnsemble

TreeChoice = Literal["best", "all"]
# Objectives whose prediction is the plain sum of leaves.
SUMMED_OBJECTIVES = ("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror", "reg:quantileerror")


@dataclass(frozen=True)
class Booster:
    """`trees_used` is worded only for a model that stopped early, where there is a choice."""

    model: TreeEnsemble
    feature_names: tuple[str, ...]
    trees_used: str


def read_xgboost(text: bytes | bytearray, choice: TreeChoice | None = None) -> Booster:
    try:
        learner = json.loads(text)["learner"]
        _check_supported(learner)
        trees, wording = _chosen_trees(learner, choice)
        names = tuple(map(str, learner.get("feature_names", ())))
        return Booster(_ensemble(trees, learner["learner_model_param"]), names, wording)
    except InputError:
        raise
    except ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError:
        raise InputError(Code.UNREADABLE, "not an XGBoost model.", "Save it with save_model('name.json').") from None


def _check_supported(learner: dict[str, Any]) -> None:
    booster, objective = learner["gradient_booster"], learner["objective"]["name"]
    # From version 3.4, a DART model calls itself gbtree and is known only by its trees' weights.
    weights = booster.get("weight_drop") or booster.get("model", {}).get("weight_drop", ())
    name = "dart" if any(weight != 1 for weight in weights) else booster["name"]
    if name != "gbtree":
        raise InputError(Code.UNSUPPORTED, f"the '{name}' booster is not supported.", "Train with plain gbtree.")
    if objective not in SUMMED_OBJECTIVES:
        remedy = f"Use {' or '.join(SUMMED_OBJECTIVES)}."
        raise InputError(Code.UNSUPPORTED, f"the objective '{objective}' is not supported.", remedy)
    if int(learner["learner_model_param"].get("num_target", 1)) != 1:
        raise InputError(Code.UNSUPPORTED, "the model has several outputs.", "Train one model for each.")
    if any(any(tree.get("split_type", ())) for tree in booster["model"]["trees"]):
        raise InputError(Code.UNSUPPORTED, "categorical splits are not supported.", "Train on numeric inputs.")


def _chosen_trees(learner: dict[str, Any], choice: TreeChoice | None) -> tuple[list[Any], str]:
    """XGBRegressor.predict stops at the best iteration, and Booster.predict does not. The file shows which saved it."""
    model, attributes = learner["gradient_booster"]["model"], learner["attributes"]
    trees = model["trees"]
    per_round = int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    best = (int(attributes.get("best_iteration", len(trees))) + 1) * per_round
    if best >= len(trees):
        return trees, ""
    if (choice or ("best" if "scikit_learn" in attributes else "all")) == "best":
        return trees[:best], f"its first {best} of {len(trees)} trees, up to best_iteration, as XGBRegressor.predict"
    return trees, f"all {len(trees)} trees, past best_iteration, as Booster.predict"


def _ensemble(trees: list[Any], settings: dict[str, Any]) -> TreeEnsemble:
    def joined(key: str, dtype: type) -> NDArray[Any]:
        return np.concatenate([np.asarray(tree[key], dtype) for tree in trees])

    sizes = np.array([len(tree["left_children"]) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    left, shift = joined("left_children", np.int64), np.repeat(roots, sizes)
    return TreeEnsemble(
        roots=roots,
        left=np.where(left == -1, -1, left + shift),
        right=joined("right_children", np.int64) + shift,
        feature=joined("split_indices", np.int64),
        threshold=joined("split_conditions", np.float32).astype(np.float64),
        base=float(np.float32(settings["base_score"].strip("[]"))),  # XGBoost 3.1 writes it as a list
        inputs=int(settings["num_feature"]),
    )
