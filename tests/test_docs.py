"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import coalblend

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_in_the_example_plant(page, plant, cli, monkeypatch):
    monkeypatch.chdir(plant.parent)
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M):
        if language == "python":
            exec(text, {})
        elif language == "yaml":
            Path("first.yaml").write_text(text, encoding="utf-8")
            assert coalblend.check("first.yaml").errors == []
            result = coalblend.schedule("first.yaml") if "schedule:" in text else coalblend.plan("first.yaml")
            assert result.status in ("optimal", "feasible")
        for line in re.findall(r"^coalblend (.*)", text.replace("\\\n", ""), re.M) if not language else ():
            assert cli(*shlex.split(line))[0] == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
