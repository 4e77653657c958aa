"""The plan, and the settings that it rests on."""

from nicegui import ui

from coalblend.views.blocks import Text
from coalblend.workbench.screen.controls import Controls
from coalblend.workbench.screen.results import ResultBox
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import note
from coalblend.workbench.state import studies


class LimitsPanel:
    """At the side of every page."""

    def __init__(self, tab: Tab) -> None:
        self.scope = note("", "scope")
        self.controls = Controls(tab)

    async def show(self, scene: Scene) -> None:
        case = scene.inputs.case
        self.scope.text = f"Changes go into the case {case}. Its own settings have a blue edge."
        self.scope.visible = case is not None
        self.controls.show(scene.forms.side_panel())


class SettingsPanel:
    def __init__(self, tab: Tab) -> None:
        note("An empty field has its default, shown in grey. Figures may carry a unit, as in 23.5 MJ/kg.")
        self.controls = Controls(tab, folded=True)

    async def show(self, scene: Scene) -> None:
        self.controls.show(scene.forms.settings_page())


class PlanPanel:
    def __init__(self, tab: Tab) -> None:
        self.explain = ui.checkbox("Explain why, and list alternatives", value=True).props("dense").classes("no-print")
        self.result = ResultBox(tab, "plan", "Press Plan.")

    def study(self) -> studies.Study:
        return studies.plan(bool(self.explain.value))

    async def show(self, scene: Scene) -> Text | None:
        return self.result.show(scene)
