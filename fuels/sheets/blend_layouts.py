"""Where a log of blends holds its coals and their amounts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fuels.sheets.cells import is_blank, text_of
from fuels.sheets.sheet import Sheet


@dataclass(frozen=True)
class Amounts:
    """A column of shares or tonnes, and the coal that it speaks of in each row. `field` is the column of coals."""

    column: str
    coals: list[str]
    field: str | None = None


def amounts_in(log: Sheet, coals: Sequence[str]) -> list[Amounts]:
    """A log has a column for each coal, a row for each, or numbered pairs of columns."""
    pairs = [("coal", name) for name in ("share", "stock") if "coal" in log.cells and name in log][:1]
    for name in log.cells:
        if number := re.fullmatch(r"coal_?(\d+)", name):
            pattern = rf"(share|ratio|pct|tonnes|tons|qty)_?{number[1]}"
            pairs += [(name, column) for column in log.columns if re.fullmatch(pattern, column)]
    if wide := [Amounts(name, [name] * len(log)) for name in coals if name in log]:
        return wide
    return [
        Amounts(column, ["" if is_blank(cell) else text_of(cell) for cell in log.cells[field]], field)
        for field, column in pairs
    ]
