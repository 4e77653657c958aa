"""The pieces that a view is made of."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Literal

from coalblend.wording.names import label as label
from coalblend.wording.names import titled as titled

Tone = Literal["", "good", "warn", "bad", "note", "total"]
Place = Literal["screen", "page", "workbook"]
EVERYWHERE: tuple[Place, ...] = ("screen", "page", "workbook")
SCREEN: tuple[Place, ...] = ("screen",)
READ: tuple[Place, ...] = ("screen", "page")  # where people read, and do not calculate
FILES: tuple[Place, ...] = ("page", "workbook")
_WHOLE_UNITS = ("degC", "degF", "K")


@dataclass
class Text:
    """A sentence or a short paragraph. With `order`, it is printed with the operator's order."""

    text: str
    tone: Tone = ""
    places: tuple[Place, ...] = EVERYWHERE
    order: bool = False


@dataclass
class Column:
    """`digits` is the number of decimals; None suits them to each value's size.

    A column that is not for reading goes into the workbook only.
    """

    header: str
    digits: int | None = None
    signed: bool = False
    for_reading: bool = True


@dataclass
class Table:
    """`key` marks the table that becomes the CSV. With `coal_rows`, each row starts with a coal's name.

    The tables marked `order` are the operator's, and print on a page of their own. Rows that agree in their first
    `grouped_by` columns belong together.
    """

    title: str
    columns: list[Column]
    rows: list[list[Any]]
    _: KW_ONLY
    tones: list[Tone] = field(default_factory=list)
    note: str = ""
    places: tuple[Place, ...] = EVERYWHERE
    key: bool = False
    coal_rows: bool = False
    order: bool = False
    grouped_by: int = 0

    @property
    def is_large(self) -> bool:
        """A narrow order is read from across a control room."""
        return self.order and len(self.filled_columns()) <= 4

    def tone(self, row: int) -> Tone:
        return self.tones[row] if row < len(self.tones) else ""

    def part_for_page(self, title: str, columns: Sequence[Column]) -> Table:
        """Some of the columns of a table that is too wide to read."""
        chosen = [self.columns.index(column) for column in columns]
        rows = [[row[at] for at in chosen] for row in self.rows]
        return replace(self, title=title, columns=list(columns), rows=rows, places=("page",), key=False)

    def split_for_page(self, lead: int, most_across: int) -> list[Table]:
        """Into parts of about equal width, each of which starts with the `lead` columns."""
        first, rest = self.columns[:lead], self.columns[lead:]
        if not rest:
            return []
        across = math.ceil(len(rest) / math.ceil(len(rest) / most_across))
        return [
            self.part_for_page(f"{self.title}, continued" if at else self.title, [*first, *rest[at : at + across]])
            for at in range(0, len(rest), across)
        ]

    def continues_group(self, row: int) -> bool:
        lead = slice(self.grouped_by)
        return bool(self.grouped_by) and 0 < row < len(self.rows) and self.rows[row][lead] == self.rows[row - 1][lead]

    def filled_columns(self) -> list[tuple[int, bool]]:
        """The place of each column that holds anything, and whether it holds numbers."""
        columns = [[row[at] for row in self.rows if row[at] not in (None, "")] for at in range(len(self.columns))]
        return [
            (at, any(map(is_number, cells)))
            for at, cells in enumerate(columns)
            if cells and self.columns[at].for_reading
        ]

    def cell(self, row: int, column: int) -> str:
        return formatted(self.rows[row][column], self.columns[column].digits, self.columns[column].signed)


@dataclass
class Chart:
    """`draw` makes a Plotly figure from the coals' colours, only where the chart is shown."""

    title: str
    draw: Callable[[Any], dict[str, Any]]
    note: str = ""
    half: bool = False
    picks: Callable[[], list[list[dict[str, Any]]]] | None = None  # the blend of each point, by trace
    live_note: str = ""  # in place of the note, where a click takes a blend up


Block = Text | Table | Chart


@dataclass
class Heading:
    """What a result was made from, as names and their values. It `is_plain` for the saved base on its sheet."""

    WHAT_IF: ClassVar[str] = "WHAT-IF, not the saved base."
    facts: list[tuple[str, str]]
    is_what_if: bool = False
    is_plain: bool = True

    @property
    def text(self) -> str:
        return self.within(None)

    def within(self, characters: int | None) -> str:
        """For a page's margin. Long values are cut short, so that every name is still there."""
        for most in (None, 160, 80, 40, 20):
            cut = ((name, own if most is None or len(own) <= most else f"{own[:most]}…") for name, own in self.facts)
            sentences = [f"{name}: {own}." for name, own in cut]
            text = " ".join([self.WHAT_IF, *sentences] if self.is_what_if else sentences)
            if characters is None or len(text) <= characters:
                break
        return text[:characters]


@dataclass
class View:
    """A result as blocks, which the terminal, the page, the workbook and the workbench each draw in their way."""

    title: str
    blocks: list[Block]
    heading: Heading | None = None

    @property
    def order(self) -> list[Block]:
        """What the operator is handed: the order's tables, the texts above them, and those that belong with them."""
        tables = [table for table in self.tables("page") if table.order]
        if not tables:
            return []
        start = next(at for at, block in enumerate(self.blocks) if block is tables[0])
        return [
            block
            for at, block in enumerate(self.blocks)
            if any(block is table for table in tables) or (isinstance(block, Text) and (block.order or at < start))
        ]

    def tables(self, place: Place) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table) and place in block.places and block.rows]


class Rounded(float):
    """A figure that is shown to `digits` decimals. A workbook or a CSV still holds all of it."""

    digits = 0


def _with_digits(value: float, digits: int) -> Rounded:
    own = Rounded(value)
    own.digits = digits
    return own


def measured(value: float | None, unit: str, like: float | None = None) -> float | None:
    """To the digits that a laboratory or a stack monitor gives. A margin takes those of the figure that it is `like`.

    A shortfall never shows as zero.
    """
    if value is None or not math.isfinite(value):
        return None
    size = abs(like or value)
    if unit in _WHOLE_UNITS or not size:
        digits = 0
    elif unit == "%" and size >= 0.1:
        digits = 1 if size >= 3 else 2
    else:
        figures = 4 if unit.endswith(("/kg", "/t", "/GJ", "/MWh")) else 3
        digits = max(figures - 1 - math.floor(math.log10(size)), 0)
    if -1 < value < -1e-9:
        digits = max(digits, -math.floor(math.log10(-value)))
    return _with_digits(value, min(digits, 6))


def as_typed(value: float | None) -> float | None:
    """A level or a share, with no zeros added."""
    if value is None:
        return None
    return _with_digits(value, next((digits for digits in range(6) if abs(round(value, digits) - value) < 1e-9), 6))


def rate_digits(rate: float | None) -> int:
    """The decimals of a cost for each GJ or MWh: five figures, whatever the currency."""
    return min(max(4 - math.floor(math.log10(abs(rate))), 0), 6) if rate else 4


def rate(cost: float | None) -> float | None:
    return None if cost is None else _with_digits(cost, rate_digits(cost))


def is_number(cell: Any) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def decimals(value: float, digits: int | None) -> int:
    """`digits` if given, none for a whole number, and otherwise enough for four figures."""
    if isinstance(value, Rounded):
        return value.digits
    if digits is not None or float(value).is_integer():
        return digits or 0
    return min(max(3 - math.floor(math.log10(abs(value))), 0), 6) if abs(value) > 1e-9 else 0


def formatted(value: Any, digits: int | None = None, signed: bool = False) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    if not math.isfinite(value):
        return ""
    places = decimals(value, digits)
    rounded = round(value, places)
    return f"{rounded:+,.{places}f}" if signed and rounded else f"{rounded:z,.{places}f}"


def warnings_of(warnings: Sequence[str]) -> list[Block]:
    return [Text(f"Warning: {warning}", "warn") for warning in warnings]
