"""The workbench's page."""

import json
from typing import Any, Protocol
from urllib.parse import urlencode

from nicegui import events, ui

from coalblend.render.page import TEMPLATES
from coalblend.views.blocks import Text
from coalblend.workbench.screen.cases import CasesPanel
from coalblend.workbench.screen.fronts import FrontsPanel
from coalblend.workbench.screen.review import ReviewPanel
from coalblend.workbench.screen.runs import RunsPanel
from coalblend.workbench.screen.saving import ScenarioBar
from coalblend.workbench.screen.schedule import SchedulePanel
from coalblend.workbench.screen.settings import LimitsPanel, PlanPanel, SettingsPanel
from coalblend.workbench.screen.status import StatusBar
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.trial import TrialPanel
from coalblend.workbench.screen.widgets import button
from coalblend.workbench.screen.yard import YardPanel
from coalblend.workbench.state.session import Session
from coalblend.workbench.state.trial import Trial

POLL_SECONDS = 0.25
NARROW = 900  # pixels, under which the limits slide over the page


class Panel(Protocol):
    def __init__(self, tab: Tab) -> None: ...
    async def show(self, scene: Scene) -> Text | None:
        """Returns the verdict of what it shows."""


PANELS: dict[str, type[Panel]] = {
    "Yard": YardPanel,
    "Settings": SettingsPanel,
    "Plan": PlanPanel,
    "Try a blend": TrialPanel,
    "Cases": CasesPanel,
    "Fronts": FrontsPanel,
    "Schedule": SchedulePanel,
    "Review": ReviewPanel,
    "Runs": RunsPanel,
}
_PLANS_INPUTS = ("Yard", "Settings")  # pages that give the plan's verdict


def _asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


class Workbench:
    """One browser tab. Its address holds its scenario, case and page, so that reloading it changes nothing."""

    def __init__(self, session: Session, page: str | None) -> None:
        self.tab = Tab(session, self._draw, self._go_to)
        self.panels: dict[str, Any] = {}
        self.boxes: dict[str, ui.column] = {}
        self._address = ""
        ui.colors(primary="#0b5c8f")
        ui.add_head_html(f"<style>{_asset('blocks.css')}{_asset('workbench.css')}</style>")
        ui.add_head_html(f"<script>{_asset('workbench.js')}{_asset('charts.js')}</script>")
        with (
            ui.left_drawer(value=False)
            .props(f"show-if-above width=340 bordered breakpoint={NARROW}")
            .classes("side no-print") as self.side
        ):
            self.limits = LimitsPanel(self.tab)
        with ui.header().classes("top no-print"):
            with ui.row().classes("bar"):
                ui.button("Limits", icon="tune", on_click=self.side.toggle).props("flat dense no-caps color=white")
                self.bar = ScenarioBar(self.tab)
                button("Plan", self._plan, "play_arrow", main=True)
            with ui.tabs().props("no-caps dense align=left") as self.pages:
                for name in PANELS:
                    ui.tab(name)
        with ui.footer().classes("foot no-print"):
            self.status = StatusBar(self.tab)
        self.main = ui.element("div").classes("w-full")
        self.pages.value = page if page in PANELS else "Yard"
        self.pages.on_value_change(self.tab.redraw)
        ui.on("adopt", self._adopt)
        ui.timer(POLL_SECONDS, self._poll)

    def _panel(self, name: str) -> Any:
        """Each is made when it is first needed."""
        if name not in self.panels:
            with self.main, ui.column().classes("page").set_visibility(False) as self.boxes[name]:
                self.panels[name] = PANELS[name](self.tab)
        return self.panels[name]

    def _go_to(self, name: str) -> None:
        if name in PANELS:
            self.pages.value = name
        else:
            self.side.show()

    async def _poll(self) -> None:
        self.status.tick()
        await self.tab.follow()

    async def _plan(self) -> None:
        self._go_to("Plan")
        await self.tab.start(self._panel("Plan").study)

    async def _adopt(self, event: events.GenericEventArguments) -> None:
        """Only the blend is taken. It is scored on the inputs as they are now."""
        await self.tab.act(self.tab.session.try_blend, Trial(shares=event.args))
        self._go_to("Try a blend")

    async def _draw(self) -> None:
        scene, session, page = self.tab.scene, self.tab.session, str(self.pages.value)
        address = urlencode({"scenario": session.scenario, "case": session.case or "", "page": page})
        if address != self._address:
            self._address = address
            self.main.client.run_javascript(f"showAddress({json.dumps(address)})")
        self.bar.show(scene)
        self.status.show(scene)
        self.main.visible = self.limits.controls.box.visible = scene is not None
        verdict = None
        if scene:
            await self.limits.show(scene)
            verdict = await self._panel(page).show(scene)
            if verdict is None and page in _PLANS_INPUTS:
                verdict = await self._panel("Plan").show(scene)
            for name, box in self.boxes.items():
                box.visible = name == page
        self.status.say(verdict)
