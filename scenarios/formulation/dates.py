"""Dates as a scenario writes them."""

import datetime as dt
from typing import Any

from fuels.errors import Code, InputError
from fuels.sheets.dates import read_times


def day_of(value: Any) -> dt.date:
    if isinstance(value, str) and value.strip().lower() == "today":
        return dt.date.today()
    try:
        day = read_times([value], lambda _: None)[0].astype("M8[D]").item()
    except InputError:
        day = None
    if not isinstance(day, dt.date):
        cause = f"'{value}' is not a date, or is ambiguous in day and month."
        raise InputError(Code.INVALID, cause, "Write it like 2027-01-31.")
    return day
