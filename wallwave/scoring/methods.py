"""Turning the ways that users name a method into labelled estimators."""

import copy
import inspect
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sklearn.base import clone

from localization.base import Method as Model
from localization.registry import DEFAULT_METHODS, DEFAULT_TRACKERS, METHODS, localizer
from localization.tracking.adapter import as_method
from simulator.errors import InputError, suggest
from simulator.scenario.fields import as_tuple
from simulator.scenario.schema import Scenario
from simulator.scenario.study import Method, plain_value
from wallwave.scoring.user_code import names_in

OPTIMUM = "optimum"

_CALL = re.compile(r"(?P<name>.+?)\s*\((?P<arguments>[^()]*)\)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class NamedMethod:
    """An unfitted method under the name that results give it."""

    label: str
    estimator: Any
    """None for the optimum, which is computed, not fitted."""
    name: str = ""
    """The built-in method that it is, if any."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Those that it was named with."""

    def fresh(self, ap_positions: Any = None) -> Model:
        """A copy to fit. A method with `ap_positions=None` is given the APs' positions."""
        model = copy.copy(self.estimator) if self.name else clone(self.estimator, safe=False)
        if ap_positions is not None and getattr(model, "ap_positions", False) is None:
            model.ap_positions = ap_positions
        return as_method(model)

    def open_to(self, keys: Collection[str]) -> Self:
        """Without these parameters in its label, since a sweep will set them."""
        kept = {key: value for key, value in self.parameters.items() if key not in keys}
        stem = self.label.partition("(")[0]
        made_up = self.label == _label(stem, self.parameters)
        return replace(self, label=_label(stem, kept), parameters=kept) if made_up else self

    def with_parameters(self, parameters: Mapping[str, Any]) -> Self:
        model = clone(self.estimator, safe=False)
        is_estimator = hasattr(model, "set_params")
        state = model.get_params() if is_estimator else getattr(model, "__dict__", {})
        arguments = {} if is_estimator else inspect.signature(type(model)).parameters
        for key in parameters:
            if key not in state and key not in arguments:
                cure = suggest(key, [*state, *arguments])
                raise InputError(f"{self.label} has no parameter '{key}'; {cure}")
        values = {**state, **self.parameters, **parameters}
        if is_estimator:
            model.set_params(**parameters)
        elif parameters.keys() <= arguments.keys() <= values.keys():
            # Built anew, since its constructor may derive things from them.
            model = type(model)(**{key: values[key] for key in arguments})
        elif parameters.keys() <= state.keys():
            vars(model).update(parameters)
        else:
            raise InputError(f"{self.label} must keep its constructor's arguments as attributes")
        try:
            as_method(model).check_params()
        except ValueError as error:
            raise InputError(f"{self.label}: {error}") from None
        return replace(self, estimator=model)


def resolve_methods(
    methods: Any, scenario: Scenario | None = None, *, walks: bool = False
) -> list[NamedMethod]:
    """The given methods; or else the scenario's; or else the default ones.

    Those include trackers if the scenario's test is of walks, or if `walks` says that the test is.
    """
    found = given_methods(methods)
    if not found and scenario is not None:
        found, walks = list(_listed_in(scenario)), bool(scenario.test.walks)
    defaults = DEFAULT_METHODS + (DEFAULT_TRACKERS if walks else ())
    return _with_distinct_labels(found or [_resolve(name) for name in defaults])


def given_methods(methods: Any) -> list[NamedMethod]:
    """Only those that are given, which may be none.

    A method is a name, `"knn(k=1)"`, `"file.py:Class"`, `{"name": "knn", "k": 1}` or an estimator.
    A mapping of labels to methods names them.
    """
    if isinstance(methods, Mapping) and "name" not in methods:
        return [replace(_resolve(method), label=str(label)) for label, method in methods.items()]
    if methods is not None and (hasattr(methods, "fit") or isinstance(methods, str | Mapping)):
        return [_resolve(methods)]
    return [_resolve(method) for method in methods or ()]


def with_methods(scenario: Scenario, methods: Iterable[NamedMethod]) -> Scenario:
    """The scenario as a record of a run. It names no code, so users' methods are left out."""
    listed = [
        {"name": e.name, **e.parameters}
        | ({} if e.label == _label(e.name, e.parameters) else {"label": e.label})
        for e in methods
        if e.name and all(isinstance(v, str | int | float | None) for v in e.parameters.values())
    ]
    try:
        return scenario.with_overrides({"methods": listed})
    except InputError:  # A label that no file could hold.
        return scenario


def _listed_in(scenario: Scenario) -> Iterable[NamedMethod]:
    for index, method in enumerate(as_tuple(scenario.methods)):
        try:
            if ":" in method.name:
                raise InputError(
                    "a scenario cannot load code; pass your own method with `methods=`"
                )
            yield _built_in(method)
        except InputError as error:
            raise InputError(scenario.remark(("methods", index), str(error))) from None


def _resolve(method: Any) -> NamedMethod:
    if isinstance(method, NamedMethod):
        return method
    if isinstance(method, Mapping):
        return _built_in(Method.model_validate(dict(method)))
    if isinstance(method, str):
        name, parameters = _split_call(method)
        if ":" in name:
            return _from_code(name, parameters)
        if ":" in str(inner := parameters.get("localizer")):  # A tracker over the user's code.
            own = {"localizer": _from_code(str(inner), {}).estimator}
            tracker = _built_in(
                Method.model_validate({**parameters, "name": name, "localizer": "knn"})
            )
            named = replace(tracker, label=_label(name, parameters), parameters=parameters | own)
            return named.with_parameters(own)
        return _built_in(Method.model_validate({**parameters, "name": name or "?"}))
    try:
        as_method(method)
    except ValueError as error:
        raise InputError(str(error)) from None
    return NamedMethod(_name_of(method), method)


def _name_of(estimator: Any) -> str:
    """What `localizer` would call it, so that it keeps its name and colour in reports."""
    if not type(estimator).__module__.startswith("localization."):
        return type(estimator).__name__
    parameters = estimator.get_params(deep=False)
    labels = [
        _label(name, {k: v for k, v in parameters.items() if repr(v) != repr(getattr(preset, k))})
        for name, entry in METHODS.items()
        if entry.class_path.endswith(f".{type(estimator).__name__}") and (preset := localizer(name))
    ]
    return min(labels, key=lambda label: label.count("="), default=type(estimator).__name__)


def _split_call(text: str) -> tuple[str, dict[str, Any]]:
    if not (call := _CALL.fullmatch(text.strip())):
        return text.strip(), {}
    parameters = {}
    for argument in filter(str.strip, call["arguments"].split(",")):
        key, equals, value = argument.partition("=")
        if not equals:
            raise InputError(f"method '{text}': write parameters as in knn(k=1, metric=manhattan)")
        parameters[key.strip()] = plain_value(value.strip().strip("'\""))
    return call["name"], parameters


def _label(name: str, parameters: Mapping[str, Any]) -> str:
    shown = [f"{key}={value}" for key, value in parameters.items() if key != "ap_positions"]
    return f"{name}({', '.join(shown)})" if shown else name


def _built_in(method: Method) -> NamedMethod:
    if method.name == OPTIMUM and not method.parameters:
        return NamedMethod(OPTIMUM, None, OPTIMUM)
    if "," in method.name:
        raise InputError(f"'{method.name}': name one method at a time, each in its own `methods=`")
    if method.name not in METHODS:
        raise InputError(
            f"unknown method '{method.name}'; {suggest(method.name, [*METHODS, OPTIMUM])}"
        )
    try:
        estimator = localizer(method.name, **method.parameters)
    except ValueError as error:
        raise InputError(str(error)) from None
    label = method.label or _label(method.name, method.parameters)
    return NamedMethod(label, estimator, method.name, method.parameters)


def _from_code(target: str, parameters: Mapping[str, Any]) -> NamedMethod:
    """`package.module:Class` or `file.py:Class`, where Class may be a function or an object."""
    where, _, attribute = target.rpartition(":")
    try:
        names = names_in(where)
        if attribute not in names:
            public = [name for name in names if not name.startswith("_")]
            raise InputError(f"{where} has no '{attribute}'; {suggest(attribute, public)}")
        found = names[attribute]
        is_ready = hasattr(found, "fit") and not isinstance(found, type)
        estimator = found if is_ready else found(**parameters)
        as_method(estimator)
    except (Exception, SystemExit) as error:  # The user's code may raise anything.
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"cannot load the method '{target}': {kind}{error}") from None
    named = NamedMethod(_label(attribute, parameters), estimator, parameters=parameters)
    return named.with_parameters(parameters) if is_ready and parameters else named


def _with_distinct_labels(found: list[NamedMethod]) -> list[NamedMethod]:
    labelled: dict[str, NamedMethod] = {}
    for named in found:
        if named.label == OPTIMUM and named.estimator is not None:
            raise InputError(f"the label '{OPTIMUM}' is kept for the reference; choose another")
        label, copies = named.label, 1
        if label in labelled and named.name and repr(labelled[label]) == repr(named):
            continue
        while label in labelled:
            copies += 1
            label = f"{named.label} #{copies}"
        labelled[label] = replace(named, label=label)
    return list(labelled.values())
