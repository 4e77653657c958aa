"""Telling a planner why nothing fits."""

import math
from typing import Any

from fuels.errors import listing
from fuels.units import shown
from optimizer import diagnosis
from optimizer.clock import Effort
from optimizer.problem import Limit
from scenarios.describe import limit_text, named_shares
from scenarios.results import Easing, Remedy
from scenarios.setup import Setup


def _rounded_outward(limit: Limit, needed: float) -> float:
    """Five figures, on the side that still fits, so that the planner can type it in."""
    unit = 10.0 ** (math.floor(math.log10(abs(needed) or 1)) - 4)
    return float(f"{limit.goal.sign * math.ceil(limit.goal.sign * needed / unit - 1e-6) * unit:.10g}")


def _remedy(setup: Setup, remedy: diagnosis.Remedy) -> Remedy:
    texts, easings = [], []
    for limit, exact in remedy.levels:
        needed, unit = _rounded_outward(limit, exact), limit.quantity.unit
        if limit.kind == "stock":
            heat = setup.catalog.heat or 0.0
            easings.append(Easing(name="heat", side="max", level=heat, needed=needed * heat, unit="GJ"))
            pile = limit_text(setup, limit, remedy.blend)
            texts.append(f"lower heat to {math.floor(needed * heat):,} GJ, where the {pile} runs out")
        else:
            easings.append(
                Easing(name=limit.quantity.name, side=limit.side, level=limit.level, needed=needed, unit=unit)
            )
            texts.append(
                f"ease {limit.quantity.name} {limit.side} from {limit.level:.6g} to {needed:.6g} {shown(unit)}".strip()
            )
    if remedy.dropped and remedy.dropped.limits and remedy.dropped.limits[0].kind == "region":
        texts.append(
            f"leave {remedy.dropped.name} with `extrapolate: true` under that model, where its margin may not hold"
        )
    elif remedy.dropped:
        texts.append(f"give up the rule '{remedy.dropped.name}'")
    return Remedy(" and ".join(texts), easings, named_shares(setup, remedy.blend))


def explain_infeasible(setup: Setup, effort: Effort) -> dict[str, Any]:
    """The `reason`, `conflict` and `remedies` of a plan."""
    if not setup.problem.coals:
        return {"reason": "No coal is on offer: every pile is empty or excluded.", "conflict": [], "remedies": []}
    found = diagnosis.diagnose(setup.problem, effort)
    conflict = [demand.name for demand in found.conflict]
    remedies = [_remedy(setup, remedy) for remedy in found.remedies]
    if not conflict:
        reason = "No blend totals 100 % with this `min_share`, step and `max_coals`."
    elif conflict == ["stock"]:
        reason = "No blend can supply the heat from the stock."
    elif len(conflict) == 1:
        reason = f"No blend can meet {conflict[0]}."
    else:
        reason = f"These cannot all be met together: {listing(conflict, 30)}."
    if any(len(remedy.easings) > 1 for remedy in remedies):
        reason += " Other limits conflict too."
    if remedies:
        reason += f" To mend it, {'; or '.join(remedy.text for remedy in remedies)}."
    if not found.proven:
        reason += " This was not proven to be the smallest conflict or easing."
    return {"reason": reason, "conflict": conflict, "remedies": remedies}
