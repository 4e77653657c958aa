"""What the panels of one browser tab share: the session, the latest scene, and the way to act on them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coalblend.views.charts import Palette
from coalblend.wording.settings import fault_on_screen
from coalblend.workbench.state.choices import Choices
from coalblend.workbench.state.forms import Forms
from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.jobs import Job
from coalblend.workbench.state.overrides import Override
from coalblend.workbench.state.reading import Reading, read
from coalblend.workbench.state.session import Session
from coalblend.workbench.state.studies import Study
from fuels.errors import Fault, InputError, Key


@dataclass(frozen=True)
class Scene:
    """The state at one moment. `faults` are those of the reading, and of a study that failed on these inputs."""

    inputs: Inputs
    reading: Reading
    choices: Choices
    forms: Forms
    doubts: list[Override]
    faults: list[Fault]

    def palette(self) -> Palette:
        return Palette(self.reading.report.coals)


class Tab:
    """Panels never tell each other of a change. They act on the session, and `follow` draws what comes of it.

    With no `scene`, the scenario's file cannot be read, and `unreadable` says why. `awaited` is the job that this tab
    started, until its result has been brought into view.
    """

    def __init__(self, session: Session, draw: Callable[[], Awaitable[None]], go_to: Callable[[str], None]) -> None:
        self.session = session
        self.go_to = go_to
        self.scene: Scene | None = None
        self.unreadable: tuple[Fault, ...] = ()
        self.refusal: tuple[Fault, ...] = ()
        self.opened: set[Key] = set()
        self.awaited: Job | None = None
        self._draw = draw
        self._drawn: Any = None
        self._acts = 0
        self._files: list[Path] = []
        self._readings: tuple[Any, Reading] = None, Reading()
        self._is_following = False

    def worded(self, fault: Fault) -> str:
        return fault_on_screen(fault, self.session.scenario)

    async def act(self, action: Callable[..., Any], *arguments: Any) -> bool:
        """Whether it was done. If not, the reason stays in view until the next action."""
        refusal: tuple[Fault, ...] = ()
        try:
            action(*arguments)
        except InputError as error:
            refusal = error.faults
        self.refusal = refusal
        await self.redraw()
        return not refusal

    async def start(self, study: Callable[[], Study]) -> bool:
        def begin() -> None:
            self.awaited = self.session.start(study())

        return await self.act(begin)

    async def redraw(self) -> None:
        self._acts += 1
        await self.follow()

    def _moment(self) -> Any:
        return self._acts, self.session.moment(self._files)

    async def follow(self) -> None:
        """Draws the newest state only. One that passes while it is being read is skipped."""
        if self._is_following:
            return
        self._is_following = True
        try:
            while (moment := self._moment()) != self._drawn:
                await self._look()
                if moment == self._moment():
                    self._drawn = moment
                    await self._draw()
        finally:
            self._is_following = False

    async def _look(self) -> None:
        try:
            inputs, doubts = self.session.inputs(), self.session.doubts()
            self._files = inputs.files
            made_from = inputs.scenario, inputs.case, inputs.written, self.session.plant.stamps(self._files)
            if made_from != self._readings[0]:
                self._readings = made_from, await asyncio.to_thread(read, inputs)
        except InputError as error:
            self.scene = None
            self.unreadable = error.faults
            return
        if self.scene and (self.scene.inputs.scenario, self.scene.inputs.case) != (inputs.scenario, inputs.case):
            self.opened.clear()
        reading = self._readings[1]
        choices = Choices(inputs, reading)
        faults = [*reading.report.faults, *reading.schedule_faults, *self.session.jobs.faults_on(inputs)]
        forms = Forms(inputs.controlled, choices, self.opened)
        self.scene = Scene(inputs, reading, choices, forms, doubts, faults)
        self.unreadable = ()
