"""Faults in what a user gave. Each has a code, a place and a remedy, for a front end to word in its own terms."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any, Literal, Self

Key = tuple[str | int, ...]  # the path to a scenario's entry
LISTED_PLACES = 8


class Code(StrEnum):
    UNREADABLE = auto()  # a file or a cell cannot be made out
    UNWRITABLE = auto()
    TOO_LARGE = auto()
    MISSING = auto()
    UNKNOWN = auto()  # a name, key or unit that stands for nothing
    AMBIGUOUS = auto()
    IMPOSSIBLE = auto()  # a value that no coal or plant has
    CONFLICT = auto()  # two things that cannot both be meant
    INVALID = auto()  # not in the form that is asked for
    UNSUPPORTED = auto()
    UNAVAILABLE = auto()  # a library, port or cluster


@dataclass(frozen=True)
class Place:
    """A file, and within it a row of a table or the key of a scenario."""

    file: str = ""
    line: int | None = None
    axis: Literal["row", "column", "line"] = "row"
    coal: str = ""
    key: Key = ()
    overridden: bool = False  # the key was set from outside the file

    @property
    def position(self) -> str:
        """Such as "4 (Bowen)"."""
        return f"{self.line} ({self.coal[:60]})" if self.coal else str(self.line)

    def __str__(self) -> str:
        text = self.file if self.line is None else f"{self.file} {self.axis} {self.position}"
        if self.key:
            text += f": `{'.'.join(map(str, self.key))}`"
        return f"{text} (as overridden)" if self.overridden else text


@dataclass(frozen=True)
class TableSetting:
    """Something to say about how a table is read. `header` goes with the settings `columns` and `rows`."""

    name: Literal["columns", "rows", "sheet", "range", "encoding", "decimal", "dates"]
    value: str
    header: str = ""

    def __str__(self) -> str:
        """As a scenario file has it."""
        value = f'"{self.value}"' if set(self.value) & set(",.%:") and self.name != "range" else self.value
        return f'`{self.name}: {{"{self.header}": {value}}}`' if self.header else f"`{self.name}: {value}`"


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong.

    With `settings`, the remedy is the start of a sentence that any one of them completes. Faults with one
    `topic` have one cause, whatever values their words quote, and are reported together through `also`.
    """

    code: Code
    cause: str
    remedy: str = ""
    place: Place | None = None
    settings: tuple[TableSetting, ...] = ()
    topic: str = ""
    entry: Place | None = None  # what led to the place, such as the scenario's key that names the file
    also: tuple[Place, ...] = ()

    @property
    def key(self) -> Key:
        """The scenario's key that is at fault, if any."""
        return next((place.key for place in (self.entry, self.place) if place and place.key), ())

    def at(self, place: Place | None) -> Fault:
        if place is None or place == self.place:
            return self
        return replace(self, place=place) if self.place is None else replace(self, entry=self.entry or place)

    def detail(self, spell: Callable[[TableSetting], str] = str) -> str:
        """All but the place."""
        sentences = [self.cause, self.remedy]
        if self.settings:
            sentences.append(" or ".join(map(spell, self.settings)) + ".")
        if self.also:
            plural = "s" if len(self.also) > 1 else ""
            positions = listing((place.position for place in self.also), LISTED_PLACES)
            sentences.append(f"Also {self.also[0].axis}{plural} {positions}.")
        return " ".join(filter(None, sentences))

    def worded(self, spell: Callable[[TableSetting], str] = str) -> str:
        places = [str(place) for place in (self.entry, self.place) if place]
        return ": ".join([*places, self.detail(spell)])

    def __str__(self) -> str:
        return self.worded()


def once_each(faults: Iterable[Fault]) -> list[Fault]:
    """One fault for each cause, which lists the other rows that have it."""
    first: dict[Any, Fault] = {}
    places: dict[Any, dict[Place | None, None]] = {}
    for fault in faults:
        place = fault.place
        where = place.file if place and place.line is not None and not place.key else place
        cause = (fault.code, fault.topic or fault.cause, where, fault.entry)
        first.setdefault(cause, fault)
        places.setdefault(cause, {}).update(dict.fromkeys([place, *fault.also]))
    return [replace(fault, also=tuple(filter(None, list(places[cause])[1:]))) for cause, fault in first.items()]


class InputError(ValueError):
    """Bad input.

    Attributes:
        faults: Every fault that was found, each with its `code`, `place`, `cause` and `remedy`.
        problems: The same, as sentences.
    """

    def __init__(
        self, code: Code, cause: str, remedy: str = "", place: Place | None = None, *settings: TableSetting
    ) -> None:
        super().__init__(code, cause)
        self.faults: tuple[Fault, ...] = (Fault(code, cause, remedy, place, settings),)

    @classmethod
    def of(cls, faults: Iterable[Fault]) -> Self:
        distinct = once_each(faults)
        error = cls(distinct[0].code, distinct[0].cause)
        error.faults = tuple(distinct)
        return error

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(map(str, self.faults))

    def __str__(self) -> str:
        return "\n".join(self.problems)


class Faults(list[Fault]):
    """Gathers faults, so that one run reports them all."""

    def add(self, code: Code, cause: str, remedy: str = "", place: Place | None = None) -> None:
        self.append(Fault(code, cause, remedy, place))

    @contextmanager
    def catching(self, place: Place | None = None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.extend(fault.at(place) for fault in error.faults)

    def raise_any(self) -> None:
        raise_any(self)


def raise_any(faults: list[Fault]) -> None:
    if faults:
        raise InputError.of(faults) from None


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Errors in the block are raised again with this place."""
    faults = Faults()
    with faults.catching(place):
        yield
    faults.raise_any()


def listing(names: Iterable[object], most: int = 12) -> str:
    words = [str(name) for name in names]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def nearest(word: str, choices: Iterable[str]) -> str | None:
    by_lower = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold(), by_lower, n=1, cutoff=0.6)
    return by_lower[near[0]] if near else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The remedy for an unknown word: the nearest choice, or else all of them."""
    choices = list(dict.fromkeys(choices))
    if near := nearest(word, choices):
        return f"Did you mean '{near}'?"
    return f"Choose from: {listing(choices, 24)}." if choices else "There are none to choose from."
