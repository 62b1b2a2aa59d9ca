import re
import subprocess
import sys

import pytest

from localization.registry import METHODS, localizer
from tests import manual


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("fcm_rdfl", {}, "did you mean 'fcm-rdfl'"),
        ("WKNN", {}, "did you mean 'wknn'"),
        ("zzz", {}, "choose from knn, wknn"),
        ("kpca-apc-ml", {"components": 8}, "did you mean 'n_components'"),
        ("knn", {"metric": "manhatan"}, "did you mean 'manhattan'"),
        ("knn", {"k": 0}, "greater than or equal to 1"),
        ("knn", {"k": 2.5}, "integer"),
        ("knn", {"k": True}, "integer"),
        ("knn", {"subareas": 14}, "true or false"),
        ("fcm-rdfl", {"fuzziness": 1}, "greater than or equal to 1.01"),
        ("kpca-apc-ml", {"sigma": float("nan")}, "sigma cannot be nan"),
        ("kpca-apc-ml", {"damping": 1}, "less than 1"),
    ],
)
def test_a_mistake_names_its_cure(name, params, message):
    with pytest.raises(ValueError, match=message):
        localizer(name, **params)


def test_keywords_override_a_preset():
    params = localizer("fcm-rdfl-paper", n_subareas=13).get_params()
    assert (params["n_subareas"], params["fuzziness"]) == (13, 2)


def test_listing_the_methods_loads_none():
    code = "import sys, localization.registry; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_manual_covers_every_method_and_parameter():
    named = set(re.findall(r"`([\w-]+)`", "".join(map(manual.text, manual.PAGES))))
    for name in METHODS:
        assert {name, *localizer(name).get_params(deep=False)} <= named
