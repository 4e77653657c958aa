"""A blend in the plant: the order for each mill, and the boiler's losses."""

from typing import Any

from coalblend.views.blocks import FILES, Block, Column, Table, Text, Tone
from coalblend.views.limits import headroom_text
from scenarios.studies.results.blends import Blend, MillLoading, recipe_text
from scenarios.studies.results.plans import CapacityCost


def loading_text(mill: MillLoading) -> str:
    return recipe_text(mill.shares) if len(mill.shares) > 1 else next(iter(mill.shares))


def mill_table(blend: Blend) -> Table:
    rows: list[list[Any]] = []
    tones: list[Tone] = []
    for mill in blend.mills or ():
        tonnes = list((mill.tonnes or {}).values())
        each = " + ".join(f"{own:,.0f}" for own in tonnes) if len(tonnes) > 1 else ""
        headroom = ", ".join(map(headroom_text, mill.limits))
        rows.append([mill.name, loading_text(mill), sum(tonnes) or None, each, mill.flow, mill.capacity, headroom])
        is_overloaded = mill.capacity is not None and (mill.flow or 0) > mill.capacity * (1 + 1e-9)
        tones.append("bad" if is_overloaded or not all(check.met for check in mill.limits) else "")
    columns = [Column("Mill"), Column("Loading"), Column("Tonnes (t)", 0), Column("Of each (t)")]
    columns += [Column("At peak (t/h)", 1), Column("Capacity (t/h)", 1), Column("Headroom")]
    return Table("Mills", columns, rows, tones=tones, order=True)


def boiler_blocks(blend: Blend) -> list[Block]:
    if not blend.losses:
        return []
    efficiency, rate = blend.properties["efficiency"], blend.properties["heat_rate"]
    losses = ", ".join(f"{name.replace('_', ' ')} {loss:.2f}" for name, loss in blend.losses.items())
    summary = f"Boiler: {efficiency:.2f} % efficient, and {rate:.3f} GJ for each MWh sent out."
    rows: list[list[Any]] = [[name.replace("_", " ").capitalize(), loss] for name, loss in blend.losses.items()]
    rows.append(["To steam", efficiency])
    tones: list[Tone] = ["total" if row is rows[-1] else "" for row in rows]
    table = Table("Boiler losses", [Column("Heat"), Column("Of gross heat (%)", 2)], rows, tones=tones, places=FILES)
    return [Text(summary), Text(f"Losses (%): {losses}.", "note", ("screen",)), table]


def capacity_line(cost: CapacityCost, gain: str) -> Text:
    lost = f"{cost.lost_mw:,.1f} MW" if cost.lost_mw is not None else f"{cost.lost_percent:.1f} % of the load"
    return Text(
        f"Mill capacity binds. {recipe_text(cost.shares)} would gain {gain}, and lose {lost} at the peak.", "warn"
    )
