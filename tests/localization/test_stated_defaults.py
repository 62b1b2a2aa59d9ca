"""The defaults that an estimator's docstring states are the real ones."""

import ast
import inspect
import re

import pytest

from localization.registry import METHODS, localizer

ONE_NAME_PER_CLASS = {
    spec.class_path: name
    for name, spec in METHODS.items()
    if spec.class_path.startswith("methods.")
}


@pytest.mark.parametrize("name", ONE_NAME_PER_CLASS.values())
def test_every_parameter_is_listed_with_its_default(name):
    estimator = type(localizer(name))
    text = inspect.getdoc(estimator).split("\nAttributes:")[0]
    entries = re.findall(
        r"\n    (\w+): .*?Default: (\S+?)(?:\.$|,)", text, re.DOTALL | re.MULTILINE
    )
    listed = {name: ast.literal_eval(default) for name, default in entries}
    defaults = estimator().get_params()
    if "False, but True in `FcmRdfl`" in text:
        defaults |= {"subareas": False, "select_aps": False}
    assert listed == defaults
