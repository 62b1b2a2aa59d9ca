"""`help` on an estimator is enough to use it."""

import ast
import doctest
import inspect
import re

import pytest

from localization.registry import METHODS, localizer

ONE_NAME_PER_CLASS = {
    spec.class_path: name
    for name, spec in METHODS.items()
    if spec.class_path.startswith("methods.")
}


@pytest.fixture(params=ONE_NAME_PER_CLASS.values())
def estimator(request):
    return type(localizer(request.param))


def test_every_parameter_is_listed_with_its_default(estimator):
    text = inspect.getdoc(estimator).split("\nAttributes:")[0]
    entries = re.findall(
        r"\n    (\w+): .*?Default: (\S+?)(?:\.$|,)", text, re.DOTALL | re.MULTILINE
    )
    listed = {name: ast.literal_eval(default) for name, default in entries}
    defaults = estimator().get_params()
    if "False, but True in `FcmRdfl`" in text:
        defaults |= {"subareas": False, "select_aps": False}
    assert listed == defaults


def test_the_example_runs(estimator):
    example = doctest.DocTestParser().get_doctest(estimator.__doc__, {}, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
