"""Views of Pareto fronts."""

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from coalblend.views.blocks import Block, Chart, Column, Table, Text, View, formatted, titled, warnings_of
from coalblend.views.charts import SERIES, Figure, Palette, coal_traces, figure, line, safe
from coalblend.views.exports import export_table
from coalblend.views.notes import model_notes
from fuels.units import shown

if TYPE_CHECKING:
    from scenarios.fronts import Front

SVG_POINTS = 3000  # beyond this, WebGL draws the points


def _axes(front: "Front") -> list[tuple[str, str]]:
    return [(own.name, titled(own.name, own.unit)) for own in front.objectives]


def front_figure(fronts: Mapping[str, "Front"]) -> Figure:
    """The first objective rises with the second across. Trace n is front n, and the knees come last."""
    axes = _axes(next(iter(fronts.values())))
    (up, up_title), (across, across_title) = axes[:2]
    many, traces = sum(len(front.points) for front in fronts.values()) > SVG_POINTS, []
    for number, (name, front) in enumerate(fronts.items()):
        points = front.points
        texts = [
            "<br>".join(
                [
                    *(safe(f"{coal}: {share:.4g} %") for coal, share in point.shares.items()),
                    *(safe(f"{title}: {formatted(point.figure(own))}") for own, title in axes),
                ]
            )
            for point in points
        ]
        trace = line(
            name,
            [point.figure(across) for point in points],
            [point.figure(up) for point in points],
            number,
            text=texts,
            hoverinfo="text+name" if len(fronts) > 1 else "text",
            mode="markers",
            type="scattergl" if many else "scatter",
        )
        trace["marker"]["size"] = 7 if len(points) < 150 else 5
        if len(axes) == 3 and len(fronts) == 1:
            trace["marker"] |= {
                "color": [point.figure(axes[2][0]) for point in points],
                "colorscale": "Viridis",
                "colorbar": {"title": {"text": safe(axes[2][1]), "side": "right"}, "thickness": 14},
            }
        traces.append(trace | {"showlegend": len(fronts) > 1})
    knees = [front.points[front.knee] for front in fronts.values() if front.knee is not None]
    ring = {"symbol": "circle-open", "size": 17, "color": "#1c2530", "line": {"width": 2}}
    traces.append(
        line(
            "knee",
            [knee.figure(across) for knee in knees],
            [knee.figure(up) for knee in knees],
            mode="markers",
            marker=ring,
            hoverinfo="skip",
        )
    )
    return figure(traces, across_title, up_title, 460, showlegend=True)


def front_chart(fronts: Mapping[str, "Front"]) -> Chart:
    def picks() -> list[list[dict[str, Any]]]:
        return [
            [
                {
                    "front": name,
                    "shares": point.shares,
                    "figures": {title: point.figure(own) for own, title in _axes(front)},
                }
                for point in front.points
            ]
            for name, front in fronts.items()
        ]

    return Chart(
        "Front" if len(fronts) == 1 else "Fronts",
        lambda _: front_figure(fronts),
        "Hover for the blend. Click two points to compare them.",
        picks=picks,
    )


def parallel_chart(fronts: Mapping[str, "Front"]) -> list[Block]:
    axes = _axes(next(iter(fronts.values())))

    def draw(_: Palette) -> Figure:
        points = [(number, point) for number, front in enumerate(fronts.values()) for point in front.points]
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

    return (
        [Chart("Three objectives side by side", draw, "Drag along an axis to keep only some blends.")]
        if len(axes) == 3
        else []
    )


def shares_figure(palette: Palette, front: "Front") -> Figure:
    name, title = _axes(front)[1]
    points = front.points if len(front.objectives) == 2 else [front.points[at] for at in front.readable]
    points = sorted(points, key=lambda point: point.figure(name) or 0.0)
    places, blends = [point.figure(name) for point in points], [point.shares for point in points]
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


def front_view(front: "Front") -> View:
    if not front.points:
        return View(
            "Pareto front", [Text(f"{front.status.capitalize()}. {front.reason}", "bad"), *warnings_of(front.warnings)]
        )
    axes, values = _axes(front), front.values
    rows: list[list[Any]] = [
        [at + 1, *values[at].tolist(), front.points[at].recipe + " (knee)" * (at == front.knee)]
        for at in front.readable
    ]
    columns = [
        Column("Point"),
        *(Column(title, 4 if name == "cost_per_gj" else None) for name, title in axes),
        Column("Blend"),
    ]
    if len(axes) == 2:
        steps = [None, *(abs((b[1] - a[1]) / (b[2] - a[2])) for a, b in pairwise(rows))]
        columns.insert(
            3,
            Column(
                f"Step ({shown(front.objectives[0].unit) or 'units'} per {shown(front.objectives[1].unit) or 'unit'})"
            ),
        )
        rows = [[*row[:3], step, row[3]] for row, step in zip(rows, steps, strict=True)]
    lead: dict[str, list[Any]] = {
        "Point": list(range(1, len(values) + 1)),
        "Knee": [point.knee for point in front.points],
    }
    lead |= {f"Step in {title}": [point.step and point.step[name] for point in front.points] for name, title in axes}
    count = f"{len(values):,} blend{'s' * (len(values) > 1)}"
    return View(
        "Pareto front",
        [
            Text(f"Complete: {count}, and no other is as good in every objective.", "good")
            if front.complete
            else Text(f"{count}. {front.reason}", "warn"),
            front_chart({"front": front}),
            Table(
                "Along the front",
                columns,
                rows,
                ["good" if at == front.knee else "" for at in front.readable],
                f"{len(rows)} of {len(values):,} points; the JSON, CSV and workbook hold all."
                * (len(rows) < len(values)),
                ("screen", "page"),
            ),
            Chart("How the shares shift", lambda palette: shares_figure(palette, front)),
            *parallel_chart({"front": front}),
            export_table("Front", lead, front.points, front.units),
            *warnings_of(front.warnings),
            *model_notes(front.models),
        ],
    )
