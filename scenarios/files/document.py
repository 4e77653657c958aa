"""A scenario file with its cases and sweep, and each of them validated."""

import itertools
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fuels.errors import Code, Fault, Faults, InputError, Key, Place, located, raise_any, suggestion
from fuels.files import decode, read_bytes
from fuels.sheets.source import is_frame
from fuels.words import name_key
from scenarios.files.layers import RIVALS, Layer, combined, leaves, merged, nested, normalised, with_nulls_written_out
from scenarios.files.schema import Scenario
from scenarios.files.tables import TABLE_SUFFIXES, Tables
from scenarios.files.validation import Validation, Where, validate
from scenarios.files.yaml_text import fold, parse_yaml

EXAMPLE = Path(__file__).parents[1] / "example"
SCENARIO_FILE = "scenario.yaml"
BASE = "base"
MAX_SWEEP_POINTS = 10_000
MAX_CHAIN = 20  # of files that extend, or cases that use, one another


@dataclass(frozen=True)
class CaseInput:
    """One case, validated. `data` is its keys as plain data, and `where` places one of them in the file.

    `faults` are those of the whole file. They wait here, to be reported with those of the yard and the models.
    """

    scenario: Scenario
    data: Layer
    where: Where
    tables: Tables
    faults: list[Fault]
    dropped: set[Key]


@dataclass(frozen=True)
class SweepPoint:
    values: dict[str, Any]  # by dotted key
    layer: Layer

    @property
    def name(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.values.items())


@dataclass(frozen=True)
class Document:
    """`settings` come from the command line or the API, and override every case.

    `title` is what reports call it. In a draft, `edits` are the keys whose values are not yet in the file.
    """

    name: str
    folder: Path
    base: Layer
    cases: dict[str, Layer] = field(default_factory=dict)
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    settings: Layer = field(default_factory=dict)
    places: dict[Key, Place] = field(default_factory=dict)
    parsing_faults: tuple[Fault, ...] = ()
    tables: Tables = field(default_factory=Tables)
    title: str = ""
    edits: dict[Key, Any] = field(default_factory=dict)

    def with_settings(self, settings: Mapping[str, Any]) -> Document:
        return replace(self, settings=layer_of(settings, Path.cwd(), self.settings))

    def case(self, name: str | None = None, point: SweepPoint | None = None) -> CaseInput:
        name = self.spelling(name) if name else None
        validation = self._validation(name, point)
        faults = [*self._file_faults, *validation.faults]
        if validation.scenario is None:
            raise InputError.of(faults)
        where = partial(self.where, case=name)
        return CaseInput(validation.scenario, self.layered(name, point), where, self.tables, faults, validation.dropped)

    @cached_property
    def _validations(self) -> dict[tuple[str | None, str], Validation]:
        return {}

    def _validation(self, case: str | None, point: SweepPoint | None) -> Validation:
        key = case, repr(point)
        if key not in self._validations:
            self._validations[key] = validate(self.layered(case, point), partial(self.where, case=case))
        return self._validations[key]

    @cached_property
    def _file_faults(self) -> list[Fault]:
        """A wrong key in any case or in the sweep is a fault of the file, whichever case is run."""
        faults, of_base = Faults(self.parsing_faults), self._validation(None, None).faults
        for case in self.cases:
            with faults.catching():
                faults += [fault for fault in self._validation(case, None).faults if fault not in of_base]
        with faults.catching(self.where(("sweep",))):
            swept = (fault for point in self.sweep_points for fault in self._validation(None, point).faults)
            raise_any([fault for fault in swept if fault not in of_base])
        return faults

    def layered(self, case: str | None = None, point: SweepPoint | None = None) -> Layer:
        data = self.base
        for layer in (self._case_layer(case) if case else {}, self.settings, point.layer if point else {}):
            data = merged(data, layer)
        return data

    def overrides(self, case: str) -> Layer:
        """All that a case changes, with the settings on top."""
        return with_nulls_written_out(combined(self._case_layer(case), self.settings), self.base)

    def spelling(self, case: str, user: str | None = None) -> str | None:
        """A case's name as the file has it, or None for the base. `user` is the case that uses it."""
        name = {name_key(name): name for name in self.cases}.get(name_key(case))
        if name is None and name_key(case) != BASE:
            place = self.where(("cases", user, "use") if user else ())
            raise InputError(Code.UNKNOWN, f"there is no case '{case}'.", suggestion(case, self.cases), place)
        return name

    @cached_property
    def _case_layers(self) -> dict[str, Layer]:
        return {}

    def _case_layer(self, case: str, chain: tuple[str, ...] = ()) -> Layer:
        """A case with those that it uses. Its own keys override theirs."""
        name = self.spelling(case, chain[-1] if chain else None)
        if name is None:
            return {}
        if name in chain or len(chain) > 2 * MAX_CHAIN:
            cause = f"cases use each other in a circle: {' > '.join((*chain, name))}."
            raise InputError(Code.CONFLICT, cause, "Remove one `use`.", self.where(("cases", name)))
        if name not in self._case_layers:
            own = dict(self.cases[name])
            used = own.pop("use", None) or []
            names = map(str, used if isinstance(used, list) else [used])
            parts = {other: self._case_layer(other, (*chain, name)) for other in names}
            with located(self.where(("cases", name))):
                _check_agreement(name, parts, own)
            layer: Layer = {}
            for part in [*parts.values(), own]:
                layer = combined(layer, part)
            self._case_layers[name] = layer
        return self._case_layers[name]

    @cached_property
    def sweep_points(self) -> list[SweepPoint]:
        combinations = itertools.product(*self.sweep.values()) if self.sweep else ()
        points = (dict(zip(self.sweep, values, strict=True)) for values in combinations)
        return [SweepPoint(values, layer_of(values, self.folder, {})) for values in points]

    def where(self, path: Key, case: str | None = None) -> Place:
        """The line of a key, or of the nearest key above it."""
        folded = fold(path)
        if path and any(fold(own)[: len(path)] == folded[: len(own)] for own, _ in leaves(self.settings)):
            return Place(self.name, key=path, overridden=True)
        for length in range(len(path), 0, -1):
            for prefix in (("cases", case), ()) if case else ((),):
                if place := self.places.get(fold(prefix) + folded[:length]):
                    return replace(place, key=path)
        return Place(self.name, key=path)


def layer_of(settings: Mapping[str, Any], folder: Path, layer: Layer) -> Layer:
    """Dotted keys, added to a layer."""
    for key, value in settings.items():
        layer = combined(layer, normalised(nested(key, value), folder))
    return layer


def _check_agreement(name: str, parts: dict[str, Layer], own: Layer) -> None:
    """Two used cases may not set one key differently, unless the case that uses them settles it."""

    def slot(path: Key) -> Key:
        last = str(path[-1])
        return (*fold(path[:-1]), min(last, RIVALS.get(last, last)))

    settled = {slot(path) for path, _ in leaves(own)}
    entries = [(case, path, value) for case, layer in parts.items() for path, value in leaves(layer)]
    faults = Faults()
    for (case, path, value), (other_case, other_path, other_value) in itertools.combinations(entries, 2):
        overlap = slot(path)[: len(other_path)] == slot(other_path)[: len(path)]
        differ = (path[-1], value) != (other_path[-1], other_value)
        if case != other_case and overlap and differ and slot(path) not in settled:
            cause = f"the cases '{case}' and '{other_case}' set `{'.'.join(map(str, path))}` differently."
            faults.add(Code.CONFLICT, cause, f"Set it in '{name}' itself, or use only one of them.")
    faults.raise_any()


def read_scenario(path: Path, faults: Faults) -> tuple[str, Layer, dict[Key, Place]]:
    """One file's text, its keys as they are written, and their places."""
    text, _ = decode(read_bytes(path, 1), path.name)
    data, places = parse_yaml(text, path.name, faults)
    if not isinstance(data, dict):
        cause = "a scenario holds keys and values."
        raise InputError(Code.INVALID, cause, "Start it with `coals: yard.csv`.", Place(path.name))
    return text, data, places


class _Reader:
    """Reads a scenario and the files that it extends into one layer."""

    def __init__(self) -> None:
        self.faults = Faults()
        self.places: dict[Key, Place] = {}
        self.chain: list[Path] = []

    def file(self, path: Path) -> Layer:
        if path.resolve() in self.chain or len(self.chain) > MAX_CHAIN:
            cause = "scenario files extend each other in a circle."
            raise InputError(Code.CONFLICT, cause, "Remove one `extends`.", Place(path.name))
        self.chain.append(path.resolve())
        _, data, places = read_scenario(path, self.faults)
        self.places = places | self.places
        return self.extended(data, path.name, path.absolute().parent)

    def extended(self, data: Mapping[str, Any], name: str, folder: Path) -> Layer:
        with located(Place(name)):
            layer = normalised(data, folder)
        parent = layer.pop("extends", None)
        if parent is None:
            return layer
        if not isinstance(parent, str):
            raise InputError(Code.INVALID, "`extends` must name one scenario file.", "", Place(name))
        base = self.file(Path(parent))
        own = {key: layer.pop(key) for key in ("cases", "sweep") if key in layer}
        if isinstance(own.get("cases"), dict) and isinstance(base.get("cases"), dict):
            own["cases"] = base["cases"] | own["cases"]
        return merged(base, layer) | own


def _is_table(scenario: Any) -> bool:
    return is_frame(scenario) or (isinstance(scenario, str | Path) and Path(scenario).suffix.lower() in TABLE_SUFFIXES)


def open_document(scenario: Any = None) -> Document:
    """From a scenario file, a folder that holds one, a mapping, or a bare yard. None is the example."""
    if isinstance(scenario, Document):
        return scenario
    reader = _Reader()
    if _is_table(scenario) or isinstance(scenario, Mapping):
        data = reader.extended({"coals": scenario} if _is_table(scenario) else scenario, "scenario", Path.cwd())
        title = "given in Python" if isinstance(scenario, Mapping) else "none, only the yard"
        return replace(_document(reader, data, Path.cwd() / "scenario"), title=title)
    path = Path(EXAMPLE if scenario is None else scenario)
    path = path / SCENARIO_FILE if path.is_dir() else path
    return _document(reader, reader.file(path), path.absolute())


def draft_document(written: Layer, path: Path) -> Document:
    """What the file at `path` would be if it held `written`. A key's place is its case, since it has no line yet."""
    reader = _Reader()
    reader.chain.append(path.resolve())
    document = _document(reader, reader.extended(written, path.name, path.parent), path)
    places: dict[Key, Place] = {}
    for prefix, name, layer in (
        ((), path.name, document.base),
        *((("cases", case), f"Case {case}", own) for case, own in document.cases.items()),
    ):
        for key, _ in leaves(layer):
            places |= {fold((*prefix, *key[:length])): Place(name) for length in range(1, len(key) + 1)}
    return replace(document, places=places)


def _document(reader: _Reader, data: Layer, path: Path) -> Document:
    cases, sweep = data.pop("cases", None) or {}, data.pop("sweep", None) or {}
    title = f"{Path(os.path.normpath(path)).parent.name}/{path.name}"
    document = Document(path.name, path.parent, data, places=reader.places, title=title)
    with reader.faults.catching(document.where(("cases",))):
        document = replace(document, cases=_checked_cases(cases))
    with reader.faults.catching(document.where(("sweep",))):
        document = replace(document, sweep=_checked_sweep(sweep))
    return replace(document, parsing_faults=tuple(reader.faults))


def _checked_cases(cases: Any) -> dict[str, Layer]:
    if not isinstance(cases, dict) or not all(isinstance(case, dict) for case in cases.values()) or BASE in cases:
        raise InputError(Code.INVALID, f"must give each case a name other than '{BASE}', with its keys below.")
    return cases


def _checked_sweep(sweep: Any) -> dict[str, list[Any]]:
    if not isinstance(sweep, dict) or not all(isinstance(values, list) and values for values in sweep.values()):
        raise InputError(Code.INVALID, "must give each dotted key a list, as in limits.sox.max: [350, 400].")
    if math.prod(map(len, sweep.values())) > MAX_SWEEP_POINTS:
        raise InputError(Code.TOO_LARGE, f"has over the limit of {MAX_SWEEP_POINTS:,} points.", "Use fewer values.")
    return sweep


def parse_setting(text: str) -> tuple[str, Any]:
    """`limits.sox.max=350` as a key and a value."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip() or not value.strip():
        raise InputError(Code.INVALID, "is not KEY=VALUE.", "Write it like limits.sox.max=350.", Place(f"--set {text}"))
    faults = Faults()
    data, _ = parse_yaml(value, f"--set {key}", faults)
    faults.raise_any()
    return key.strip(), data
