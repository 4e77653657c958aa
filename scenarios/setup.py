"""One case of a scenario, read and checked, with its problem built."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fuels.errors import InputError, Problems
from fuels.headings import name_of
from fuels.properties import FUSION_TEMPERATURES, PROPERTIES
from fuels.ratio import Ratio
from fuels.units import parse_measure
from fuels.yard import Yard, yard_of
from optimizer.problem import Goal, Limit, Problem, Quantity
from scenarios.adjustments import adjusted
from scenarios.catalog import COSTS, COVER, Catalog
from scenarios.document import Document
from scenarios.heat import heat_of
from scenarios.layers import Layer
from scenarios.predictors import DEFAULT_MODELS, load_predictor, with_default
from scenarios.rules import Where, group_limits, named_limits, region_limits, rules_of
from scenarios.schema import ModelSpec, Scenario
from scenarios.validation import validated
from scenarios.yaml_text import Key
from surrogates.predictor import Predictor

MORE_IS_BETTER = (*FUSION_TEMPERATURES, COVER, "gcv", "ncv", "hgi", "silica_ratio", "volatile_matter", "fixed_carbon")


@dataclass(frozen=True, eq=False)
class Setup:
    data: Layer
    scenario: Scenario
    whole: Yard  # with the coals that are excluded or out of stock
    catalog: Catalog
    problem: Problem
    warnings: tuple[str, ...]


def _offered(whole: Yard, scenario: Scenario, where: Where, problems: Problems, keep_empty: bool) -> np.ndarray:
    offered = np.ones(len(whole), bool)
    for name in scenario.blend.exclude:
        with problems.catching(where(("blend", "exclude"))):
            offered[whole.index(name)] = False
    sheet = whole.sheet
    if "stock" in sheet.absent and "stock" not in sheet.values:  # a header that may have meant stock
        problems.extend(sheet.lacking("stock", ()))
    if "stock" in sheet.values:
        unread = offered & np.isin(whole.rows, list(sheet.faults["stock"]))
        problems.extend(sheet.lacking("stock", whole.rows[unread]))
    return offered & ((whole.column("stock") != 0) | keep_empty)


def _models(scenario: Scenario, where: Where, problems: Problems) -> dict[str, tuple[ModelSpec, Predictor | None]]:
    models = {}
    for name, spec in ({name: ModelSpec() for name in DEFAULT_MODELS} | scenario.models).items():
        with problems.catching(where(("models", name))):
            spec = with_default(name, spec)
            models[name] = spec, load_predictor(name, spec)
    return models


def _objectives(scenario: Scenario, front: bool) -> list[tuple[Key, str, float]]:
    """Key, name and sign of each."""
    if not front:
        key = "maximize" if scenario.maximize else "minimize"
        return [((key,), name_of(getattr(scenario, key) or COSTS[0]), -1.0 if scenario.maximize else 1.0)]
    chosen: list[tuple[Key, str, float]] = []
    for text in scenario.objectives:
        side, _, name = text.strip().rpartition(":")
        name = {"cover": COVER}.get(name_of(name), name_of(name))
        if side.lower() not in ("", "min", "max"):
            raise InputError(f"'{text}' is not an objective. Write a name, or min:NAME or max:NAME.")
        chosen.append(
            (("objectives",), name, -1.0 if side.lower() == "max" or (not side and name in MORE_IS_BETTER) else 1.0)
        )
    if len({name for _, name, _ in chosen}) != len(chosen) or len(chosen) not in (2, 3):
        raise InputError("A front needs two or three different objectives, as in --objectives cost_per_gj,sox.")
    return chosen


class _Builder:
    def __init__(self, catalog: Catalog, where: Where, problems: Problems, unusable: set[str]) -> None:
        self.catalog, self.where, self.problems, self.unusable = catalog, where, problems, unusable

    def require(self, quantity: Quantity, key: Key) -> None:
        sheet = self.catalog.yard.sheet
        absent = sorted(name for name in quantity.needs if name not in sheet.values and name not in sheet.absent)
        if absent:
            hint = ""
            if quantity.name in FUSION_TEMPERATURES and quantity.name in sheet.values:
                hint = f" For a rough mean of the measured values, set `models: {{{quantity.name}: mean-by-ash}}`."
            elif quantity.name == COSTS[0] and "price" not in absent:
                hint = " To cost by the tonne, set `minimize: cost_per_t`."
            self.problems.append(
                f"{self.where(key)}: `{quantity.name}` needs {', '.join(f'`{name}`' for name in absent)}, which "
                f'{sheet.name} lacks. Add that, or map it with `columns: {{"Its header": {absent[0]}}}`.{hint}'
            )
        self.problems.extend(self.catalog.lacking(quantity, absent))

    def limits(self, objectives: list[Goal]) -> list[Limit]:
        catalog, scenario, limits = self.catalog, self.catalog.scenario, list[Limit]()

        def add(key: Key, new: list[Limit]) -> None:
            limits.extend(new)
            for limit in new:
                self.require(limit.quantity, key)

        for name, spec in scenario.limits.items():
            with self.problems.catching(self.where(("limits", name))):
                add(("limits", name), [] if name in self.unusable else named_limits(catalog, name, spec))
        for name in scenario.blend.groups:
            with self.problems.catching(self.where(("blend", "groups", name))):
                add(("blend", "groups", name), group_limits(catalog, name))
        used = {item.quantity.name for item in [*limits, *objectives]}  # type: ignore[attr-defined]
        for name, (model, _) in catalog.models.items():
            if name in used and not model.extrapolate:
                limits += region_limits(catalog, name)
        if catalog.heat:
            self.require(Quantity("heat", "", catalog.heating), ("heat",))
            if "stock" in catalog.yard.sheet.values:
                add(("heat",), [Limit(catalog[COVER], "min", 1.0, "stock")])
        return limits

    def goals(self, front: bool) -> list[Goal]:
        goals = []
        for key, name, sign in _objectives(self.catalog.scenario, front):
            with self.problems.catching(self.where(key)):
                if name not in self.unusable:
                    goals.append(Goal(self.catalog[name], sign))
                    self.require(goals[-1].quantity, key)
        return goals

    def tie_break(self) -> Quantity:
        known = (self.catalog[name] for name in COSTS if not self.catalog.lacking(self.catalog[name]))
        return next(known, Quantity("cost", "", Ratio.constant(0.0, len(self.catalog.yard))))


def build(
    document: Document,
    case: str | None = None,
    point: Layer | None = None,
    *,
    front: bool = False,
    only: Collection[str] | None = None,
    keep_empty: bool = False,
) -> Setup:
    """Raises one InputError with every problem found.

    `only` restricts the yard to these coals, on offer or not, and needs no objective: it is for
    evaluating given blends. `keep_empty` offers empty piles too, which a delivery may fill.
    """
    problems, where = Problems(document.problems), partial(document.where, case=case)
    data = document.layered(case, point)
    scenario, dropped = validated(data, where, problems)
    models = _models(scenario, where, problems)
    whole = heat = None
    with problems.catching():
        sheet = document.sheet(scenario.coals, named_rows=True)
        warnings = list(sheet.warnings)
        whole = adjusted(yard_of(sheet, problems, warnings), scenario, where, problems)
    with problems.catching(where(("heat",))):
        heat = heat_of(scenario.heat) if scenario.heat and scenario.heat.amount is not None else None
        if heat == 0 and not keep_empty:
            raise InputError("must be above zero.")
    if whole is None:
        raise InputError(*problems)

    offered = _offered(whole, scenario, where, problems, keep_empty)
    chosen = offered.copy()
    if only is not None:
        chosen[:] = False
        for name in only:
            with problems.catching():
                chosen[whole.index(name)] = True
    yard = whole.only(chosen)
    catalog = Catalog(yard, scenario, models, heat)
    unusable = {str(key[1]) for key in dropped if key[0] == "models" and len(key) > 1} | set(scenario.models) - set(
        models
    )
    builder = _Builder(catalog, where, problems, unusable)
    goals = builder.goals(front) if only is None else []
    limits = builder.limits(goals)
    rules = rules_of(scenario.blend, yard, whole, where, problems)
    for name in set(scenario.models) & set(models):
        with problems.catching(where(("limits" if name in scenario.limits else "models", name))):
            catalog[name]
    for name, spread in scenario.risk.spread.items() if scenario.risk else ():
        if name not in (*yard.properties, *PROPERTIES) or parse_measure(spread)[0] < 0:
            problems.append(
                f"{where(('risk', 'spread', name))}: must be a property of the yard, with a spread of zero or more."
            )
    problems.raise_any()

    if "stock" in whole.sheet.values and np.isnan(yard.column("stock")).any():
        unknown = ", ".join(np.array(yard.names)[np.isnan(yard.column("stock"))][:12])
        warnings.append(f"{whole.sheet.name}: no stock is given for {unknown}, which is taken to be on offer.")
    for name, faults in whole.sheet.faults.items():
        rows = [row for row in yard.rows if row in faults and name in PROPERTIES]
        warnings += [f"{text} This plan does not use it." for text in whole.sheet.lacking(name, rows[:3]) if rows]
    rules = replace(rules, high=rules.high * offered[chosen])
    problem = Problem(yard.names, rules, tuple(limits), tuple(goals), builder.tie_break())
    return Setup(data, scenario, whole, catalog, problem, tuple(warnings))


def scenario_of(document: Document, case: str | None = None) -> Scenario:
    """The keys alone. If they have faults, the error lists those of the yard and models too."""
    problems = Problems(document.problems)
    scenario, _ = validated(document.layered(case), partial(document.where, case=case), problems)
    if problems:
        build(document, case)
    return scenario


def with_cases_checked(document: Document) -> Document:
    """A wrong key in any case or sweep is a fault of the file, whichever case is run."""

    def faults(case: str | None, point: Layer | None) -> Problems:
        found = Problems()
        with found.catching():
            validated(document.layered(case, point), partial(document.where, case=case), found)
        return found

    base, problems = faults(None, None), Problems(document.problems)
    problems += [fault for case in document.cases for fault in faults(case, None) if fault not in base]
    with problems.catching(document.where(("sweep",))):
        swept = (fault for _, point in document.sweep_points() for fault in faults(None, point))
        problems += [f"In the sweep: {fault}" for fault in swept if fault not in base]
    return replace(document, problems=tuple(dict.fromkeys(problems)))
