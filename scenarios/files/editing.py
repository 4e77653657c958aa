"""Changing one key of a scenario as its file has it, in the file's own spellings and short forms."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fuels.errors import Key
from fuels.sheets.headings import name_of
from fuels.words import name_key
from scenarios.files.document import draft_document
from scenarios.files.layers import KEYED_BY_PROPERTY, RIVALS, Layer, usual_spelling
from scenarios.files.saving import with_relative_paths
from scenarios.files.schema import MODEL_SOURCES

ABSENT = sentinel("ABSENT")
_SHORT_KEYS = ("file", "use", "amount", "total")
# A case that changes one entry of these takes no others from the base.
_TAKEN_WHOLE = ("holds", "reserve", "closing", "turbine_heat_rate")


def value_at(data: Any, path: Key, default: Any = None) -> Any:
    for step in path:
        if isinstance(step, int) and isinstance(data, list) and step < len(data):
            data = data[step]
        elif isinstance(data, dict) and (own := _spelled(data, str(step))) in data:
            data = data[own]
        else:
            return default
    return data


def spelled_out(data: Any, path: Key = ()) -> Any:
    """A layer, with the short forms that only the schema knows written as mappings."""
    if isinstance(data, dict) and path[:-1] == ("schedule", "contracts"):
        return [data]
    if isinstance(data, dict):
        return {key: spelled_out(own, (*path, key)) for key, own in data.items()}
    if isinstance(data, list):
        return [spelled_out(own, (*path, at)) for at, own in enumerate(data)]
    if data is not None and path in (("schedule", "reserve"), ("schedule", "closing")):
        return {"total": data}
    if data is not None and path[:-1] == ("schedule", "ageing"):
        return {"rate": data}
    is_loading = path[-1:] == ("holds",) or path[-2:] == ("measured", "blend")
    return {data: 100} if is_loading and isinstance(data, str) else data


def differences(before: Any, after: Any, path: Key = ()) -> Iterator[tuple[Key, Any, Any]]:
    """Each key whose value differs, with both values. A list is one value."""
    if before == after:
        return
    if all(own is ABSENT or isinstance(own, dict) for own in (before, after)):
        old: Layer = {} if before is ABSENT else before
        new: Layer = {} if after is ABSENT else after
        for key in old | new:
            yield from differences(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
        if old or new:
            return
    yield path, before, after


def rebased(start: Any, mine: Any, theirs: Any) -> Any:
    """My changes since `start`, on top of theirs. Where both changed one key, mine stands."""
    if mine == start or theirs == start:
        return theirs if mine == start else mine
    if not isinstance(mine, dict) or not isinstance(theirs, dict):
        return mine
    start = start if isinstance(start, dict) else {}
    merged = {key: rebased(*(own.get(key, ABSENT) for own in (start, mine, theirs))) for key in theirs | mine}
    return {key: value for key, value in merged.items() if value is not ABSENT}


def _spelled(mapping: Layer, key: str, is_property: bool = False) -> str:
    """The key as this mapping has it."""

    def is_same(own: str) -> bool:
        return name_key(own) == name_key(key) or (name_of if is_property else usual_spelling)(own) == key

    return key if key in mapping else next(filter(is_same, mapping), key)


def _opened(own: Any, path: Key, settings: Layer) -> Any:
    """A copy of what is written at `path`, as a mapping or a list."""
    effective = value_at(settings, path)
    if isinstance(effective, list) and not isinstance(own, list):
        return effective.copy()
    if isinstance(own, dict | list):
        return own.copy()
    if not isinstance(effective, dict):
        return {}
    if own is ABSENT or own is None:
        is_whole = path[-1] in _TAKEN_WHOLE or path[-2:] == ("measured", "blend") or path[-2:-1] == ("ageing",)
        return effective.copy() if is_whole else {}
    return {key: value for key, value in effective.items() if value == own} or effective.copy()


def _is_another_model(key: str, model: Any) -> bool:
    """A newer file in place of the old is still the same model."""
    sources = MODEL_SOURCES.intersection(model if isinstance(model, dict) else ())
    return key in MODEL_SOURCES and bool(sources) and sources | {key} != {"file"}


def _with(own: Any, done: Key, rest: Key, value: Any, settings: Layer) -> Any:
    """What is written at `done`, with `value` at the `rest` of the path."""
    if not rest:
        return value
    step, inner = rest[0], _opened(own, done, settings)
    if isinstance(step, int):
        items = inner if isinstance(inner, list) else []
        item = _with(items[step] if step < len(items) else ABSENT, (*done, step), rest[1:], value, settings)
        items[step : step + 1] = [] if item is ABSENT else [item]
        return items or ABSENT
    inner = inner if isinstance(inner, dict) else {}
    is_property = any(key in KEYED_BY_PROPERTY for key in done[-1:]) or done[-2:-1] in (("adjust",), ("add",))
    is_model = done[-2:-1] == ("models",)
    key = _spelled(inner, step, is_property)
    inner[key] = _with(inner.get(key, ABSENT), (*done, step), rest[1:], value, settings)
    if not rest[1:] and value is not ABSENT and value is not None:
        if is_model and _is_another_model(step, value_at(settings, done)):
            inner = {key: value}  # as in a case, another model keeps nothing of this one's settings
        if step in RIVALS:
            inner.pop(_spelled(inner, RIVALS[step]), None)
    inner = {key: item for key, item in inner.items() if item is not ABSENT}
    may_be_short = done and step in _SHORT_KEYS and is_model == (step == "use") and not isinstance(own, dict)
    if may_be_short and list(inner) == [step] and inner[step] is not None:
        return inner[step]
    may_be_empty = not done or done[-2:-1] == ("boilers",)  # a boiler's name alone says that it is there
    return inner if inner or may_be_empty else ABSENT


class Editor:
    """Edits of one case, or of the base. Each returns new data, for a file at `path` that now holds `written`."""

    def __init__(self, written: Layer, path: Path, case: str | None) -> None:
        self.written = written
        self.path = path
        self.case = case

    def _settings(self, written: Layer) -> Layer:
        layered = draft_document(written, self.path).layered(self.case)
        return spelled_out(with_relative_paths(layered, self.path.parent))

    def with_own(self, key: Key, value: Any) -> Layer:
        """With just this written. ABSENT leaves the key to the base, or to its default."""
        settings = self._settings(self.written)
        if self.case is None:
            return _with(self.written, (), key, value, settings)
        name = _spelled(self.written, "cases")
        cases = self.written.get(name) or {}
        inherited = with_relative_paths(draft_document(self.written, self.path).cases[self.case], self.path.parent)
        own = (cases[self.case] or {}) if self.case in cases else inherited
        return self.written | {name: cases | {self.case: _with(own, (), key, value, settings)}}

    def with_value(self, key: Key, value: Any) -> Layer:
        """None removes the key, even one that comes from the base or from a file that this one extends."""
        if value is not None:
            return self.with_own(key, value)
        written = self.with_own(key, ABSENT)
        whole = next((key[:at] for at, step in enumerate(key) if isinstance(step, int)), key)
        now, before = value_at(self._settings(written), whole), value_at(self._settings(self.written), whole)
        if whole != key:  # a list is taken whole, so the base's shows through only if none of its own is left
            is_inherited = now is not None and len(before or ()) == 1 and key == (*whole, 0)
        else:
            is_inherited = now is not None
        return Editor(written, self.path, self.case).with_own(whole, None) if is_inherited else written
