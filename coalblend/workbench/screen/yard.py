"""The yard: choosing its sheet, typing over its values, and seeing how it was read."""

from dataclasses import replace

from nicegui import ui

from coalblend.render.page import blocks_html
from coalblend.views.blocks import Block, Table, Text, label, titled
from coalblend.views.choose import view_of
from coalblend.wording.settings import in_plain_words
from coalblend.workbench.screen.controls import Controls
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import (
    FIELD,
    Chooser,
    Entry,
    Redrawn,
    button,
    heading,
    icon_button,
    markup,
    note,
    upload_button,
)
from coalblend.workbench.state.cells import Cell, cell_of, shown_columns, type_in
from coalblend.workbench.state.plant import is_open_elsewhere
from fuels.properties import COLUMNS

SHOWN_COALS = 25


def _in_plain_words(block: Block) -> Block:
    """A check is written for those who edit the file. Its first column holds the sheet's own headers."""
    if isinstance(block, Table):
        rows = [
            [header, *(label(own) if own in COLUMNS else in_plain_words(str(own)) for own in rest)]
            for header, *rest in block.rows
        ]
        return replace(block, rows=rows)
    return replace(block, text=in_plain_words(block.text)) if isinstance(block, Text) else block


class _CellControl:
    def __init__(self, tab: Tab, coal: str, name: str, title: str) -> None:
        with ui.element("div").classes("cell") as self.box:
            self.entry = Entry(None, f"{coal}: {title}", lambda text: tab.act(type_in, tab.session, coal, name, text))
            self.was = Redrawn().classes("was")
        self.back = lambda: icon_button(
            "undo", f"Back to the sheet's {title} of {coal}", lambda: tab.act(type_in, tab.session, coal, name, "")
        )

    def show(self, cell: Cell) -> None:
        self.entry.show(cell.text)
        self.box.classes(add="changed" if cell.remark else None, remove=None if cell.remark else "changed")
        if self.was.is_new((cell.remark, cell.is_typed)) and cell.remark:
            with self.was:
                ui.label(cell.remark)
                if cell.is_typed:
                    self.back()


class YardPanel:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        session = tab.session
        with ui.column().classes("w-full") as self.welcome:
            heading("Start with your own sheet")
            note("It needs a row for each coal, with its name, price and calorific value. Then set your limits.", "")
        with ui.row().classes("buttons"):
            upload_button(tab, "Load a sheet", session.choose_sheet, main=True)
            self.chooser = Chooser("Choose a sheet", lambda name: tab.act(session.choose_sheet, name)).classes("w-44")
            self.joiner = Chooser("Join a second sheet", lambda name: tab.act(session.join_sheet, name)).classes("w-44")
            self.filter = ui.input("Find a coal", on_change=tab.redraw).props(f"{FIELD} debounce=200").classes("w-40")
            self.example = button("Copy the example plant here", lambda: tab.act(session.copy_example))
        self.source = note("")
        self.source.props["title"] = str(session.plant.folder)
        self.in_excel = note("", "warn")
        self.table = Redrawn().classes("scroll")
        self.cells: dict[tuple[str, str], _CellControl] = {}
        self.rest = note("")
        self.controls = Controls(tab, folded=True)
        self.reading = markup()

    def _table(self, scene: Scene) -> None:
        report, wanted = scene.reading.report, (self.filter.value or "").casefold()
        coals = [coal for coal in report.coals if wanted in coal.casefold()]
        columns = shown_columns(scene.reading)
        self.rest.text = f"{SHOWN_COALS} of {len(coals):,} coals are shown. Find the others by name."
        self.rest.visible = len(coals) > SHOWN_COALS
        palette = scene.palette()
        if self.table.is_new((coals[:SHOWN_COALS], columns, report.not_on_offer)):
            self.cells = {}
            with self.table, ui.element("div").classes("yard").style(f"--columns: {len(columns)}"):
                for title in ("Coal", *(titled(name, unit) for name, unit in columns.items())) if coals else ():
                    ui.label(title).classes("head")
                for coal in coals[:SHOWN_COALS]:
                    with ui.element("div").classes("coal"):
                        ui.element("i").classes("swatch").style(f"background: {palette.colour(coal)}")
                        ui.label(f"{coal} (not on offer)" if coal in report.not_on_offer else coal)
                    for name in columns:
                        self.cells[coal, name] = _CellControl(self.tab, coal, name, titled(name, ""))
        for (coal, name), control in self.cells.items():
            control.show(cell_of(scene.inputs, scene.reading, coal, name))

    async def show(self, scene: Scene) -> None:
        sheets, report = scene.inputs.sheets, scene.reading.report
        for own in (self.joiner, self.filter, self.source, self.controls.box):
            own.visible = bool(sheets)
        self.welcome.visible = not sheets
        self.example.visible = not self.tab.session.drafts.names()
        for chooser in (self.chooser, self.joiner):
            chooser.show(scene.choices.sheets)
        names = " and ".join(sheet.name for sheet in sheets)
        self.source.text = (
            f"From {names} in the folder {self.tab.session.plant.folder.name}, as received. "
            "Type in a cell to change it here; the sheet stays as it is."
        )
        locked = " and ".join(sheet.name for sheet in sheets if is_open_elsewhere(sheet))
        self.in_excel.text = f"{locked} is open in a spreadsheet. Changes there count once they are saved."
        self.in_excel.visible = bool(locked)
        self._table(scene)
        self.controls.show(scene.forms.yard_page())
        blocks = [own for own in view_of(report).blocks if not (isinstance(own, Text) and own.tone in ("bad", "good"))]
        self.reading.content = blocks_html(list(map(_in_plain_words, blocks)), scene.palette())
