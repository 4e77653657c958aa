"""A long horizon whose periods all differ, by their heat or by daily rows, as two with few: its periods in blocks."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from fuels.ratio import Flags, Floats, Ints
from optimizer.schedule.horizon import Horizon, Row, Slot
from optimizer.schedule.tally import Choice

MOST_GROUPS = 45  # that are solved one by one
FEWEST_BLOCKS = 30  # so that one blend for each loses little


@dataclass(frozen=True)
class Blocks:
    """Every schedule fits `pooled`, which so gives a true bound. Every schedule of `steady` fits the horizon.

    In `steady` each boiler keeps one blend through a block. `slot_of` is each of the horizon's slots' place in it.
    """

    pooled: Horizon
    steady: Horizon
    slot_of: list[int]

    def spread(self, choice: Choice) -> Choice:
        return [choice[slot] for slot in self.slot_of]


def _starts(horizon: Horizon, longest: int) -> Flags:
    """The periods that start a block: where a row that does not recur starts or ends, or a boiler's rules change."""
    starts = np.zeros(len(horizon.available) + 1, bool)
    starts[[0, horizon.planned]] = True
    days = [row for row in horizon.rows if row.recurs and row.last_weight == 1]
    day = max((row.last - row.first + 1 for row in days), default=1)
    starts[:: max(longest // day, 1) * day] = True
    for row in horizon.rows:
        starts[[row.first, row.last + 1]] |= not row.recurs
    last: dict[int, Slot] = {}
    for slot in horizon.slots:
        before, last[slot.boiler] = last.get(slot.boiler, slot), slot
        starts[slot.period] |= before.variant is not slot.variant or before.fixed is not slot.fixed
    for row in days:  # a day lies within one block, or is made of whole blocks
        starts[[row.first, row.last + 1]] |= starts[row.first + 1 : row.last + 1].any()
    return starts[:-1]


def _merged(horizon: Horizon, block_of: Ints, rows: list[Row]) -> tuple[Horizon, list[int]]:
    """With one slot for each block and boiler, and the place of each of the horizon's slots among them."""
    slots: dict[tuple[int, int], Slot] = {}
    for slot in horizon.slots:
        key = int(block_of[slot.period]), slot.boiler
        slots[key] = replace(slot, period=key[0], heat=slot.heat + (slots[key].heat if key in slots else 0.0))
    place = {key: number for number, key in enumerate(sorted(slots))}
    lasting = [
        replace(row, first=int(block_of[row.first]), last=int(block_of[row.last]))
        for row in horizon.rows
        if not row.recurs
    ]
    merged = replace(
        horizon,
        slots=tuple(slots[key] for key in place),
        rows=(*lasting, *rows),
        available=horizon.available[np.flatnonzero(np.diff(block_of, append=-1))],
        planned=int(block_of[horizon.planned - 1]) + 1,
    )
    return merged, [place[int(block_of[slot.period]), slot.boiler] for slot in horizon.slots]


def _recurring(horizon: Horizon, block_of: Ints) -> list[list[Row]]:
    """The rows of each series that end in each block."""

    def series(row: Row) -> tuple[bytes, bool, int]:
        return row.what.tobytes(), row.last_weight == 1, int(block_of[row.last])

    return [list(rows) for _, rows in groupby(sorted((row for row in horizon.rows if row.recurs), key=series), series)]


def _part_of_block(row: Row, heats: Floats, block_of: Ints) -> float:
    """The greatest part of a boiler's heat in the row's last block that the row counts."""
    periods = np.arange(*np.searchsorted(block_of, [block_of[row.last], block_of[row.last] + 1]))
    weights = ((row.first <= periods) & (periods <= row.last)) + (row.last_weight - 1) * (periods == row.last)
    totals = heats[periods].sum(axis=0)
    return float((weights @ heats[periods] / np.where(totals > 0, totals, 1)).max())


def in_blocks(horizon: Horizon) -> Blocks | None:
    """None where the horizon is small enough, or blocks would shrink it too little."""
    groups, periods = len(horizon.groups), len(horizon.available)
    boilers = 1 + max(slot.boiler for slot in horizon.slots)
    fine = _starts(horizon, -(-periods // FEWEST_BLOCKS)).cumsum() - 1 if groups > MOST_GROUPS else None
    if fine is None or (fine[-1] + 1) * boilers > groups * 0.7:
        return None
    heats = np.zeros((periods, boilers))
    for slot in horizon.slots:
        heats[slot.period, slot.boiler] = slot.heat
    strictest = []
    for rows in _recurring(horizon, fine):
        part, cap = max(_part_of_block(row, heats, fine) for row in rows), min(row.cap for row in rows)
        first, last = fine[[rows[0].first, rows[0].last]].tolist()
        strictest.append(replace(rows[0], first=first, last=last, last_weight=part, cap=cap))
    # Daily caps add up over a block. A least cover has no such sum, and is left out.
    coarse = _starts(horizon, periods).cumsum() - 1
    summed = [
        replace(
            rows[0], first=int(coarse[rows[0].first]), last=int(coarse[rows[0].last]), cap=sum(row.cap for row in rows)
        )
        for rows in _recurring(horizon, coarse)
        if rows[0].last_weight == 1
    ]
    return Blocks(replace(_merged(horizon, coarse, summed)[0], is_pooled=True), *_merged(horizon, fine, strictest))
