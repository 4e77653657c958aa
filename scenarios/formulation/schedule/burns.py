"""Which boiler burns in which period, under which rules, and for how much heat."""

from dataclasses import dataclass, replace
from statistics import fmean

from fuels.errors import Code, Faults, InputError, Key, Place, listing, located
from fuels.lots import aged
from fuels.properties import COSTS, FLOWS
from fuels.sheets.headings import name_of
from fuels.sheets.sheet import Sheet
from fuels.units import convert, parse_measure
from scenarios.files.schema import Override, Scenario, ScheduleSpec
from scenarios.formulation.derived import COST_PER_GJ, COST_PER_MWH, COVER
from scenarios.formulation.heat import Heat, calorific_value, heat_in, heat_of
from scenarios.formulation.models import takes_load
from scenarios.formulation.objectives import plan_objective
from scenarios.formulation.schedule.calendar import Calendar, Turn
from scenarios.formulation.schedule.supply import Supply
from scenarios.formulation.setup import Setup, period_setup
from scenarios.formulation.site import Site, site_of


@dataclass(frozen=True)
class Burn:
    """One boiler in one period. `cover` is a least number of days of cover."""

    period: int
    boiler: str
    setup: Setup
    heat: float
    cover: float


@dataclass(frozen=True, eq=False)
class Duty:
    """The scenario as one boiler runs it in some periods. `is_dated` means that an entry of `periods` sets the heat."""

    scenario: Scenario
    daily_heat: Heat | None
    is_dated: bool
    cover: float


def _check_objective(site: Site, warnings: list[str]) -> None:
    wish = plan_objective(site.scenario)
    if wish.sign != 1 or wish.name not in COSTS:
        remedy = "Remove `minimize` or `maximize`, or use a limit."
        raise InputError(Code.UNSUPPORTED, "a schedule minimises total cost.", remedy, site.where(wish.key))
    if wish.name not in (COST_PER_GJ, COST_PER_MWH):
        warnings.append(f"{site.where(wish.key)}: is for single plans. A schedule minimises total cost.")


def _check_override(override: Override, key: Key, site: Site) -> None:
    for target, changes in override.adjust.items():
        if "stock" in changes:
            cause = "stock is the whole site's, and cannot be set for a boiler or a period."
            place = site.where((*key, "adjust", target, "stock"))
            raise InputError(Code.UNSUPPORTED, cause, "List a delivery, or adjust the opening stock.", place)


def _least_cover(scenario: Scenario, site: Site) -> float:
    spec = scenario.limits.get(COVER)
    with located(site.where(("limits", COVER))):
        if spec and spec.max is not None:
            cause = "a schedule takes only a minimum on days of cover."
            raise InputError(Code.UNSUPPORTED, cause, "To burn a pile down, use `schedule.use_by` or a contract.")
        if spec is None or spec.min is None:
            return 0.0
        if "stock" not in site.yard:
            raise InputError.of([site.yard.why_absent("stock")])
        days, unit = parse_measure(spec.min)
        return convert(days, unit.text, "days")


def duties_of(site: Site, spec: ScheduleSpec, calendar: Calendar, warnings: list[str]) -> dict[Turn, Duty]:
    """In time order. Turns that the same entries apply to share one duty."""
    faults = Faults()
    chosen: list[set[Turn]] = []
    for number, entry in enumerate(spec.periods):
        key = ("schedule", "periods", number)
        with faults.catching(site.where(key)):
            _check_override(entry, key, site)
            chosen.append(calendar.turns_of(entry))
            if not chosen[-1]:
                warnings.append(f"{site.where(key)}: lies outside the schedule's days, so it changes nothing.")
    for name, override in spec.boilers.items():
        with faults.catching():
            _check_override(override, ("schedule", "boilers", name), site)
    faults.raise_any()

    duties: dict[Turn, Duty] = {}
    known: dict[tuple[str, tuple[int, ...]], Duty] = {}
    for turn in [(period, boiler) for period in range(len(calendar)) for boiler in calendar.boilers]:
        boiler, numbers = turn[1], tuple(number for number, turns in enumerate(chosen) if turn in turns)
        if (boiler, numbers) not in known:
            entries = [spec.periods[number] for number in numbers]
            scenario = site.scenario
            for override in [spec.boilers[boiler], *entries] if boiler else entries:
                scenario = override.applied_to(scenario)
            with located(site.where(("heat",))):
                heat = heat_of(scenario)
            is_dated = any(entry.sets("heat") for entry in entries)
            known[boiler, numbers] = Duty(scenario, heat, is_dated, _least_cover(scenario, site))
        duties[turn] = known[boiler, numbers]
    return duties


def _shift_of_row(sheet: Sheet, calendar: Calendar) -> list[float | None]:
    """From a `shift` column, or from the order of a day's times. None is a whole day."""
    if "shift" in sheet:
        return list(sheet["shift"].tolist())
    times = sheet.required_times()
    days = times.astype("M8[D]")
    if calendar.shifts == 1 or (times == days).all():
        return [None] * len(sheet)
    earlier = ((times[days == day] < time).sum() for day, time in zip(days, times, strict=True))
    return [count // len(calendar.boilers) + 1 for count in earlier]


def _tabled_heat(site: Site, spec: ScheduleSpec, calendar: Calendar, duties: dict[Turn, Duty]) -> dict[Turn, Heat]:
    if spec.heat is None:
        return {}
    sheet = site.case.tables.sheet(spec.heat)
    sheet.require("heat")
    names = sheet.texts("boiler")
    if not spec.boilers and len(set(names)) > 1:
        cause = f"names the boilers {listing(dict.fromkeys(names))}, and the scenario has none."
        raise InputError(Code.CONFLICT, cause, "List them under `schedule.boilers`.", Place(sheet.name))
    heats: dict[Turn, Heat] = {}
    faults = Faults()
    rows = zip(calendar.days_of(sheet.required_times()).tolist(), _shift_of_row(sheet, calendar), strict=True)
    for row, (day, shift) in enumerate(rows):
        with faults.catching(sheet.place(row)):
            shifts = calendar.shifts_meant(shift)
            for own in shifts:
                turn = day * calendar.shifts + own, calendar.boiler(names[row]) if spec.boilers else ""
                if turn in heats:
                    raise InputError(Code.CONFLICT, "this period is listed twice.", "Keep one row.")
                if turn in duties:
                    heat = heat_in(float(sheet["heat"][row]), sheet.columns["heat"].unit, duties[turn].scenario)
                    heats[turn] = heat.times(1 / len(shifts))
    faults.raise_any()
    return heats


def _usual_heat(heats: dict[Turn, Heat], boiler: str) -> Heat:
    """For the days ahead that no heat is given for: the mean of the periods in which the boiler has run."""
    running = [heat for (_, name), heat in heats.items() if name == boiler and heat.amount > 0]
    alike = [heat.amount for heat in running if heat.is_electric == running[-1].is_electric]
    return running[-1].times(fmean(alike) / running[-1].amount) if running else Heat(0.0)


def _heats(
    site: Site, spec: ScheduleSpec, calendar: Calendar, duties: dict[Turn, Duty], warnings: list[str]
) -> dict[Turn, Heat]:
    """An entry of `periods` overrides the table, and the table overrides the daily amount."""
    tabled, heats = _tabled_heat(site, spec, calendar, duties), {}
    if spec.heat and all(period >= calendar.planned for period, _ in tabled):
        warnings.append(f"{site.where(('schedule', 'heat'))}: has no row within the schedule's days.")
    usual: dict[str, Heat] = {}
    for turn, duty in duties.items():
        if turn in tabled and not duty.is_dated:
            heats[turn] = tabled[turn]
        elif duty.daily_heat:
            heats[turn] = duty.daily_heat.times(1 / calendar.shifts)
        elif turn[0] >= calendar.planned:
            heats[turn] = usual[turn[1]] if turn[1] in usual else usual.setdefault(turn[1], _usual_heat(heats, turn[1]))
        else:
            remedy = "Set `heat` for each day, or list it in `schedule.heat`."
            raise InputError(Code.MISSING, f"no heat is given for {calendar.label(*turn)}.", remedy, site.where(()))
    return {turn: heat for turn, heat in heats.items() if heat.amount > 0}


def depends_on_load(scenario: Scenario) -> bool:
    has_curve = scenario.boiler is not None and isinstance(scenario.boiler.turbine_heat_rate, dict)
    named = " ".join(map(name_of, [*scenario.limits, *scenario.quantities.values()]))
    names_a_flow = any(flow in named for flow in FLOWS)
    return has_curve or names_a_flow or scenario.mills is not None or any(map(takes_load, scenario.models.values()))


def burns_of(site: Site, spec: ScheduleSpec, supply: Supply, warnings: list[str]) -> list[Burn]:
    """In time order. A period with no heat is an outage, and has no burn."""
    _check_objective(site, warnings)
    calendar = supply.calendar
    duties = duties_of(site, spec, calendar, warnings)
    heats = _heats(site, spec, calendar, duties, warnings)
    if all(period >= calendar.planned for period, _ in heats):
        raise InputError(Code.MISSING, "no period of the schedule needs heat.", "Check `heat`.", site.where(()))
    with located(site.where(("heat",))):
        calorific = calorific_value(site.scenario.heat_basis, site.yard, heats.values())

    # Burns that differ only in cover, or in a heat that changes no rule, share one problem and so one pool of blends.
    rules_of = {duty: duty.scenario.without(("heat",)).without(("limits", COVER)) for duty in set(duties.values())}
    kinds = {duty: (rules.fingerprint, depends_on_load(rules)) for duty, rules in rules_of.items()}
    setups: dict[tuple[str, Heat, bytes, bytes], Setup] = {}
    burns = []
    for (period, boiler), heat in heats.items():
        duty, arriving = duties[period, boiler], supply.arriving(period)
        fingerprint, has_pace = kinds[duty]
        pace = heat.times(calendar.shifts) if has_pace else Heat(0.0, is_electric=heat.is_electric)
        heat_kept = supply.heat_kept[period // calendar.shifts]
        if (key := (fingerprint, pace, arriving.tobytes(), heat_kept.tobytes())) not in setups:
            own = site_of(replace(site.case, scenario=rules_of[duty]), pace)
            setups[key] = period_setup(replace(own, yard=aged(own.yard, heat_kept), calorific=calorific), arriving)
        burns.append(Burn(period, boiler, setups[key], heat.amount, duty.cover))
    return burns
