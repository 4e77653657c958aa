"""The files that `--out` writes beside the JSON."""

from collections.abc import Sequence
from pathlib import Path

from coalblend.render.page import SIGNATURE, page_html
from coalblend.render.workbook import csv_text, workbook_bytes
from coalblend.views.charts import Palette
from coalblend.views.provenance import report_of
from fuels.errors import Code, InputError, Place
from fuels.files import read_bytes, write_atomically

PAGE, WORKBOOK, TABLE = "report.html", "report.xlsx", "result.csv"


def write_reports(folder: Path, result: object, coals: Sequence[str]) -> None:
    view = report_of(result)
    (folder / PAGE).write_text(page_html(view, Palette(coals)), encoding="utf-8")
    (folder / WORKBOOK).write_bytes(workbook_bytes(view))
    (folder / TABLE).write_text(csv_text(view), encoding="utf-8-sig", newline="")  # Excel needs the mark to see UTF-8


def write_page(path: Path, result: object) -> None:
    """Only an earlier page of the same title may be replaced."""
    view = report_of(result)
    marks = (SIGNATURE, f"<title>{view.title}<")
    if path.exists() and not all(mark.encode() in read_bytes(path, 100)[:1000] for mark in marks):
        cause = "already exists, and is not an earlier page of this kind."
        raise InputError(Code.CONFLICT, cause, "Choose another --out.", Place(str(path)))
    write_atomically(path, page_html(view, Palette(())))
