"""Scenario data as layers: a base, and cases or settings that override parts of it."""

import datetime as dt
import os
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from fuels.errors import Code, InputError, Key
from fuels.sheets.headings import name_of
from fuels.words import name_key
from scenarios.files.schema import MODEL_SOURCES, HeatSpec, ModelSpec, Scenario, replaced_limits
from scenarios.files.tables import TableSpec
from surrogates.store import shipped_names

Layer = dict[str, Any]
BUILT_IN_MODELS = ("sulfur-balance", "mean-by-ash", "mean-by-mass")
RIVALS = {"step": "parts", "parts": "step", "minimize": "maximize", "maximize": "minimize"}  # each clears the other
_SPELLINGS = {"minimise": "minimize", "maximise": "maximize"}
KEYED_BY_PROPERTY = ("limits", "models", "spread", "caps", "quantities")
_SHORT_FOR: dict[type[BaseModel], str] = {TableSpec: "file", ModelSpec: "use", HeatSpec: "amount"}


class _Afresh(dict[str, Any]):
    """A mapping that was set to null and then filled, so that it takes nothing from the base."""


def fields_of(part: type[BaseModel]) -> dict[str, Any]:
    """Each key's type, by its spelling in a file."""
    return {field.alias or name: field.annotation for name, field in part.model_fields.items()}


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


def _keyed(data: Layer, spell: Callable[[str], str]) -> Layer:
    written: dict[str, str] = {}
    for key in data:
        if written.setdefault(spell(key), key) != key:
            cause = f"the keys `{written[spell(key)]}` and `{key}` are one key, repeated."
            raise InputError(Code.CONFLICT, cause, "Keep one.")
    return {spelled: data[key] for spelled, key in written.items()}


def usual_spelling(key: str) -> str:
    return _SPELLINGS.get(key.lower(), key.lower().replace("-", "_").replace(" ", "_"))


def _path(name: Any, folder: Path) -> Any:
    if not isinstance(name, str):
        return name
    return os.path.normpath(folder / os.path.expanduser(name.replace("\\", "/").replace("\0", "?")))  # noqa: PTH111


def normalised(data: Any, folder: Path, part: type[BaseModel] = Scenario) -> Any:
    """Keys in one spelling, short forms written out and paths made absolute, so that layers can merge."""
    data = _plain(data)
    if not isinstance(data, dict):
        if data is None or part not in _SHORT_FOR:
            return data
        data = {"function" if part is ModelSpec and callable(data) else _SHORT_FOR[part]: data}
    return {key: _entry(key, value, folder, part) for key, value in _keyed(data, usual_spelling).items()}


def _one_or_more(data: Any, folder: Path, part: type[BaseModel]) -> Any:
    return [normalised(own, folder, part) for own in data] if isinstance(data, list) else normalised(data, folder, part)


def _entry(key: str, value: Any, folder: Path, part: type[BaseModel]) -> Any:
    inner, is_named = (Scenario, True) if key == "cases" else part_of(fields_of(part).get(key))
    if isinstance(value, dict) and key in KEYED_BY_PROPERTY:
        value = _keyed(value, name_of)
    if isinstance(value, dict) and key in ("adjust", "add"):
        return {coal: _keyed(own, name_of) if isinstance(own, dict) else own for coal, own in value.items()}
    if isinstance(value, dict) and inner and key in ("cases", "boilers", "each"):  # these may be left empty
        return {name: normalised(item or {}, folder, inner) for name, item in value.items()}
    if isinstance(value, dict) and inner and is_named:
        return {name: _one_or_more(item, folder, inner) for name, item in value.items()}
    if inner and not is_named:
        return _one_or_more(value, folder, inner)
    if key == "use" and part is ModelSpec and isinstance(value, str):
        return value.casefold() if value.casefold() in (*BUILT_IN_MODELS, *shipped_names()) else _path(value, folder)
    return _path(value, folder) if key in ("file", "extends") else value


def merged(base: Layer, layer: Layer, path: Key = ()) -> Layer:
    """Mappings merge, anything else replaces, and null removes."""
    is_new_model = path[-2:-1] == ("models",) and not MODEL_SOURCES.isdisjoint(layer)
    is_replaced = (
        is_new_model or path[-1:] in (("holds",), ("turbine_heat_rate",)) or path[-2:] == ("measured", "blend")
    )
    result = {key: value for key, value in base.items() if RIVALS.get(key) not in layer and not is_replaced}
    if path[-1:] == ("limits",):
        for key, side in replaced_limits(result, layer):
            result[key] = {own: level for own, level in result[key].items() if own != side}
            result = {own: spec for own, spec in result.items() if own != key or spec.keys() & {"min", "max"}}
    spelled = {name_key(key): key for key in result}
    for key, value in layer.items():
        key = spelled.get(name_key(key), key)
        if isinstance(value, dict):
            builds_on = isinstance(result.get(key), dict) and not isinstance(value, _Afresh)
            result[key] = merged(result[key] if builds_on else {}, value, (*path, key))
        elif value is None and _is_in_a_boiler(path):
            result[key] = None  # it has yet to remove the scenario's own entry
        elif value is None:
            result.pop(key, None)
        else:
            result[key] = value
    return result


def _is_in_a_boiler(path: Key) -> bool:
    return path[:2] == ("schedule", "boilers") and len(path) > 2


def combined(first: Layer, second: Layer) -> Layer:
    """Two overrides as one, which keeps their nulls for the base."""
    result = merged(first, second)
    _keep_nulls(result, first, second)
    return result


def _keep_nulls(result: Layer, first: Layer, second: Layer) -> None:
    spelled = {name_key(key): key for key in first}
    for key, value in second.items():
        key = spelled.get(name_key(key), key)
        earlier = first.get(key, {})
        if value is None:
            result[key] = None
        elif isinstance(value, dict):
            _keep_nulls(result[key], earlier if isinstance(earlier, dict) else {}, value)
            if earlier is None or isinstance(earlier, _Afresh) or isinstance(value, _Afresh):
                result[key] = _Afresh(result[key])


def with_nulls_written_out(layer: Layer, base: Layer, is_afresh: bool = False) -> Layer:
    """An override as a file can hold it: a mapping that was cleared removes each of the base's other keys."""
    written: Layer = dict.fromkeys(base) if is_afresh else {}
    for key, value in layer.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            value = with_nulls_written_out(value, base[key], is_afresh or isinstance(value, _Afresh))
        written[key] = value
    return written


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
