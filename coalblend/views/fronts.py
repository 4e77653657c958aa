"""Views of Pareto fronts."""

from collections.abc import Mapping
from dataclasses import dataclass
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
from scenarios.studies.results.blends import LimitCheck
from scenarios.studies.results.fronts import Front, Objective
from scenarios.studies.results.plans import Plan

SVG_POINTS = 3000  # beyond this, WebGL draws the points


@dataclass(frozen=True)
class Axis:
    """An objective as people read it: in the unit of its limit, such as the permit's mg/Nm3."""

    name: str
    sense: str
    unit: str
    scale: float = 1.0

    @property
    def title(self) -> str:
        return titled(self.name, self.unit)

    def of(self, plan: Plan) -> float:
        return self.scale * (plan.figure(self.name) or 0.0)

    def rounded(self, plan: Plan) -> float | None:
        """To the digits that it deserves."""
        return rate(self.of(plan)) if self.name in COSTS else measured(self.of(plan), self.unit)


def _axis(objective: Objective, limits: list[LimitCheck]) -> Axis:
    """Temperatures, and limits on another basis, are not in proportion to the objective."""
    for own in limits:
        is_same_figure = (own.name, own.unit, own.basis) == (objective.name, objective.unit, None)
        if is_same_figure and own.written and own.level and own.unit != "degC":
            return Axis(objective.name, objective.sense, own.written.unit, own.written.level / own.level)
    return Axis(objective.name, objective.sense, objective.unit)


def axes_of(fronts: Mapping[str, Front]) -> list[Axis]:
    first = next(iter(fronts.values()))
    return [_axis(own, first.points[0].plan.limits) for own in first.objectives]


def _plans(front: Front) -> list[Plan]:
    return [point.plan for point in front.points]


def _hover_text(plan: Plan, axes: list[Axis]) -> str:
    lines = [f"{coal}: {share:.4g} %" for coal, share in plan.shares.items()]
    lines += [f"{axis.title}: {formatted(axis.rounded(plan))}" for axis in axes]
    return "<br>".join(map(safe, lines))


def front_figure(fronts: Mapping[str, Front]) -> Figure:
    """The first objective rises with the second across. Trace n is front n, and the knees come last."""
    axes = axes_of(fronts)
    up, across = axes[:2]
    kind = "scattergl" if sum(len(front.points) for front in fronts.values()) > SVG_POINTS else "scatter"

    def markers(name: str, plans: list[Plan], number: int = 0, **more: Any) -> dict[str, Any]:
        return line(name, list(map(across.of, plans)), list(map(up.of, plans)), number, mode="markers", **more)

    traces = []
    for number, (name, front) in enumerate(fronts.items()):
        plans = _plans(front)
        texts = [_hover_text(plan, axes) for plan in plans]
        hover = "text+name" if len(fronts) > 1 else "text"
        trace = markers(name, plans, number, text=texts, hoverinfo=hover, type=kind, showlegend=len(fronts) > 1)
        trace["marker"]["size"] = 7 if len(plans) < 150 else 5
        if len(axes) == 3 and len(fronts) == 1:
            trace["marker"] |= {
                "color": list(map(axes[2].of, plans)),
                "colorscale": "Viridis",
                "colorbar": {"title": {"text": safe(axes[2].title), "side": "right"}, "thickness": 14},
            }
        traces.append(trace)
    knees = [front.points[front.knee].plan for front in fronts.values() if front.knee is not None]
    ring = {"symbol": "circle-open", "size": 17, "color": "#1c2530", "line": {"width": 2}}
    traces.append(markers("knee", knees, marker=ring, hoverinfo="skip"))
    return figure(traces, across.title, up.title, 460, showlegend=True)


def _picks(fronts: Mapping[str, Front]) -> list[list[dict[str, Any]]]:
    axes = axes_of(fronts)

    def picked(name: str, plan: Plan) -> dict[str, Any]:
        return {
            "front": name,
            "shares": plan.shares,
            "recipe": plan.recipe,
            "figures": {axis.title: axis.of(plan) for axis in axes},
            "texts": [formatted(axis.rounded(plan)) for axis in axes],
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
    axes = axes_of(fronts)

    def draw(_: Palette) -> Figure:
        points = [(number, point) for number, front in enumerate(fronts.values()) for point in _plans(front)]
        dimensions = [
            {"label": safe(axis.title), "values": [axis.of(point) for _, point in points], "tickformat": ",.4~r"}
            for axis in axes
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


def _shares_figure(palette: Palette, front: Front, axis: Axis) -> Figure:
    title = axis.title
    points = _plans(front) if len(front.objectives) == 2 else [front.points[at].plan for at in front.readable]
    points = sorted(points, key=axis.of)
    places = list(map(axis.of, points))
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


def _points_table(front: Front, axes: list[Axis]) -> Table:
    plans = {at: front.points[at].plan for at in front.readable}
    columns = [Column("Point"), *(Column(axis.title) for axis in axes)]
    rows: list[list[Any]] = [[at + 1, *(axis.rounded(plan) for axis in axes)] for at, plan in plans.items()]
    if len(axes) == 2:
        up, across = axes
        columns.append(Column(f"Step ({shown(up.unit) or 'units'} per {shown(across.unit) or 'unit'})"))
        slopes = [
            abs((up.of(after) - up.of(before)) / (across.of(after) - across.of(before)))
            for before, after in pairwise(plans.values())
        ]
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
    points, alone = front.points, {"front": front}
    axes = axes_of(alone)
    lead: dict[str, list[Any]] = {"Point": list(range(1, len(points) + 1)), "Knee": [point.knee for point in points]}
    for own in front.objectives:
        lead[f"Step in {titled(own.name, own.unit)}"] = [point.step and point.step[own.name] for point in points]
    blocks = [
        _verdict(front),
        front_chart(alone),
        _points_table(front, axes),
        Chart("How the shares shift", lambda palette: _shares_figure(palette, front, axes[1])),
        *parallel_chart(alone),
        export_table("Front", lead, _plans(front), front.units),
    ]
    return View("Pareto front", [*blocks, *notes, *model_notes(front.models)])
