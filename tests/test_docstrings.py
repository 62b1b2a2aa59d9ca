"""`help()` is enough to use every public name, and every example in a docstring runs."""

import dataclasses
import doctest
import importlib
import inspect
import re
from functools import cached_property

import matplotlib
import matplotlib.pyplot as plt
import pytest

import wallwave as ww
from localization.registry import METHODS
from tests.manual import ROOT
from wallwave.display.reportable import Reportable

PACKAGES = ("simulator", "localization", "wallwave")
LIBRARIES = ("pydantic", "sklearn")  # They add methods of their own to our classes.
IMPORT = ">>> import wallwave as ww"
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in PACKAGES
    for path in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
PUBLIC = [
    *(name for name in ww.__all__ if name != "plot"),
    *(f"plot.{name}" for name in ww.plot.__all__),
]


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    runner = doctest.DocTestRunner(verbose=False)
    for test in doctest.DocTestFinder().find(importlib.import_module(module)):
        assert "+SKIP" not in test.docstring
        if IMPORT in test.docstring:  # A user who pastes it has none of the module's names.
            test.globs = {"__name__": "example"}
        runner.run(test)
        plt.close("all")
    assert runner.tries and not runner.failures
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_are_documented(name):
    public = getattr(ww.plot if "." in name else ww, name.removeprefix("plot."))
    assert not list(omissions(public))


@pytest.mark.parametrize("name", METHODS)
def test_estimators_are_documented(name):
    assert not list(omissions(type(ww.localizer(name))))
    assert re.search(rf"^ +{name} ", ww.localizer.__doc__, re.M)


def test_the_overview_names_every_function():
    for module in (ww, ww.plot):
        functions = [n for n in module.__all__ if inspect.isfunction(getattr(module, n))]
        assert not [name for name in functions if f"`{name}`" not in module.__doc__]


def test_omissions_are_found():
    class Ruler:
        """A ruler.

        Args:
            length_m: Its length, unlike its width_m.
        """

        __module__ = "wallwave"

        def __init__(self, length_m, width_m): ...
        def measure(self, thing):
            """See docs/rulers.md."""

        @property
        def marks(self): ...

    assert set(omissions(Ruler)) == {
        "Ruler: no entry for width_m",
        "Ruler: no example",
        "measure: no entry for thing",
        "measure: no example",
        "measure: points to a page that is not installed",
        "marks: no docstring",
    }


def omissions(public):
    """What `help(public)` fails to say. A class's example may stand for those of its methods.

    A method that only wallwave's other modules call says so: its docstring starts with "Internal:".
    """
    doc = public.__doc__ or ""
    yield from _omissions(public.__name__, doc, _parameters(public), IMPORT in doc)
    owners = getattr(public, "__mro__", ())
    if Reportable in owners and "Attributes:" not in doc:
        yield f"{public.__name__}: no attributes"
    ours = [owner for owner in owners if owner.__module__.split(".")[0] in PACKAGES]
    examples = "".join(owner.__doc__ or "" for owner in ours).partition(IMPORT)[2]
    for name in sorted({name for owner in ours for name in vars(owner) if name[0] != "_"}):
        member = getattr(public, name, None)
        if isinstance(member, property | cached_property):
            yield from _omissions(name, inspect.getdoc(member), [], has_example=True)
        elif inspect.isroutine(member) and member.__module__.split(".")[0] not in LIBRARIES:
            text = inspect.getdoc(member) or ""
            if not text.startswith("Internal:"):
                versions = "".join(vars(o)[name].__doc__ or "" for o in ours if name in vars(o))
                shown = IMPORT in versions or f".{name}(" in examples
                yield from _omissions(name, text, _parameters(member), shown)


def _omissions(name, doc, parameters, has_example):
    if not doc:
        yield f"{name}: no docstring"
        return
    for parameter in parameters:
        if not re.search(rf"^ +(\w+, )*\**{parameter}(, \w+)*: \S", doc, re.M):
            yield f"{name}: no entry for {parameter}"
    if not has_example:
        yield f"{name}: no example"
    if re.search(r"docs/[\w/-]+\.md", doc):
        yield f"{name}: points to a page that is not installed"


def _parameters(public):
    if inspect.isclass(public) and issubclass(public, Exception | Reportable):
        return []  # Users never construct these.
    if public is ww.Scenario:
        return list(public.model_fields)
    if dataclasses.is_dataclass(public):
        return [field.name for field in dataclasses.fields(public)]
    return [name for name in inspect.signature(public).parameters if name != "self"]
