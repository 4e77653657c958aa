"""A difference between two runs."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Change:
    """`before` or `after` is None where the thing is absent."""

    what: str
    before: Any
    after: Any
