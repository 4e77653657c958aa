"""A result's view as it is shown to people: in plain words, and saying what it was made from."""

from dataclasses import replace

from coalblend.views.blocks import Block, Heading, Text, View
from coalblend.views.choose import view_of
from coalblend.wording.settings import control_titles, in_plain_words, setting_text
from scenarios.studies.results.base import Provenance

LISTED_SETTINGS = 12


def _listed(texts: list[str]) -> str:
    rest = f"; and {len(texts) - LISTED_SETTINGS} more" if len(texts) > LISTED_SETTINGS else ""
    return "; ".join(texts[:LISTED_SETTINGS]) + rest


def edits_text(made: Provenance) -> str:
    return _listed([setting_text(own.key, own.value) for own in made.edits]) or (
        "none" if made.are_edits_known else "not recorded"
    )


def _facts(made: Provenance) -> list[tuple[str, str]]:
    facts = [("Scenario", made.scenario), ("Case", made.case or "base"), ("Edits", edits_text(made))]
    if made.adjusted:
        changes = [f"{', '.join(control_titles(own.key)[1:])} {own.value}" for own in made.adjusted]
        facts.append(("Not as in the sheet", _listed(changes)))
    return [*facts, ("Made", made.made)]


def heading_of(made: Provenance) -> Heading:
    if not made.parts:
        return Heading(_facts(made), made.is_what_if, not (made.is_what_if or made.adjusted))
    parts = [(name, " · ".join(f"{what}: {text}" for what, text in _facts(own))) for name, own in made.parts.items()]
    return Heading([*parts, ("Compared", made.made)])


def _reworded(block: Block) -> Block:
    """Verdicts and warnings quote messages, which name keys and limits as a scenario file does."""
    is_message = isinstance(block, Text) and block.tone in ("warn", "bad")
    return replace(block, text=in_plain_words(block.text)) if isinstance(block, Text) and is_message else block


def report_of(result: object) -> View:
    """A result with no provenance, such as a check, keeps the spelling of the file that it is about."""
    view = view_of(result)
    made = getattr(result, "provenance", None)
    return View(view.title, [_reworded(block) for block in view.blocks], heading_of(made)) if made else view
