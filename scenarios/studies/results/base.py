"""What all results share: their JSON."""

import datetime as dt
import json
import math
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from pydantic import BaseModel

from fuels.errors import Key


def optional() -> Any:
    """A field that the JSON leaves out when it is None."""
    return field(default=None, metadata={"optional": True})


def to_plain(value: Any) -> Any:
    """Lists, dicts, text and finite numbers only."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, BaseModel):
        return value.model_dump()
    if not is_dataclass(value):
        return value
    plain = {}
    for own in fields(value):
        item = getattr(value, own.name)
        if own.metadata.get("inline"):
            plain.update(to_plain(item))
        elif not own.metadata.get("hidden") and (item is not None or not own.metadata.get("optional")):
            plain[own.name] = to_plain(item)
    return plain


@dataclass
class Setting:
    """A key of a scenario, and its value. None is a key that was removed."""

    key: Key
    value: Any


@dataclass(kw_only=True)
class Provenance:
    """What a result was made from, and when.

    `edits` are what the scenario's file does not hold, and `adjusted` the file's own changes to the sheet's values.
    A comparison has the `parts` that it compares.
    """

    scenario: str = ""
    case: str | None = None
    edits: list[Setting] = field(default_factory=list)
    are_edits_known: bool = True
    adjusted: list[Setting] = field(default_factory=list)
    parts: dict[str, Provenance] = field(default_factory=dict)
    made: str = field(default_factory=lambda: dt.datetime.now().strftime("%Y-%m-%d %H:%M"))

    @property
    def is_what_if(self) -> bool:
        return bool(self.case or self.edits)


class Result:
    """What a command returns. Its `provenance` is for reports, and is no part of the JSON."""

    provenance: Provenance | None = None

    def to_dict(self) -> Any:
        """The JSON, as lists and dicts."""
        return to_plain(self)

    def to_json(self) -> str:
        """What the command prints with `--json`."""
        return json.dumps(self.to_dict(), allow_nan=False)
