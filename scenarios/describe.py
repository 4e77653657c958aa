"""Scoring given blends, and wording all that is known about each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, overload

import numpy as np

from fuels.properties import EMISSIONS
from fuels.ratio import Flags, Floats
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator, rule_names
from optimizer.gauge import Gauge
from optimizer.problem import Limit, Quantity
from scenarios.catalog import COSTS
from scenarios.results import Evaluation, LimitCheck, ModelNote, Prediction, Result
from scenarios.rules import region_limits
from scenarios.setup import Setup

_RULE_NOTES = {
    "sulfur-balance": "the sulfur balance",
    "mean-by-ash": "the mean of measured values by ash; a blend can melt below it",
    "mean-by-mass": "the mean of measured values by coal mass; a blend can melt below it",
}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def percent(share: float) -> float:
    """Whole percents are integers, so that they print as typed."""
    value = round(share * 100, 10)
    return int(value) if value.is_integer() else value


def named_shares(setup: Setup, blend: Blends) -> dict[str, float]:
    """Of the first blend, largest share first."""
    pairs = sorted(
        zip(blend.shares[0].tolist(), blend.ids[0].tolist(), strict=True), key=lambda pair: (-pair[0], pair[1])
    )
    return {setup.problem.coals[coal]: percent(share) for share, coal in pairs if share > 0}


def limit_text(setup: Setup, limit: Limit, blend: Blends) -> str:
    if limit.kind == "stock" and limit.quantity.draw is not None:
        pile = blend.ids[0, np.argmax(limit.quantity.draw[blend.ids[0]] * blend.shares[0])]
        return f"stock of {setup.problem.coals[pile]}"
    return str(limit)


def model_notes(setup: Setup, names: Sequence[str]) -> dict[str, ModelNote]:
    notes = {}
    for name in names:
        spec, predictor = setup.catalog.models[name]
        if predictor is None:
            conditions = f" ({setup.catalog.stack(name)})" * (name in EMISSIONS)
            notes[name] = ModelNote(_RULE_NOTES[str(spec.use)] + conditions)
            continue
        anchored = "; anchored to the yard's measured values" * bool(setup.catalog[name].offset.needs)
        data = predictor.card.data if predictor.card else None
        source = f"{data.name}, {data.rows:,} rows. {data.credit}".strip() if data else ""
        notes[name] = ModelNote(
            predictor.description + anchored, bool(data and data.simulated), source, predictor.sha256
        )
    return notes


class Evaluations(Sequence[Evaluation], Result):
    """Scores of many blends. `to_frame()` is the fast way to read them all."""

    def __init__(self, setup: Setup, blends: Blends, names: Sequence[str] | None = None) -> None:
        self.setup, self.blends, self.names = setup, blends, names
        catalog = setup.catalog
        present = catalog.yard.sheet.values.keys()
        known = [name for name in (*COSTS, *catalog.properties, *catalog.models) if catalog[name].needs <= present]
        self._reported = {name: catalog[name] for name in known}
        # Other properties are measured only when asked for, which matters for a million blends.
        limited = {limit.quantity for limit in setup.problem.limits}
        self._main = [name for name in known if name in (*COSTS, *catalog.models) or catalog[name] in limited]
        self._evaluator = Evaluator(setup.problem, [catalog[name] for name in self._main])
        self._scores = self._evaluator(blends)

    def __len__(self) -> int:
        return len(self.blends)

    @overload
    def __getitem__(self, row: int) -> Evaluation: ...
    @overload
    def __getitem__(self, row: slice) -> list[Evaluation]: ...
    def __getitem__(self, row: int | slice) -> Evaluation | list[Evaluation]:
        if isinstance(row, slice):
            return [self[number] for number in range(len(self))[row]]
        row = range(len(self))[row]
        limits = zip(self.setup.problem.limits, self._scores.met[row], strict=True)
        broken = [limit_text(self.setup, limit, self.blends[row]) for limit, met in limits if not met]
        broken += [name for name, fails in zip(self._rule_names, self._scores.broken_rules[row], strict=True) if fails]
        name = self.names[row] if self.names else None
        return Evaluation(**self.fields(row), feasible=bool(self._scores.feasible[row]), broken=broken, name=name)

    def __iter__(self) -> Iterator[Evaluation]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"Evaluations({len(self):,} blends, {int(self._scores.feasible.sum()):,} feasible)"

    def to_dict(self) -> Any:
        return [evaluation.to_dict() for evaluation in self]

    def to_frame(self, every_property: bool = False) -> Any:
        """A pandas DataFrame of costs, predictions and the properties with limits, then `feasible`."""
        import pandas as pd

        names = list(self._reported) if every_property else self._main
        table = self._values if every_property else self._scores.values[:, : len(names)]
        return pd.DataFrame(table, self.names, names, copy=False).assign(feasible=self._scores.feasible)

    @cached_property
    def _values(self) -> Floats:
        return Gauge(list(self._reported.values()), len(self.setup.problem.coals))(self.blends)

    @cached_property
    def _rule_names(self) -> list[str]:
        return rule_names(self.setup.problem.rules)

    @cached_property
    def _fragile(self) -> Flags:
        return self._evaluator.fragile(self.blends) & self._scores.met

    @cached_property
    def _extras(self) -> tuple[list[Limit], Floats, Flags]:
        """The models' regions; the ash type and cost parts of each blend; and which extents it meets."""
        catalog = self.setup.catalog
        regions = [limit for name in catalog.models if name in self._reported for limit in region_limits(catalog, name)]
        parts = [catalog.lignitic, *(Quantity(name, "", part) for name, part in catalog.cost_parts.items())]
        scores = Evaluator(replace(self.setup.problem, limits=tuple(regions), objectives=()), parts)(self.blends)
        return regions, scores.values[:, : len(parts)], scores.met

    @cached_property
    def _context(self) -> dict[str, Any]:
        catalog = self.setup.catalog
        return {
            "currency": catalog.yard.sheet.currency,
            "heat_basis": "net" if catalog.calorific == "ncv" else "gross",
            "confidence": self.setup.scenario.confidence,
            "units": {name: quantity.unit for name, quantity in self._reported.items()},
            "models": model_notes(self.setup, [name for name in catalog.models if name in self._reported]),
            "warnings": list(self.setup.warnings),
        }

    def fields(self, row: int, context: bool = True, heat: float | None = None) -> dict[str, Any]:
        """The fields of `Blend`. Without `context`, none that is the same for every blend."""
        catalog, (regions, extras, inside) = self.setup.catalog, self._extras
        values = dict(zip(self._reported, self._values[row].tolist(), strict=True))
        values = {name: value for name, value in values.items() if math.isfinite(value)}
        shares, (lignitic, *cost_parts) = named_shares(self.setup, self.blends[row]), extras[row].tolist()
        predictions = {}
        for name in [name for name in catalog.models if name in values]:
            quantity = catalog[name]
            guard = quantity.down if quantity.unit.startswith("deg") or quantity.unit == "K" else quantity.up
            value = values.pop(name)
            predictions[name] = Prediction(value, float(guard(value, lignitic > 0)), quantity.unit)
        costs = {name: values.pop(name, None) for name in COSTS}
        bunkers = self.setup.scenario.blend.parts
        whole_parts = bunkers and all(
            abs(share * bunkers / 100 - round(share * bunkers / 100)) < 1e-6 for share in shares.values()
        )
        return {
            "shares": shares,
            **costs,
            "properties": values,
            "predictions": predictions,
            "limits": self._limit_checks(row),
            "parts": {coal: round(share * bunkers / 100) for coal, share in shares.items()}
            if bunkers and whole_parts
            else None,
            **self._amounts(row, shares, costs["cost_per_t"], heat or catalog.heat),
            "cost_breakdown": dict(zip(catalog.cost_parts, cost_parts, strict=True))
            if costs["cost_per_t"] is not None
            else None,
            "ash_type": None if math.isnan(lignitic) else "lignitic" if lignitic > 0 else "bituminous",
            "outside_region": [
                str(limit)
                for limit, met in zip(regions, inside[row], strict=True)
                if not met and any(f"the {name} model" in limit.quantity.name for name in predictions)
            ],
            **(
                self._context
                if context
                else {key: self._context[key] for key in ("currency", "heat_basis", "confidence")}
            ),
        }

    def _limit_checks(self, row: int) -> list[LimitCheck]:
        checks, scores = [], self._scores
        for number, limit in enumerate(self.setup.problem.limits):
            if limit.kind in ("limit", "share"):
                slack = float(scores.slack[row, number])
                value = limit.level - limit.goal.sign * slack
                bare = float(scores.values[row, self._evaluator.column[limit.quantity]])
                guarded = limit.goal.terms != (limit.goal.sign, 0, 0)
                checks.append(
                    LimitCheck(
                        name=limit.quantity.name,
                        min=limit.level if limit.side == "min" else None,
                        max=limit.level if limit.side == "max" else None,
                        value=_finite(value if guarded else bare),
                        slack=_finite(slack),
                        met=bool(scores.met[row, number]),
                        unit=limit.quantity.unit,
                        margin=abs(value - bare) if guarded else 0.0,
                        fragile=bool(self._fragile[row, number]),
                    )
                )
        return checks

    def _amounts(
        self, row: int, shares: dict[str, float], cost_per_t: float | None, heat: float | None
    ) -> dict[str, Any]:
        catalog, used = self.setup.catalog, self.blends.shares[row] > 0
        if not heat:
            return {}
        total = heat / float(catalog.heating.top[self.blends.ids[row, used]] @ self.blends.shares[row, used])
        tonnes = {coal: total * share / 100 for coal, share in shares.items()}
        return {
            "heat": heat,
            "tonnes": tonnes,
            "total_tonnes": total,
            "total_cost": None if cost_per_t is None else total * cost_per_t,
            "to_buy": {coal: tonnes.get(coal, 0.0) for coal in self.setup.scenario.add} or None,
        }
