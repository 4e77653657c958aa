"""Burns and supply, put together as the optimizer's horizon."""

from collections.abc import Callable

import numpy as np

from fuels.errors import InputError, Problems
from fuels.flue_gas import NET_OVER_GROSS
from fuels.formulas import co2_per_tonne
from fuels.words import name_key
from optimizer.blends import Blends
from optimizer.problem import Goal, Quantity
from optimizer.schedule.horizon import Horizon, Slot, Variant
from scenarios.blend_lists import typed_blend
from scenarios.catalog import Catalog
from scenarios.schedule.calendar import Burn, day_of
from scenarios.schedule.supply import Supply
from scenarios.schema import CommitSpec, ScheduleSpec
from scenarios.setup import Setup
from scenarios.yaml_text import Key
from surrogates.margins import Guard


def _gas(catalog: Catalog, name: str) -> Goal:
    """Tonnes for each GJ, with the margin. A model's concentration is turned into mass by the F-factor."""
    yard, stack = catalog.yard, catalog.stack(name)
    if name == "co2":
        goal = Goal(Quantity(name, "t/GJ", co2_per_tonne(yard).over(catalog.heating)))
    else:
        own = catalog[name]
        factor = stack.convert(1.0, own.unit, "t/GJ", name) / (NET_OVER_GROSS if catalog.calorific == "ncv" else 1.0)
        shift = factor * own.up.shift
        balance = Quantity(name, "t/GJ", stack.so2_formed(yard).times(1 - stack.removal).over(catalog.heating))
        goal = Goal(own if own.model else balance, 1.0, Guard(factor * own.up.gain if own.model else 1.0, shift, shift))
    if problems := catalog.lacking(goal.quantity):
        raise InputError(*problems)
    return goal


def _variant(setup: Setup, supply: Supply) -> Variant:
    catalog = setup.catalog
    if problems := catalog.lacking(catalog["cost_per_gj"]):
        raise InputError(*problems)
    sites = np.array([supply.yard.index(name) for name in setup.problem.coals], int)
    return Variant(
        setup.problem,
        sites,
        catalog.heating,
        catalog["cost_per_gj"].offset,
        tuple(_gas(catalog, gas) for gas in supply.gases),
    )


def _committed(entry: CommitSpec, setup: Setup) -> Blends:
    listed, shares = typed_blend(entry.shares), np.zeros(len(setup.problem.coals))
    for name, share in zip(listed.coals, listed.shares[0], strict=True):
        setup.whole.index(name)
        if (coal := setup.catalog.yard.find(name)) is None:
            raise InputError(
                f"the blend committed for {entry.date} uses {name}, which is excluded then. Change one or the other."
            )
        shares[coal] = share
    return Blends.from_dense(shares / shares.sum())


def horizon_of(spec: ScheduleSpec, burns: list[Burn], supply: Supply, where: Callable[[Key], str]) -> Horizon:
    problems, calendar, variants = Problems(), supply.calendar, dict[Setup, Variant]()
    for setup in dict.fromkeys(burn.setup for burn in burns):
        with problems.catching(where(("schedule",))):
            variants[setup] = _variant(setup, supply)
    fixed: dict[int, Blends] = {}
    for number, entry in enumerate(spec.committed):
        with problems.catching(where(("schedule", "committed", number))):
            day = calendar.day(day_of(entry.date))
            for at, burn in enumerate(burns):
                same_shift = entry.shift in (None, burn.period % calendar.shifts + 1)
                if (
                    burn.period // calendar.shifts == day
                    and same_shift
                    and name_key(entry.boiler or burn.boiler) == name_key(burn.boiler)
                ):
                    fixed[at] = _committed(entry, burn.setup)
    problems.raise_any()
    boilers = list(spec.boilers or [""])
    slots = tuple(
        Slot(b.period, boilers.index(b.boiler), variants[b.setup], b.heat, fixed.get(at)) for at, b in enumerate(burns)
    )
    # What is left of an expiring pile is written off, so its whole price is paid whether it burns or not.
    lost = supply.expiring & (supply.last >= 0) & np.isfinite(supply.supplied[0])
    credit = np.where(lost, np.nan_to_num(supply.yard.column("price")), 0.0)
    periods = np.arange(len(calendar))[:, None]
    available = np.where(periods <= supply.last, supply.supplied - supply.reserve, 0.0)
    sunk = float(credit[lost] @ supply.supplied[-1, lost])
    return Horizon(
        slots,
        tuple(supply.rows),
        available,
        np.pad(credit, (0, len(supply.gases))),
        sunk,
        spec.change_cost,
        spec.max_changes,
    )
