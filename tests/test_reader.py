"""Sheets as planners keep them."""

import datetime as dt
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coalblend
from fuels.dates import read_times
from fuels.headings import understand
from fuels.reader import read_sheet
from fuels.sheet import ColumnMap, Source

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


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " | "),
        "sep=;\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("42000", "42.000").replace("6500", "6.500"),
        CLEAN.encode("utf-8-sig"),
        pytest.param(CLEAN + ",,,,,,\r\n" * 1_048_570, id="a million empty rows"),
        CLEAN.replace(HEADERS[3], "gcv ").replace("Ash", "ASH").replace("Sulfur", "Sulphur"),
        "Yard report, week 1\n\nDate:,2027-01-04\n"
        + CLEAN.replace("\n", "\n,,,\n")
        + "Total,,103000\nNote: prices exclude tax, duty and freight\n",
        CLEAN + "\nUnit,Least GCV,Most ash\n1,4800,12\n",
        text([["", *row] for row in [HEADERS, ["", "USD/t", "t", "kcal/kg", "%", "%", "%"], *ROWS]]),
        CLEAN.replace("118.5", "$118.50")
        .replace("42000", '"42,000 t"')
        .replace("12.5", "12.5%")
        .replace("0.2", "<0.2"),
        text(
            [
                ["Certificate of analysis"],
                *zip(
                    ["Parameter", *HEADERS[1:]],
                    ["Unit", "USD/t", "t", "kcal/kg", "%", "%", "%"],
                    ["Method", *["ISO 17246"] * 6],
                    *ROWS,
                    strict=True,
                ),
            ]
        ),
    ],
)
def test_untidy_text_reads_like_clean(tmp_path, content):
    assert_is_the_yard(read(tmp_path, content))


@pytest.mark.parametrize(
    ("encoding", "headers", "name"),
    [
        ("gbk", "煤种,单价,库存,收到基高位发热量,全水分,灰分,硫分", "神华混煤"),
        ("cp949", "탄종,단가,재고량,고위발열량,전수분,회분,유황분", "호주탄"),
        ("cp1250", "Węgiel,Cena,Zapas,Ciepło spalania,Wilgoć,Popiół,Siarka", "Śląsk"),
        ("cp1252", "Batubara,Harga,Stok,GAR,Kadar air,Abu,Belerang", "Cerrejón"),
    ],
)
def test_languages_and_their_encodings(tmp_path, encoding, headers, name):
    content = f"{headers}\n{name},118,42000,6500,10,12,0.6\n".encode(encoding)
    for sheet in (read(tmp_path, content), read(tmp_path, content, encoding=encoding)):
        assert (sheet.texts("coal"), [sheet.values[own.lower()][0] for own in HEADERS[1:]]) == (
            [name],
            [118, 42000, 6500, 10, 12, 0.6],
        )


@pytest.mark.parametrize(
    ("header", "meaning"),
    [
        ("TM", "moisture"), ("IM (adb)", "inherent_moisture ad"), ("Mad", "inherent_moisture"), ("Mt", "moisture"),
        ("FC", "fixed_carbon"), ("TS (%, db)", "sulfur % dry"), ("St,d", "sulfur dry"), ("Aad", "ash ad"),
        ("Vdaf", "volatile_matter daf"), ("GAR", "gcv ar"), ("CV (NAR) kcal/kg", "ncv kcal/kg ar"), ("ADB", "gcv ad"),
        ("Qnet,ar (MJ/kg)", "ncv MJ/kg ar"), ("Qir [kJ/kg]", "ncv kJ/kg ar"), ("SiO₂ in ash", "sio2"), ("ST (°F)", "st degF"),
        ("Hemisphere temp, C", "ht degC"), ("Price FOB US$/MT", "price /t"), ("干燥无灰基挥发分", "volatile_matter daf"),
        ("Wartość opałowa", "ncv"), ("Stock ('000 t)", "stock kt"), ("Ca", ""), ("Ash (max)", ""), ("GCV (therm/t)", ""),
    ],
)  # fmt: skip
def test_trade_headers(header, meaning):
    heading = understand(header)
    assert " ".join(filter(None, [heading.name, heading.unit.text, heading.basis] if heading.name else [])) == meaning


def test_workbook_with_percent_formats_and_a_second_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Prepared by the fuel desk"])
    page = book.create_sheet("Stock")
    for row in [HEADERS, *([*row[:4], *(value / 100 for value in row[4:])] for row in ROWS)]:
        page.append(row)
    for cell in (cell for row in page["E2:G4"] for cell in row):
        cell.number_format = "0.0%"
    book.save(tmp_path / "yard.xlsx")
    assert_is_the_yard(read_sheet(Source(tmp_path / "yard.xlsx")))
    book.copy_worksheet(page)
    book.save(tmp_path / "yard.xlsx")
    with pytest.raises(coalblend.InputError, match="Several sheets"):
        read_sheet(Source(tmp_path / "yard.xlsx"))
    assert_is_the_yard(read_sheet(Source(tmp_path / "yard.xlsx", sheet="stock")))


def test_open_document_spreadsheet(tmp_path):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [HEADERS, *ROWS])
    with zipfile.ZipFile(tmp_path / "yard.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><office:body><office:spreadsheet><table:table table:name="Yard">{rows}</table:table></office:spreadsheet></office:body></office:document-content>',
        )
    assert_is_the_yard(read_sheet(Source(tmp_path / "yard.ods")))


def test_a_basis_above_the_headers_and_a_mapping(tmp_path):
    sheet = read(
        tmp_path,
        ",As received,Dry basis,\nCoal,TM,Ash,Odd name\nA,20,10,9000\n",
        columns={"Odd name": ColumnMap("gcv", "Btu/lb", "ar")},
    )
    assert (sheet.values["ash"][0], sheet.values["gcv"][0]) == pytest.approx((8, 5000))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("coal;price;gcv\nA;6.500;6500\n", "row 2 .A.: '6.500'.*ambiguous.*decimal"),
        (CLEAN.replace("GCV", "CV"), "gross or net"),
        (CLEAN.replace("GCV", "GVC"), "'GVC'.*Did you mean `gcv`"),
        (CLEAN.replace("Stock", "Stokc"), "Did you mean `stock`"),
        (CLEAN.replace("6500", "27.2"), "row 2.*impossible.*MJ/kg"),
        (CLEAN.replace("5000", "9000"), "row 3.*dry and ash-free"),
        (CLEAN.replace("118.5", "$118").replace(",71,", ",€71,"), "mixed currencies"),
        (CLEAN.replace("Borneo", "åsa"), "row 3.*duplicate"),
        (CLEAN.replace("Borneo", "Borneo, East"), "row 3.*8 values.*7 headers"),
        (CLEAN.replace(",71,", ",n/a,"), r"row 3 \(Borneo\).*`price` is missing.*exclude"),
        (CLEAN.replace(",71,", ",7l,"), "row 3.*'7l'.*not a number"),
        (CLEAN.replace("Ash", "Ash (adb)"), "needs `inherent_moisture`"),
        (text([HEADERS, *([*row[:5], row[5] / 100, row[6]] for row in ROWS)]), "looks like a fraction"),
        ("", "no table"),
    ],
)
def test_doubt_stops_the_plan_and_names_the_cause(tmp_path, content, cause):
    (tmp_path / "yard.csv").write_text(content, encoding="utf-8")
    with pytest.raises(coalblend.InputError, match=cause):
        coalblend.plan(tmp_path / "yard.csv", set={"limits.ash.max": 20})


def test_a_fault_that_the_plan_does_not_use_is_only_a_warning(tmp_path):
    (tmp_path / "yard.csv").write_text(CLEAN.replace("0.2", "250").replace(",49,", ",-,"), encoding="utf-8")
    plan = coalblend.plan(tmp_path / "yard.csv", set={"blend.exclude": "total energy"})
    assert (plan.shares, "sulfur" in plan.properties) == ({"Borneo": 100}, False)
    assert any("`sulfur` of 250" in warning for warning in plan.warnings)


@pytest.mark.parametrize(
    "cell",
    [
        "2027-01-13",
        "2027/1/13",
        "13.01.2027",
        "13/01/27",
        "1/13/2027",
        "13 Jan 2027",
        "January 13th, 2027",
        "Wed 13-Jan-27",
        "2027年1月13日",
        20270113,
        46400.0,
        dt.date(2027, 1, 13),
        "2027-01-13T00:00:00Z",
        "1/13/2027 12:00 AM",
    ],
)
def test_date_spellings(cell):
    assert read_times([cell], str)[0] == np.datetime64("2027-01-13")


def test_day_and_month_are_never_guessed():
    with pytest.raises(coalblend.InputError, match="day first or month first"):
        read_times(["01/02/2027", "03/02/2027"], str)
    assert str(read_times(["01/02/2027", "13/02/2027"], str)[0]).startswith("2027-02-01")
    assert str(read_times(["01/02/2027"], str, "month-first")[0]).startswith("2027-01-02")


def test_input_past_the_limits_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(101 << 20)
    (tmp_path / "long.csv").write_text("a,1\n" * 2_000_001)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "stray.xlsx")
    for name in ("huge.csv", "long.csv", "stray.xlsx"):
        with pytest.raises(coalblend.InputError, match="over the limit"):
            read_sheet(Source(tmp_path / name))


DAMAGE = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 12),
        st.sampled_from([*(c.encode() for c in '\n,;"%-0.:[]{}&*\t é'), b"\0", b"\xff", b"1e999", b"", b"null", b"  "]),
    ),
    min_size=1,
    max_size=5,
)


def damaged(content, damage):
    for place, length, insert in damage:
        at = int(place * len(content))
        content = content[:at] + insert + content[at + length :]
    return content


@pytest.mark.parametrize("name", ["yard.csv", "yard.xlsx", "scenario.yaml"])
@given(damage=DAMAGE)
@settings(max_examples=120)
def test_damaged_files_give_a_result_or_a_clear_error(plant, name, damage):
    path, original = plant.parent / f"damaged-{name}", plant.parent / name
    if not original.exists():
        book = openpyxl.Workbook()
        for row in [HEADERS, *ROWS]:
            book.active.append(row)
        book.save(original)
    path.write_bytes(damaged(original.read_bytes(), damage))
    report = coalblend.check(path, other_cases=False)
    assert report.errors or coalblend.plan(path, set={"blend.step": 20, "confidence": "nominal"}).status in (
        "optimal",
        "infeasible",
    )
