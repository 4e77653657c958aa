"""Scenario data as layers: a base, and cases or settings that override parts of it."""

import datetime as dt
import os
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from fuels.errors import InputError
from fuels.headings import name_of
from fuels.words import name_key
from scenarios.schema import HeatSpec, ModelSpec, Scenario, TableSpec
from scenarios.yaml_text import Key
from surrogates.store import shipped_names

Layer = dict[str, Any]
BUILT_IN_MODELS = ("sulfur-balance", "mean-by-ash", "mean-by-mass")
_RIVALS = [{"step", "parts"}, {"minimize", "maximize"}]  # setting one of a pair clears the other
MODEL_SOURCES = {"use", "file", "function"}
_SPELLINGS = {"minimise": "minimize", "maximise": "maximize"}
_KEYED_BY_PROPERTY = ("limits", "models", "spread", "caps")


def part_of(annotation: Any) -> tuple[type[BaseModel] | None, bool]:
    """The schema class within a field's type, and whether it sits under names of the user's choosing."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation, False
    for argument in typing.get_args(annotation):
        part, named = part_of(argument)
        if part:
            return part, named or typing.get_origin(annotation) is dict
    return None, False


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, dt.date):
        return value.isoformat()
    return value.item() if isinstance(value, np.generic) else str(value) if isinstance(value, Path) else value


def _keyed(data: Layer, spell: Any) -> Layer:
    keyed = {spell(key): value for key, value in data.items()}
    if len(keyed) < len(data):
        twins = [key for key in data if [spell(other) for other in data].count(spell(key)) > 1]
        raise InputError(f"the keys {' and '.join(f'`{key}`' for key in twins)} are one key, repeated. Keep one.")
    return keyed


def _path(name: Any, folder: Path) -> Any:
    if not isinstance(name, str) or "\0" in name:
        return name if not isinstance(name, str) else name.replace("\0", "?")
    return os.path.normpath(folder / os.path.expanduser(name.replace("\\", "/")))  # noqa: PTH111


def normalised(data: Any, folder: Path, part: type[BaseModel] = Scenario) -> Any:
    """Keys in one spelling, short forms written out and paths made absolute, so that layers can merge."""
    data = _plain(data)
    short_for = {TableSpec: "file", ModelSpec: "function" if callable(data) else "use", HeatSpec: "amount"}.get(part)
    if not isinstance(data, dict):
        if data is None or short_for is None:
            return data
        data = {short_for: data}
    data = _keyed(data, lambda key: _SPELLINGS.get(key.lower(), key.lower().replace("-", "_").replace(" ", "_")))
    for key, value in data.items():
        inner, named = part_of(part.model_fields[key].annotation) if key in part.model_fields else (None, False)
        if isinstance(value, dict) and key in _KEYED_BY_PROPERTY:
            value = data[key] = _keyed(value, name_of)
        if isinstance(value, dict) and key in ("adjust", "add"):
            data[key] = {coal: _keyed(own, name_of) if isinstance(own, dict) else own for coal, own in value.items()}
        elif isinstance(value, dict) and key in ("cases", "boilers"):
            data[key] = {name: normalised(layer or {}, folder) for name, layer in value.items()}
        elif isinstance(value, list) and key == "periods":
            data[key] = [normalised(layer, folder) for layer in value]
        elif inner and named and isinstance(value, dict):
            data[key] = {name: normalised(item, folder, inner) for name, item in value.items()}
        elif inner and not named and not isinstance(value, list):
            data[key] = normalised(value, folder, inner)
        elif key in ("file", "extends"):
            data[key] = _path(value, folder)
        elif key == "use" and part is ModelSpec and isinstance(value, str):
            known = value.casefold() in (*BUILT_IN_MODELS, *shipped_names())
            data[key] = value.casefold() if known else _path(value, folder)
    return data


def merged(base: Layer, layer: Layer, path: Key = ()) -> Layer:
    """Mappings merge, anything else replaces, and null removes."""
    new_model = path[-2:-1] == ("models",) and bool(MODEL_SOURCES & set(layer))
    cleared = {key for rivals in _RIVALS if rivals & set(layer) for key in rivals}
    result = {} if new_model else {key: value for key, value in base.items() if key not in cleared}
    spelled = {name_key(key): key for key in result}
    for key, value in layer.items():
        key = spelled.get(name_key(key), key)
        if isinstance(value, dict):
            result[key] = merged(result[key] if isinstance(result.get(key), dict) else {}, value, (*path, key))
        elif value is None:
            result.pop(key, None)
        else:
            result[key] = value
    return result


def leaves(layer: Layer, path: Key = ()) -> Iterator[tuple[Key, Any]]:
    for key, value in layer.items():
        if isinstance(value, dict):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def nested(dotted: str, value: Any) -> Layer:
    """`limits.sox.max` as nested mappings. A coal's name may itself hold dots."""
    keys = [key.strip() for key in dotted.split(".")]
    lead = {"adjust": 1, "add": 1, "blend": 2}.get(keys[0].lower(), len(keys))
    if len(keys) > lead + 2:
        keys = [*keys[:lead], ".".join(keys[lead:-1]), keys[-1]]
    for key in reversed(keys):
        value = {key: value}
    return value
