"""Plotly figures as plain data, in one style."""

import datetime as dt
import html
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any

Figure = dict[str, Any]

# One colour of each name, so that any two can be told apart in words too. The first three are Okabe and Ito's.
_COALS = [
    "#0072B2",  # blue
    "#E69F00",  # orange
    "#009E73",  # green
    "#C1121F",  # red
    "#7FD4F5",  # sky
    "#7B2CBF",  # purple
    "#F0E442",  # yellow
    "#7F4F24",  # brown
    "#F781BF",  # pink
    "#1B1B1B",  # black
    "#A6E39A",  # mint
    "#707070",  # grey
]
_HATCHES = ["", "/", ".", "x", "\\", "-", "|", "+"]
# Okabe and Ito's scheme, with a symbol each, for what is not a coal.
SERIES = [
    ("#0072B2", "circle"),
    ("#D55E00", "square"),
    ("#009E73", "diamond"),
    ("#CC79A7", "triangle-up"),
    ("#E69F00", "cross"),
    ("#000000", "x"),
]
DAY_MS = 86_400_000
BLUE, ORANGE, GREY = SERIES[0][0], SERIES[1][0], "#8a94a0"


class Palette:
    """The colours of one report. A coal's colour follows its place in the yard, unless another in the report has it.

    Past twelve coals in a report, colours return with a hatch.
    """

    def __init__(self, coals: Sequence[str]) -> None:
        self._places = {coal: place for place, coal in enumerate(dict.fromkeys(coals))}
        self._looks: dict[str, int] = {}

    def place(self, coal: str) -> int:
        return self._places.setdefault(coal, len(self._places))

    def _look(self, coal: str) -> int:
        if coal not in self._looks:
            taken = set(self._looks.values())
            choices = chain([self.place(coal) % len(_COALS)], count())
            self._looks[coal] = next(look for look in choices if look not in taken)
        return self._looks[coal]

    def colour(self, coal: str) -> str:
        return _COALS[self._look(coal) % len(_COALS)]

    def hatch(self, coal: str) -> dict[str, Any]:
        return {"shape": _HATCHES[self._look(coal) // len(_COALS) % len(_HATCHES)], "fillmode": "overlay"}


def colourless(draw: Callable[..., Figure], *arguments: Any) -> Callable[[Palette], Figure]:
    """A chart that shows no coals."""
    return lambda _: draw(*arguments)


def safe(text: object) -> str:
    """Plotly reads tags in any text, and templates in some."""
    return html.escape(str(text), quote=False).replace("%{", "%\u200b{")


def figure(traces: list[dict[str, Any]], x: str, y: str, height: int = 380, **layout: Any) -> Figure:
    def axis(title: str, own: dict[str, Any]) -> dict[str, Any]:
        style = {
            "gridcolor": "#e6e9ed",
            "zerolinecolor": GREY,
            "automargin": True,
            "exponentformat": "none",
            "separatethousands": True,
        }
        return {"title": {"text": safe(title), "standoff": 10}, **style, **own}

    return {
        "data": traces,
        "layout": {
            "height": height,
            "margin": {"l": 60, "r": 20, "t": 30, "b": 50},
            "font": {"family": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", "size": 13, "color": "#1c2530"},
            "hovermode": "closest",
            "legend": {"orientation": "h", "y": 1.0, "yanchor": "bottom", "traceorder": "normal"},
            "xaxis": axis(x, layout.pop("xaxis", {})),
            "yaxis": axis(y, layout.pop("yaxis", {})),
            **layout,
        },
        "config": {"displaylogo": False, "modeBarButtons": [["zoom2d", "resetScale2d", "toImage"]]},
    }


def date_axis(dates: Sequence[str], most_ticks: int) -> dict[str, Any]:
    """With ticks whole days apart. Left to itself, Plotly names each of a few days several times."""
    days = [dt.date.fromisoformat(date) for date in dates]
    span = (max(days) - min(days)).days if days else 0
    return {"type": "date", "tickformat": "%d %b", "dtick": DAY_MS * (span // most_ticks + 1)}


def line(name: str, x: Sequence[Any], y: Sequence[Any], series: int = 0, **more: Any) -> dict[str, Any]:
    colour, symbol = SERIES[series % len(SERIES)]
    marker = {"color": colour, "symbol": symbol, "size": 7 if len(x) < 150 else 4}
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": safe(name),
        "x": list(x),
        "y": list(y),
        "marker": marker,
        "line": {"color": colour},
        **more,
    }


def bars(
    names: Sequence[str], values: Sequence[float], title: str, texts: Sequence[str], colours: Sequence[str] | str = BLUE
) -> Figure:
    """Horizontal, from the top down."""
    places = list(range(len(names)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": places,
        "x": list(values),
        "text": list(map(safe, texts)),
        "textposition": "auto",
        "textangle": 0,
        "hoverinfo": "text",
        "marker": {"color": colours},
        "cliponaxis": False,
    }
    return figure([trace], title, "", 100 + 28 * len(names), yaxis=_named_axis(names))


def _named_axis(names: Sequence[str]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [safe(name) + " " for name in names],
        "autorange": "reversed",
        "showgrid": False,
        "zeroline": False,
    }


def coal_traces(
    palette: Palette, places: Sequence[Any], amounts: Sequence[dict[str, float]], unit: str, kind: str
) -> list[dict[str, Any]]:
    """One stacked trace for each coal. `kind` is "row", "column" or "area"."""
    traces = []
    for coal in sorted({coal for own in amounts for coal, amount in own.items() if amount}, key=palette.place):
        values, colour = [own.get(coal, 0) for own in amounts], palette.colour(coal)
        trace: dict[str, Any] = {
            "name": safe(coal),
            "x": list(places),
            "y": values,
            "hovertemplate": f"%{{{'x' if kind == 'row' else 'y'}:,.4~r}} {unit}",
        }
        if kind == "area":
            trace |= {
                "type": "scatter",
                "stackgroup": "all",
                "mode": "lines",
                "fillcolor": colour,
                "fillpattern": palette.hatch(coal),
                "line": {"width": 0.6, "color": "white", "shape": "hv"},
            }
        else:
            trace |= {
                "type": "bar",
                "marker": {"color": colour, "pattern": palette.hatch(coal), "line": {"color": "white", "width": 1}},
            }
        if kind == "row":
            texts = [f"{safe(coal)} {value:.3g} %" if value else "" for value in values]
            trace |= {
                "orientation": "h",
                "x": values,
                "y": list(places),
                "text": texts,
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
            }
        traces.append(trace)
    return traces


def share_bars(palette: Palette, names: Sequence[str], blends: Sequence[dict[str, float]]) -> Figure:
    traces = coal_traces(palette, range(len(names)), blends, "%", "row")
    return figure(
        traces,
        "Share by mass (%)",
        "",
        125 + 34 * len(names),
        barmode="stack",
        xaxis={"range": [0, 100]},
        yaxis=_named_axis(names),
        uniformtext={"minsize": 10, "mode": "hide"},
        showlegend=True,
    )
