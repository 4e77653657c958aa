"""A scenario file with its cases and sweep, before any one of them is chosen."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fuels.errors import InputError, Problems, suggestion
from fuels.files import decode, read_bytes
from fuels.grid import is_frame
from fuels.reader import read_sheet
from fuels.sheet import Sheet
from fuels.words import name_key
from scenarios.layers import Layer, leaves, merged, nested, normalised
from scenarios.schema import TableSpec
from scenarios.yaml_text import Key, fold, parse_yaml

EXAMPLE = Path(__file__).parent / "example"
SCENARIO_FILE = "scenario.yaml"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
BASE = "base"
MAX_SWEEP_POINTS = 10_000
MAX_TABLE_ROWS = 50_000  # of a yard, deliveries or heat; only logs are longer


@dataclass(frozen=True)
class Document:
    """`settings` come from the command line or the API, and override every case."""

    name: str
    folder: Path
    base: Layer
    cases: dict[str, Layer] = field(default_factory=dict)
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    settings: Layer = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)
    problems: tuple[str, ...] = ()  # found while parsing, and reported with the rest
    sheets: dict[Any, Sheet] = field(default_factory=dict, compare=False)

    def with_settings(self, settings: Mapping[str, Any], folder: Path | None = None) -> "Document":
        layer = self.settings
        for key, value in settings.items():
            layer = combined(layer, normalised(nested(key, value), folder or Path.cwd()))
        return replace(self, settings=layer)

    def layered(self, case: str | None = None, point: Layer | None = None) -> Layer:
        layers = [self.case_layer(case) if case else {}, self.settings, point or {}]
        data = self.base
        for layer in layers:
            data = merged(data, layer)
        return data

    def overrides(self, case: str) -> Layer:
        """All that a case changes, with the settings on top."""
        return combined(self.case_layer(case), self.settings)

    def case_layer(self, case: str, chain: tuple[str, ...] = (), known: dict[str, Layer] | None = None) -> Layer:
        """A case with those that it uses. Its own keys override theirs."""
        known = {} if known is None else known
        name = {name_key(name): name for name in self.cases}.get(name_key(case))
        if name is None and name_key(case) == BASE:
            return {}
        if name is None:
            where = self.where(("cases", chain[-1], "use")) if chain else self.name
            raise InputError(f"{where}: there is no case '{case}'. {suggestion(case, self.cases)}")
        if name in chain or len(chain) > 50:
            raise InputError(
                f"{self.where(('cases', name))}: cases use each other in a circle: {' > '.join((*chain, name))}."
            )
        if name not in known:
            own = dict(self.cases[name])
            used = own.pop("use", None) or []
            parts = {
                str(o): self.case_layer(str(o), (*chain, name), known)
                for o in (used if isinstance(used, list) else [used])
            }
            self._check_agreement(name, parts, own)
            known[name] = {}
            for layer in [*parts.values(), own]:
                known[name] = combined(known[name], layer)
        return known[name]

    def _check_agreement(self, name: str, parts: dict[str, Layer], own: Layer) -> None:
        def slot(path: Key) -> Key:
            return (*fold(path[:-1]), {"parts": "step", "maximize": "minimize"}.get(str(path[-1]), path[-1]))

        settled = {slot(path) for path, _ in leaves(own)}
        entries = [
            (case, slot(path), (path[-1], value)) for case, layer in parts.items() for path, value in leaves(layer)
        ]
        clashes = [
            f"{self.where(('cases', name))}: the cases '{a[0]}' and '{b[0]}' set `{'.'.join(map(str, a[1]))}` "
            f"differently. Set it in '{name}' itself, or use only one of them."
            for a, b in itertools.combinations(entries, 2)
            if a[0] != b[0] and a[1][: len(b[1])] == b[1][: len(a[1])] and a[1] not in settled and a[2] != b[2]
        ]
        if clashes:
            raise InputError(*clashes)

    def sweep_points(self) -> list[tuple[dict[str, Any], Layer]]:
        """Each point's values by key, and its layer."""
        points = []
        for values in itertools.product(*self.sweep.values()) if self.sweep else ():
            point = dict(zip(self.sweep, values, strict=True))
            points.append((point, replace(self, settings={}).with_settings(point, self.folder).settings))
        return points

    def where(self, path: Key, case: str | None = None) -> str:
        """File, line and key, for a message."""
        dotted = ".".join(map(str, path))
        if any(fold(own)[: len(path)] == fold(path)[: len(own)] for own, _ in leaves(self.settings)) and len(path):
            return f"{self.name}: `{dotted}` (as overridden)"
        for length in range(len(path), 0, -1):
            for prefix in (("cases", case), ()) if case else ((),):
                if place := self.places.get(fold((*prefix, *path[:length]))):
                    return f"{place}: `{dotted}`"
        return f"{self.name}: `{dotted}`" if path else self.name

    def sheet(self, spec: TableSpec, named_rows: bool = False) -> Sheet:
        """Read once, however many cases use it."""
        key = (id(spec.file) if is_frame(spec.file) else spec.file, repr(spec.model_dump(exclude={"file"})), named_rows)
        if key not in self.sheets:
            self.sheets[key] = read_sheet(replace(spec.source(), most_rows=MAX_TABLE_ROWS), named_rows=named_rows)
        return self.sheets[key]


def combined(first: Layer, second: Layer) -> Layer:
    """Two overrides as one, which keeps their nulls for the base."""
    result = merged(first, second)
    for path, value in leaves(second):
        if value is None:
            inner = result
            for key in path[:-1]:
                inner = inner.setdefault(str(key), {})
            inner[str(path[-1])] = None
    return result


def _read(path: Path, problems: Problems, chain: tuple[Path, ...] = ()) -> tuple[Layer, dict[Key, str]]:
    if path.resolve() in chain or len(chain) > 20:
        raise InputError(f"{path.name}: scenario files extend each other in a circle. Remove one `extends`.")
    text, _ = decode(read_bytes(path, 1), path.name)
    data, places = parse_yaml(text, path.name, problems)
    if not isinstance(data, dict):
        raise InputError(f"{path.name}: a scenario holds keys and values. Start it with `coals: yard.csv`.")
    return _extended(data, path.name, path.absolute().parent, places, problems, (*chain, path.resolve()))


def _extended(
    data: Any, name: str, folder: Path, places: dict[Key, str], problems: Problems, chain: tuple[Path, ...]
) -> tuple[Layer, dict[Key, str]]:
    try:
        layer = normalised(data, folder)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    parent = layer.pop("extends", None)
    if parent is None:
        return layer, places
    if not isinstance(parent, str):
        raise InputError(f"{name}: `extends` must name one scenario file.")
    base, base_places = _read(Path(parent), problems, chain)
    own = {key: layer.pop(key) for key in ("cases", "sweep") if key in layer}
    if isinstance(own.get("cases"), dict) and isinstance(base.get("cases"), dict):
        own["cases"] = base["cases"] | own["cases"]
    return merged(base, layer) | own, base_places | places


def open_document(scenario: Any = None) -> Document:
    """From a scenario file, a folder that holds one, a mapping, or a bare yard. None is the example."""
    problems, folder, name = Problems(), Path.cwd(), "scenario"
    if is_frame(scenario) or (isinstance(scenario, str | Path) and Path(scenario).suffix.lower() in TABLE_SUFFIXES):
        scenario = {"coals": scenario}
    if isinstance(scenario, Mapping):
        data, places = _extended(scenario, name, folder, {}, problems, ())
    else:
        path = Path(EXAMPLE if scenario is None else scenario)
        path = path / SCENARIO_FILE if path.is_dir() else path
        (data, places), folder, name = _read(path, problems), path.absolute().parent, path.name
    document = Document(name, folder, data, places=places)
    cases, sweep = data.pop("cases", None) or {}, data.pop("sweep", None) or {}
    if not isinstance(cases, dict) or not all(isinstance(case, dict) for case in cases.values()) or BASE in cases:
        problems.append(
            f"{document.where(('cases',))}: must give each case a name other than '{BASE}', with its keys below."
        )
        cases = {}
    if not isinstance(sweep, dict) or not all(isinstance(values, list) and values for values in sweep.values()):
        problems.append(
            f"{document.where(('sweep',))}: must give each dotted key a list, as in limits.sox.max: [350, 400]."
        )
        sweep = {}
    if math.prod(map(len, sweep.values())) > MAX_SWEEP_POINTS:
        problems.append(
            f"{document.where(('sweep',))}: has over the limit of {MAX_SWEEP_POINTS:,} points. Use fewer values."
        )
        sweep = {}
    return replace(document, cases=cases, sweep=sweep, problems=tuple(problems))


def parse_setting(text: str) -> tuple[str, Any]:
    """`limits.sox.max=350` as a key and a value."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip() or not value.strip():
        raise InputError(f"--set {text}: write it as KEY=VALUE, such as limits.sox.max=350.")
    problems = Problems()
    data, _ = parse_yaml(value, f"--set {key}", problems)
    problems.raise_any()
    return key.strip(), data
