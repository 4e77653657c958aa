"""Why there is no schedule, what one misses or keeps for later, and how it compares with a day at a time."""

import datetime as dt
import math

from coalblend.wording.plans import word_plan
from fuels.errors import listing
from scenarios.studies.results.schedules import Cause, Failure, LookAhead, OneDayAtATime, Schedule, Shortfall

_CAUSES = {
    "price": "Price of {}",
    "heat_value": "Calorific value of {}",
    "demand": "Heat to supply",
    "settings": "Other costs and losses",
}


def _mend(shortfall: Shortfall) -> str:
    if shortfall.is_stock:
        return f"{math.ceil(shortfall.tonnes):,} t more {shortfall.name}"
    return f"the {shortfall.name} eased by {math.ceil(shortfall.tonnes * 100) / 100:,g} t"


def _shortage(failure: Failure) -> str:
    at_fault = listing(failure.at_fault)
    if failure.not_before:
        return (
            f"It fails by {failure.period or 'the end of the horizon'}, on the {at_fault}. "
            f"Finding the first period that fails is unfinished: it may be as early as {failure.not_before}."
        )
    if failure.period:
        return f"The first period that fails is {failure.period}, on the {at_fault}."
    return f"Every period can be fuelled, but the end of the horizon fails, on the {at_fault}."


def _reason(result: Schedule) -> str:
    failure, mend = result.failure, " and ".join(map(_mend, result.shortfalls or ()))
    if failure is None:
        nearest = f" The nearest needs {mend}." if mend else ""
        return f"No schedule was found in the time allowed, and none was proven impossible.{nearest}"
    if failure.cause == "shortage":
        return f"{_shortage(failure)} The whole schedule would fit with {mend}." if mend else _shortage(failure)
    if failure.no_plan:
        return f"No blend suits {failure.period}, whatever the stock. {word_plan(failure.no_plan).reason}"
    return f"No blend was found for {failure.period} in the time allowed."


def _day_by_day(result: Schedule, myopic: OneDayAtATime) -> str:
    if myopic.outcome == "runs_out":
        return f"Planning one day at a time would run out of usable coal on {myopic.on}."
    if myopic.outcome == "breaks":
        return f"Planning one day at a time would break the {listing(myopic.broken)}."
    if myopic.outcome == "strands":
        return "Planning one day at a time would strand the plant before its later deliveries."
    if result.saving is None:
        return "There was no time to compare with planning one day at a time."
    share = result.saving / abs(result.fuel_cost or 1)
    cost = f"would cost {result.saving:,.0f} {result.currency}".strip() + f" more ({share:.2%})"
    if abs(result.saving) < 0.5:
        cost = "would cost the same"
    elif result.saving < 0:
        cost = f"would cost {-result.saving:,.0f} {result.currency}".strip() + " less"
    if (lost := (myopic.write_off or 0.0) - result.write_off) >= 0.5:
        cost += f" in coal burnt, and would write off {lost:,.0f} more"
    return f"Planning one day at a time {cost}."


def stock_outlook(ahead: LookAhead, currency: str) -> str:
    kept = " and ".join(f"{tonnes:,.0f} t of {coal}" for coal, tonnes in ahead.kept.items())
    aim = f"to last until {ahead.lasts_until}" if ahead.stranded else f"to reach the delivery of {ahead.delivery}"
    if kept:
        return f"It keeps back {kept} {aim}, at a cost of {f'{ahead.cost:,.0f} {currency}'.strip()}."
    return f"The closing stock is enough {aim}." if _gets_there(ahead) else ""


def _gets_there(ahead: LookAhead) -> bool:
    return ahead.lasts_until == str(dt.date.fromisoformat(ahead.delivery) - dt.timedelta(1))


def cause_text(cause: Cause, changed_inputs: list[str]) -> str:
    if cause.kind == "blends" and changed_inputs:
        return f"New blends, after changes to {listing(changed_inputs, 4)}"
    if cause.kind == "blends":
        return "New blends, as the days roll on"
    return _CAUSES[cause.kind].format(cause.what)


def alerts(result: Schedule) -> list[str]:
    """What must not be overlooked in a schedule that is given."""
    missing = [period for period in result.periods if period.broken]
    texts = [f"The blend held for {own.label} breaks {listing(own.broken)}. It is kept." for own in missing]
    texts += [f"The held blends break the {listing(result.missed)}. They are kept."] if result.missed else []
    ahead = result.look_ahead
    if ahead and (stranded := ahead.stranded):
        mend = " and ".join(map(_mend, stranded.shortfalls))
        cause = f"on the {listing(stranded.at_fault)}" if stranded.at_fault else "since no blend suits that day"
        texts.append(
            f"The plant will be stranded on {stranded.date}, {cause}, before the delivery of {ahead.delivery}."
            + (f" It would get there with {mend}." if mend else "")
        )
    elif ahead and not _gets_there(ahead):
        texts.append(f"There was no time to make sure that the stock reaches the delivery of {ahead.delivery}.")
    return texts


def word_schedule(result: Schedule) -> Schedule:
    """Fills in `day_by_day` or `reason`, and puts any alerts first among the warnings."""
    if result.one_day_at_a_time:
        result.day_by_day = _day_by_day(result, result.one_day_at_a_time)
    else:
        result.reason = _reason(result)
    result.warnings = [*alerts(result), *result.warnings]
    return result
