"""Views of a model: its training, its predictions and its explanation."""

from itertools import pairwise
from typing import TYPE_CHECKING

from coalblend.views.blocks import Block, Chart, Column, Table, Text, View, formatted, label, titled, warnings_of
from coalblend.views.charts import BLUE, GREY, ORANGE, Figure, bars, colourless, figure, line
from fuels.units import shown
from surrogates.card import Card, Dependence

if TYPE_CHECKING:
    from coalblend.api.models import Explanation, Predictions, Training

SHOWN_ROWS = 500


def _margin_text(card: Card) -> str:
    confidence = min(0.9, card.margins.highest_confidence)
    down, up = card.margins.guards(confidence)
    if card.margins.relative:
        return f"Margins at {confidence:.0%} confidence: {down.gain - 1:+.1%} and {up.gain - 1:+.1%}."
    lignitic = f" For lignitic ash: {down.lignitic_shift:+.0f} and {up.lignitic_shift:+.0f}." * bool(
        card.margins.lignitic
    )
    return (
        f"Margins at {confidence:.0%} confidence: {down.shift:+.0f} and {up.shift:+.0f} {shown(card.unit)}.{lignitic}"
    )


def _card_blocks(card: Card) -> list[Block]:
    own, baseline = card.scores[0], next(score for score in card.scores if score.name == card.baseline)
    versus = f"MAE {formatted(own.mae)} against {formatted(baseline.mae)} {shown(card.unit)} for {card.baseline}"
    scores = [[s.name, s.mae, s.rmse, s.r2, s.mape, s.pearson] for s in card.scores]
    covered = [[c.name, c.rows, 100 * c.down, 100 * c.up] for c in card.coverage]
    return [
        Text(f"{card.description}. {card.data.credit}".strip()),
        *(
            [Text("The data is simulated, so the model describes no real plant.", "warn")]
            if card.data.simulated
            else []
        ),
        Text(f"The model beats the trivial baseline: {versus}.", "good")
        if card.beats_baseline
        else Text(
            f"The model does not beat the trivial baseline: {versus}, which is no clear gain. Do not plan with it.",
            "bad",
        ),
        Table(
            "Held-out scores",
            [
                Column("Method"),
                Column(titled("MAE", card.unit)),
                Column(titled("RMSE", card.unit)),
                Column("R²", 2),
                Column("MAPE (%)", 2),
                Column("Pearson r", 2),
            ],
            scores,
            ["total"],
            f"Validation: {card.validation}; {own.rows:,} rows.",
        ),
        Text(f"Inputs: {', '.join(card.diagnostics.typical)}. {_margin_text(card)}"),
        Table(
            "Coverage of the margins",
            [Column("Rows"), Column("Count"), Column("Lower side (%)", 1), Column("Upper side (%)", 1)],
            covered,
        ),
    ]


def training_view(result: "Training") -> View:
    dropped = Table(
        "Dropped", [Column("What and why"), Column("Count")], [list(pair) for pair in result.dropped.items()]
    )
    return View(
        "Training",
        [
            dropped,
            *(Text(note, "note") for note in result.notes),
            *_card_blocks(result.card),
            Text(f"Saved in {result.folder}."),
        ],
    )


def predictions_view(result: "Predictions") -> View:
    rows = [[row.name, row.value, row.guarded, ", ".join(row.outside_region)] for row in result.rows[:SHOWN_ROWS]]
    unit, more = (
        result.rows[0].unit,
        f"The first {SHOWN_ROWS} rows are shown; --json gives all." * (len(result) > SHOWN_ROWS),
    )
    columns = [
        Column("Row"),
        Column(titled("value", unit)),
        Column(titled("with margin", unit)),
        Column("Outside the training region in"),
    ]
    return View(
        "Predictions",
        [
            Table("Predictions", columns, rows, ["warn" if row[3] else "" for row in rows], more),
            *warnings_of(result.warnings),
            Text(f"Model: {result.model}.", "note"),
        ],
    )


def _centres(edges: list[float]) -> list[float]:
    return [(low + high) / 2 for low, high in pairwise(edges)]


def _agreement(card: Card) -> Figure:
    edges, counts = card.diagnostics.edges, card.diagnostics.agreement
    shading = [[0, "#d6e8f5"], [1, "#08306b"]]
    cells = {
        "type": "heatmap",
        "x": _centres(edges),
        "y": _centres(edges),
        "z": [[row[at] or None for row in counts] for at in range(len(counts))],
        "colorscale": shading,
        "colorbar": {"title": {"text": "Rows"}, "thickness": 12},
        "hoverongaps": False,
        "zmin": 0,
        "zmax": sorted(count for row in counts for count in row)[-3] or 1,  # a furnace limit piles up in one cell
    }
    ideal = line("", edges, edges, mode="lines", line={"color": GREY, "dash": "dash"}, hoverinfo="skip")
    return figure([cells, ideal], titled("measured", card.unit), titled("predicted", card.unit), showlegend=False)


def _dependence(card: Card, curve: Dependence) -> Figure:
    edge = {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        line("", curve.grid, curve.low, **edge),  # type: ignore[arg-type]
        line("", curve.grid, curve.high, fill="tonexty", fillcolor="rgba(0,114,178,0.18)", **edge),  # type: ignore[arg-type]
        line("mean", curve.grid, curve.mean, mode="lines"),
    ]
    return figure(traces, titled(curve.name, curve.unit), titled(card.target, card.unit), 280, showlegend=False)


def _ranked(values: dict[str, float], title: str, signed: bool = False) -> Figure:
    names = sorted(values, key=lambda name: -abs(values[name]))
    colours = [ORANGE if signed and values[name] < 0 else BLUE for name in names]
    return bars(
        list(map(label, names)),
        [values[name] for name in names],
        title,
        [f"{values[name]:{'+' * signed}.3g}" for name in names],
        colours,
    )


def explanation_view(result: "Explanation") -> View:
    card, blocks = result.card, _card_blocks(result.card)
    facts, unit = card.diagnostics, shown(card.unit)
    if result.typical_value is not None:
        rows = [
            [label(name), facts.typical[name], result.inputs[name], effect]
            for name, effect in result.contributions.items()
        ]
        total = result.typical_value + sum(result.contributions.values())
        note = (
            f"Typical inputs give {formatted(result.typical_value)} {unit}, and this blend {formatted(total)} {unit}."
        )
        blocks += [
            Table(
                "Each input's contribution to this blend",
                [
                    Column("Input"),
                    Column("Typical"),
                    Column("Blend"),
                    Column(titled("contribution", card.unit), signed=True),
                ],
                rows,
                note=note,
            ),
            Chart("", lambda _: _ranked(result.contributions, titled("contribution", card.unit), signed=True)),
        ]
    ranks = [[label(name), *(scores.get(name) for scores in facts.importance.values())] for name in facts.typical]
    errors = {"type": "bar", "x": _centres(facts.error_edges), "y": facts.error_counts, "marker": {"color": BLUE}}
    curves = [
        line(name.replace("_", " "), facts.curve["rows"], facts.curve[name], number)
        for number, name in enumerate(("training", "held_out"))
    ]
    region = [
        [
            extent.formula.name,
            max(extent.low, 0) if extent.formula.unit else extent.low,
            extent.high,
            extent.formula.unit or "standard deviations along a principal axis",
        ]
        for extent in card.region
    ]
    blocks += [
        Table(
            "Importance", [Column("Input"), *(Column(name, 3) for name in facts.importance)], ranks, places=("screen",)
        ),
        *(
            Chart(
                "Importance",
                colourless(_ranked, facts.importance[name], name.replace("MAE", f"MAE, {unit}")),
                half=True,
            )
            for name in facts.importance
        ),
        Chart("Predicted against measured, held out", lambda _: _agreement(card), half=True),
        Chart(
            "Residuals, held out",
            lambda _: figure([errors], titled("measured less predicted", card.unit), "Rows", bargap=0.05),
            half=True,
        ),
        Chart(
            "Learning curve",
            lambda _: figure(curves, "Training rows", titled("MAE", card.unit), 320, yaxis={"rangemode": "tozero"}),
        ),
        Text(
            "Partial dependence: the mean prediction as one input moves, with its 10th to 90th percentile.",
            "note",
            ("page",),
        ),
        *(Chart(label(curve.name), colourless(_dependence, card, curve), half=True) for curve in facts.dependence),
        Table(
            "Training region",
            [Column("Extent"), Column("From"), Column("To"), Column("Unit")],
            region,
            places=("page",),
        ),
        *([Text(f"The charts are in {result.page}.")] if result.page else []),
    ]
    return View(f"{label(card.target)} model", blocks)
