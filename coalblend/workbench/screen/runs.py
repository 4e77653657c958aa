"""Earlier runs: opening one again, or several side by side."""

from collections.abc import Callable

from nicegui import ui

from coalblend.views.provenance import edits_text, report_of
from coalblend.workbench.screen.results import downloads, view_html
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import Redrawn, button, markup, note
from coalblend.workbench.state import runs
from scenarios.studies.results.base import Result

COLUMNS = ("Made", "Kind", "Scenario", "Case", "Edits", "Folder")


class RunsPanel:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.opened: Result | None = None
        plant = tab.session.plant
        columns = [{"name": name, "label": name, "field": name, "align": "left", "sortable": True} for name in COLUMNS]
        self.table = ui.table(columns=columns, rows=[], row_key="Folder", selection="multiple", pagination=8)
        self.table.props("dense flat bordered wrap-cells").classes("w-full runs no-print")
        self.table.props["no-data-label"] = "No runs yet. Press “Keep in Runs” on a result."
        self.table.on(
            "rowClick",
            lambda event: self._open(lambda: runs.reopened(plant, self._listed(event.args[1]))),
            [[], ["Folder"], None],
        )
        with ui.row().classes("buttons"):
            button(
                "Compare the ticked runs",
                lambda: self._open(lambda: runs.compared(plant, list(map(self._listed, self.table.selected)))),
            )
            note("Click a run to open it.").classes("inline")
        self.box = Redrawn().classes("result-run")

    def _listed(self, row: dict[str, str]) -> str:
        return next((own["Folder"] for own in self.table.rows if own["Folder"] == row["Folder"]), "")

    async def _open(self, result: Callable[[], Result]) -> None:
        await self.tab.act(lambda: setattr(self, "opened", result()))

    async def show(self, scene: Scene) -> None:
        rows = []
        for run in runs.listed_runs(self.tab.session.plant):
            own = run.provenance
            cells = own.made, run.kind, own.scenario, own.case or "base", edits_text(own), run.name
            rows.append(dict(zip(COLUMNS, cells, strict=True)))
        if rows != self.table.rows:
            self.table.rows = rows
        if self.box.is_new((self.opened, self.opened and self.opened.provenance)) and (result := self.opened):
            view = report_of(result)
            with self.box:
                note("This is on record as it was made, and does not follow today's inputs.", "warn")
                with ui.row().classes("buttons"):
                    downloads(self.tab, lambda: result, lambda: False, bool(view.order))
                markup(view_html(view, scene))
