"""A scenario's file, and the edits that wait to be saved in it."""

from dataclasses import replace
from typing import Any

from coalblend.workbench.state.inputs import Edit, Inputs
from coalblend.workbench.state.memory import Draft, Memory
from coalblend.workbench.state.plant import SCENARIO_SUFFIXES
from fuels.errors import Code, Faults, InputError, listing, raise_any
from fuels.files import write_atomically
from fuels.words import name_key
from scenarios.files.document import BASE, read_scenario
from scenarios.files.editing import ABSENT, rebased
from scenarios.files.layers import Layer, usual_spelling
from scenarios.files.parts import listed
from scenarios.files.rewriting import rewritten


def _section(written: Layer, name: str) -> str:
    return next((key for key in written if usual_spelling(key) == name), name)


def _with_entry(written: Layer, section: str, name: str, value: Any) -> Layer:
    key = _section(written, section)
    entries = {own: item for own, item in ((written.get(key) or {}) | {name: value}).items() if item is not ABSENT}
    return {own: item for own, item in (written | {key: entries}).items() if own != key or entries}


class Drafts:
    """One draft for each scenario, which every browser tab shares. The file is read again each time it is asked for."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.plant = memory.plant

    def names(self) -> list[str]:
        unsaved = (name for name, work in self.memory.read().work.items() if work.draft)
        return sorted({*self.plant.scenarios(), *unsaved})

    def _on_file(self, scenario: str) -> tuple[str, Layer]:
        path, faults = self.plant.file(scenario, SCENARIO_SUFFIXES), Faults()
        if not path.exists():
            return "", {}
        with self.plant.confined():
            text, written, _ = read_scenario(path, faults)
        faults.raise_any()
        return text, written

    def inputs(self, scenario: str, case: str | None = None) -> Inputs:
        """Edits stand on top of whatever another program has since changed in the file."""
        _, saved = self._on_file(scenario)
        draft = self.memory.work(scenario).draft
        written = saved if draft is None else rebased(draft.start, draft.written, saved or draft.start)
        return Inputs(self.plant, scenario, case, written, saved, self.memory.work(scenario).records)

    def write(self, inputs: Inputs, written: Layer) -> None:
        edited = replace(inputs, written=written)
        for case in edited.draft.cases:  # cases that cannot be layered would leave no control to mend them with
            edited.draft.layered(case)
        with self.memory.changing_work(inputs.scenario) as work:
            start = inputs.saved or (work.draft.start if work.draft else {})
            work.draft = Draft(start=start, written=written) if edited.edits else None

    def discard(self, scenario: str) -> None:
        with self.memory.changing_work(scenario) as work:
            work.draft = None

    def undo(self, inputs: Inputs, edit: Edit) -> None:
        if edit.case and not edit.key:
            saved = (inputs.saved.get(_section(inputs.saved, "cases")) or {}).get(edit.case, ABSENT)
            self.write(inputs, _with_entry(inputs.written, "cases", edit.case, saved))
        elif edit.key[0] == "sweep":
            self.write(inputs, _with_entry(inputs.written, "sweep", str(edit.key[1]), edit.before))
        else:
            self.write(inputs, inputs.in_case(edit.case).editor().with_own(edit.key, edit.before))

    def add_case(self, inputs: Inputs, name: str) -> None:
        """It starts as a copy of the open case."""
        raise_any(list(inputs.draft.parsing_faults))
        if not name or not name.isprintable() or name_key(name) in map(name_key, (BASE, *inputs.draft.cases)):
            raise InputError(Code.CONFLICT, "Give the case a name that no other has.")
        self.write(inputs, _with_entry(inputs.written, "cases", name, inputs.own(inputs.case) if inputs.case else {}))

    def remove_case(self, inputs: Inputs, name: str) -> None:
        cases = inputs.draft.cases
        used = {case: [name_key(str(other)) for other in listed(own.get("use") or [])] for case, own in cases.items()}
        if users := [case for case in cases if name_key(name) in used[case]]:
            raise InputError(Code.CONFLICT, f"Other cases build on it: {listing(users)}.", "Change those first.")
        written = _with_entry(inputs.written, "cases", name, ABSENT)
        if name in replace(inputs, written=written).draft.cases:
            raise InputError(Code.CONFLICT, "This case comes from a scenario that this one extends.", "Open that one.")
        self.write(inputs, written)

    def sweep(self, inputs: Inputs, key: str, values: list[Any]) -> None:
        """With no values, the key is no longer swept."""
        raise_any(list(inputs.draft.parsing_faults))
        section = _section(inputs.written, "sweep")
        sweep = {own: item for own, item in (inputs.draft.sweep | {key: values}).items() if item}
        written = {own: item for own, item in inputs.written.items() if own != section}
        if sweep or replace(inputs, written=written).draft.sweep:
            written = inputs.written | {section: sweep or None}
        self.write(inputs, written)

    def save(self, scenario: str, name: str, overwrite: bool) -> None:
        """Into its own file or another, with every case and comment. Pins and blends go along."""
        path = self.plant.file(name, SCENARIO_SUFFIXES)
        if name != scenario and (path.exists() or name in self.names()) and not overwrite:
            raise InputError(Code.CONFLICT, "That scenario exists.", "Choose another name, or tick the box.")
        inputs = self.inputs(scenario)
        replace(inputs, scenario=name).draft.layered()  # it may not replace a file that it extends
        write_atomically(path, rewritten(self._on_file(scenario)[0], inputs.written))
        self.discard(scenario)
        with self.memory.changing() as remembered:
            remembered.work[name] = remembered.work[scenario].model_copy(deep=True)
