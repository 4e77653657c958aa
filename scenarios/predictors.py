"""The `models` of a scenario, loaded."""

import hashlib
from dataclasses import replace
from pathlib import Path

from fuels.errors import InputError
from fuels.flue_gas import Stack
from fuels.formulas import INDICES, plain_formula
from fuels.headings import name_of
from fuels.properties import COLUMNS, EMISSIONS, FUSION_TEMPERATURES
from fuels.units import parse_unit
from scenarios.layers import BUILT_IN_MODELS
from scenarios.schema import ModelSpec
from surrogates.models import BlackBox, Boundable, Model
from surrogates.native import load_native
from surrogates.predictor import Predictor
from surrogates.store import load_model

DEFAULT_MODELS = {"ht": "usgs-ht", "sox": "sulfur-balance"}


def stack_of(spec: ModelSpec) -> Stack:
    return Stack(spec.retention / 100, spec.removal / 100, spec.reference_o2, spec.reference_temperature)


def unit_of(name: str, spec: ModelSpec) -> str:
    if name in COLUMNS:
        return parse_unit(spec.unit).text if spec.unit else COLUMNS[name].unit
    return spec.unit or ""


def with_default(name: str, spec: ModelSpec) -> ModelSpec:
    if spec.use or spec.file or spec.function:
        return spec
    if name not in DEFAULT_MODELS:
        raise InputError("names no model. Give a folder from `coalblend train`, or a `file` with its `inputs`.")
    return spec.model_copy(update={"use": DEFAULT_MODELS[name]})


def load_predictor(name: str, spec: ModelSpec) -> Predictor | None:
    """None for the built-in rules, which are plain ratios."""
    if spec.use in BUILT_IN_MODELS:
        if name not in (("sox",) if spec.use == "sulfur-balance" else FUSION_TEMPERATURES):
            raise InputError(f"`{spec.use}` cannot predict `{name}`.")
        return None
    if spec.use:
        predictor = load_model(spec.use)
        assert predictor.card
        kinds = [{name, predictor.card.target} <= set(kind) for kind in (FUSION_TEMPERATURES, [name])]
        if name in (*EMISSIONS, *FUSION_TEMPERATURES) and not any(kinds):
            raise InputError(f"this model predicts `{predictor.card.target}`, not `{name}`. Name the right folder.")
        if spec.unit and unit_of(name, spec) != predictor.unit:
            raise InputError(f"this model predicts in {predictor.unit}. Remove `unit`; a limit can have its own.")
        return predictor if spec.margin is None else replace(predictor, margins=spec.margin)

    model: Model
    if spec.function:
        model, description, digest = BlackBox(spec.function), "a Python function", ""
    else:
        path = Path(str(spec.file))
        model, description = load_native(path), f"the file {path.name}"
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
    if isinstance(model, Boundable) and model.inputs != len(spec.inputs):
        raise InputError(
            f"the model takes {model.inputs} inputs, and `inputs` lists {len(spec.inputs)}. Correct the list."
        )
    inputs = [INDICES.get(own) or plain_formula(own, "") for own in map(name_of, spec.inputs)]
    return Predictor(description, unit_of(name, spec), model, inputs, margins=spec.margin, sha256=digest)
