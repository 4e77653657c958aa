"""A review's findings, in the words for a manager."""

from fuels.errors import listing
from fuels.units import shown
from scenarios.studies.results.blends import recipe_text
from scenarios.studies.results.reviews import Calibration, Drift, Review


def _money(amount: float, review: Review) -> str:
    return f"{abs(amount):,.0f} {review.currency}".strip()


def _more_or_less(amount: float, review: Review) -> str:
    return f"{_money(amount, review)} {'less' if amount < 0 else 'more'}"


def what_was_burnt(review: Review) -> str:
    tonnes, first, last = sum(month.tonnes for month in review.months), review.periods[0], review.periods[-1]
    text = f"From {first.date} to {last.date}, {tonnes:,.0f} t were burnt for {_money(review.actual_cost, review)}."
    if not any(period.best for period in review.periods):
        return text
    share, equal = abs(review.excess_cost / (review.actual_cost or 1)), "heat" if review.at_equal == "GJ" else "MWh"
    text += (
        f" That is {_more_or_less(review.excess_cost, review)} ({share:.2%}) than the best blends, at equal {equal}."
    )
    return text + (" It is less only because limits or rules were broken." if review.excess_cost < -0.5 else "")


def against_the_plans(review: Review) -> str:
    if (variance := review.variance) is None:
        return ""
    planned = sum(month.planned_periods for month in review.months)
    return (
        f"{planned:,} of {len(review.periods):,} periods had a plan, and {review.saving.followed:,} followed it. "
        f"They cost {_more_or_less(variance.total, review)} than planned: {variance.price:+z,.0f} by price, "
        f"{variance.quality:+z,.0f} by quality and {variance.mix:+z,.0f} by mix."
    )


def savings(review: Review) -> list[str]:
    saving, texts = review.saving, []
    if saving.over_unplanned is not None:
        verb = "saved" if saving.over_unplanned >= 0 else "cost"
        texts.append(
            f"Following the plans {verb} about {_money(saving.over_unplanned, review)}, judged by how far the other "
            "periods lay above their best blends."
        )
    recipe = recipe_text({coal: round(share, 1) for coal, share in saving.first_blend.items()})
    if saving.first_blend_lacks:
        texts.append(
            f"The first blend could not have been kept: {listing(saving.first_blend_lacks)} would have run out."
        )
    elif abs(saving.over_first_blend) >= 0.5:
        breaks = f", and missed a limit in {saving.first_blend_breaks:,} periods" if saving.first_blend_breaks else ""
        cost = _more_or_less(saving.over_first_blend, review)
        texts.append(f"Keeping the first blend ({recipe}) would have cost {cost}{breaks}.")
    return texts


def alarm_text(label: str, drift: Drift) -> str:
    last = drift.alarms[-1]
    size = f"{abs(last.shift):.0f} {shown(drift.error_unit)} {'above' if last.shift > 0 else 'below'}"
    if not drift.alarm:
        return f"{label} ran {size} its prediction from {last.began} to about {last.last}. It no longer does."
    return (
        f"Drift: {label} has run {size} its prediction since {last.began} (alarm raised on {last.raised}). "
        "Check the monitor and the assays. If both are right, calibrate the model."
    )


def calibration_text(label: str, calibration: Calibration) -> str:
    if calibration.folder is None:
        return f"{label} was not calibrated: {calibration.reason}"
    change = f"{calibration.shift:+.1f}" if calibration.shift else f"{calibration.gain - 1:+.1%}"
    return (
        f"{label} is re-levelled by {change}, with new margins. To plan with it, make {calibration.folder} its model."
    )
