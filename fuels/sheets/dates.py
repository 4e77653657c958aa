"""Dates and times in their usual spellings."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fuels.errors import Code, InputError, Place, TableSetting
from fuels.sheets.cells import is_blank, is_error, text_of, unreadable
from fuels.sheets.grid import Cell
from fuels.sheets.source import DateOrder
from fuels.words import plain

Times = NDArray[np.datetime64]
PlaceOf = Callable[[int], Place | None]
DAY = 86_400

_EXCEL_EPOCH = np.datetime64("1899-12-30", "s")
_CLOCK = re.compile(
    r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?", re.I
)
_MONTH_NAMES = (
    "jan sty|feb lut|mar|apr kwi|may mei maj|jun cze|jul lip|aug agu sie|sep wrz|oct okt paz|nov lis|dec des gru"
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_PADDING = re.compile(r"st|nd|rd|th|t|r|of|at|(mon|tue|wed|thu|fri|sat|sun)\w*")


def _day(year: int, month: int, day: int) -> int | None:
    try:
        moment = dt.date(year + (0 if year > 99 else 2000 if year < 70 else 1900), month, day)
    except ValueError, OverflowError:
        return None
    return (moment - dt.date(1970, 1, 1)).days * DAY


@lru_cache(maxsize=1 << 14)
def _readings(text: str) -> tuple[int | None, int | None]:
    """A date in seconds, read day first and month first."""
    if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):  # an Excel serial number
        seconds = int(_EXCEL_EPOCH.astype(int)) + round(float(text.replace(",", ".")) * DAY)
        return seconds, seconds
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", plain(text[:60]))
    numbers = re.findall("[0-9]+", text)
    names = [name for name in re.findall("[a-z]+", text) if not _PADDING.fullmatch(name)]
    if len(names) == 1 and names[0][:3] in _MONTHS and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        numbers = [year.rjust(4, "0"), str(_MONTHS[names[0][:3]]), day]
    elif names or len(numbers) != 3:
        return None, None
    a, b, c = map(int, numbers)
    if len(numbers[0]) == 4:
        return _day(a, b, c), _day(a, b, c)
    dotted = text.count(".") >= 2 and b <= 12  # dots are the day-first countries' spelling
    return _day(c, b, a), _day(c, b, a) if dotted else _day(c, a, b)


@lru_cache(maxsize=1 << 17)
def _time_of_day(text: str) -> int | None:
    match = _CLOCK.fullmatch(text.strip())
    if not match or int(match[1]) > 24 or int(match[2]) > 59:
        return None
    hour = int(match[1]) % 12 + 12 * (match[4].lower() == "p") if match[4] else int(match[1])
    seconds = hour * 3600 + int(match[2]) * 60 + int(match[3] or 0)
    return seconds if seconds <= DAY else None  # 24:00 is the end of the day


def _moment(cell: Cell) -> tuple[int | None, int | None]:
    text = cell.strip() if isinstance(cell, str) else text_of(cell)
    colon = text.find(":")
    if colon < 0:
        return _readings(text)
    start = max(colon - (2 if text[colon - 2 : colon - 1].isdigit() else 1), 0)
    seconds, (first, second) = _time_of_day(text[start:]), _readings(text[:start].rstrip("T "))
    if seconds is None:
        return None, None
    return None if first is None else first + seconds, None if second is None else second + seconds


def is_date(cell: Cell) -> bool:
    return _moment(cell) != (None, None)


def read_times(cells: Sequence[Cell], place: PlaceOf, order: DateOrder | None = None) -> Times:
    """Local times, NaT for blank cells. Any time zone suffix is ignored."""
    readings = np.array([_moment(cell) for cell in cells], float).reshape(-1, 2)
    unread = np.isnan(readings)
    for row in np.flatnonzero(unread.all(axis=1)).tolist():
        if is_error(cells[row]):
            raise InputError.of([unreadable(cells[row], "date").at(place(row))])
        if not is_blank(cells[row]):
            remedy = "Write it like 2027-01-31 or 2027-01-31 08:00."
            raise InputError(Code.INVALID, f"'{cells[row]}' is not a date.", remedy, place(row))
    fails = unread & ~unread.all(axis=1, keepdims=True)
    if order is None:
        differ = np.flatnonzero((readings[:, 0] != readings[:, 1]) & ~unread.any(axis=1)).tolist()
        if differ and not fails.any():
            raise InputError(
                Code.AMBIGUOUS,
                f"'{cells[differ[0]]}' is ambiguous: day first or month first?",
                "Write dates like 2027-01-31, or set",
                place(differ[0]),
                TableSetting("dates", "day-first"),
                TableSetting("dates", "month-first"),
            )
        order = "day-first" if fails[:, 0].sum() <= fails[:, 1].sum() else "month-first"
    side = int(order == "month-first")
    if fails[:, side].any():
        row = int(fails[:, side].argmax())
        cause = f"'{cells[row]}' is not a {order} date like the others."
        raise InputError(Code.CONFLICT, cause, "Use one order.", place(row))
    return np.where(unread[:, side], np.datetime64("NaT", "s"), np.nan_to_num(readings[:, side]).astype("M8[s]"))


def clock_seconds(cell: Cell) -> int | None:
    """A time of day, or a whole hour."""
    # A workbook holds 24:00 as one whole day, which comes back as a duration or as the first day of its calendar.
    if isinstance(cell, dt.timedelta):
        return round(cell.total_seconds()) if dt.timedelta() <= cell <= dt.timedelta(1) else None
    if isinstance(cell, dt.date) and cell.year <= 1900:
        return DAY
    text = text_of(cell)
    if text.isdecimal():
        text = f"{text}:00" if len(text) <= 2 else f"{text[:-2]}:{text[-2:]}"
    return _time_of_day(text)


def read_clock(cells: Sequence[Cell], place: PlaceOf) -> NDArray[np.timedelta64]:
    seconds = [clock_seconds(cell) for cell in cells]
    if None in seconds:
        row = seconds.index(None)
        raise InputError(Code.INVALID, f"'{cells[row]}' is not a time of day.", "Write it like 08:00.", place(row))
    # Hours that are counted from 1 to 24 each name the hour that ends then.
    texts = {text_of(cell) for cell in set(cells)}
    is_counted = "24" in texts and all(text.isdecimal() and 1 <= int(text) <= 24 for text in texts)
    return np.array(seconds, "m8[s]") - np.timedelta64(int(is_counted), "h")
