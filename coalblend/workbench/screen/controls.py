"""The tree of controls on the page. It is brought up to date in place, so that typing and focus are not disturbed."""

from collections.abc import Awaitable, Sequence
from typing import Any

from nicegui import ui

from coalblend.wording.settings import control_name
from coalblend.workbench.screen.tab import Tab
from coalblend.workbench.screen.widgets import Chooser, Entry, button, icon_button, note, upload_button
from coalblend.workbench.state.forms import Field, Group
from coalblend.workbench.state.plant import MODEL_SUFFIXES
from fuels.errors import Fault, Key
from scenarios.files.editing import ABSENT, value_at
from scenarios.files.tables import TABLE_SUFFIXES
from scenarios.files.yaml_text import fold

LONG_HINT = 24  # characters, past which a field is made wide


def _is_within(key: Key, outer: Key) -> bool:
    return bool(outer) and fold(key[: len(outer)]) == fold(outer)


class FieldControl:
    def __init__(self, tab: Tab, field: Field) -> None:
        self.tab = tab
        self.field = field
        name = control_name(field.key)
        is_wide = field.kind in ("names", "choice") or len(field.hint) > LONG_HINT
        self.input: Entry | Chooser | ui.checkbox
        with ui.element("div").classes(f"field {'wide' if is_wide else ''}") as self.box:
            if field.kind == "flag":
                self.input = ui.checkbox(field.title, on_change=lambda event: self._ticked(event.value)).props("dense")
            elif field.kind in ("choice", "names"):
                many = field.kind == "names"
                self.input = Chooser(
                    field.title, self._enter, multiple=many, clearable=not many, new_value_mode="add-unique"
                )
                self.input.props(add="use-chips" if many else None, remove="fill-input" if many else None)
            else:
                self.input = Entry(field.title, name, self._enter)
            self.input.props["aria-label"] = name
            if field.default and field.kind != "flag":
                self.input.props["placeholder"] = field.default
            if field.hint:
                ui.label(field.hint).classes("hint")
            if field.key[-1] == "file":
                suffixes = MODEL_SUFFIXES if field.key[-3:-2] == ("models",) else TABLE_SUFFIXES
                load = upload_button(tab, "Load a file", lambda kept: tab.session.edit(field.key, kept), suffixes)
                load.props("flat dense size=sm", remove="outline").props["aria-label"] = f"Load a file for {name}"

    def _enter(self, entered: Any) -> Awaitable[bool]:
        key = self.field.key
        self.tab.opened.update(key[:length] for length in range(2, len(key) + 1) if isinstance(key[length - 1], str))
        return self.tab.act(self.tab.session.edit, key, self.field.parsed(entered))

    def _ticked(self, value: bool | None) -> Awaitable[bool] | None:
        return self._enter(value) if value != self.field.value else None

    def show(self, field: Field) -> None:
        self.field = field
        if isinstance(self.input, Entry):
            self.input.show(field.text)
        elif isinstance(self.input, Chooser):
            self.input.show(field.options, field.value if field.kind == "names" else field.text or None)
        else:
            self.input.value = field.value
        scene = self.tab.scene
        assert scene
        inputs = scene.inputs
        marks = {
            "unsaved": any(
                _is_within(key, field.key) or (field.text and _is_within(field.key, key)) for key in inputs.unsaved
            ),
            "of-case": bool(inputs.case) and value_at(inputs.own(inputs.case), field.key, ABSENT) is not ABSENT,
            "at-fault": any(
                field.key == own.key or (field.text and _is_within(field.key, own.key)) for own in scene.faults
            ),
        }
        on, off = (" ".join(name for name, own in marks.items() if own is wanted) for wanted in (True, False))
        self.box.classes(add=on, remove=off)


class Controls:
    """Some controls side by side. Only those that come or go are made or deleted."""

    def __init__(self, tab: Tab, folded: bool = False) -> None:
        self.tab = tab
        self.folded = folded
        self.box = ui.element("div").classes("controls")
        self._members: dict[tuple[Key, str], Any] = {}

    def show(self, members: Sequence[Field | Group]) -> None:
        wanted = {(own.key, own.kind if isinstance(own, Field) else "group"): own for own in members}
        for gone in self._members.keys() - wanted.keys():
            self._members.pop(gone).box.delete()
        for at, (identity, own) in enumerate(wanted.items()):
            if identity not in self._members:
                with self.box:
                    made = (
                        FieldControl(self.tab, own)
                        if isinstance(own, Field)
                        else GroupControl(self.tab, own, self.folded)
                    )
                made.box.move(target_index=at)
                self._members[identity] = made
            self._members[identity].show(own)


class GroupControl:
    """A folded group draws its members when it is first opened. A new fault within it opens it."""

    def __init__(self, tab: Tab, group: Group, folded: bool) -> None:
        self.tab = tab
        self.group = group
        self._opened_for: list[Fault] = []
        name = control_name(group.key)
        self.box: ui.element
        if folded or group.is_folded:
            self.box = ui.expansion(group.title, on_value_change=lambda: self.show(self.group))
            self.box.props("dense switch-toggle-side duration=0").classes("group fold" if folded else "group more")
        else:
            self.box = ui.element("div").classes("group plain" if group.title else "group bare")
        with self.box:
            has_title = group.title and not isinstance(self.box, ui.expansion)
            self.title = ui.label().classes("title") if has_title else None
            self.remove = icon_button("delete_outline", f"Remove {name}", self._remove).classes("remove")
            if group.hint:
                note(group.hint)
            self.members = Controls(tab)
            self.adder = None
            if group.names is not None:
                self.adder = Chooser("Add", self._add, new_value_mode="add-unique")
                self.adder.classes("adder").props(remove="fill-input")
                self.adder.props.update({"aria-label": f"Add to {name}", "placeholder": "Choose, or type a name"})
            elif group.grows:
                add = button("Add", lambda: self._add(self._held()), "add").props("dense flat", remove="outline")
                add.props["aria-label"] = f"Add to {name}"

    def _held(self) -> int:
        held = value_at(self.tab.session.inputs().settings, self.group.key)
        return len(held) if isinstance(held, list) else 0

    async def _add(self, name: str | int | None) -> None:
        if name is None:
            return
        key = (*self.group.key, name)
        self.tab.opened.add(key)
        await (self.tab.act(self.tab.session.edit, key, {}) if key[-2] == "boilers" else self.tab.redraw())

    async def _remove(self) -> None:
        key = self.group.key
        outer = key[:-1] if isinstance(key[-1], int) else key  # the later items of a list move up
        self.tab.opened.difference_update([own for own in self.tab.opened if _is_within(own, outer)])
        await self.tab.act(self.tab.session.edit, key, None)

    def show(self, group: Group) -> None:
        self.group = group
        self.remove.visible = group.is_removable
        if self.title:
            self.title.text = group.title
        if isinstance(self.box, ui.expansion):
            scene = self.tab.scene
            assert scene
            filled = [own for own in group.fields if value_at(scene.inputs.controlled, own.key) is not None]
            self.box.text = f"{group.title} ({len(filled)} set)" if filled else group.title
            faults = [fault for fault in scene.faults if any(_is_within(own.key, fault.key) for own in filled)]
            if faults != self._opened_for:
                self._opened_for = faults
                self.box.value = self.box.value or bool(faults)
            if not self.box.value:
                return
        self.members.show(group.members)
        if self.adder:
            self.adder.show(group.names or {})
