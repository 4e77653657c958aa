"""A result on the page, with its downloads."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from nicegui import ui

from coalblend.render.page import blocks_html, order_html, page_html
from coalblend.render.workbook import csv_text, workbook_bytes
from coalblend.views.blocks import Block, Chart, Text, View
from coalblend.views.provenance import report_of
from coalblend.workbench.screen.tab import Scene, Tab
from coalblend.workbench.screen.widgets import Redrawn, button, markup, note
from coalblend.workbench.state import keeping
from coalblend.workbench.state.jobs import Job
from coalblend.workbench.state.studies import Kind
from scenarios.studies.results.base import Provenance, Result

STALE = "Out of date: the inputs have changed since this was worked out."


def file_name(view: View, made: Provenance) -> str:
    parts = [view.title, PurePath(made.scenario).stem, " ".join(made.parts or [made.case or "base"])]
    parts += ["edited" if made.edits else "", made.made.replace(":", "")]
    return "_".join(re.sub(r"\W+", "-", part).strip("-")[:40] for part in parts if part)


def _on_screen(block: Block) -> Block:
    return replace(block, note=block.live_note) if isinstance(block, Chart) and block.live_note else block


def view_html(view: View, scene: Scene) -> str:
    return blocks_html(list(map(_on_screen, view.blocks)), scene.palette(), view.heading)


def downloads(tab: Tab, result: Callable[[], Result], is_stale: Callable[[], bool], has_order: bool) -> None:
    """What is out of date says so on paper too."""

    def view() -> View:
        own = report_of(result())
        return replace(own, blocks=[Text(STALE, "bad"), *own.blocks]) if is_stale() else own

    def download(suffix: str) -> None:
        assert tab.scene
        own, palette = view(), tab.scene.palette()
        contents = {
            "html": lambda: page_html(own, palette).encode(),
            "xlsx": lambda: workbook_bytes(own),
            "csv": lambda: csv_text(own).encode("utf-8-sig"),
        }
        ui.download.content(contents[suffix](), f"{file_name(own, result().provenance or Provenance())}.{suffix}")

    def print_order() -> None:
        assert tab.scene
        ui.run_javascript(f"printPage({json.dumps(order_html(view(), tab.scene.palette()))})")

    if has_order:
        button("Print the order", print_order, "print")
    for text, suffix in (("Report", "html"), ("Workbook", "xlsx"), ("CSV", "csv")):
        button(text, lambda _, suffix=suffix: download(suffix), "download")


def verdict_of(title: str, view: View) -> Text:
    first = next(block for block in view.blocks if isinstance(block, Text))
    return Text(f"{title}: {first.text}", first.tone if first.tone in ("warn", "bad") else "good")


class ResultBox:
    """The last result of one kind in the open case."""

    def __init__(self, tab: Tab, kind: Kind, hint: str) -> None:
        self.tab = tab
        self.kind = kind
        self.hint = hint
        self.stale = note(STALE, "bad stale").set_visibility(False)
        self.box = Redrawn().classes(f"result-{kind}")
        self.keep: ui.button | None = None
        self.verdict: Text | None = None

    def show(self, scene: Scene) -> Text | None:
        """Returns the verdict."""
        job = self.tab.session.jobs.last(self.kind, scene.inputs)
        is_stale = bool(job and job.is_stale(scene.inputs))
        self.stale.visible = is_stale
        self.box.classes(add="faded" if is_stale else None, remove=None if is_stale else "faded")
        if self.box.is_new((job, job and job.result and job.result.provenance)):
            with self.box:
                self._draw(job, scene)
        if job and job is self.tab.awaited:
            self.tab.awaited = None
            self.box.client.run_javascript(f"showResult({self.box.id})")
        if job and self.keep:
            self.keep.text = f"Kept in {job.kept_as}" if job.kept_as else "Keep in Runs"
            self.keep.enabled = not is_stale and not job.kept_as
        return (
            Text(f"{job.study.title}: out of date, since the inputs have changed.", "warn")
            if job and is_stale
            else self.verdict
        )

    def _draw(self, job: Job | None, scene: Scene) -> None:
        self.keep = self.verdict = None
        if job is None or (result := job.result) is None:
            note(self.hint)
            return
        view = report_of(result)
        self.verdict = verdict_of(job.study.title, view)
        with ui.row().classes("buttons"):
            downloads(self.tab, lambda: result, lambda: self.stale.visible, bool(view.order))
            if job.study.command:
                self.keep = button(
                    "", lambda: self.tab.act(lambda: keeping.keep(job, self.tab.session.inputs())), "archive"
                )
        markup(view_html(view, scene))
