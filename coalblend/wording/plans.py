"""Why there is no plan, and what was left unfinished."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from fuels.errors import listing
from fuels.units import shown
from scenarios.studies.results.cases import WhatIf
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.plans import Cause, Easing, Plan, Remedy, Unfinished, WrittenEasing

# An eased level has four figures, and can still be typed in.
_SIDE_THAT_FITS = {"min": Context(4, ROUND_FLOOR), "max": Context(4, ROUND_CEILING)}
_CAUSES: dict[Cause, str] = {
    "no_coal": "No coal is on offer: every pile is empty or excluded.",
    "rules": "No blend totals 100 % with this least share, number of coals, and step or mills.",
    "not_found": "No blend was found, and none was proven impossible. Allow more time, or ease the limits.",
    "interrupted": "The run stopped before this case.",
}
UNFINISHED: dict[Unfinished, str] = {
    "diagnosis": "This was not proven to be the smallest conflict or easing.",
    "margin_cost": "What the safety margins cost was not settled; it may be more than is shown.",
    "capacity_cost": "What the mills' capacity costs was not settled.",
    "alternatives": "The list of alternatives is unfinished: there may be more.",
    "limit_prices": "Pricing the limits is unfinished: a gain that is not proven may be larger.",
    "break_even": "The break-even prices are unfinished: one that is not proven may be higher.",
}


def _easing(easing: Easing) -> str:
    if easing.pile is not None:
        return f"lower heat to {math.floor(easing.needed):,} {easing.unit}, where the stock of {easing.pile} runs out"
    own = easing.written or WrittenEasing(easing.level, easing.needed, shown(easing.unit))
    needed = _SIDE_THAT_FITS[easing.side].create_decimal(str(own.needed))
    return f"ease {easing.name} {easing.side} from {own.level:.6g} to {float(needed):.6g} {own.unit}".strip()


def _remedy(remedy: Remedy) -> str:
    if remedy.drop is None:
        return " and ".join(map(_easing, remedy.easings))
    if remedy.drop.kind == "region":
        return (
            f"leave the {remedy.drop.name} model's training region with `extrapolate: true` under that model, "
            "where its margin may not hold"
        )
    if remedy.drop.kind == "mill":
        return f"ease or give up '{remedy.drop.name}'"
    return f"give up the rule '{remedy.drop.name}'"


def _conflict(plan: Plan) -> str:
    conflict = plan.conflict or []
    if [own.kind for own in plan.conflict_ids or ()] == ["stock"]:
        return "No blend can supply the heat from the stock."
    if len(conflict) == 1:
        return f"No blend can meet {conflict[0]}."
    return f"These cannot all be met together: {listing(conflict, 30)}."


def word_plan(plan: Plan) -> Plan:
    """Fills in `reason`, and the `text` of each remedy."""
    if plan.cause is None:
        return plan
    sentences = [_conflict(plan) if plan.cause == "conflict" else _CAUSES[plan.cause]]
    remedies = plan.remedies or []
    for remedy in remedies:
        remedy.text = _remedy(remedy)
    if any(len(remedy.easings) > 1 for remedy in remedies):
        sentences.append("Other limits conflict too.")
    if remedies:
        sentences.append(f"To mend it, {'; or '.join(remedy.text for remedy in remedies)}.")
    plan.reason = " ".join([*sentences, *(UNFINISHED[question] for question in plan.unfinished or ())])
    return plan


def word_cases(result: WhatIf) -> WhatIf:
    for case in result.cases:
        word_plan(case.plan)
    return result


def word_front(front: Front) -> Front:
    if front.no_plan:
        front.reason = word_plan(front.no_plan).reason
    elif not front.complete:
        front.reason = "The front is incomplete: it comes from a search, or the proof ran out of time."
    return front
