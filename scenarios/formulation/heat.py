"""The heat to supply, and whether it is counted gross or net."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from fuels.errors import Code, InputError
from fuels.units import convert, convertible, parse_measure
from fuels.yard import Yard
from scenarios.files.schema import Scenario

CALORIFIC_VALUE = {"gross": "gcv", "net": "ncv"}
_ELECTRIC = ("kWh", "MWh", "GWh")
_STANDARD_COAL = ("tce", "gce")
POSSIBLE_RATES = (3.6, 40.0)  # GJ/MWh
MOST_GRAMS = 550  # of standard coal for a kWh; more is the coal as fired, which India quotes so


@dataclass(frozen=True)
class Heat:
    """`amount` is in GJ of fuel or, if it `is_electric`, in MWh that the boiler must send out.

    `mwh` is there wherever it was given so. Standard coal is defined on net heat, so an amount in it `is_net`.
    """

    amount: float
    is_net: bool = False
    is_electric: bool = False
    mwh: float | None = None

    def times(self, factor: float) -> Heat:
        return replace(self, amount=self.amount * factor, mwh=self.mwh and self.mwh * factor)


def heat_rate_of(measure: float | str) -> Heat:
    """For one MWh. It may be an efficiency in percent, or grams of standard coal for a kWh."""
    rate, unit = parse_measure(measure)
    if not unit.text or rate <= 0:
        remedy = "Write it like 9.5 GJ/MWh, 2300 kcal/kWh, 310 g/kWh or an efficiency of 38%."
        raise InputError(Code.MISSING, "a heat rate needs a unit.", remedy)
    if unit.text == "g/kWh" and rate > MOST_GRAMS:
        cause = f"{rate:g} g/kWh is too much to be standard coal."
        raise InputError(Code.IMPOSSIBLE, cause, "Multiply it by the coal's calorific value, and give it in kcal/kWh.")
    text = "gce/kWh" if unit.text == "g/kWh" else unit.text
    per_mwh = 360 / rate if text == "%" else convert(rate, text, "GJ/MWh")
    if not POSSIBLE_RATES[0] <= per_mwh <= POSSIBLE_RATES[1]:
        cause = f"a heat rate of {per_mwh:g} GJ/MWh is impossible ({POSSIBLE_RATES[0]:g} to {POSSIBLE_RATES[1]:g})."
        raise InputError(Code.IMPOSSIBLE, cause, "Check its unit.")
    return Heat(per_mwh, text.startswith(_STANDARD_COAL))


def heat_in(amount: float, unit: str, scenario: Scenario) -> Heat:
    if amount < 0:
        raise InputError(Code.IMPOSSIBLE, "the heat cannot be negative.")
    if unit not in _ELECTRIC:
        if unit and not convertible(unit, "GJ"):
            remedy = "Use GJ, MMBtu, Gcal, tce, or MWh with a `heat_rate`."
            raise InputError(Code.INVALID, f"{unit} is not a unit of heat.", remedy)
        return Heat(convert(amount, unit, "GJ"), unit in _STANDARD_COAL)
    mwh, heat_rate = convert(amount, unit, "MWh"), scenario.heat.heat_rate if scenario.heat else None
    if heat_rate is None and scenario.boiler:
        return Heat(mwh, is_electric=True, mwh=mwh)
    if heat_rate is None:
        remedy = "Add a `boiler`, or write `heat: {amount: 12000 MWh, heat_rate: 9.5 GJ/MWh}`."
        raise InputError(Code.MISSING, f"{unit} of electricity needs a heat rate.", remedy)
    rate = heat_rate_of(heat_rate)
    return Heat(mwh * rate.amount, rate.is_net, mwh=mwh)


def heat_of(scenario: Scenario) -> Heat | None:
    """For one day."""
    spec = scenario.heat
    if spec is None or spec.amount is None:
        return None
    amount, unit = parse_measure(spec.amount)
    is_for_a_table = scenario.schedule is not None and scenario.schedule.heat is not None
    if spec.heat_rate is not None and amount and not unit.text and not is_for_a_table:
        raise InputError(Code.AMBIGUOUS, "has a `heat_rate`, and no unit.", "Say the amount's, such as 12000 MWh.")
    return heat_in(amount, unit.text, scenario)


def calorific_value(heat_basis: str | None, yard: Yard, heats: Collection[Heat]) -> str:
    """`gcv` or `ncv`: what heat and cost per GJ are counted in."""
    only_net = yard.origin.gives("ncv") and not yard.origin.gives("gcv")
    in_standard_coal = {heat.is_net for heat in heats if heat.amount and not heat.is_electric}
    if True in in_standard_coal and heat_basis == "gross":
        cause = "standard coal is net heat, and `heat_basis` is gross."
        raise InputError(Code.CONFLICT, cause, "Remove `heat_basis`, or give the heat in GJ.")
    if len(in_standard_coal) > 1 and not heat_basis and not only_net:
        cause = "some heat is in standard coal, which is net, and some is not."
        raise InputError(Code.AMBIGUOUS, cause, "If all of it is net, set `heat_basis: net`.")
    return CALORIFIC_VALUE[heat_basis or ("net" if only_net or True in in_standard_coal else "gross")]
