"""The names by which results refer to limits, rules and requirements. Sentences are made in `coalblend.wording`."""

from dataclasses import dataclass

import numpy as np

from optimizer.analysis.demands import (
    CardinalityRule,
    Demand,
    FeederProof,
    GreatestShare,
    LeastShare,
    MillCapacity,
    OneLimit,
    OneMillRule,
    TrainingRegion,
)
from optimizer.blends import Blends
from optimizer.problem import Limit, LimitKind, Rules
from optimizer.quantities import Cover
from optimizer.solve import BoundsWork, SearchWork, Work
from scenarios.formulation.derived import COST_PER_GJ
from scenarios.formulation.setup import Setup
from scenarios.studies.results.plans import DemandId


@dataclass(frozen=True)
class Label:
    """`text` is for people, and `id` for programs."""

    text: str
    id: DemandId


def _percent(share: float) -> float:
    """Whole percents are integers, so that they print as typed."""
    value = round(share * 100, 10)
    return int(value) if value.is_integer() else value


def named_shares(setup: Setup, blend: Blends) -> dict[str, float]:
    """Of the first blend, largest share first."""
    pairs = zip(blend.shares[0].tolist(), blend.ids[0].tolist(), strict=True)
    ordered = sorted(pairs, key=lambda pair: (-pair[0], pair[1]))
    return {setup.problem.coals[coal]: _percent(share) for share, coal in ordered if share > 0}


def _region(model: str) -> Label:
    return Label(f"the {model} model's training region", DemandId("region", model))


def limit_label(setup: Setup, limit: Limit, blend: Blends | None = None) -> Label:
    """As it was written. For a `blend`, the stock is that of the pile that runs out first."""
    if limit.kind is LimitKind.STOCK and isinstance(limit.quantity, Cover):
        if blend is None:
            return Label("stock", DemandId("stock", ""))
        coals = blend.ids[0]
        pile = setup.problem.coals[coals[np.argmax(limit.quantity.draw[coals] * blend.shares[0])]]
        return Label(f"stock of {pile}", DemandId("stock", pile))
    notation = setup.notation(limit)
    text = notation.label(limit)
    if limit.quantity is setup.catalog[COST_PER_GJ] and setup.catalog.calorific == "ncv":
        text += " net"
    if limit.kind is LimitKind.REGION:
        return Label(f"{_region(limit.model).text}: {text}", _region(limit.model).id)
    return Label(text, DemandId("limit", notation.name))


def mill_label(mill: str | None, demand: str) -> str:
    return f"{'every mill' if mill is None else f'mill {mill}'}: {demand}"


def demand_label(setup: Setup, demand: Demand) -> Label:
    match demand:
        case OneLimit(limit):
            return limit_label(setup, limit)
        case TrainingRegion(model):
            return _region(model)
        case OneMillRule(own):
            text = mill_label(own.mill, own.name)
            return Label(text, DemandId("mill", text))
        case MillCapacity():
            return Label("the mills' capacity", DemandId("mill", "the mills' capacity"))
        case CardinalityRule(rule):
            text = rule.name
        case LeastShare(coal):
            text = f"the least share of {setup.problem.coals[coal]}"
        case GreatestShare(coal):
            text = f"the greatest share of {setup.problem.coals[coal]}"
        case FeederProof():
            text = "feeder_proof"
    return Label(text, DemandId("rule", text))


def rule_labels(rules: Rules) -> list[str]:
    """In the order of the evaluator's `broken_rules`."""
    return [
        f"at most {rules.max_coals} coals",
        "least share of a coal",
        "greatest share of a coal (none if it is excluded or out of stock)",
        "shares in whole steps",
        *(rule.name for rule in rules.cardinalities),
        "coals with a minimum share must be used",
        "",  # the mills speak for themselves
        "limits must survive a feeder's slip",
    ]


def work_label(work: Work) -> str:
    if isinstance(work, BoundsWork):
        return f"{work.usable_coals} of {work.coals} coals can take a share"
    if isinstance(work, SearchWork):
        trials = f"{work.trials:,} Optuna {'trial' if work.trials == 1 else 'trials'}, " if work.trials else ""
        return f"{trials}{work.scored:,} blends scored"
    regions = f"{work.regions:,} regions, " if work.regions else ""
    return f"{regions}{work.sets:,} coal sets and {work.cells:,} cells{'' if work.complete else ', not finished'}"
