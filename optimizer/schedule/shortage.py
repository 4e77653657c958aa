"""Whether a horizon can be fuelled at all and, if not, from which period on and by how many tonnes."""

from dataclasses import dataclass

from optimizer.options import Activity, SolverOptions
from optimizer.schedule.horizon import Horizon, Requirement, RequirementKind, Variant
from optimizer.schedule.incumbent import PROVEN_SHORT, Incumbent
from optimizer.schedule.master import Aim
from optimizer.schedule.pool import Pool
from optimizer.schedule.search import search
from optimizer.schedule.tally import Choice

SHORTAGE = Aim(weight=0.0, penalty=1.0)


@dataclass(frozen=True)
class Short:
    """Proven to have no schedule. `shortfalls` would mend it.

    The first period that fails is proven to lie from `earliest` to `latest`. None stands for the closing demands,
    which are judged after the last period.
    """

    shortfalls: dict[Requirement, float]
    at_fault: list[Requirement]
    earliest: int | None
    latest: int | None


def least_shortage(
    horizon: Horizon, pools: dict[Variant, Pool], seeds: list[Choice], options: SolverOptions
) -> Incumbent:
    return search(horizon, pools, SHORTAGE, seeds, options)


def _at_fault(short: Incumbent) -> list[Requirement]:
    """Of a search that is proven to fall short."""
    if short.best:
        return list(short.best.short)
    return short.unmet or [Requirement(RequirementKind.MAX_CHANGES)]


def first_failure(horizon: Horizon, pools: dict[Variant, Pool], short: Incumbent, options: SolverOptions) -> Short:
    """Bisect for the first period up to which no schedule exists. Only a proof counts as a failure.

    Where the horizon looks ahead, its own days are known to have a schedule.
    """
    periods: list[int] = sorted({slot.period for slot in horizon.slots})
    at_fault = _at_fault(short)
    looks_ahead = horizon.slots[-1].is_ahead
    may_fail_at_closing = not looks_ahead and any(row.closing for row in horizon.rows)
    earliest = sum(period < horizon.planned for period in periods) if looks_ahead else 0
    latest = len(periods) if may_fail_at_closing else len(periods) - 1
    while earliest < latest and not options.expired:
        options.tell(Activity.DATING_FAILURE)
        middle = (earliest + latest - 1) // 2
        part = least_shortage(horizon.until(periods[middle], looks_ahead), pools, [], options.part(0.3).quiet())
        if part.is_feasible:
            earliest = middle + 1
        elif part.bound > PROVEN_SHORT:
            latest, at_fault = middle, _at_fault(part)
        else:
            break
    ends: list[int | None] = [*periods, None]
    return Short(short.best.short if short.best else {}, at_fault, ends[earliest], ends[latest])
