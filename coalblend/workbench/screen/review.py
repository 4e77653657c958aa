"""What was burnt, against the kept runs and the best blends."""

from functools import partial

from nicegui import ui

from coalblend.views.blocks import Text
from coalblend.workbench.screen.controls import Controls
from coalblend.workbench.screen.results import ResultBox
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import button, note, upload_button
from coalblend.workbench.state import studies


class ReviewPanel:
    def __init__(self, tab: Tab) -> None:
        with ui.row().classes("buttons"):
            button("Review the burns", lambda: tab.start(partial(studies.review, False)), "play_arrow", main=True)
            upload_button(tab, "Load a burn sheet", partial(tab.session.edit, ("burns", "file")))
            button("Calibrate the models", lambda: tab.start(partial(studies.review, True)), "tune")
        note("Calibrating saves new models beside the old. They count once you choose them under Settings › Models.")
        self.controls = Controls(tab, folded=True)
        hint = "A burn sheet has a date, the tonnes or shares of each coal, and any measured SOx, NOx or HT."
        self.result = ResultBox(tab, "review", hint)

    async def show(self, scene: Scene) -> Text | None:
        self.controls.show(scene.forms.review_page())
        return self.result.show(scene)
