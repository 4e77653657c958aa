"""Deciding what each column of a table is: from the user's mapping, the header, or the values."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fuels.bases import take_basis
from fuels.cells import read_number, text_of
from fuels.errors import InputError, Problems, suggestion
from fuels.headings import CALORIFIC, Heading, understand
from fuels.layout import Table
from fuels.properties import COLUMNS
from fuels.sheet import ColumnMap
from fuels.units import parse_unit
from fuels.words import name_key, squeezed, words

IGNORE = "ignore"


def _mapped(header: str, mapping: ColumnMap) -> Heading:
    """The mapping's name, with its unit and basis or else those in the header."""
    said, seen = understand(mapping.name), understand(header)
    if said.name == CALORIFIC:
        raise InputError(f"'{mapping.name}' does not say gross or net. Write gcv or ncv.")
    basis = take_basis(words(mapping.basis))[0] if mapping.basis else said.basis
    if mapping.basis and basis is None:
        raise InputError(f"'{mapping.basis}' is not a basis. Write ar, ad, dry or daf.")
    unit = parse_unit(mapping.unit) if mapping.unit else said.unit if said.unit.text else seen.unit
    if said.name == "price" and unit.text and not unit.text.startswith("/"):
        unit = replace(unit, text="/" + unit.text)
    return replace(said, unit=unit, basis=basis or seen.basis, rank=-1, mapped=True)


def _by_values(heading: Heading, header: str, table: Table, column: int) -> Heading:
    """St is sulfur or a temperature, Nar nitrogen or a calorific value, and ADB a value or a flag."""
    twin = {"st": "sulfur", "nar": "nitrogen", "adb": "air_dried"}.get(squeezed(header))
    if twin is None:
        return heading
    numbers = [
        np.fmax(number.with_point, number.with_comma)
        for number in map(read_number, table.columns[column][:50])
        if number
    ]
    return replace(heading, name=twin) if max(numbers, default=0) < 10 else heading


def headings_of(table: Table, mappings: dict[str, ColumnMap], own_names: Collection[str]) -> list[Heading]:
    """`own_names` are headers to take as they are, such as the coals in a list of blends."""
    problems, headings = Problems(), []
    own = {name_key(name): name for name in own_names}
    for column, header in enumerate(table.headers):
        bare = name_key(header).removesuffix("(%)").removesuffix("%").strip()
        name = own.get(name_key(header)) or own.get(bare)
        headings.append(
            Heading(custom=name, mapped=True) if name else _by_values(understand(header), header, table, column)
        )
    for key, mapping in mappings.items():
        columns = [column for column, header in enumerate(table.headers) if squeezed(header) == squeezed(key)] or [
            column for column, header in enumerate(table.headers) if words(header)[: len(words(key))] == words(key)
        ]
        with problems.catching(f"{table.grid.source}: `columns: {key}`"):
            if not columns or len({squeezed(table.headers[column]) for column in columns}) > 1:
                raise InputError(f"no one header matches. {suggestion(key, filter(None, table.headers))}")
            for column in columns:
                headings[column] = _mapped(table.headers[column], mapping)
    problems.raise_any()
    return headings


def name_column(table: Table, headings: list[Heading], any_text: bool) -> int | None:
    """The column that names the rows: the best alias, or with `any_text` the first that could."""

    def is_text(column: int) -> bool:
        cells = table.columns[column][:50]
        return sum(bool(text_of(cell)) and read_number(cell) is None for cell in cells) > len(cells) / 2

    counter = COLUMNS["coal"].aliases.split("|").index("no") + 2  # aliases from here on only count the rows
    named = sorted((heading.rank, column) for column, heading in enumerate(headings) if heading.name == "coal")
    named = [(rank, column) for rank, column in named if any(map(text_of, table.columns[column][:50]))]
    unknown = [column for column, heading in enumerate(headings) if heading.name is None and not heading.mapped]
    texts = [column for column in unknown if is_text(column)] if any_text else []
    first = [
        column
        for column in unknown[:1]
        if any_text and not any(h.name for h in headings[:column]) and any(table.columns[column])
    ]
    good = [column for rank, column in named if rank < counter]
    return next(iter([*good, *texts, *(column for _, column in named), *first]), None)
