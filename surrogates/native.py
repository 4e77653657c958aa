"""Models from other programs' files: XGBoost JSON and safetensors state dicts."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from fuels.errors import InputError, Problems
from fuels.files import read_bytes
from surrogates.models import Boundable
from surrogates.networks import Network
from surrogates.trees import TreeEnsemble

MAX_MODEL_MB = 200
# Objectives whose prediction is the plain sum of leaves.
SUMMED_OBJECTIVES = ("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror", "reg:quantileerror")


def load_native(path: Path) -> Boundable:
    suffix = path.suffix.lower()
    if suffix not in (".json", ".safetensors"):
        raise InputError(f"{path}: a model file must be XGBoost .json or .safetensors. Pickles are never loaded.")
    data, problems = read_bytes(path, MAX_MODEL_MB), Problems()
    with problems.catching(str(path)):
        return _parse(data, suffix)
    raise InputError(*problems)


@lru_cache(maxsize=8)
def _parse(data: bytes, suffix: str) -> Boundable:
    return from_xgboost(data) if suffix == ".json" else Network.from_arrays(read_arrays(data))


def read_arrays(data: bytes) -> dict[str, NDArray[Any]]:
    try:
        return safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"not a safetensors file of float32 or float64 arrays ({error}). Save it again.") from None


def from_xgboost(text: bytes | bytearray) -> TreeEnsemble:
    try:
        return _ensemble(json.loads(text)["learner"])
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
        raise InputError("not an XGBoost model. Save it with save_model('name.json').") from None


def _ensemble(learner: dict[str, Any]) -> TreeEnsemble:
    booster, settings = learner["gradient_booster"], learner["learner_model_param"]
    objective = learner["objective"]["name"]
    if booster["name"] != "gbtree" or "weight_drop" in booster:
        raise InputError(f"the '{booster['name']}' booster is not supported. Train with plain gbtree.")
    if objective not in SUMMED_OBJECTIVES:
        raise InputError(f"the objective '{objective}' is not supported. Use {' or '.join(SUMMED_OBJECTIVES)}.")
    if int(settings.get("num_target", 1)) != 1:
        raise InputError("the model has several outputs. Train one model for each.")
    trees = booster["model"]["trees"]
    if "best_iteration" in learner["attributes"]:
        per_round = int(booster["model"]["gbtree_model_param"].get("num_parallel_tree", 1))
        trees = trees[: (int(learner["attributes"]["best_iteration"]) + 1) * per_round]
    if any(any(tree.get("split_type", ())) for tree in trees):
        raise InputError("categorical splits are not supported. Train on numeric inputs.")

    def joined(key: str, dtype: type) -> NDArray[Any]:
        return np.concatenate([np.asarray(tree[key], dtype) for tree in trees])

    sizes = np.array([len(tree["left_children"]) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    left, shift = joined("left_children", np.int64), np.repeat(roots, sizes)
    return TreeEnsemble(
        roots,
        np.where(left == -1, -1, left + shift),
        joined("right_children", np.int64) + shift,
        joined("split_indices", np.int64),
        joined("split_conditions", np.float32).astype(np.float64),
        float(np.float32(settings["base_score"].strip("[]"))),  # XGBoost 3.1 writes it as a list
        int(settings["num_feature"]),
    )
