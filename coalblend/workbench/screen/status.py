"""The foot of the page, which is always in view: questions, problems, progress and the verdict."""

from collections.abc import Sequence
from dataclasses import replace

from nicegui import ui

from coalblend.views.blocks import Text
from coalblend.wording.names import label
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import Redrawn, button, note
from coalblend.workbench.state.answers import Answer, answers_to, page_of
from coalblend.workbench.state.cells import cell_of
from fuels.errors import Fault, listing

SHOWN_FAULTS = 12


class StatusBar:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        with ui.element("div").classes("problems"):
            self.question = Redrawn()
            self.problems = Redrawn()
        with ui.row().classes("progress") as self.progress:
            self.message = ui.label()
            self.bar = ui.linear_progress(show_value=False, size="8px").props("instant-feedback")
            button("Cancel", tab.session.jobs.cancel).props("dense")
        self.progress.visible = False
        self.verdict = Redrawn().classes("verdict")

    def tick(self) -> None:
        job = self.tab.session.jobs.running
        self.progress.visible = job is not None
        self.verdict.visible = job is None
        if job:
            self.message.text = f"{job.study.title}: {'stopping' if job.cancel.is_set() else job.message}"
            self.bar.value = job.fraction or 0.0
            self.bar.props["indeterminate"] = job.fraction is None

    def _ask(self, scene: Scene) -> None:
        tab, typed = self.tab, []
        for own in scene.doubts:
            is_coal = own.coal in scene.reading.report.coals
            remark = cell_of(scene.inputs, scene.reading, own.coal, own.name).remark if is_coal else ""
            typed.append(f"{own.coal}, {label(own.name)} {own.value}{f' ({remark})' if remark else ''}")
        if self.question.is_new(typed) and typed:
            with self.question, ui.row().classes("say warn problem question"):
                ui.label(f"These were typed over an earlier sheet: {listing(typed, 20)}. Which values stand?")
                button("Use the sheet's", lambda: tab.act(tab.session.use_sheets_values), main=True)
                button("Keep the typed", lambda: tab.act(tab.session.keep_typed_values))

    def _fault(self, fault: Fault, answers: Sequence[Answer]) -> None:
        tab = self.tab
        with ui.row().classes("say bad problem"):
            is_question = answers and fault.settings
            ui.label(f"{tab.worded(replace(fault, settings=()))}:" if is_question else tab.worded(fault))
            for answer in answers:
                button(
                    answer.text, lambda _, answer=answer: tab.act(tab.session.edit, answer.key, answer.value), main=True
                )
            if not is_question and (page := page_of(fault)):
                button(f"Go to {page}", lambda: self._go_to_fault(page)).props("flat", remove="outline")

    async def _go_to_fault(self, page: str) -> None:
        self.tab.go_to(page)
        await self.tab.redraw()
        self.problems.client.run_javascript("showFault()")

    def _faults(self, scene: Scene | None) -> None:
        tab = self.tab
        faults = [*tab.refusal, *tab.unreadable, *(scene.faults if scene else ())]
        shown = list({tab.worded(own): own for own in faults}.values())
        answers = [answers_to(own, scene.inputs) if scene else [] for own in shown]
        if self.problems.is_new((shown, answers, tab.session.memory.notice)):
            with self.problems:
                if tab.session.memory.notice:
                    note(tab.session.memory.notice, "warn")
                for fault, own in zip(shown[:SHOWN_FAULTS], answers, strict=False):
                    self._fault(fault, own)
                if len(shown) > SHOWN_FAULTS:
                    note(f"And {len(shown) - SHOWN_FAULTS:,} more.", "bad")

    def show(self, scene: Scene | None) -> None:
        self._faults(scene)
        if scene:
            self._ask(scene)
        self.tick()

    def say(self, verdict: Text | None) -> None:
        if self.verdict.is_new(verdict) and verdict:
            with self.verdict:
                note(verdict.text, verdict.tone)
