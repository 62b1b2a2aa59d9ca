"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}


def text(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text(page), re.M | re.S)


def commands(page):
    """What follows `wallwave` in each command of the page's shell examples."""
    lines = "".join(blocks(page, "sh|console"))
    return re.findall(r"(?:^|\$ |&& |bin/)wallwave (.+?)(?: +#.*)?$", lines, re.M)
