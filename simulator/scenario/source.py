"""Where a scenario came from, so that a mistake can be given its file and line."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from simulator.errors import InputError
from simulator.scenario.fields import KeyedError, KeyPath
from simulator.scenario.yaml_reading import line_of, read_yaml


@dataclass(frozen=True)
class Source:
    """Equal scenarios may come from different files, so no field takes part in comparisons."""

    name: str = field(default="", compare=False)
    content: bytes = field(default=b"", compare=False, repr=False)
    overridden: tuple[KeyPath, ...] = field(default=(), compare=False)

    def overridden_at(self, paths: Iterable[KeyPath]) -> Self:
        return replace(self, overridden=tuple(dict.fromkeys((*self.overridden, *paths))))

    def error(self, *mistakes: KeyedError) -> InputError:
        """One error that lists the `mistakes`, each behind its place."""
        return InputError("\n".join(f"{self._place(m.path)}{m}" for m in mistakes))

    def _place(self, path: KeyPath) -> str:
        line, found = line_of(_tree(self.content, self.name), path)
        for changed in self.overridden:
            inside_override = path[: len(changed)] == changed
            made_by_override = changed[: len(path)] == path and not found
            if inside_override or made_by_override:
                return "override "
        return f"{self.name}:{line}: " if self.name else ""


@lru_cache(maxsize=1)
def _tree(content: bytes, name: str) -> object:
    """Parsed again only for a message, and then once for all of them."""
    return read_yaml(content, name)
