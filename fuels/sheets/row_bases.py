"""Columns that give each row's basis. They are known by their cells, since their headers vary so much."""

from collections.abc import Sequence

from fuels.bases import take_basis
from fuels.properties import CALORIFIC_VALUES, PROPERTIES, WITH_BASIS
from fuels.sheets.cells import is_blank, text_of
from fuels.sheets.grid import Cell
from fuels.sheets.headings import names_among
from fuels.words import squeezed, words

SAMPLED_CELLS = 50
_DELIVERY_TERMS = frozenset(words("fob fot for fas fca cif cfr cnf cpt cip dap dpu ddp des exw"))


def _texts(cells: Sequence[Cell]) -> list[str]:
    return [text_of(cell) for cell in cells[:SAMPLED_CELLS] if isinstance(cell, str) and not is_blank(cell)]


def basis_in_cell(text: str, name: str) -> str | None:
    """GAR and NAR are bases too, but only of their own calorific value."""
    heat, basis = WITH_BASIS.get(squeezed(text), (name, None))
    return take_basis(words(text))[0] or (basis if heat == name or name not in CALORIFIC_VALUES else None)


def properties_with_these_bases(header: str, cells: Sequence[Cell]) -> list[str]:
    """For a column of bases, "basis of" each property that its header names, or else "basis". Otherwise nothing."""

    def is_basis(text: str) -> bool:
        if not any(map(str.isalpha, text)):
            return False
        basis, rest = take_basis(words(text))
        return squeezed(text) in WITH_BASIS or (basis is not None and len(text) > 1 and set(rest) <= {"basis"})

    texts = _texts(cells)
    if 2 * sum(map(is_basis, texts)) <= len(texts) or not texts:
        return []
    named = [name for name in names_among(words(header)) if name in PROPERTIES and PROPERTIES[name].has_basis]
    return [f"basis of {name}" for name in dict.fromkeys(named)] or ["basis"]


def is_of_delivery_terms(cells: Sequence[Cell]) -> bool:
    return all(_DELIVERY_TERMS.intersection(words(text)) for text in _texts(cells))
