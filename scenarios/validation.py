"""Checking scenario data against the schema, and wording what is wrong."""

import difflib
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from fuels.errors import InputError, Problems, listing, suggestion
from scenarios.layers import Layer, part_of
from scenarios.schema import Scenario
from scenarios.yaml_text import Key

_FILE_KEYS = ("cases", "sweep", "extends")
_EXPECTED = {
    "dict_type": "must hold keys and values, such as {min: 1250}. Check the indentation",
    "model_type": "must hold keys and values, such as {min: 1250}. Check the indentation",
    "list_type": "must be a list, such as [A, B]",
    "missing": "is required. Add it",
}


def _part_at(path: Key) -> type[BaseModel] | None:
    part: type[BaseModel] | None = Scenario
    keys = iter(path)
    for key in keys:
        if part is None or key not in part.model_fields:
            return None
        part, named = part_of(part.model_fields[str(key)].annotation)
        if named:
            next(keys, None)
    return part


def _unknown(path: Key) -> str:
    key, part = str(path[-1]), _part_at(path[:-1])
    known = [*(part.model_fields if part else ()), *(_FILE_KEYS if len(path) == 1 else ())]
    if key.isdecimal():
        return "unknown key. Write numbers with a decimal point and no comma."
    if not difflib.get_close_matches(key, known, cutoff=0.8):
        homes = [name for name in Scenario.model_fields if key in getattr(_part_at((name,)), "model_fields", ())]
        if homes or key in Scenario.model_fields:
            home = f"under {listing(homes)}" if homes else "at the top"
            return f"unknown key here. Check its indentation: it belongs {home}."
    return f"unknown key. {suggestion(key, known)}"


def _message(error: Any) -> str:
    if error["type"] == "extra_forbidden":
        return _unknown(error["loc"])
    text = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    given = error["input"]
    shown = isinstance(given, str | int | float) and str(given) not in text
    return f"{text.rstrip('.')}{f' (found {str(given)[:60]!r})' * shown}."


def _without(data: Any, path: Key) -> Any:
    """The data less the deepest mapping entry on the path."""
    key = path[0]
    inner = data[key]
    if len(path) > 1 and isinstance(inner, dict) and path[1] in inner:
        return data | {key: _without(inner, path[1:])}
    return {other: value for other, value in data.items() if other != key}


def _blanks(data: Layer, path: Key = ()) -> list[Key]:
    """Keys left empty. A limit with no value may be a slip of indentation, so it is not passed over."""
    found: list[Key] = []
    for key, value in data.items():
        if value is None and path and path[0] == "limits":
            found.append((*path, key))
        elif isinstance(value, dict):
            found += _blanks(value, (*path, key))
    return found


def validated(data: Layer, where: Callable[[Key], str], problems: Problems) -> tuple[Scenario, set[Key]]:
    """The scenario without its faulty keys, so that the rest can be checked too, and those keys."""
    dropped: set[Key] = set()
    for path in _blanks(data):
        hint = _unknown(path) if str(path[-1]).isdecimal() else "has no value. Give it one, or delete the key."
        problems.append(f"{where(path)}: {hint}")
        data = _without(data, path)
    data = {key: value for key, value in data.items() if value is not None or key not in Scenario.model_fields}
    while True:
        try:
            return Scenario.model_validate(data), dropped
        except ValidationError as failure:
            errors = failure.errors()
        for error in errors:
            path = error["loc"]
            if not any(path[: len(known)] == known or known[: len(path)] == path != () for known in dropped):
                problems.append(f"{where(path)}: {_message(error)}")
        for error in errors:
            path = error["loc"] or ("maximize",)
            if path[0] == "coals" and path[1:] in ((), ("file",)):
                raise InputError(*problems)
            dropped.add(path)
            if path[0] in data:
                data = _without(data, path)
