"""Making what-if cases and sweeps, and planning them side by side."""

from collections.abc import Awaitable
from typing import Any

from nicegui import ui

from coalblend.views.blocks import Text
from coalblend.wording.settings import control_name, setting_text, swept_name
from coalblend.workbench.screen.results import ResultBox
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import FIELD, Chooser, Entry, Redrawn, button, heading, icon_button, note
from coalblend.workbench.state import studies
from coalblend.workbench.state.forms import figures_of
from scenarios.files.layers import leaves
from scenarios.files.parts import listed


class CasesPanel:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        with ui.row().classes("buttons"):
            button("Compare all cases", lambda: tab.start(studies.cases), "play_arrow", main=True)
            self.name = ui.input("Name of a new case").props(FIELD).classes("w-48").on("keydown.enter", self._add)
            button("Add the case", self._add, "add")
        note("While a case is open, whatever you change goes into that case. All else follows the base.")
        self.own = Redrawn()
        with ui.row().classes("buttons") as self.of_case:
            self.used = Chooser("Builds on", lambda names: tab.act(tab.session.build_on, names), multiple=True)
            self.used.classes("w-64")
            button("Remove the case", lambda: tab.act(self._remove), "delete_outline")
        with ui.expansion("Sweep").props("dense switch-toggle-side duration=0").classes("group fold") as self.sweep:
            note("The base is planned at every combination of these values. Write them like 350; 400; 450.")
            self.swept = Redrawn()
            self.adder = Chooser("Add a setting to sweep", self._sweep_too, with_input=True).classes("w-80")
            self.adder.props(remove="fill-input")
        self.entries: dict[str, Entry] = {}
        self.opened: list[str] = []
        self.result = ResultBox(tab, "cases", "Compare all cases to see each one's blend and cost against the base.")

    async def _add(self) -> None:
        if await self.tab.act(self.tab.session.add_case, self.name.value or ""):
            self.name.value = ""

    async def _sweep_too(self, key: Any) -> None:
        self.opened += [key] if key else []
        await self.tab.redraw()

    def _sweep_entry(self, key: str) -> Entry:
        name = swept_name(key)
        return Entry(name, f"Sweep {name}", lambda text: self._set_sweep(key, text)).classes("w-80 mb-2")

    def _set_sweep(self, key: str, text: str) -> Awaitable[bool]:
        session, values = self.tab.session, figures_of(text)
        self.opened = [own for own in self.opened if own != key]
        return self.tab.act(
            lambda: session.drafts.sweep(session.inputs(), key, [] if values is None else listed(values))
        )

    def _open_case(self, scene: Scene, case: str) -> None:
        tab, session, own = self.tab, self.tab.session, scene.inputs.own(case)
        heading(f"What {case} changes")
        changes = [(key, value) for key, value in leaves(own) if key != ("use",)]
        for key, value in changes:
            with ui.row().classes("items-center no-wrap gap-1"):
                icon_button(
                    "undo", f"As in the base: {control_name(key)}", lambda _, key=key: tab.act(session.as_in_base, key)
                )
                ui.label(setting_text(key, value))
        if not changes:
            note("Nothing of its own yet. Change a limit, a price or any other setting.")

    def _remove(self) -> None:
        inputs = self.tab.session.inputs()
        if inputs.case:
            self.tab.session.drafts.remove_case(inputs, inputs.case)

    async def show(self, scene: Scene) -> Text | None:
        inputs, sweep = scene.inputs, scene.inputs.draft.sweep
        if self.own.is_new((inputs.case, inputs.draft.cases)) and inputs.case:
            with self.own:
                self._open_case(scene, inputs.case)
        self.of_case.visible = inputs.case is not None
        others = {name: name for name in inputs.draft.cases if name != inputs.case}
        self.used.show(others, list(map(str, listed(inputs.own(inputs.case).get("use") or []))))
        keys = list(dict.fromkeys([*sweep, *self.opened]))
        if self.swept.is_new(keys):
            with self.swept:
                self.entries = {key: self._sweep_entry(key) for key in keys}
        for key, entry in self.entries.items():
            entry.show("; ".join(map(str, sweep.get(key, ()))))
        self.sweep.text = f"Sweep ({len(sweep)} set)" if sweep else "Sweep"
        self.adder.show({key: swept_name(key) for key in scene.forms.sweepable() if key not in keys})
        return self.result.show(scene)
