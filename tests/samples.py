"""Small sheets and models that several tests start from."""

import datetime as dt
import json
import shutil
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest

import coalblend
from fuels.ratio import Ratio
from fuels.sheets.reader import read_sheet
from fuels.sheets.source import Source
from optimizer.problem import Goal, Problem, Rules
from optimizer.quantities import Mixed
from surrogates.networks import Network
from surrogates.store import SHIPPED

HEADERS = ["Coal", "Price", "Stock", "GCV", "Moisture", "Ash", "Sulfur"]


ROWS = [
    ["Åsa", 118.5, 42000, 6500, 10, 12.5, 0.6],
    ["Borneo", 71, 6000, 5000, 26, 3, 0.2],
    ["Total Energy", 49, 55000, 4200, 35, 4, 0.3],
]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


CLEAN = text([HEADERS, *ROWS])


def read(tmp_path, content, **how):
    (tmp_path / "yard.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_sheet(Source(tmp_path / "yard.csv", **how), named_rows=True)


def assert_is_the_yard(sheet):
    assert sheet.texts("coal") == [row[0] for row in ROWS]
    np.testing.assert_allclose(
        np.transpose([sheet.values[header.lower()] for header in HEADERS[1:]]), [row[1:] for row in ROWS]
    )


ULTIMATE = {
    "coal": "A",
    "price": 90,
    "gcv": 6400,
    "moisture": 10,
    "ash": 11.3,
    "carbon": 65,
    "hydrogen": 4.2,
    "oxygen": 7.5,
    "nitrogen": 1.4,
    "sulfur": 0.6,
}


def alone(row, **keys):
    return coalblend.evaluate({"coals": pd.DataFrame([row]), **keys}, "A=100")


def random_network(random, inputs):
    sizes = [inputs, *random.integers(1, 40, random.integers(0, 5)), 1]
    return Network([(random.normal(0, (2 / a) ** 0.5, (b, a)), random.normal(0, 0.4, b)) for a, b in pairwise(sizes)])


def workbook(rows, title="Yard"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    return book, book.active


def saved(book, tmp_path):
    book.save(tmp_path / "yard.xlsx")
    return tmp_path / "yard.xlsx"


def written(tmp_path, content, name="yard.csv"):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return tmp_path / name


def values_of(coals, **keys):
    """Each property of a yard as a plan would take it, by coal."""
    report = coalblend.check({"coals": coals, **keys})
    assert report.errors == []
    return {name: dict(zip(report.coals, values, strict=True)) for name, values in report.values.items()}


def refusal(function, *arguments, **keys):
    """The one fault that a call is refused for."""
    with pytest.raises(coalblend.InputError) as error:
        function(*arguments, **keys)
    assert len(error.value.faults) == 1, str(error.value)
    return error.value.faults[0]


def mean(values):
    return Mixed("", "", Ratio.mean(np.array(values, float)))


def linear_problem(prices, limits=(), objectives=None):
    """Up to three coals in tenths."""
    count = len(prices)
    rules = Rules(steps=10, max_coals=3, low=np.zeros(count), high=np.ones(count), forced=np.zeros(count, bool))
    return Problem(
        tuple(f"C{number:02}" for number in range(count)),
        rules,
        tuple(limits),
        tuple(objectives or [Goal(mean(prices))]),
        mean(prices),
    )


def by_ash_type(tmp_path):
    """`usgs-ht` with margins as format version 1 has them: no bands, and one for each kind of ash."""
    folder = shutil.copytree(SHIPPED / "usgs-ht", tmp_path / "version-1")
    card = json.loads((folder / "card.json").read_text(encoding="utf-8"))

    def evenly(widest):
        return [{"count": 199, "ranks": list(range(199)), "errors": np.linspace(-widest, widest, 199).tolist()}]

    margins = {"relative": False, "samples": evenly(99), "lignitic": evenly(49.5), "risk_share": 0.5}
    (folder / "card.json").write_text(json.dumps(card | {"format_version": 1, "margins": margins}))
    return folder


START = dt.date(2027, 1, 4)


def day(number):
    return str(START + dt.timedelta(number))
