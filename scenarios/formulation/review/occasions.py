"""Each period of a burn sheet, with that day's yard, rules and stock."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np

from fuels.errors import Code, Faults, InputError, listing, located, raise_any
from fuels.lots import aged, with_assays
from fuels.properties import LOAD
from fuels.ratio import Flags, Floats, Ratio
from fuels.sheets.source import Source
from fuels.yard import LotKind, Yard
from scenarios.files.plant import BoilerSpec
from scenarios.files.schema import Scenario, ScheduleSpec
from scenarios.formulation.ageing import ageing_of
from scenarios.formulation.burn_sheet import BurnSheet, read_burn_sheet
from scenarios.formulation.dates import day_of
from scenarios.formulation.derived import COST_PER_MWH, COVER
from scenarios.formulation.firing import Firing
from scenarios.formulation.heat import Heat, heat_in
from scenarios.formulation.objectives import plan_objective
from scenarios.formulation.review.history import History, Morning, Order, restated
from scenarios.formulation.review.ledger import Count, Ledger
from scenarios.formulation.running import HOURS
from scenarios.formulation.schedule.burns import Duty, depends_on_load, duties_of
from scenarios.formulation.schedule.calendar import Calendar
from scenarios.formulation.setup import Setup, review_setup
from scenarios.formulation.site import Site, site_of
from surrogates.records.dataset import is_load_gross

MAX_DAYS = 4000
MOST_LOADS = 30  # beyond this they are rounded to two figures, so that periods can share a problem


@dataclass(frozen=True, eq=False)
class Occasion:
    """`burnt` and `available` are tonnes of each of the setup's coals."""

    setup: Setup
    burnt: Floats
    available: Floats
    planned: tuple[Morning, Order] | None


@dataclass(frozen=True, eq=False)
class ReviewSetup:
    """`occasions` are in the order of the sheet's periods. `yard` has the coals of the past too."""

    sheet: BurnSheet
    yard: Yard
    occasions: list[Occasion]
    ledger: Ledger
    is_electric: bool
    warnings: list[str]

    @property
    def first_blend(self) -> dict[str, float]:
        """Its tonnes. Every setup has its coals."""
        first = self.occasions[0]
        return dict(zip(first.setup.problem.coals, first.burnt.tolist(), strict=True))

    def output(self, setup: Setup) -> Ratio:
        """What blends are compared at: MWh sent out, or GJ, from a tonne."""
        return setup.catalog.sent_out if self.is_electric else setup.catalog.heating


def _duties(site: Site, sheet: BurnSheet) -> list[Duty]:
    """For each period. The scenario's own adjustments are left out, since each day's yard holds them already."""
    spec = site.scenario.schedule or ScheduleSpec(days=1)
    days = (sheet.dates - sheet.dates[0]).astype(np.int64)
    if days[-1] >= MAX_DAYS:
        cause = f"spans over {MAX_DAYS:,} days, from {sheet.dates[0]} to {sheet.dates[-1]}."
        raise InputError(Code.TOO_LARGE, cause, "Check its dates, or review a part.", sheet.places[-1])
    if spec.boilers and not all(sheet.boilers):
        cause = f"does not say which boiler burnt it: {listing(spec.boilers)}."
        raise InputError(Code.MISSING, cause, "Add a `boiler` column.", sheet.places[sheet.boilers.index("")])
    calendar = Calendar(sheet.dates[0].item(), int(days[-1]) + 1, spec.shifts, tuple(spec.boilers) or ("",))
    unadjusted = replace(site, case=replace(site.case, scenario=site.scenario.without(("adjust",))))
    duties, faults, chosen = duties_of(unadjusted, spec, calendar, []), Faults(), []
    for day, shift, boiler, place in zip(days, _planned_shifts(sheet, spec), sheet.boilers, sheet.places, strict=True):
        with faults.catching(place):
            chosen.append(
                duties[day * spec.shifts + max(shift - 1, 0), calendar.boiler(boiler) if spec.boilers else ""]
            )
    faults.raise_any()
    return chosen


def _planned_shifts(sheet: BurnSheet, spec: ScheduleSpec) -> list[int]:
    """The schedule's shift that each period falls in, where the sheet is finer. Zero is a whole day."""
    parts = max(int(sheet.shifts.max()), spec.shifts)
    return [(shift - 1) * spec.shifts // parts + 1 if shift else 0 for shift in sheet.shifts.tolist()]


def _parts_of_day(sheet: BurnSheet, scenario: Scenario) -> Floats:
    shifts = max(int(sheet.shifts.max()), scenario.schedule.shifts if scenario.schedule else 1)
    return np.where(sheet.shifts > 0, 1 / shifts, 1.0)


def _heats(sheet: BurnSheet, duties: list[Duty]) -> list[Heat | None]:
    """For a whole day at each period's pace: by the sheet's heat or its load, or else the scenario's."""
    blank, scenario = np.full(len(sheet), np.nan), duties[0].scenario
    stated = sheet.measured.get("heat", blank) / _parts_of_day(sheet, scenario)
    heats: list[Heat | None] = []
    for duty, amount, load, place in zip(duties, stated, _loads(sheet, scenario), sheet.places, strict=True):
        heat = duty.daily_heat
        if amount > 0:
            with located(place):
                heat = heat_in(float(amount), sheet.unit("heat"), duty.scenario)
        elif load > 0 and heat and heat.mwh:
            heat = heat.times(load * HOURS / heat.mwh)
        heats.append(heat if heat and heat.amount else None)
    return heats


def _loads(sheet: BurnSheet, scenario: Scenario) -> Floats:
    """In MW sent out."""
    if LOAD not in sheet.measured:
        return np.full(len(sheet), np.nan)
    if sheet.unit(LOAD) not in ("", "MW"):
        raise InputError(Code.UNSUPPORTED, f"the load is in {sheet.unit(LOAD)}.", "Give it in MW.", sheet.places[0])
    auxiliary = (scenario.boiler or BoilerSpec()).auxiliary if is_load_gross(sheet.table.sheet) else 0.0
    return sheet.measured[LOAD] * (1 - auxiliary / 100)


def _yards(site: Site, yard: Yard, sheet: BurnSheet, history: History) -> dict[dt.date, Yard]:
    """For each day: that of its morning's run, or today's. Ageing goes in steps, so that days can share a problem."""
    spec, faults = site.scenario.schedule or ScheduleSpec(days=1), Faults()
    ageing = ageing_of(site, yard, spec, faults)
    faults.raise_any()
    as_listed: dict[Morning | None, Yard] = {None: yard}
    yards = {}
    for date in dict.fromkeys(sheet.dates.tolist()):
        morning = history.data_of(date)
        if morning and morning not in as_listed:
            as_listed[morning] = restated(yard, morning.yard)
        yards[date] = as_listed[morning]
        if spec.ageing:
            listed_on = morning.date if morning else date if history.mornings else _start(site)
            yards[date] = aged(yards[date], ageing.heat_kept(date.toordinal(), listed_on.toordinal()).round(3))
    return yards


def _start(site: Site) -> dt.date:
    assert site.scenario.schedule
    with located(site.where(("schedule", "start"))):
        return day_of(site.scenario.schedule.start)


def _sites(site: Site, yard: Yard, sheet: BurnSheet, history: History) -> tuple[list[Site], list[Heat | None]]:
    """For each period. Those with the same values, rules and pace share one."""
    duties = _duties(site, sheet)
    heats, loads = _heats(sheet, duties), np.nan_to_num(_loads(sheet, site.scenario)).tolist()
    are_many = len({*heats, *loads}) > MOST_LOADS
    rules_of = {duty: duty.scenario.without(("heat",)).without(("limits", COVER)) for duty in set(duties)}
    kinds = {duty: (rules.fingerprint, depends_on_load(rules)) for duty, rules in rules_of.items()}
    yards = _yards(site, yard, sheet, history)
    distinct: dict[tuple[object, ...], Site] = {}
    sites, lots = [], np.array([yard.index(coal) for coal in sheet.coals])
    for period, (duty, heat, load) in enumerate(zip(duties, heats, loads, strict=True)):
        assays = {name: table[period] for name, table in sheet.assays.items()}
        own = with_assays(yards[sheet.dates[period].item()], lots, assays)
        fingerprint, has_pace = kinds[duty]
        pace = heat if has_pace else heat and Heat(0.0, is_electric=heat.is_electric)
        if pace and pace.amount and are_many and heat != duty.daily_heat:
            pace = pace.times(float(f"{pace.amount:.2g}") / pace.amount)
            pace = replace(pace, amount=round(pace.amount, 6), mwh=pace.mwh and round(pace.mwh, 6))
        load = (float(f"{load:.2g}") if are_many else load) if has_pace and not (pace and pace.mwh) else 0.0
        values = b"".join(column.values.tobytes() for name, column in own.columns.items() if name != "stock")
        if (key := (values, fingerprint, pace, load)) not in distinct:
            rules = rules_of[duty]
            if load or heat != duty.daily_heat:
                rules = rules.model_copy(update={"load": load or None, "peak_load": None})
            distinct[key] = replace(site_of(replace(site.case, scenario=rules), pace, own), calorific=site.calorific)
        sites.append(distinct[key])
    return sites, heats


def _tonnes(sheet: BurnSheet, shares: Floats, sites: list[Site], heats: list[Heat | None]) -> Floats:
    """As the sheet has them, or else as the heat calls for. Where a coal lacks its heat value, the setup says so."""
    tonnes, parts = sheet.tonnes.copy(), _parts_of_day(sheet, sites[0].scenario)
    yields: dict[Site, Floats] = {}
    for period in np.flatnonzero(np.isnan(tonnes)).tolist():
        site, heat = sites[period], heats[period]
        if heat is None:
            remedy = "Add a column of its tonnes or its heat, or give the scenario a `heat`."
            raise InputError(
                Code.MISSING, "has shares, and nothing says how much was burnt.", remedy, sheet.places[period]
            )
        if site not in yields:
            raise_any(site.faults)
            firing = Firing(site.yard, site.scenario, site.forecasters, None, site.calorific, site.running)
            yields[site] = np.nan_to_num(firing.yielding.top, nan=1.0)
        tonnes[period] = heat.amount * parts[period] / (shares[period] @ yields[site])
    return tonnes


def _counts(site: Site, yard: Yard, sheet: BurnSheet, history: History) -> list[Count]:
    """Each run's stock, and today's sheet's. That is of the schedule's start or, after runs, of the burns' end."""
    listed = np.nan_to_num(yard["stock"], nan=np.inf, posinf=np.inf)
    counts = {}
    for morning in history.mornings:
        tonnes = np.zeros(len(yard))
        for coal, values in morning.yard.items():
            tonnes[yard.index(coal)] = values.get("stock", np.inf)
        counts[morning.date.toordinal()] = tonnes
    first, last = (date.toordinal() for date in sheet.dates[[0, -1]].tolist())
    if not counts:
        counts[_start(site).toordinal() if site.scenario.schedule else first] = listed
    elif max(counts) <= last and not np.array_equal(listed, counts[max(counts)]):
        counts[last + 1] = listed
    return [Count(day, tonnes) for day, tonnes in counts.items()]


def _setups(sites: list[Site], needed: Flags, available: Floats) -> dict[Site, tuple[Setup, Flags]]:
    """For each site, with the lots that it holds: those that any of its periods `needed` scored, or had on offer."""
    periods_of: dict[Site, list[int]] = {}
    for period, site in enumerate(sites):
        periods_of.setdefault(site, []).append(period)
    setups = {}
    for site, periods in periods_of.items():
        offered = (available[periods] > 0).any(axis=0) & site.not_excluded
        lots = offered | needed[periods].any(axis=0)
        setups[site] = review_setup(site, lots, offered), lots
    return setups


def review_of(site: Site, burns: Source, history: History) -> ReviewSetup:
    """Read and check all of a review's inputs."""
    raise_any(site.faults or site.deliveries.faults)
    yard, spec = history.with_former_coals(site.yard), site.scenario.schedule or ScheduleSpec(days=1)
    sheet = read_burn_sheet(burns, yard, site.forecasters)
    sites, heats = _sites(site, yard, sheet, history)
    dates: list[dt.date] = sheet.dates.tolist()
    plans = list(map(history.planned, dates, _planned_shifts(sheet, spec), sheet.boilers, strict=True))
    shares, planned = np.zeros((2, len(sheet), len(yard)))
    shares[:, [yard.index(coal) for coal in sheet.coals]] = sheet.shares
    for period, plan in enumerate(plans):
        for coal, tonnes in plan[1].tonnes.items() if plan else ():
            planned[period, yard.index(coal)] += tonnes

    days, named = np.array([date.toordinal() for date in dates]), shares * _tonnes(sheet, shares, sites, heats)[:, None]
    ledger = Ledger(yard, site.deliveries.listed, _counts(site, yard, sheet, history), days, named)
    drawn, available = ledger.by_period(planned)
    shares = drawn / drawn.sum(axis=1)[:, None]
    burnt = shares * _tonnes(sheet, shares, sites, heats)[:, None]
    available = np.where(yard.of_kind(LotKind.OFFER), np.inf, np.maximum(available, burnt))
    setups, occasions = _setups(sites, (burnt + burnt[0] + planned) > 0, available), []
    for period, (setup, lots) in enumerate(setups[own] for own in sites):
        occasions.append(Occasion(setup, burnt[period, lots], available[period, lots], plans[period]))

    by_mwh = site.running.is_electric or plan_objective(site.scenario).name == COST_PER_MWH
    warnings = [*site.warnings, *sheet.table.warnings]
    return ReviewSetup(sheet, yard, occasions, ledger, by_mwh and all(own.running.boiler for own in setups), warnings)
