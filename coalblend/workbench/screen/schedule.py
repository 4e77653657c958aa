"""The schedule: its settings, its deliveries, and the morning's run."""

from nicegui import ui

from coalblend.views.blocks import Text
from coalblend.workbench.screen.controls import Controls
from coalblend.workbench.screen.results import ResultBox
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import FIELD, Redrawn, button, dialog, icon_button, note
from coalblend.workbench.state import studies
from coalblend.workbench.state.deliveries import Deliveries


class _DeliveriesDialog:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.table = Deliveries.of(tab.session.plant, tab.session.inputs().settings)
        self.dialog, card = dialog("Deliveries")
        with card.classes("wide"):
            note("Dates are like 2027-01-31. A cargo takes what it does not state from its coal.")
            if tab.session.case:
                note("This table is not the case's own. To ask about a late ship, use Schedule › Delays.", "warn")
            self.box = Redrawn().classes("scroll")
            self.refusal = note("", "bad").set_visibility(False)
            with ui.row().classes("buttons"):
                button(f"Save {self.table.path.name if self.table.path else 'the table'}", self._save, main=True)
                button("Add a delivery", self._add_row, "add")
                button("Add a column", self._add_column, "add")
                button("Close without saving", self.dialog.close)
        self._add_row()

    def _add_row(self) -> None:
        self.table.rows.append([""] * len(self.table.rows[0]))
        self._draw()

    def _add_column(self) -> None:
        for row in self.table.rows:
            row.append("")
        self._draw()

    def _remove(self, number: int) -> None:
        del self.table.rows[number]
        self._draw()

    def _draw(self) -> None:
        rows = self.table.rows
        with self.box.clear(), ui.element("div").classes("deliveries").style(f"--columns: {len(rows[0])}"):
            for number, row in enumerate(rows):
                for at, text in enumerate(row):
                    cell = ui.input(
                        value=text, on_change=lambda event, row=row, at=at: row.__setitem__(at, event.value)
                    )
                    cell.props(FIELD).classes("" if number else "font-bold")
                    cell.props["aria-label"] = f"Delivery {number}: {rows[0][at]}" if number else f"Header {at + 1}"
                remove = icon_button(
                    "close", f"Remove delivery {number}", lambda _, number=number: self._remove(number)
                )
                remove.classes("" if number else "invisible")

    async def _save(self) -> None:
        if await self.tab.act(self.table.save, self.tab.session):
            self.dialog.close()
        else:
            self.refusal.set_visibility(True).text = " ".join(map(self.tab.worded, self.tab.refusal))


class SchedulePanel:
    def __init__(self, tab: Tab) -> None:
        with ui.row().classes("buttons"):
            button("Run the morning's schedule", lambda: tab.start(studies.morning), "wb_twilight", main=True)
            button("Try the schedule", lambda: tab.start(studies.schedule), "play_arrow")
            button("Edit the deliveries", lambda: tab.act(_DeliveriesDialog, tab), "directions_boat")
        note("The morning's schedule starts today, says what changed since the last one, and is kept in Runs.")
        self.controls = Controls(tab, folded=True)
        hint = "Days, shifts, boilers and outages are set under Schedule, above. Earlier schedules are under Runs."
        self.result = ResultBox(tab, "schedule", hint)

    async def show(self, scene: Scene) -> Text | None:
        self.controls.show([scene.forms.of("schedule")])
        return self.result.show(scene)
