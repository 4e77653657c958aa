"""Which scenario and case are open, what is unsaved, and saving it."""

from collections.abc import Callable
from pathlib import PurePath

from nicegui import ui

from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import FIELD, Chooser, Redrawn, button, dialog, icon_button, note
from scenarios.files.document import BASE


class _SaveAsDialog:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.dialog, card = dialog("Save as another scenario")
        with card:
            note("It gets every case and your edits. The open scenario stays as it was last saved.")
            self.name = ui.input("Name").props(f"{FIELD} autofocus").classes("w-full").on("keydown.enter", self._save)
            self.replace = ui.checkbox("Replace a scenario of this name")
            self.refusal = note("", "bad").set_visibility(False)
            with ui.row().classes("buttons"):
                button("Save under this name", self._save, main=True)
                button("Close", self.dialog.close)

    async def _save(self) -> None:
        name = (self.name.value or "").strip()
        name = name if PurePath(name).suffix.lower() in (".yaml", ".yml") else f"{name}.yaml"
        if await self.tab.act(self.tab.session.save, name, self.replace.value):
            self.dialog.close()
        else:
            self.refusal.set_visibility(True).text = " ".join(map(self.tab.worded, self.tab.refusal))


def _confirm(question: str, answer: str, action: Callable[[], object]) -> None:
    own, card = dialog(question)
    with card, ui.row().classes("buttons"):
        button(answer, action, main=True).on_click(own.close)
        button("Close", own.close)


class ScenarioBar:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        session = tab.session
        self.scenario = Chooser("Scenario", lambda name: tab.act(session.open, name)).props("dark").classes("w-44")
        self.case = Chooser("Case", lambda name: tab.act(session.open, session.scenario, name)).props("dark")
        self.case.classes("w-40")
        ui.space()
        self.state = ui.button().props("flat no-caps no-wrap dense icon-right=arrow_drop_down").classes("save-state")
        with self.state, ui.menu(), ui.column().classes("edits"):
            self.edits = Redrawn()
            with ui.row().classes("buttons"):
                button("Save as…", lambda: _SaveAsDialog(tab)).props("v-close-popup")
                self.discard = button("Discard all edits", self._discard).props("v-close-popup")
        self.save = button("Save", lambda: tab.act(session.save), "save").props("color=white")

    def _discard(self) -> None:
        tab, scenario = self.tab, self.tab.session.scenario
        _confirm(
            f"Discard every unsaved edit of {scenario}?",
            "Discard",
            lambda: tab.act(tab.session.drafts.discard, scenario),
        )

    def show(self, scene: Scene | None) -> None:
        tab, session = self.tab, self.tab.session
        self.scenario.show({name: name for name in session.drafts.names()}, session.scenario)
        cases = (BASE, *(scene.inputs.draft.cases if scene else ()))
        self.case.show({name: name for name in cases}, session.case or BASE)
        edits = scene.inputs.edits if scene else []
        if edits:
            self.state.text = f"{len(edits)} unsaved {'edit' if len(edits) == 1 else 'edits'}"
        else:
            self.state.text = "Not readable" if scene is None else "Saved" if scene.inputs.saved else "New"
        self.state.props["text-color"] = "amber-5" if edits else "white"
        self.save.enabled = bool(edits)
        self.discard.visible = session.memory.work(session.scenario).draft is not None
        if self.edits.is_new(edits):
            with self.edits:
                for edit in edits:
                    with ui.row().classes("items-center no-wrap gap-1"):
                        icon_button(
                            "undo",
                            f"Undo {edit.text}",
                            lambda _, edit=edit: tab.act(lambda: session.drafts.undo(session.inputs(), edit)),
                        )
                        ui.label(edit.text)
