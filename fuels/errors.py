"""The error that users see, and helpers to word it."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. Each of `problems` says where it is, what is wrong and how to mend it."""

    def __init__(self, *problems: str) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n".join(self.problems)


class Problems(list[str]):
    """Gathers faults, so that one run reports them all."""

    @contextmanager
    def catching(self, where: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.extend(f"{where}: {problem}" if where else problem for problem in error.problems)

    def raise_any(self) -> None:
        if self:
            raise InputError(*self)


def listing(names: Iterable[object], most: int = 12) -> str:
    words = [str(name) for name in names]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The sentence that follows "X is unknown": the nearest choice, or else all of them."""
    by_lower = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold(), by_lower, n=1, cutoff=0.6)
    if near:
        return f"Did you mean '{by_lower[near[0]]}'?"
    return f"Choose from: {listing(by_lower.values(), 24)}." if by_lower else "There are none to choose from."
