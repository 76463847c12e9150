"""What the CI formats are made from."""

from typing import NamedTuple

from aval_continuity.results import Report


class Outcome(NamedTuple):
    """A project's report or, if it could not be checked, the reason."""

    path: str
    report: Report | None
    error: str | None = None
