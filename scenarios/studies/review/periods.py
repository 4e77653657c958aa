"""One period's burn, beside its plan and its best blend."""

import numpy as np

from fuels.errors import Code, InputError, Place
from fuels.properties import EMISSIONS, PROPERTIES
from fuels.ratio import Floats
from fuels.units import convert
from optimizer.blends import Blends
from optimizer.problem import Limit
from scenarios.formulation.review.occasions import Occasion, ReviewSetup
from scenarios.formulation.setup import Setup
from scenarios.studies.results.reviews import Burnt, Reviewed, Variance
from scenarios.studies.scoring import LISTED_KINDS, Scored


def burnt_for(review: ReviewSetup, setup: Setup, shares: Floats, output: float) -> Burnt:
    """Of a blend that gives that much of the review's output."""
    catalog = setup.catalog
    tonnes = shares * output / (shares @ review.output(setup).top)
    cost, coals = float(tonnes @ catalog.cost.top), np.argsort(-tonnes, kind="stable")[: np.count_nonzero(tonnes)]
    return Burnt(
        shares={catalog.yard.names[coal]: round(float(100 * tonnes[coal] / tonnes.sum()), 10) for coal in coals},
        tonnes={catalog.yard.names[coal]: float(tonnes[coal]) for coal in coals},
        total_tonnes=float(tonnes.sum()),
        total_cost=cost,
        cost_per_gj=cost / float(tonnes @ catalog.heating.top),
        cost_per_mwh=cost / output if review.is_electric else None,
    )


def missed_limits(scored: Scored, row: int) -> list[Limit]:
    pairs = zip(scored.setup.problem.limits, scored.scores.met[row].tolist(), strict=True)
    return [limit for limit, met in pairs if not met and limit.kind in LISTED_KINDS]


def _factors(review: ReviewSetup, scored: Scored) -> dict[str, float]:
    """For each figure that was measured and can be worked out: what turns it into the unit of its quantity."""
    sheet, setup, factors = review.sheet, scored.setup, {}
    for name in sheet.measured.keys() & scored.reported.keys():
        unit, wanted = sheet.unit(name), scored.reported[name].unit
        written = {own.unit for own in setup.notations.values() if own.name == name} - {wanted}
        if name in EMISSIONS and not unit and written:
            cause = (
                f"`{name}` has no unit, and could be in {wanted} like its model or in {min(written)} like its limit."
            )
            raise InputError(Code.AMBIGUOUS, cause, "Put the unit in its header.", Place(sheet.table.sheet.name))
        factors[name] = setup.catalog.stack(name).convert(1.0, unit, wanted, name) if name in EMISSIONS else 1.0
        if name not in (*EMISSIONS, *PROPERTIES) and unit != wanted:
            factors[name] = convert(1.0, unit, wanted)
    return factors


def _add_plan(result: Reviewed, review: ReviewSetup, occasion: Occasion, output: float) -> None:
    """The planned blend takes the day's prices and then its assays. The actual blend makes the rest of the difference.

    Where the calorific value of the coal as burnt was measured, its shortfall from the assays counts as quality.
    """
    assert occasion.planned
    (morning, order), setup = occasion.planned, occasion.setup
    yard, calorific = setup.catalog.yard, setup.catalog.calorific
    tonnes, price_rise = np.zeros(len(yard)), 0.0
    for coal, amount in order.tonnes.items():
        lot = yard.index(setup.yard.spelled(coal))
        tonnes[lot] += amount
        price_rise += amount * (yard["price"][lot] - morning.yard.get(coal, {}).get("price", yard["price"][lot]))
    assayed = float(occasion.burnt @ yard[calorific] / occasion.burnt.sum())
    delivered = output * result.measured.get(calorific, assayed) / assayed
    planned_output = (order.mwh or float(tonnes @ review.output(setup).top)) if review.is_electric else order.heat
    scale = delivered / planned_output
    result.run = morning.name
    result.planned = Burnt(
        shares={coal: round(100 * amount / float(tonnes.sum()), 10) for coal, amount in order.tonnes.items()},
        tonnes={coal: amount * scale for coal, amount in order.tonnes.items()},
        total_tonnes=float(tonnes.sum()) * scale,
        total_cost=order.cost * scale,
        cost_per_gj=order.cost / order.heat,
        cost_per_mwh=order.cost / planned_output if review.is_electric else None,
    )
    mix = (result.actual.total_cost - burnt_for(review, setup, tonnes, output).total_cost) * delivered / output
    price = float(price_rise) * scale
    result.variance = Variance(price, result.actual.total_cost - result.planned.total_cost - price - mix, mix)


def actual_burns(review: ReviewSetup, periods: list[int], first_blend: Floats) -> tuple[Scored, list[Reviewed]]:
    """For periods that share a setup. The `first_blend` is scored after them, and the best are still to be added."""
    sheet, occasions = review.sheet, [review.occasions[period] for period in periods]
    setup = occasions[0].setup
    scored = Scored(
        setup.for_weighed_coal(), Blends.from_dense(np.array([*(own.burnt for own in occasions), first_blend]))
    )
    factors, results = _factors(review, scored), []
    for row, (period, occasion) in enumerate(zip(periods, occasions, strict=True)):
        output = float(occasion.burnt @ review.output(setup).top)
        measured = {name: float(sheet.measured[name][period]) * factor for name, factor in sorted(factors.items())}
        # A monitor that is off reads zero.
        measured = {name: own for name, own in measured.items() if own > 0 or (own == 0 and name not in EMISSIONS)}
        result = Reviewed(
            date=str(sheet.dates[period]),
            shift=int(sheet.shifts[period]) or None,
            boiler=sheet.boilers[period] or None,
            heat=float(occasion.burnt @ setup.catalog.heating.top),
            mwh=output if review.is_electric else None,
            actual=burnt_for(review, setup, occasion.burnt, output),
            broken=[setup.notation(limit).label(limit) for limit in missed_limits(scored, row)],
            measured_broken=[
                notation.label(limit)
                for limit, notation in setup.notations.items()
                if limit.sign * measured.get(limit.quantity.name, np.nan) > limit.ceiling + limit.tolerance
            ],
            predictions=scored.predictions(row),
            measured=measured,
        )
        if occasion.planned:
            _add_plan(result, review, occasion, output)
        results.append(result)
    return scored, results
