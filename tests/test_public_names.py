import ast
from pathlib import Path

import wallwave as ww


def test_editors_see_the_names_that_load_and_each_has_a_docstring():
    tree = ast.parse(Path(ww.__file__).read_text("utf-8"))
    declared = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)} - {None}
    assert declared == set(ww.__all__)
    assert all(getattr(ww, name).__doc__ for name in ww.__all__)
