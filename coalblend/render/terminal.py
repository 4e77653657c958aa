"""Views and progress in the terminal."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as RichText
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from optimizer.options import Activity, Listener
lazy from coalblend.views.blocks import Table, Text, View

_STYLES = {"": "", "good": "green", "warn": "yellow", "bad": "bold red", "note": "dim", "total": "bold"}
QUIET_SECONDS = 0.7  # work shorter than this shows no progress
LOG_SECONDS = 10.0


def plain(text: str, tone: str = "") -> RichText:
    """Users' text is never markup, and its control characters never reach the terminal."""
    return RichText(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text), _STYLES[tone])


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, highlight=False)
    if not console.is_terminal:  # a file or a pipe has no edge to wrap at
        console.width = 200
    return console


def _table(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    shown = table.filled_columns()
    for at, numeric in shown:
        drawn.add_column(plain(table.columns[at].header), justify="right" if numeric else "left", overflow="fold")
    for row in range(len(table.rows)):
        drawn.add_row(*(plain(table.cell(row, at), table.tone(row)) for at, _ in shown))
    return drawn


def show(view: View) -> None:
    console, after_table = _console(), False
    soft_wrap = not console.is_terminal
    for number, block in enumerate(view.blocks):
        if isinstance(block, Table) and "screen" in block.places and block.rows:
            if number:
                console.print()
            console.print(plain(block.title, "total"))
            console.print(_table(block))
            if block.note:
                console.print(plain(block.note, "note"), soft_wrap=soft_wrap)
            after_table = True
        elif isinstance(block, Text) and "screen" in block.places and block.text:
            if after_table:
                console.print()
            console.print(plain(block.text, block.tone), soft_wrap=soft_wrap)
            after_table = False
    if view.heading and not view.heading.is_plain:
        console.print(plain(view.heading.text, "warn"), soft_wrap=soft_wrap)


def complain(*lines: str, tone: str = "bad") -> None:
    console = _console(stderr=True)
    for line in lines:
        console.print(plain(line, tone), soft_wrap=True)


@contextmanager
def progress() -> Iterator[Listener]:
    """A bar on a terminal. In a log, a line now and then."""
    began = time.monotonic()
    if not sys.stderr.isatty():
        due = began + LOG_SECONDS / 2

        def log(message: str, done: float | None) -> None:
            nonlocal due
            if message is Activity.COMPILING or time.monotonic() > due:
                due = time.monotonic() + LOG_SECONDS
                print(f"{message}{'' if done is None else f' ({done:.0%})'}...", file=sys.stderr, flush=True)

        yield log
        return

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=_console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=6)
    task = bar.add_task("", total=None)

    def update(message: str, done: float | None) -> None:
        bar.tasks[0].total = None if done is None else 1.0
        bar.update(task, description=message, completed=min(done or 0.0, 0.999))
        if time.monotonic() - began > QUIET_SECONDS or message is Activity.COMPILING:
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
