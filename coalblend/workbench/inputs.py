"""The panels that edit the scenario: limits and rules, and the yard."""

from typing import Any

from nicegui import events, ui

import coalblend
from coalblend.views.blocks import formatted, label, titled
from coalblend.views.choose import view_of
from coalblend.workbench.desk import Desk
from coalblend.workbench.session import State
from coalblend.workbench.widgets import draw
from fuels.grid import MAX_FILE_MB
from scenarios.document import TABLE_SUFFIXES

SHOWN_COALS = 40
SHOWN_PROPERTIES = ("gcv", "ncv", "moisture", "ash", "volatile_matter", "sulfur")


class LimitsPanel:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.box = desk, ui.column().classes("w-full gap-2")
        desk.after_load.append(self.redraw)

    def _limit(self, name: str, sides: Any) -> None:
        with self.rows:
            ui.label(titled(name, self.desk.report.units.get(name, ""))).classes("text-sm pt-2")
            for side in ("min", "max"):
                self.desk.fields.add(("limits", name, side), sides.get(side) if isinstance(sides, dict) else None, side)

    def redraw(self) -> None:
        keys, fields = self.desk.report.settings, self.desk.fields
        limits, blend, heat = (
            own if isinstance(own := keys.get(key), dict) else {} for key in ("limits", "blend", "heat")
        )
        with self.box.clear():
            ui.label("Limits").classes("font-semibold")
            self.rows = ui.grid(columns="1.1fr 1fr 1fr").classes("w-full gap-2 items-start")
            for name, sides in limits.items():
                self._limit(name, sides)
            others = {name: titled(name, unit) for name, unit in self.desk.report.units.items() if name not in limits}

            def add(event: events.ValueChangeEventArguments) -> None:
                if event.value:
                    self._limit(event.value, {})
                    del others[event.value]
                    chooser.set_options(others, value=None)

            chooser = (
                ui.select(others, label="Add a limit", on_change=add)
                .props("dense outlined options-dense")
                .classes("w-full")
            )
            ui.label("Rules").classes("font-semibold pt-2")
            with ui.grid(columns=2).classes("w-full gap-2 items-start"):
                fields.add(("heat", "amount"), heat.get("amount"), "Heat (GJ)")
                fields.add(("confidence",), keys.get("confidence", 0.9), "Confidence")
                fields.add(("blend", "max_coals"), blend.get("max_coals", 4), "Most coals")
                fields.add(("blend", "min_share"), blend.get("min_share", 5), "Least share (%)")


class YardPanel:
    def __init__(self, desk: Desk) -> None:
        self.desk, plant = desk, desk.session.plant
        with ui.row().classes("w-full items-start no-print"):
            upload = ui.upload(on_upload=self._uploaded, auto_upload=True, max_file_size=MAX_FILE_MB << 20).classes(
                "hidden"
            )
            upload.props["accept"] = ",".join(TABLE_SUFFIXES)
            upload.on_rejected(
                lambda: desk.complain([f"Load a sheet ({', '.join(TABLE_SUFFIXES)}) of at most {MAX_FILE_MB} MB."])
            )
            ui.button("Load a sheet", icon="upload").props("no-caps unelevated").on(
                "click", js_handler=f"() => getElement({upload.id}).$refs.qRef.pickFiles()"
            )
            self.chooser = (
                ui.select(plant.sheets(), label="or choose one in the folder")
                .props("dense outlined options-dense")
                .classes("w-64")
            )
            self.chooser.on_value_change(lambda event: self._use(event.value) if event.value else None)
            self.filter = ui.input("Find a coal", on_change=self._coals).props("dense outlined clearable debounce=200")
        self.upload, self.table, self.reading = (
            upload,
            ui.column().classes("w-full"),
            ui.column().classes("w-full gap-0"),
        )
        desk.after_load.append(self.redraw)

    async def _uploaded(self, event: events.UploadEventArguments) -> None:
        try:
            name = self.desk.session.plant.keep(event.file.name, await event.file.read())
        except coalblend.InputError as error:
            return self.desk.complain(error.problems)
        finally:
            self.upload.reset()
        self.chooser.set_options(self.desk.session.plant.sheets(), value=None)
        return await self._use(name)

    async def _use(self, name: str) -> None:
        """Edits of the old sheet's coals go, and so does anything said about how to read it."""
        session = self.desk.session
        sheet = {
            "file": str(session.plant.file(name, TABLE_SUFFIXES)),
            **dict.fromkeys(("sheet", "columns", "encoding", "decimal")),
        }
        session.state = State(
            None, {key: value for key, value in session.state.edits.items() if key != "adjust"} | {"coals": sheet}
        )
        await self.desk.load()

    def _coals(self) -> None:
        report, wanted, edits = (
            self.desk.report,
            (self.filter.value or "").casefold(),
            self.desk.session.state.edits.get("adjust", {}),
        )
        shown = [name for name in SHOWN_PROPERTIES if name in report.values]
        rows = [row for row, coal in enumerate(report.coals) if wanted in coal.casefold()]
        units = report.units | {"price": report.units.get("cost_per_t", "/t"), "stock": "t"}
        with (
            self.table.clear(),
            ui.grid(columns=f"1.3fr 1.2fr 1.2fr{' 1fr' * len(shown)}").classes(
                "w-full gap-x-3 gap-y-1 items-center yard"
            ),
        ):
            for name in ("coal", "price", "stock", *shown):
                ui.label(titled(name, units.get(name, ""))).classes(
                    "font-semibold text-sm self-end" + " text-right" * (name in shown)
                )
            for row in rows[:SHOWN_COALS]:
                coal = report.coals[row]
                with ui.row().classes("items-center no-wrap gap-0"):
                    ui.element("i").classes("swatch shrink-0").style(f"background: {self.desk.palette.colour(coal)}")
                    ui.label(coal)
                for name in ("price", "stock"):
                    value = report.values[name][row] if name in report.values else float("nan")
                    self.desk.fields.add(
                        ("adjust", coal, name),
                        edits.get(coal, {}).get(name, value if abs(value) < float("inf") else None),
                    )
                for name in shown:
                    ui.label(
                        formatted(
                            report.values[name][row], 0 if name in ("gcv", "ncv") else 2 if name == "sulfur" else 1
                        )
                    ).classes("text-right")
        if len(rows) > SHOWN_COALS:
            with self.table:
                ui.label(f"{SHOWN_COALS} of {len(rows):,} coals are shown. Find the others by name.").classes(
                    "say note"
                )

    def redraw(self) -> None:
        report, fields = self.desk.report, self.desk.fields
        self._coals()
        how = report.settings.get("coals", {})
        with self.reading.clear():
            ui.label("How the sheet was read").classes("text-lg font-semibold pt-4")
            draw(
                [block for block in view_of(report).blocks if getattr(block, "tone", "") not in ("bad", "good")],
                self.desk.palette,
            )
            with ui.row().classes("no-print items-start pt-2"):
                for key, text in (("sheet", "Sheet name"), ("encoding", "Encoding"), ("decimal", "Decimal mark")):
                    fields.add(("coals", key), how.get(key), text).classes("w-36")
                header = (
                    ui.select([column.header for column in report.columns], label="Read the column")
                    .props("dense outlined options-dense")
                    .classes("w-48")
                )
                meaning = ui.input("as", placeholder=f"ash % dry ({label('ash')}, on a dry basis)").props(
                    "dense outlined"
                )
                meaning.on(
                    "change",
                    lambda event: (
                        self.desk.edit(("coals", "columns", header.value), event.args or None) if header.value else None
                    ),
                )
