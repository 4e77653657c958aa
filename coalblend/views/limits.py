"""How a blend does against its limits."""

from coalblend.views.blocks import Block, Chart, Column, Table, Tone, as_typed, formatted, label, measured, titled
from coalblend.views.charts import BLUE, ORANGE, bars
from fuels.errors import listing
from fuels.units import shown
from scenarios.formulation.limits import BOOKED
from scenarios.studies.results.blends import Blend, LimitCheck


def unit_of(check: LimitCheck) -> str:
    """As the limit was written, with its basis."""
    return f"{shown(check.as_written.unit)} {check.basis or ''}".strip()


def quality_limits(blend: Blend) -> list[LimitCheck]:
    """Without the rules on shares, which are no figures of the blend."""
    return [check for check in blend.limits if blend.figure(check.name) is not None]


def _figure(check: LimitCheck, value: float | None) -> float | None:
    return measured(value, check.as_written.unit, check.as_written.level)


def _state(check: LimitCheck) -> tuple[str, Tone]:
    mark = "*" if check.fragile else ""
    if not check.met:
        return "BROKEN", "bad"
    return (f"binds{mark}", "warn") if check.binding else (f"met{mark}", "")


def _chance_notes(blend: Blend) -> list[str]:
    notes = []
    if any(check.margin for check in blend.limits):
        notes.append("Headroom is left after the margin.")
    if any(check.chance is not None for check in blend.limits):
        notes.append("Risk is the chance that the real value breaks the limit.")
    if blend.chance_all_hold is not None and len(blend.limits) > 1:
        notes.append(f"All hold together with a chance of {blend.chance_all_hold:.0%}.")
    if unknown := [label(own.name) for own in quality_limits(blend) if own.chance is None and own.name not in BOOKED]:
        notes.append(f"No confidence is claimed for {listing(dict.fromkeys(unknown))}, whose errors are not given.")
    return notes


def limit_table(blend: Blend) -> Table:
    rows, tones = [], []
    for check in blend.limits:
        own = check.as_written
        bare = None if own.value is None else own.value + (own.margin if check.side == "min" else -own.margin)
        figures = [as_typed(own.level), *(_figure(check, value) for value in (bare, own.margin or None, own.slack))]
        chances = [None if chance is None else 100 * chance for chance in (check.confidence, check.chance)]
        state, tone = _state(check)
        rows.append([titled(check.name, unit_of(check)), check.side, *figures, *chances, state])
        tones.append(tone)
    notes = _chance_notes(blend)
    if any(check.fragile for check in blend.limits):
        notes.append("* A feeder that slips by one point would break it.")
    columns = [Column(header) for header in ("Limit", "Side", "Level", "Blend", "Margin", "Headroom")]
    columns += [Column("Confidence (%)"), Column("Risk (%)", 1), Column("State")]
    return Table("Limits", columns, rows, tones=tones, note=" ".join(notes))


def headroom_chart(blend: Blend) -> list[Block]:
    names, room, texts, colours = [], [], [], []
    for check in blend.limits:
        if check.slack is not None and check.level:
            state = " (broken)" if not check.met else " (binds)" if check.binding else ""
            names.append(
                f"{label(check.name)} {check.side} {formatted(as_typed(check.as_written.level))} {unit_of(check)}"
            )
            room.append(100 * check.slack / abs(check.level))
            texts.append(f"{formatted(_figure(check, check.as_written.slack))} {unit_of(check)}{state}")
            colours.append(ORANGE if state else BLUE)
    axis = "Headroom after the margin (% of the limit)"
    return [Chart("Headroom", lambda _: bars(names, room, axis, texts, colours))] if names else []


def headroom_text(check: LimitCheck) -> str:
    return f"{label(check.name)} {formatted(_figure(check, check.as_written.slack))} {unit_of(check)}".strip()
