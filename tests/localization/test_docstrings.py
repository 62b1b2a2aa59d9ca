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
    text = inspect.getdoc(estimator).split("\nAttributes\n")[0]
    listed = {k: ast.literal_eval(v) for k, v in re.findall(r"\n(\w+) : .*default=(.+)", text)}
    defaults = estimator().get_params()
    if "`FcmRdfl` defaults to True" in text:
        defaults |= {"subareas": False, "select_aps": False}
    assert listed == defaults


def test_the_example_runs(estimator):
    example = doctest.DocTestParser().get_doctest(estimator.__doc__, {}, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
