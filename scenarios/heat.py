"""The heat to supply, in GJ."""

from fuels.errors import InputError
from fuels.units import Amount, convert, convertible, parse_measure
from scenarios.schema import HeatSpec

_ELECTRIC = ("kWh", "MWh", "GWh")


def in_gj(amount: Amount, unit: str, heat_rate: float | str | None) -> Amount:
    """Electricity needs the plant's heat rate, or its efficiency in percent."""
    if unit not in _ELECTRIC:
        if unit and not convertible(unit, "GJ"):
            raise InputError(f"{unit} is not a unit of heat. Use GJ, MMBtu, Gcal, tce, or MWh with a `heat_rate`.")
        return convert(amount, unit, "GJ")
    if heat_rate is None:
        raise InputError(
            f"{unit} of electricity needs a heat rate: `heat: {{amount: 12000 MWh, heat_rate: 9.5 GJ/MWh}}`."
        )
    rate, rate_unit = parse_measure(heat_rate)
    if not rate_unit.text or rate <= 0:
        raise InputError("`heat_rate` needs a unit, such as 9.5 GJ/MWh, 2300 kcal/kWh or an efficiency of 38%.")
    per_mwh = 360 / rate if rate_unit.text == "%" else convert(rate, rate_unit.text, "GJ/MWh")
    if not 3.6 <= per_mwh <= 40:
        raise InputError(f"a `heat_rate` of {per_mwh:g} GJ/MWh is impossible (3.6 to 40). Check its unit.")
    return convert(amount, unit, "MWh") * per_mwh


def heat_of(spec: HeatSpec) -> float:
    amount, unit = parse_measure(spec.amount)
    if amount < 0:
        raise InputError("cannot be negative.")
    if spec.heat_rate is not None and amount and not unit.text:
        raise InputError("has a `heat_rate`, so say the unit of the amount, such as 12000 MWh.")
    return in_gj(amount, unit.text, spec.heat_rate)
