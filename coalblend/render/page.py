"""A view as one HTML page that needs no network."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup
lazy from plotly.offline import get_plotlyjs

from coalblend.views.blocks import Block, Chart, Heading, Table, Text, View
from coalblend.views.charts import Palette
from scenarios.studies.results.base import to_plain

TEMPLATES = Path(__file__).parent / "templates"
SIGNATURE = '<meta name="generator" content="coalblend">'
# What a sheet of Letter paper holds at full size. A4 is longer.
PAGE_LINES = 44
LINE_CHARACTERS = 90
FOOTER_CHARACTERS = 260


def _wrapping(text: str) -> str:
    """The class of a table's cell. A date or a figure never wraps, a short text only where room is short."""
    if len(text) < 11 or not text.strip("0123456789+-,."):
        return "word"
    return "short" if len(text) < 24 else "long"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "plain": to_plain, "wrapping": _wrapping}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def blocks_html(blocks: Sequence[Block], palette: Palette, heading: Heading | None = None) -> str:
    """Escaped. Charts are drawn by charts.js."""
    top = _templates().get_template("heading.html").render(heading=heading) if heading else ""
    template = _templates().get_template("block.html")
    return top + "".join(template.render(block=block, palette=palette) for block in blocks)


def _fit(view: View) -> float:
    """The scale at which the order takes one sheet of paper."""

    def lines(text: str) -> int:
        return 1 + len(text) // LINE_CHARACTERS

    total = 4.0 + (lines(view.heading.text) if view.heading else 0)
    for block in view.order:
        if isinstance(block, Text):
            total += 1 + lines(block.text)
        elif isinstance(block, Table):
            cells = [[block.cell(row, at) for at in range(len(block.columns))] for row in range(len(block.rows))]
            size = 1.7 if block.is_large else 1.3
            total += 5 + lines(block.note) + size * sum(lines("   ".join(row) * 2) for row in cells)
    return min(math.floor(100 * PAGE_LINES / total) / 100, 1.0)


def _css_text(text: str) -> Markup:
    return Markup("".join(own if own.isalnum() else f"\\{ord(own):06x}" for own in text))


def page_html(view: View, palette: Palette) -> str:
    order = view.order
    rest = [block for block in view.blocks if not any(block is own for own in order)]
    template = _templates().get_template("page.html")
    return template.render(
        view=view,
        heading=view.heading,
        footer=view.heading and _css_text(view.heading.within(FOOTER_CHARACTERS)),
        order=order,
        fit=_fit(view),
        rest=rest,
        palette=palette,
        signature=Markup(SIGNATURE),
        made=dt.datetime.now().strftime("%Y-%m-%d %H:%M"),
        plotly=Markup(get_plotlyjs() if any(isinstance(block, Chart) for block in rest) else ""),
    )


def order_html(view: View, palette: Palette) -> str:
    """The order alone."""
    return page_html(replace(view, blocks=view.order), palette)
