"""MkDocs hooks that make a site of pages which are written to be read on GitHub."""

import html
import json
import re
from pathlib import Path

import griffe
from latex2mathml.converter import convert
from mkdocs.structure.files import File

import wallwave as ww

ROOT = Path(__file__).parents[1]
OUTSIDE_DOCS = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/first-experiment.ipynb")
EQUATION = re.compile(r'<(span|div) class="arithmatex">\s*\\[(\[](.*?)\\[)\]]\s*</\1>', re.S)


def on_files(files, config):
    """Add the files that the manual links to outside its folder."""
    for name in OUTSIDE_DOCS:
        file = File.generated(config, name, abs_src_path=str(ROOT / name))
        if name == "README.md":
            file.dest_uri = "overview.html"  # MkDocs would write it over index.html.
        files.append(file)


def on_page_markdown(markdown, **_):
    """Point links at the site's one folder, and fill the API page."""
    markdown = re.sub(r"\]\((docs|\.\.)/", "](", markdown)
    return markdown.replace("<!-- docstrings -->", "\n".join(_api_entries()))


def on_page_content(content, **_):
    """Set the TeX that Arithmatex marked as MathML, which browsers show without a script."""

    def mathml(equation):
        display = "block" if equation[1] == "div" else "inline"
        return convert(html.unescape(equation[2]), display=display)

    return EQUATION.sub(mathml, content)


def _api_entries():
    """mkdocstrings cannot follow names that load lazily, so it is told where each is defined."""
    for prefix, module in (("ww", ww), ("ww.plot", ww.plot)):
        for name in sorted(module.__all__, key=str.lower):
            if callable(public := getattr(module, name)):
                options = {"heading": f"{prefix}.{name}", "toc_label": f"{prefix}.{name}"}
                yield f"::: {public.__module__}.{name}\n    options: {json.dumps(options)}\n"


class DoctestExamples(griffe.Extension):
    """Griffe sets a section as code only under "Examples:", and Google's style says "Example:"."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = obj.docstring.value.replace("\nExample:\n", "\nExamples:\n")
