"""Setting shares by hand, with the predictions following."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from nicegui import ui

from coalblend.render.page import blocks_html
from coalblend.views.blocks import Block, Chart, Table, Text
from coalblend.views.provenance import report_of
from coalblend.workbench.screen.results import downloads, verdict_of, view_html
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import Chooser, Entry, Redrawn, button, icon_button, markup
from coalblend.workbench.state.studies import scored
from coalblend.workbench.state.trial import Trial
from fuels.errors import InputError
from scenarios.studies.results.base import Result

FINEST_STEP = 0.1  # of a slider, where shares are continuous


class _Row:
    def __init__(self, panel: TrialPanel, coal: str, colour: str) -> None:
        ui.label(coal)
        self.slider = ui.slider(min=0, max=100, step=panel.step).style(f"--q-primary: {colour}")
        self.slider.props["aria-label"] = f"Slide {coal}"
        self.slider.on(
            "update:model-value",
            lambda event: panel.change(lambda own: own.moved(coal, _on_step(event.args, panel.step), panel.step)),
            throttle=0.05,
        )
        self.entry = Entry(
            None, f"Share of {coal}", lambda text: panel.change(lambda own: own.typed(coal, text, panel.step))
        )
        self.entry.props("suffix=%")
        self.lock = icon_button(
            "", f"Lock {coal}", lambda: panel.change(lambda own: own.with_lock(coal, coal not in own.locked))
        )
        icon_button("close", f"Remove {coal}", lambda: panel.change(lambda own: own.without(coal, panel.step)))


def _on_step(share: float, step: float) -> float:
    return round(round(share / step) * step, 10)


class TrialPanel:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.step = 1.0
        self.result: Result | None = None
        self.box = Redrawn().classes("shares no-print")
        self.rows: dict[str, _Row] = {}
        with ui.row().classes("buttons"):
            self.adder = Chooser("Add a coal", self._add, with_input=True).classes("w-44").props(remove="fill-input")
            self.reset = button("Start from the plan", lambda: tab.act(tab.session.try_blend, None), "restart_alt")
            with ui.row().classes("contents") as self.buttons:
                downloads(tab, self._result, lambda: False, has_order=True)
        self.figures = markup().classes("result-blend")

    def _result(self) -> Result:
        assert self.result
        return self.result

    def change(self, changed: Callable[[Trial], Trial]) -> Awaitable[bool]:
        session = self.tab.session
        return self.tab.act(lambda: session.try_blend(changed(session.trial(session.inputs()))))

    async def _add(self, coal: Any) -> None:
        if coal:
            await self.change(lambda own: own.with_coal(coal))

    def _shares(self, scene: Scene, trial: Trial) -> None:
        steps = scene.reading.report.steps
        self.step = 100 / steps if steps else FINEST_STEP
        if self.box.is_new((list(trial.shares), self.step)):
            palette = scene.palette()
            with self.box:
                self.rows = {coal: _Row(self, coal, palette.colour(coal)) for coal in trial.shares}
        for coal, row in self.rows.items():
            row.slider.value = trial.shares[coal]
            row.entry.show(f"{trial.shares[coal]:.5g}")
            row.lock.icon = "lock" if coal in trial.locked else "lock_open"
            row.lock.props["aria-pressed"] = str(coal in trial.locked).lower()

    async def show(self, scene: Scene) -> Text | None:
        session = self.tab.session
        trial = session.trial(scene.inputs)
        self._shares(scene, trial)
        self.adder.show({coal: coal for coal in scene.choices.coals if coal not in trial.shares})
        self.reset.visible = session.jobs.last("plan", scene.inputs) is not None
        messages = [Text("Add coals, press Plan, or click a point of a front.", "note")]
        result = None
        if scene.doubts:
            messages = [Text("First answer the question below.", "warn")]
        elif trial.shares:
            try:
                result = await asyncio.to_thread(scored, scene.inputs, trial)
            except InputError as error:
                messages = [Text(self.tab.worded(fault), "bad") for fault in error.faults]
        self.result = result
        self.buttons.visible = result is not None
        if result is None:
            self.figures.content = blocks_html(messages, scene.palette())
            return messages[0] if messages[0].tone == "bad" else None
        # Charts would flicker as the shares move, and the sliders already show the order.
        view = report_of(result)
        blocks: list[Block] = [own for own in view.blocks if not isinstance(own, Chart)]
        blocks.sort(key=lambda own: isinstance(own, Table) and own.order)
        self.figures.content = view_html(replace(view, blocks=blocks), scene)
        return verdict_of("This blend", view)
