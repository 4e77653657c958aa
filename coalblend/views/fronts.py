"""Views of Pareto fronts."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from coalblend.views.blocks import (
    READ,
    Block,
    Chart,
    Column,
    Table,
    Text,
    View,
    formatted,
    measured,
    rate,
    titled,
    warnings_of,
)
from coalblend.views.charts import SERIES, Figure, Palette, coal_traces, figure, line, safe
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes, source_lines
from fuels.properties import COSTS
from fuels.units import shown
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.plans import Plan

SVG_POINTS = 3000  # beyond this, WebGL draws the points


def _axes(front: Front) -> list[tuple[str, str]]:
    return [(own.name, titled(own.name, own.unit)) for own in front.objectives]


def _plans(front: Front) -> list[Plan]:
    return [point.plan for point in front.points]


def _hover_text(plan: Plan, axes: list[tuple[str, str]]) -> str:
    lines = [f"{coal}: {share:.4g} %" for coal, share in plan.shares.items()]
    lines += [f"{title}: {formatted(plan.figure(name))}" for name, title in axes]
    return "<br>".join(map(safe, lines))


def front_figure(fronts: Mapping[str, Front]) -> Figure:
    """The first objective rises with the second across. Trace n is front n, and the knees come last."""
    axes = _axes(next(iter(fronts.values())))
    (up, up_title), (across, across_title) = axes[:2]
    kind = "scattergl" if sum(len(front.points) for front in fronts.values()) > SVG_POINTS else "scatter"

    def markers(name: str, plans: list[Plan], number: int = 0, **more: Any) -> dict[str, Any]:
        places = [plan.figure(across) for plan in plans]
        return line(name, places, [plan.figure(up) for plan in plans], number, mode="markers", **more)

    traces = []
    for number, (name, front) in enumerate(fronts.items()):
        plans = _plans(front)
        texts = [_hover_text(plan, axes) for plan in plans]
        hover = "text+name" if len(fronts) > 1 else "text"
        trace = markers(name, plans, number, text=texts, hoverinfo=hover, type=kind, showlegend=len(fronts) > 1)
        trace["marker"]["size"] = 7 if len(plans) < 150 else 5
        if len(axes) == 3 and len(fronts) == 1:
            third, third_title = axes[2]
            trace["marker"] |= {
                "color": [plan.figure(third) for plan in plans],
                "colorscale": "Viridis",
                "colorbar": {"title": {"text": safe(third_title), "side": "right"}, "thickness": 14},
            }
        traces.append(trace)
    knees = [front.points[front.knee].plan for front in fronts.values() if front.knee is not None]
    ring = {"symbol": "circle-open", "size": 17, "color": "#1c2530", "line": {"width": 2}}
    traces.append(markers("knee", knees, marker=ring, hoverinfo="skip"))
    return figure(traces, across_title, up_title, 460, showlegend=True)


def figure_of(plan: Plan, name: str, unit: str) -> float | None:
    """An objective's value, to the digits that it deserves."""
    value = plan.figure(name)
    return rate(value) if name in COSTS else measured(value, unit)


def _picks(fronts: Mapping[str, Front]) -> list[list[dict[str, Any]]]:
    objectives = next(iter(fronts.values())).objectives

    def picked(name: str, plan: Plan) -> dict[str, Any]:
        return {
            "front": name,
            "shares": plan.shares,
            "recipe": plan.recipe,
            "figures": {titled(own.name, own.unit): plan.figure(own.name) for own in objectives},
            "texts": [formatted(figure_of(plan, own.name, own.unit)) for own in objectives],
        }

    return [[picked(name, plan) for plan in _plans(front)] for name, front in fronts.items()]


def front_chart(fronts: Mapping[str, Front]) -> Chart:
    return Chart(
        "Front" if len(fronts) == 1 else "Fronts",
        lambda _: front_figure(fronts),
        "Hover for the blend. Click two points to compare them.",
        picks=lambda: _picks(fronts),
        live_note="Hover for the blend. Click a point to try it.",
    )


def parallel_chart(fronts: Mapping[str, Front]) -> list[Block]:
    axes = _axes(next(iter(fronts.values())))

    def draw(_: Palette) -> Figure:
        points = [(number, point) for number, front in enumerate(fronts.values()) for point in _plans(front)]
        dimensions = [
            {"label": safe(title), "values": [point.figure(name) for _, point in points], "tickformat": ",.4~r"}
            for name, title in axes
        ]
        colour: dict[str, Any] = {"color": dimensions[0]["values"], "colorscale": "Viridis"}
        if len(fronts) > 1:
            scale = [[number / (len(fronts) - 1), SERIES[number % len(SERIES)][0]] for number in range(len(fronts))]
            colour = {"color": [number for number, _ in points], "colorscale": scale}
        return figure(
            [{"type": "parcoords", "dimensions": dimensions, "line": colour}],
            "",
            "",
            margin={"l": 90, "r": 90, "t": 60, "b": 30},
        )

    note = "Drag along an axis to keep only some blends in the table."
    live_note = f"{note} Click a row to try its blend."
    chart = Chart("Three objectives side by side", draw, note, picks=lambda: _picks(fronts), live_note=live_note)
    return [chart] if len(axes) == 3 else []


def shares_figure(palette: Palette, front: Front) -> Figure:
    name, title = _axes(front)[1]
    points = _plans(front) if len(front.objectives) == 2 else [front.points[at].plan for at in front.readable]
    points = sorted(points, key=lambda point: point.figure(name) or 0.0)
    places = [point.figure(name) for point in points]
    blends = [point.shares for point in points]
    if len(front.objectives) == 2 and len(points) > 1:
        return figure(
            coal_traces(palette, places, blends, "%", "area"),
            title,
            "Share by mass (%)",
            yaxis={"range": [0, 100]},
            hovermode="x",
        )
    ticks = {"tickvals": list(range(len(points))), "ticktext": list(map(formatted, places))}
    return figure(
        coal_traces(palette, range(len(points)), blends, "%", "column"),
        title,
        "Share by mass (%)",
        barmode="stack",
        xaxis=ticks,
    )


def _points_table(front: Front) -> Table:
    axes, values = _axes(front), front.values[front.readable].tolist()
    columns = [Column("Point"), *(Column(title) for _, title in axes)]
    rows: list[list[Any]] = [
        [at + 1, *(figure_of(front.points[at].plan, own.name, own.unit) for own in front.objectives)]
        for at in front.readable
    ]
    if len(axes) == 2:
        up, across = (shown(objective.unit) for objective in front.objectives)
        columns.append(Column(f"Step ({up or 'units'} per {across or 'unit'})"))
        slopes = [abs((after[0] - before[0]) / (after[1] - before[1])) for before, after in pairwise(values)]
        rows = [[*row, slope] for row, slope in zip(rows, [None, *slopes], strict=True)]
    for at, row in zip(front.readable, rows, strict=True):
        recipe = front.points[at].plan.recipe
        row.append(f"{recipe} (knee)" if at == front.knee else recipe)
    note = f"{len(rows)} of {len(front.points):,} points; the JSON, CSV and workbook hold all."
    return Table(
        "Along the front",
        [*columns, Column("Blend")],
        rows,
        tones=["good" if at == front.knee else "" for at in front.readable],
        note=note if len(rows) < len(front.points) else "",
        places=READ,
    )


def _verdict(front: Front) -> Text:
    count = "1 blend" if len(front.points) == 1 else f"{len(front.points):,} blends"
    if front.complete:
        return Text(f"Complete: {count}, and no other is as good in every objective.", "good")
    return Text(f"{count}. {front.reason}", "warn")


def front_view(front: Front) -> View:
    notes = [*source_lines(front.sources), *warnings_of(front.warnings)]
    if not front.points:
        return View("Pareto front", [Text(f"{front.status.capitalize()}. {front.reason}", "bad"), *notes])
    points = front.points
    lead: dict[str, list[Any]] = {"Point": list(range(1, len(points) + 1)), "Knee": [point.knee for point in points]}
    lead |= {f"Step in {title}": [point.step and point.step[name] for point in points] for name, title in _axes(front)}
    blocks = [
        _verdict(front),
        front_chart({"front": front}),
        _points_table(front),
        Chart("How the shares shift", lambda palette: shares_figure(palette, front)),
        *parallel_chart({"front": front}),
        export_table("Front", lead, _plans(front), front.units),
    ]
    return View("Pareto front", [*blocks, *notes, *model_notes(front.models)])
