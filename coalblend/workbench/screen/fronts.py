"""Fronts of the open case, of other cases and of pinned inputs, in one chart."""

from collections.abc import Awaitable
from functools import partial
from typing import Any

from nicegui import ui

from coalblend.views.blocks import Text
from coalblend.workbench.screen.results import ResultBox
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import FIELD, Chooser, Redrawn, button
from coalblend.workbench.state import studies
from scenarios.files.document import BASE

TITLES = ("Objective", "Against", "And a third")


class FrontsPanel:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        with ui.row().classes("buttons"):
            self.objectives = [
                Chooser(title, self._choose, clearable=title == TITLES[2]).classes("w-44") for title in TITLES
            ]
            button("Find fronts", lambda: tab.start(self._study), "play_arrow", main=True)
        with ui.row().classes("buttons"):
            overlay = partial(tab.act, tab.session.choose, "overlaid")
            self.cases = Chooser("Overlay other cases", overlay, multiple=True).classes("w-56")
            self.name = ui.input("Name for these inputs").props(FIELD).classes("w-44")
            button("Pin", self._pin, "push_pin")
            self.pins = Redrawn().classes("contents")
        hint = "Pin the inputs and change them, or choose other cases. Each gets a front in one chart."
        self.result = ResultBox(tab, "fronts", hint)

    def _chosen(self) -> list[str]:
        return [own.value for own in self.objectives if own.value]

    def _choose(self, _: Any) -> Awaitable[bool]:
        return self.tab.act(self.tab.session.choose, "objectives", self._chosen())

    def _study(self) -> studies.Study:
        return studies.fronts(self._chosen(), list(self.cases.value), self.tab.session.pins())

    async def _pin(self) -> None:
        if await self.tab.act(self.tab.session.pin, self.name.value or ""):
            self.name.value = ""

    async def show(self, scene: Scene) -> Text | None:
        session, inputs = self.tab.session, scene.inputs
        chosen = session.choice("objectives") or scene.choices.usual_objectives
        for at, chooser in enumerate(self.objectives):
            chooser.show(scene.choices.figures, chosen[at] if at < len(chosen) else None)
        others = {name: name for name in (BASE, *inputs.draft.cases) if name != (inputs.case or BASE)}
        self.cases.show(others, [name for name in session.choice("overlaid") or () if name in others])
        if self.pins.is_new(list(session.pins())):
            with self.pins:
                for name in session.pins():
                    unpin = partial(self.tab.act, session.unpin, name)
                    ui.chip(name, icon="push_pin", removable=True).props("outline").on(
                        "remove", lambda unpin=unpin: unpin()
                    )
        return self.result.show(scene)
