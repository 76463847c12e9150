"""Collect all of a file's problems, so that one run reports them together."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from aval_continuity.errors import ProjectError, ProjectIssue
from aval_continuity.words import did_you_mean

JsonPath = tuple[str | int, ...]
T = TypeVar("T")

_MOST_ISSUES = 500  # more than anyone reads; past it, a hostile file only costs time


def spell(path: JsonPath) -> str:
    """`$.rings[0].id`."""
    return "$" + "".join(
        f".{part}" if isinstance(part, str) and part.isidentifier() else f"[{part!r}]" for part in path
    )


@dataclass
class Issues:
    file: Path
    found: list[ProjectIssue] = field(default_factory=list)

    def add(self, path: JsonPath, message: str) -> None:
        self.found.append(ProjectIssue(spell(path), message))
        if len(self.found) == _MOST_ISSUES:
            self.found.append(ProjectIssue("", "stopped here; fix these and run again"))
            self.raise_any()

    def raise_any(self) -> None:
        if self.found:
            raise ProjectError(self.file, self.found)


class Catalogue(Generic[T]):
    """Things of one kind by id.

    An entry that is declared but broken is known without a value, so that a reference
    to it is not reported as a second problem. `declared` is None when the whole list is broken.
    """

    def __init__(self, noun: str, declared: set[str] | None, issues: Issues) -> None:
        self.noun = noun
        self.items: dict[str, T] = {}
        self._declared = declared
        self._issues = issues

    def find(self, name: str, path: JsonPath, subject: str) -> T | None:
        if self._declared is not None and name not in self._declared:
            hint = did_you_mean(name, sorted(self._declared))
            self._issues.add(path, f"{subject} names the {self.noun} {name!r}, which does not exist{hint}")
        return self.items.get(name)

    def __iter__(self) -> Iterator[T]:
        return iter(self.items.values())
