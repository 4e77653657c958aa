"""A scenario's numbers, with the unit and basis that follow them."""

from dataclasses import replace

from fuels.errors import Code, InputError
from fuels.prices import take_heat_basis
from fuels.properties import CALORIFIC_VALUES
from fuels.sheets.qualifiers import Qualifiers, take_qualifiers
from fuels.units import convert, parse_measure, split_measure, with_ton_settled
from fuels.words import words
from fuels.yard import Yard


def read_measure(measure: float | str, name: str) -> tuple[float, Qualifiers]:
    """A value of the property `name`, such as "0.9% dry". Every word must be understood."""
    number, text = split_measure(measure)
    tokens = words(text)
    if name in CALORIFIC_VALUES:
        heat, tokens = take_heat_basis(tokens)
        if heat not in (None, name):
            raise InputError(Code.CONFLICT, f"'{measure}' is a value of `{heat}`, not of `{name}`.", "Rename the key.")
    said, rest = take_qualifiers(tokens, name)
    if set(rest) - {"basis"} or not replace(said, heat=None).is_plain:
        cause = f"'{text}' is not a unit or basis that coalblend knows for `{name}`."
        raise InputError(Code.UNKNOWN, cause, "Use one such as kcal/kg, MJ/kg, ppm or % dry.")
    return number, said


def tonnes_of(measure: float | str, yard: Yard) -> float:
    """A bare ton means what it does in the yard's sheet."""
    amount, unit = parse_measure(measure)
    if amount < 0:
        raise InputError(Code.IMPOSSIBLE, "cannot be negative.")
    return convert(amount, with_ton_settled(unit, yard.origin.ton), "t")
