"""What the workbench keeps between sittings, in one file of the plant's folder."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, ValidationError

from coalblend.workbench.state.plant import Plant, Stamp, stamp
from coalblend.workbench.state.trial import Trial
from fuels.files import read_bytes, write_atomically, writing
from scenarios.files.layers import Layer

MAX_MB = 50


class Draft(BaseModel):
    """A scenario's keys as edited, and as its file held them when the edits began."""

    start: Layer
    written: Layer


class Pin(BaseModel):
    """All the keys of a scenario, so that a pin means the same after the scenario is saved."""

    case: str | None
    written: Layer


class Work(BaseModel):
    """On one scenario. `blends` are by case. `confirmed` has the sheet that each typed-over cell was meant for.

    `records` are the tables to review, which are no part of the scenario.
    """

    draft: Draft | None = None
    pins: dict[str, Pin] = {}
    blends: dict[str, Trial] = {}
    confirmed: dict[str, str] = {}
    records: Layer = {}


class Remembered(BaseModel):
    """`scenario` and `case` are those last opened, and `choices` the last made in controls that are no settings."""

    format_version: int = 1
    scenario: str | None = None
    case: str | None = None
    work: dict[str, Work] = {}
    choices: dict[str, str | list[str]] = {}


class Memory:
    """Every change is written at once. What another workbench writes to the same folder is read again."""

    def __init__(self, plant: Plant) -> None:
        self.plant = plant
        self.path = plant.folder / ".coalblend" / "workbench.json"
        self.notice = ""
        self._held = Remembered()
        self._stamp: Stamp = ()

    def read(self) -> Remembered:
        now = stamp(self.path)
        if now and now != self._stamp:
            try:
                with self.plant.confined():
                    self._held = Remembered.model_validate_json(read_bytes(self.path, MAX_MB))
            except ValidationError:
                self._set_aside()
            self._stamp = now
        return self._held

    def _set_aside(self) -> None:
        aside = self.path.with_stem(f"damaged-{dt.datetime.now():%Y-%m-%d_%H%M%S}")
        with writing(aside):
            self.path.rename(aside)
        self.notice = f"The file of drafts and pins was damaged. It is kept as .coalblend/{aside.name}."

    def work(self, scenario: str) -> Work:
        return self.read().work.get(scenario) or Work()

    @contextmanager
    def changing(self) -> Iterator[Remembered]:
        """If the folder cannot be written, the change still holds until the workbench stops."""
        changed = self.read().model_copy(deep=True)
        yield changed
        if changed != self._held:
            self._held = changed
            write_atomically(self.path, changed.model_dump_json(indent=1))
            self._stamp = stamp(self.path)

    @contextmanager
    def changing_work(self, scenario: str) -> Iterator[Work]:
        with self.changing() as remembered:
            yield remembered.work.setdefault(scenario, Work())
