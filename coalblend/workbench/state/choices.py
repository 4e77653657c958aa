"""What the controls offer: the plant's own coals, groups, figures, sheets and models."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from coalblend.wording.names import capitalised, label, spoken, titled
from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.reading import Reading
from fuels.errors import Key
from fuels.files import read_bytes
from fuels.properties import COLUMNS, COSTS, EMISSIONS, FUSION_TEMPERATURES, PROPERTIES
from fuels.sheets.mappings import IGNORE
from scenarios.files.editing import value_at
from scenarios.files.parts import listed
from scenarios.formulation.adjustments import EVERY_COAL, EXTRA_MOISTURE
from scenarios.formulation.derived import DERIVED
from surrogates.store import CARD, SHIPPED, shipped_names

Options = dict[str, str]  # the text for each value
_BY_COAL = ("shares", "holds", "blend", "use_by", "contracts", "delays", "ageing")
_USUAL_FIGURES = ("gcv", "ncv", "ash", "moisture", "sulfur", "volatile_matter", "ht", *EMISSIONS, *COSTS)
_MEASURED_MEANS = {"mean-by-ash": "Mean of measured values, by ash", "mean-by-mass": "Mean of measured values, by mass"}


def _plain(names: list[str]) -> Options:
    return {str(name): str(name) for name in names}


def option_meant(typed: str, options: Options) -> str:
    """The one option whose text starts with what was typed. Anything else is a name of the user's own."""
    start = typed.strip().casefold()
    if typed in options or not start:
        return typed
    texts = {value: text.casefold() for value, text in options.items()}
    same = [value for value, text in texts.items() if start in (text, value.casefold())]
    found = same or [value for value, text in texts.items() if text.startswith(start)]
    return found[0] if len(found) == 1 else typed


class Choices:
    def __init__(self, inputs: Inputs, reading: Reading) -> None:
        self.inputs = inputs
        self.reading = reading
        self.coals = _plain(reading.report.coals)

    @cached_property
    def figures(self) -> Options:
        """All that can carry a limit, the usual first. While a fault hides which can be worked out, all are offered."""
        report = self.reading.report
        own = self.inputs.settings.get("quantities")
        more = ("ht", *EMISSIONS, *DERIVED) if report.faults or not report.coals else ("ht", *EMISSIONS)
        names = [*report.units, *(own if isinstance(own, dict) else ()), *more]
        ordered = dict.fromkeys([*(name for name in _USUAL_FIGURES if name in names), *names])
        units = report.units
        return {name: titled(name, units[name]) if name in units else capitalised(spoken(name)) for name in ordered}

    @cached_property
    def _properties(self) -> Options:
        return {name: label(name) for name in (*self.reading.report.values, *PROPERTIES)}

    @cached_property
    def sheets(self) -> Options:
        return _plain(self.inputs.plant.sheets())

    @cached_property
    def _cards(self) -> dict[str, tuple[str, bool]]:
        """What each model predicts, and whether it was fitted to simulated data."""
        plant, found = self.inputs.plant, {}
        paths: dict[str, Path] = {name: SHIPPED / name / CARD for name in shipped_names()} | plant.model_cards()
        for name, path in paths.items():
            with suppress(ValueError, LookupError, TypeError), plant.confined():
                card = json.loads(read_bytes(path, 50))
                found[name] = card["target"], bool(card["data"]["simulated"])
        return found

    def _models(self, name: str) -> Options:
        is_fusion = name in FUSION_TEMPERATURES
        options = dict(_MEASURED_MEANS) if is_fusion else {"sulfur-balance": "Sulfur balance"} if name == "sox" else {}
        for model, (target, is_simulated) in self._cards.items():
            if target == name or (is_fusion and target in FUSION_TEMPERATURES):
                options[model] = f"{model} (simulated data)" if is_simulated else model
        return options

    @property
    def usual_objectives(self) -> list[str]:
        """The cost that plans are for, against SOx."""
        settings = self.inputs.settings
        usual = "cost_per_mwh" if settings.get("boiler") else "cost_per_gj"
        cost = settings["minimize"] if settings.get("minimize") in COSTS else usual
        return listed(settings.get("objectives") or [cost, "sox"])

    def title(self, key: Key) -> str | None:
        """A limit's, with its unit."""
        return self.figures.get(str(key[-1])) if key[-2] == "limits" else None

    def values(self, key: Key) -> Options | None:
        """For the setting at `key`. None if it is typed."""
        name, above = key[-1], key[-2] if len(key) > 1 else None
        if key[-3:-2] == ("models",) and name in ("use", "file", "inputs"):
            files = _plain(self.inputs.plant.model_files())
            return self._models(str(above)) if name == "use" else files if name == "file" else self._properties
        if name in ("minimize", "maximize"):
            return self.figures
        if name in ("exclude", "like") or above == "apart":
            return self.coals
        if above == "columns":
            return {IGNORE: "Ignore it"} | {own: label(own) for own in COLUMNS}
        return self.sheets if name == "file" else None

    def names(self, key: Key) -> Options:
        """For a new entry of the mapping at `key`. Any other name can be typed."""
        name, groups = key[-1], {own: f"The group {own}" for own in self.reading.groups}
        if key[-2:-1] == ("adjust",):
            return {EXTRA_MOISTURE: label(EXTRA_MOISTURE), **self._properties}
        if key[-2:-1] == ("add",):
            return {"like": "Like another coal", "group": "Group", **self._properties}
        if name in ("columns", "rows"):
            return _plain([own.header for own in self.reading.report.columns] if key[0] == "coals" else [])
        piles = {"total": "The whole yard", **self.coals}
        by_key = {
            **dict.fromkeys(_BY_COAL, self.coals),
            "reserve": piles,
            "closing": piles,
            "adjust": {EVERY_COAL: "All coals", **groups, **self.coals},
            "each": _plain(listed(value_at(self.inputs.settings, ("mills", "names")) or [])),
            "groups": _plain(self.reading.groups),
            "limits": self.figures,
            "models": {own: label(own) for own in (*EMISSIONS, *FUSION_TEMPERATURES)},
            "spread": {own: title for own, title in self._properties.items() if own not in ("price", "stock")},
        }
        return by_key.get(str(name), {})
