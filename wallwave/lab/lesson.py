"""Opening a lesson, and working out its pictures and numbers."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from simulator.draws import Draws, name_keys
from simulator.errors import InputError, suggest
from simulator.scenario.conditions import FIELD
from simulator.scenario.fields import KeyedError, KeyPath
from simulator.scenario.messages import explain_mistakes
from simulator.scenario.overrides import apply_overrides
from simulator.scenario.source import Source
from simulator.scenario.yaml_reading import read_yaml
from wallwave.files.scenarios import BUNDLED_FOLDER, bundled_names
from wallwave.lab.lesson_schema import LessonFile, Preamble, Range, Settings
from wallwave.lab.lesson_source import LessonSource, Setting
from wallwave.lab.measures import Quantity, measure
from wallwave.lab.panels import PICTURES, TABLES
from wallwave.lab.scene import Scene, View
from wallwave.simulation.scenario import Scenario, load_scenario

_FOLDER = Path(__file__).parent / "lessons"
BUNDLED_LESSONS = tuple(sorted(_FOLDER.glob("*.yaml"), key=lambda f: int(f.stem.split("-")[0])))
_FORMAT_1_FOLDER = _FOLDER / "format-1"
"""The bundled scenarios that have changed since 0.1.0, as lessons of format 1 know them."""
PANELS = (*PICTURES, *TABLES, "readouts")

Position = tuple[int, ...]
"""The step that each slider is at."""
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True, eq=False)
class Lesson:
    file: LessonFile
    source: Source
    seed: int | None

    @property
    def positions(self) -> list[Position]:
        return list(itertools.product(*(range(len(c.levels)) for c in self.file.controls)))

    @property
    def start(self) -> Position:
        return tuple(control.start_index for control in self.file.controls)

    @property
    def identity(self) -> str:
        """Under which a browser keeps the answers: it changes with the questions and the seed."""
        asked = f"{self.file.title} {self.file.predict} {self.seed}"
        return hashlib.sha256(asked.encode()).hexdigest()[:16]

    def read_position(self, text: str) -> Position:
        for position in self.positions:
            if spell_position(position) == text:
                return position
        raise InputError("the sliders have no such position; reload the lesson")

    def scene(self, position: Position, number: str | None = None) -> Scene:
        """The scene with the sliders at a position, and then a `number`'s own keys set."""
        scene, source = self._base
        for index, step in enumerate(position):
            scene, source = self._changed(scene, source, self._slider_settings(index, step))
        if number is not None:
            keys = self.file.numbers[number].model_extra or {}
            scene, source = self._changed(scene, source, _settings(keys, "numbers", number))
        return scene

    def number(self, name: str, position: Position) -> Quantity:
        number = self.file.numbers[name]
        if number.formula:
            first, second = (self.number(used, position) for used in number.formula[::2])
            with self.blaming("numbers", name):
                return first.combined(number.formula[1], second)
        with self.blaming("numbers", name):
            return measure(self.scene(position, name), str(number.measure))

    def text(self, key: str) -> str:
        """The intro, predict, try or answer, with its numbers computed."""
        template = Template(self.file.model_dump(by_alias=True, include=_TEXTS)[key])
        numbers = {}
        for name in template.get_identifiers():
            if name not in self.file.numbers:
                cure = suggest(name, [*self.file.numbers, *self.file.given])
                raise self.source.error(KeyedError((key,), f"there is no ${name}; {cure}"))
            numbers[name] = self.number(name, self.start)
        return template.safe_substitute(numbers)

    @contextmanager
    def blaming(self, *path: str | int) -> Iterator[None]:
        """Give a mistake that comes to light in this block a line of the lesson's file."""
        try:
            yield
        except InputError as error:
            if str(error).startswith(f"{self.source.name}:"):
                raise
            raise self.source.error(KeyedError(path, str(error))) from None

    @cached_property
    def _base(self) -> tuple[Scene, LessonSource]:
        source = LessonSource(self.source.name, self.source.content)
        with self.blaming("scenario"):
            scenario = Scenario.from_data(_scenario_data(self.file), None, source)
        conditions = {"conditions": self.file.conditions} if self.file.conditions else {}
        settings = _settings(conditions) + _settings(self.file.settings, "set")
        scene, source = self._changed(Scene(scenario, self.file.view), source, settings)
        # Counted on from the scenario's own, so that no student gets the lecturer's numbers.
        seed = scene.scenario.seed + (self.seed or 0)
        return self._changed(scene, source, _settings({"seed": seed}))

    def _slider_settings(self, index: int, step: int) -> list[Setting]:
        control, at = self.file.controls[index], ("controls", index)
        name, keys = list(control.levels.items())[step]
        if control.steps:
            return _settings(keys, *at, "steps", name)
        value_at = (*at, "values", control.values.index(name))
        return [Setting(str(control.key), name, (*at, "key"), value_at)]

    def _changed(
        self, scene: Scene, source: LessonSource, settings: Iterable[Setting]
    ) -> tuple[Scene, LessonSource]:
        """The scene with these keys set, and a source that knows which line set each."""
        sections = {name: getattr(scene.scenario, name) for name in scene.scenario.model_fields_set}
        view, overrides, tried = scene.view.model_dump(), {}, sections
        for setting in settings:
            key, value = setting.key, setting.value
            paths: list[KeyPath] = [tuple(key.split(".", 1))]
            if key.startswith("view."):
                view[key.removeprefix("view.")] = value
            else:
                overrides[key] = FIELD.get(key, value) if value == "field" else value
                with self.blaming(*setting.key_at):
                    tried, paths = apply_overrides(tried, {key: overrides[key]})
            source = source.changed_by(setting, paths)
        with self.blaming("scenario"):
            scenario = Scenario.from_data(sections, overrides, source)
        return Scene(scenario, _validated(View, view, source, "view")), source


_TEXTS = {"intro", "predict", "try_it", "answer"}


def spell_position(position: Position) -> str:
    return "-".join(map(str, position))


def load_lesson(path: Path, seed: int | None = None) -> Lesson:
    """Without a seed, each given value is its first choice and the scenario keeps its own seed."""
    source = Source(str(path), path.read_bytes())
    data = read_yaml(source.content, source.name)
    if not isinstance(data, dict):
        raise InputError(f"{path}:1: a lesson has keys such as title, predict and scenario")
    preamble = {key: data[key] for key in Preamble.model_fields if key in data}
    given = _validated(Preamble, preamble, source).given
    data = _filled(data, {name: _draw(name, choices, seed) for name, choices in given.items()})
    lesson = Lesson(_validated(LessonFile, data, source), source, seed)
    for position in lesson.positions:
        scene = lesson.scene(position)
        for index, name in enumerate(scene.view.show):
            if name not in PANELS:
                problem = f"there is no panel '{name}'; {suggest(name, PANELS)}"
                raise scene.mistake(problem, "show", index)
    return lesson


def choose_lessons(own: Sequence[Path] = (), only: Sequence[int] = ()) -> dict[int, Path]:
    """The bundled lessons and then the user's `own`, by number from 1."""
    files = dict(enumerate((*BUNDLED_LESSONS, *own), start=1))
    for number in only:
        if number not in files:
            raise InputError(f"there is no lesson {number}; they are numbered 1 to {len(files)}")
    return {number: path for number, path in files.items() if number in only or not only}


def _draw(name: str, choices: Range | tuple[str, ...], seed: int | None) -> str:
    if not isinstance(choices, Range):
        key = 0 if seed is None else int(Draws(seed).keys("given", name_keys([name]))[0])
        return choices[key % len(choices)]
    if seed is None:
        return f"{choices.least if choices.usual is None else choices.usual:.10g}"
    # Sampled without replacement, so that no two students share a value until all are used.
    deck = choices.choices
    order = Draws(0).keys(f"given {name}", range(len(deck))).argsort()
    return f"{deck[order[seed % len(deck)]]:.10g}"


def _filled(node: Any, values: Mapping[str, Any]) -> Any:
    """`$name` replaced throughout. Scalars are still text, so the schema types the result."""
    if isinstance(node, dict):
        return {_filled(key, values): _filled(item, values) for key, item in node.items()}
    if isinstance(node, list):
        return [_filled(item, values) for item in node]
    if not isinstance(node, str):
        return node
    # `$$` must outlive this pass, for the one that fills in the numbers.
    return Template(node.replace("$$", "$$$$")).safe_substitute(values)


def _validated(model: type[Model], data: Any, source: Source, *prefix: str) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        mistakes = (KeyedError(prefix + m.path, m.problem) for m in explain_mistakes(error, model))
        raise source.error(*mistakes) from None


def _settings(keys: Settings, *at: str | int) -> list[Setting]:
    return [Setting(key, value, (*at, key), (*at, key)) for key, value in keys.items()]


def _scenario_data(file: LessonFile) -> dict[str, Any]:
    if isinstance(file.scenario, dict):
        return ({"conditions": "ideal"} if file.format == 1 else {}) | file.scenario
    if file.scenario not in bundled_names():
        cure = suggest(str(file.scenario), bundled_names())
        raise InputError(f"give a whole scenario or a bundled one's name, not a file; {cure}")
    name = f"{file.scenario}.yaml"
    as_released = file.format == 1 and (_FORMAT_1_FOLDER / name).exists()
    scenario = load_scenario((_FORMAT_1_FOLDER if as_released else BUNDLED_FOLDER) / name)
    return scenario.to_data(defaults=False) | ({"conditions": "ideal"} if file.format == 1 else {})
