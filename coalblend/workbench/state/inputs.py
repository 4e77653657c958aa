"""A scenario as it stands on screen at one moment, with its unsaved edits."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from coalblend.wording.settings import control_name, value_text
from coalblend.workbench.state.plant import Plant
from fuels.errors import Key
from scenarios.files.document import Document, draft_document
from scenarios.files.editing import ABSENT, Editor, differences, spelled_out, value_at
from scenarios.files.layers import Layer
from scenarios.files.saving import files_named, with_relative_paths

RECORDS = ("burns", "surveys")


@dataclass(frozen=True)
class Edit:
    """One difference from the saved file, in a case or in the base. With no `key`, the case itself is new or gone."""

    case: str | None
    key: Key
    before: Any
    after: Any

    @property
    def outcome(self) -> Any:
        if not self.key:
            return "removed" if self.after is ABSENT else "added"
        return None if self.after is ABSENT else self.after

    @property
    def text(self) -> str:
        if not self.key:
            return f"Case {self.case} {self.outcome}"
        unset = "as in the base" if self.case else "not set"
        before, after = (
            unset if own is ABSENT else value_text(self.key, own) or "none" for own in (self.before, self.after)
        )
        scope = f"Case {self.case}, " if self.case else ""
        return f"{scope}{control_name(self.key)}: {after} (saved: {before})"


@dataclass(frozen=True)
class Inputs:
    """`written` is what saving would put in the file, and `saved` what the file holds. Studies run on the first."""

    plant: Plant
    scenario: str
    case: str | None
    written: Layer
    saved: Layer
    records: Layer

    @property
    def path(self) -> Path:
        return self.plant.folder / self.scenario

    def in_case(self, case: str | None) -> Inputs:
        return replace(self, case=case)

    def editor(self) -> Editor:
        return Editor(self.written, self.path, self.case)

    def _opened(self, written: Layer) -> Document:
        with self.plant.confined():
            return draft_document(written, self.path)

    @cached_property
    def draft(self) -> Document:
        return self._opened(self.written)

    @cached_property
    def _on_file(self) -> Document:
        return self._opened(self.saved)

    def _shown(self, layer: Layer) -> Layer:
        return spelled_out(with_relative_paths(layer, self.plant.folder))

    @cached_property
    def settings(self) -> Layer:
        """Every key with the case applied, as the controls show it."""
        return self._shown(self.draft.layered(self.case))

    @cached_property
    def tables_to_review(self) -> Layer:
        """Until a burn sheet is chosen, it is the schedule's."""
        tables = {"burns": value_at(self.settings, ("schedule", "burns"))} | self.records
        return {name: {"file": own} if isinstance(own, str) else own for name, own in tables.items() if own}

    @property
    def controlled(self) -> Layer:
        """All that has a control."""
        return self.settings | self.tables_to_review

    def own(self, case: str | None) -> Layer:
        """The keys that the base or a case sets itself."""
        return self._shown(self.draft.cases[case] if case else self.draft.base)

    @cached_property
    def edits(self) -> list[Edit]:
        old, new = self._on_file, self.draft
        edits = [Edit(None, *own) for own in differences(self._shown(old.base), self.own(None))]
        edits += [Edit(None, *own) for own in differences(old.sweep, new.sweep, ("sweep",))]
        for case in old.cases | new.cases:
            before = self._shown(old.cases.get(case, {}))
            if case not in new.cases:
                edits.append(Edit(case, (), before, ABSENT))
                continue
            edits += [] if case in old.cases else [Edit(case, (), ABSENT, {})]
            edits += [Edit(case, *own) for own in differences(before, self.own(case))]
        return edits

    @cached_property
    def unsaved(self) -> dict[Key, Any]:
        """The settings of this case that would be otherwise without the edits."""
        before = self._on_file.layered(self.case if self.case in self._on_file.cases else None)
        return {key: None if own is ABSENT else own for key, _, own in differences(self._shown(before), self.settings)}

    def document(self, every_case: bool = False) -> Document:
        """For one study. It reads the tables anew, and knows which edits its reports have to name."""
        of_all = {("cases", own.case, *own.key) if own.case else own.key: own.outcome for own in self.edits}
        return replace(self._opened(self.written), edits=of_all if every_case else self.unsaved)

    @property
    def sheets(self) -> list[Path]:
        """The yard's."""
        return files_named(self.draft.layered(self.case).get("coals"))

    @property
    def files(self) -> list[Path]:
        return files_named([self.draft.base, *self.draft.cases.values()])

    def fingerprint(self) -> str:
        """Equal only while this case's keys, and the files that they name, are unchanged."""
        keys = self.draft.layered(self.case)
        return json.dumps([keys, list(map(self.plant.digest, files_named(keys)))], sort_keys=True)
