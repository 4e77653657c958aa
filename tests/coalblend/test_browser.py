"""The workbench and the report pages, in Chromium."""

import http.client
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import openpyxl
import pypdf
import pytest
from playwright.sync_api import expect, sync_playwright

import coalblend
from coalblend.render.page import page_html
from coalblend.views.charts import Palette
from coalblend.views.provenance import report_of

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NASTY = "</script><img src=x onerror=alert(1)>'"
SOX = "Limits › SOx › Max"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("browser tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser):
    """Fails on any script error, dialog, or request that would leave this computer."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 900}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", faults.append)
    context.route(
        re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: (faults.append(route.request.url), route.abort())
    )
    yield context.new_page()
    context.close()
    assert faults == []


class Server:
    """`coalblend ui` in a folder."""

    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        command = [sys.executable, "-m", "coalblend", "ui", "--port", str(self.port), "--no-browser"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=self.folder
        )
        assert str(self.port) in self.process.stdout.readline()
        return self

    def __exit__(self, *_):
        self.process.kill()
        assert "Traceback" not in self.process.communicate()[0]

    def status(self, path, headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request("GET", path, headers=headers)
        status = connection.getresponse().status
        connection.close()
        return status


def field(page, label):
    return page.get_by_label(label, exact=True)


def fill(page, label, text):
    field(page, label).fill(text)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("tab", name=name).click()


def choose(page, label, option):
    page.locator(".q-select:visible").filter(has=field(page, label)).click()
    page.get_by_role("option", name=option).first.click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0)


def load(page, button, path):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(path)


def printed(page, paper, path):
    """The text of each sheet."""
    page.pdf(format=paper, path=path)
    return [" ".join(own.extract_text().split()) for own in pypdf.PdfReader(path).pages]


def cut_off(page):
    """The start of whatever is wider than its room."""
    wide = "[...document.querySelectorAll('html, .scroll')].filter(own => own.scrollWidth > own.clientWidth)"
    return page.evaluate(f"{wide}.map(own => own.innerText.slice(0, 60))")


def click_point(page, chart, trace, number):
    point = page.locator(f"{chart} .scatterlayer .trace").nth(trace).locator(".point").nth(number)
    # Plotly takes a click only on the point under its hover label, and moves the points while the page settles.
    for _ in range(300):
        point.scroll_into_view_if_needed()
        box = point.bounding_box()
        page.mouse.move(0, 0)
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(120)
        if point.bounding_box() == box and page.locator(f"{chart} .hovertext").count():
            break
    page.mouse.down()
    page.mouse.up()


def write_sheet(path, price):
    book = openpyxl.Workbook()
    for row in (["Coal", "Price (USD/t)", "CV", "Sulfur"], ["Clean", price, 6000, 0.3], [NASTY, 60, 5000, 1.5]):
        book.active.append(row)
    book.save(path)


def test_from_an_empty_folder_to_the_next_morning(page, tmp_path):
    folder, foot, price = tmp_path / "plant", page.locator(".foot"), field(page, "Clean: Price")
    folder.mkdir()
    write_sheet(tmp_path / "stock.xlsx", 100)
    with (server := Server(folder)):
        assert [
            server.status("/", own) for own in ({"Host": "rebound.example"}, {"Origin": "http://other.example"})
        ] == [403] * 2
        assert server.status("/_nicegui_ws/socket.io/?EIO=4&transport=websocket", UPGRADE | {"Origin": "null"}) == 403
        page.goto(server.address)
        load(page, "Load a sheet", tmp_path / "stock.xlsx")
        expect(price).to_be_visible()  # the sheet changes the list of limits on offer
        choose(page, "Add to Limits", "SOx")
        press(page, "Gross calorific value")
        expect(page.locator(".side")).to_contain_text("SOx (ppm)")
        fill(page, SOX, "lots")
        expect(foot).to_contain_text(f"{SOX}: 'lots' is not a number")
        fill(page, SOX, "600")

        # A sheet that is open in Excel, and then saved there.
        (folder / "~$stock.xlsx").write_bytes(b"lock")
        expect(page.get_by_text("stock.xlsx is open in a spreadsheet")).to_be_visible()
        write_sheet(folder / "stock.xlsx", 104)
        expect(price).to_have_value("104")

        fill(page, "Clean: Price", "90")
        expect(page.locator(".changed")).to_have_text(re.compile("sheet: 104"))
        press(page, "Save")
        expect(page.locator(".save-state")).to_contain_text("Saved")
        assert "example" not in (folder / "scenario.yaml").read_text()
        press(page, "Plan")
        expect(page.locator(".result-plan")).to_contain_text(f"{coalblend.plan(folder).cost_per_gj:.4f} USD per GJ")
        fill(page, SOX, "555")
        expect(foot).to_contain_text("out of date")
        go(page, "Yard")
        expect(price).to_be_visible()

    with server:  # the page has lost its server, and comes back by itself
        write_sheet(tmp_path / "stock.xlsx", 120)
        expect(foot).not_to_contain_text("out of date")
        expect(field(page, SOX)).to_have_value("555")
        choose(page, "Choose a sheet", "stock.xlsx")
        press(page, "Keep the typed")
        expect(page.locator(".question")).to_have_count(0)
        expect(price).to_have_value("90")
        load(page, "Load a sheet", tmp_path / "stock.xlsx")
        expect(foot).to_contain_text("Clean, Price 90 (sheet: 120)")
        press(page, "Use the sheet's")
        expect(price).to_have_value("120")

        go(page, "Settings")
        page.get_by_text("Rules", exact=True).click()
        fill(page, "Rules › Step", "continuous")
        press(page, "Plan")
        expect(page.locator(".result-plan .what-if")).to_contain_text(f"{SOX}: 555")
        with page.expect_download() as download:
            press(page, "Workbook")
        assert download.value.suggested_filename.startswith("Blend-plan_scenario_base_edited_")
        press(page, "Print the order")
        expect(page.frame_locator("#printed").locator(".order-sheet")).to_contain_text(
            re.compile("WHAT-IF.*Clean", re.S)
        )
        go(page, "Try a blend")
        expect(foot).to_contain_text("This blend: Feasible")


def test_cases_fronts_and_two_tabs(page, plant):
    text = plant.read_text().replace("step: 1", "step: 5").replace("days: 14", "days: 2")
    text = text.replace("cases:\n", "cases:\n  too-rich: {limits: {gcv: {min: 7500}}}\n")
    plant.write_text(text)
    foot, other = page.locator(".foot"), page.context.new_page()
    other.set_viewport_size({"width": 680, "height": 700})
    with Server(plant.parent) as server:
        page.goto(server.address)
        other.goto(server.address)
        page.bring_to_front()  # a tab in the background is drawn slowly
        fill(page, SOX, "430")
        expect(field(other, SOX)).to_have_value("430")
        choose(page, "Case", "tighter-permit")
        expect(field(page, SOX)).to_have_value("350")
        fill(page, SOX, "340")
        expect(other.locator(".save-state")).to_contain_text("2 unsaved edits")
        press(page, "Save")
        expect(other.locator(".save-state")).to_contain_text("Saved")
        assert plant.read_text() == text.replace("{max: 450}", "{max: 430}").replace("{max: 350}", "{max: 340}")
        other.bring_to_front()
        press(other, "Plan")
        expect(other.locator(".verdict")).to_contain_text("Optimal")
        assert cut_off(other) == []
        other.close()

        go(page, "Fronts")
        choose(page, "Overlay other cases", "too-rich")
        press(page, "Find fronts")
        expect(page.locator(".result-fronts")).to_contain_text("No blend can meet GCV min 7,500 kcal/kg")
        fill(page, SOX, "200")
        expect(page.locator(".stale:visible")).to_be_visible()
        click_point(page, ".result-fronts .chart", 0, 0)
        expect(foot).to_contain_text("It breaks: SOx max 200 ppm")
        expect(field(page, SOX)).to_have_value("200")

        first, second = page.locator(".shares input").first, page.locator(".shares input").nth(1)
        first.fill("30")
        first.press("Enter")
        expect(page.locator(".shares [aria-pressed=true]")).to_have_count(1)
        moved = str(int(second.input_value()) + 5)
        page.locator(".q-slider__track-container").nth(1).press("ArrowRight")
        expect(second).to_have_value(moved)
        choose(page, "Case", "base")
        expect(field(page, SOX)).to_have_value("430")
        choose(page, "Case", "tighter-permit")
        expect(page).to_have_url(re.compile("case=tighter-permit"))
        page.reload()
        expect(first).to_have_value("30")
        expect(second).to_have_value(moved)

        choose(page, "Case", "base")
        go(page, "Schedule")
        press(page, "Edit the deliveries")
        fill(page, "Delivery 1: tonnes", "777")
        page.mouse.click(5, 500)  # beside the dialog
        page.keyboard.press("Escape")
        press(page, "Save deliveries.csv")
        page.locator(".fold", has_text="Schedule (").click()
        expect(field(page, "Schedule › Days")).to_be_visible()
        assert ",777" in plant.with_name("deliveries.csv").read_text()
        press(page, "Run the morning's schedule")
        expect(page.get_by_text("Today's order")).to_be_in_viewport()
        go(page, "Runs")
        page.get_by_role("cell", name="Schedule").click()
        expect(page.locator(".result-run")).to_contain_text("Stock by day")
        go(page, "Review")
        plant.with_name("burns.csv").write_text("date,Hunter (t),Borneo (t)\n2027-01-04,3000,2000\n")
        load(page, "Load a burn sheet", plant.with_name("burns.csv"))
        expect(page.get_by_text("Burn sheet (1 set)")).to_be_visible()
        press(page, "Review the burns")
        expect(foot).to_contain_text("5,000 t were burnt for 482,000 USD")

        plant.write_text(
            text.replace("step: 5", "step: 1").replace("max_coals: 4", "max_coals: 8").replace("1250", "1425")
        )
        expect(field(page, "Limits › HT › Min")).to_have_value("1425")  # too many coals to prove, so the search runs on
        press(page, "Plan")
        press(page, "Cancel")
        expect(foot).to_contain_text("No blend was found")


def test_a_front_report_compares_two_points_and_filters_by_brushing(page, plant, tmp_path):
    yard = plant.with_name("yard.csv")
    yard.write_text(yard.read_text().replace("Barito", NASTY))
    front = coalblend.pareto(plant, "cost_per_gj,sox,ash", set={"blend.step": 10}, out=tmp_path / "run")
    page.goto((tmp_path / "run/report.html").as_uri())
    picked, brushed = page.locator(".picked").first, page.locator(".picked").last
    for number in (0, len(front.points) - 1):
        click_point(page, ".chart", 0, number)
        page.wait_for_timeout(400)  # or Plotly takes two clicks for a double click
    expect(picked).to_contain_text(f"{front.values[-1, 1] - front.values[0, 1]:.5g}")
    expect(picked).to_contain_text(NASTY)

    expect(brushed.locator("tr")).to_have_count(len(front.points) + 1)
    axis = page.locator(".axis-brush .background").nth(1)
    axis.scroll_into_view_if_needed()
    box = axis.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.4)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.9, steps=3)
    page.mouse.up()
    expect(brushed.locator("tr")).not_to_have_count(len(front.points) + 1)
    low, high = page.evaluate(
        "[...document.querySelectorAll('.chart > div')].at(-1).data[0].dimensions[1].constraintrange"
    )
    kept = [
        point.plan.recipe for point, sox in zip(front.points, front.values[:, 1], strict=True) if low <= sox <= high
    ]
    assert kept
    expect(brushed.locator("td:first-child")).to_have_text(kept)


def test_nothing_is_cut_off_on_paper_or_at_half_a_screen(page, plant, tmp_path):
    keys = {
        "blend.step": 10,
        "schedule.days": 2,
        "schedule.shifts": 3,
        "schedule.boilers": {"Unit 1": {}, "Unit 2": {}},
    }
    keys |= {f"adjust.{group}.price": "+5000%" for group in ("high", "low")}  # as in rupees
    burns = tmp_path / "burns.csv"
    burns.write_text("date,shift,boiler,Hunter (t),Borneo (t),Bowen (t),SOx\n2027-01-04,1,Unit 1,900,700,300,410\n")
    sweep = {"extends": plant, "cases": None, "sweep": {"limits.sox.max": [400], "adjust.Barito.stock": [9000]}}
    results = [
        coalblend.schedule(plant, start="2027-01-04", set=keys, runs=tmp_path / "runs"),
        coalblend.review(plant, burns, set=keys, runs=tmp_path / "runs"),
        coalblend.whatif(sweep, set=keys),
        coalblend.schedule(plant, case="mills", set={"schedule.days": 1, "mills.each.F.out": False}),
    ]
    page.set_viewport_size({"width": 680, "height": 700})
    for view in map(report_of, results):
        tables = replace(view, blocks=view.tables("page"))
        (tmp_path / "page.html").write_text(page_html(tables, Palette(())), encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        for media in ("screen", "print"):
            page.emulate_media(media=media)
            assert cut_off(page) == []


@pytest.mark.parametrize("study", ["plan", "schedule"])
def test_a_long_order_prints_alone_on_one_page(page, plant, tmp_path, study):
    keys = {"blend.parts": 24, "schedule.days": 1, "schedule.shifts": 8, "schedule.boilers": {"U1": {}, "U2": {}}}
    quick = {"why": False, "alternatives": 0} if study == "plan" else {}
    result = getattr(coalblend, study)(plant, case="price-shock", set=keys, out=tmp_path / "run", **quick)
    tonnes = [f"{own:,.0f}" for own in (result if study == "plan" else result.periods[-1]).tonnes.values()]
    page.goto((tmp_path / "run/report.html").as_uri())
    sheets = printed(page, "A4", tmp_path / "all.pdf")
    assert all("Case: price-shock" in sheet for sheet in sheets)
    page.evaluate("window.print = () => {}")
    for paper in ("Letter", "A4"):
        press(page, "Print the order")
        [order] = printed(page, paper, tmp_path / "order.pdf")
        assert all(words in order for words in ("WHAT-IF", "plant/scenario.yaml", *tonnes))
        assert "Cost" not in order
    assert sheets[0] == order
