"""The manual's Python and YAML examples run, and its links lead somewhere."""

import re

import matplotlib
import matplotlib.pyplot as plt
import pytest

import wallwave as ww
from docs import make_reference
from tests import manual
from wallwave.validation.check import check_scenario


@pytest.mark.parametrize("page", [page for page in manual.PAGES if manual.blocks(page, "python")])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {"__name__": "example"}
    for block in manual.blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
        assert not re.search(r"^(from|import) (simulator|localization|wallwave\.)", block, re.M)
    plt.close("all")


def test_scenario_examples_are_valid_alone_or_after_the_first():
    listed, generated, *parts = manual.blocks("scenarios.md", "yaml")
    walks = parts.pop(next(n for n, part in enumerate(parts) if "walks:" in part))
    whole = "".join([listed, *parts, *manual.blocks("sweeps.md", "yaml")])
    for text in (generated, whole, listed + walks):
        sim, _ = check_scenario(ww.parse_scenario(text))
        assert not sim.test().blind.all()


@pytest.mark.parametrize("page", ["method-reference.md", "command-reference.md"])
def test_a_generated_page_is_up_to_date(page):
    assert manual.text(page) == make_reference.PAGES[page](), "run python docs/make_reference.py"


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", manual.PAGES.values(), ids=manual.PAGES)
def test_links(page):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", page.read_text("utf-8")
    ):
        target = page.parent / (file or page.name)
        assert target.exists() and (not anchor or anchor in anchors(target))
