"""What `loops` finds."""

from msgspec import Struct

from aval_continuity.results.model import Finding, Status


class Loop(Struct, frozen=True):
    """A range of the clip, with the `status` and `findings` that `check` gives it as a loop.

    `gap` is how far its end is from leading into its start, in ordinary steps: 0 is perfect.
    """

    range: tuple[int, int]
    status: Status
    findings: tuple[Finding, ...]
    gap: float
    moves: bool


class Loops(Struct, frozen=True):
    """Best first. `cuts` has the first frame of each of the clip's shots but the first."""

    loops: tuple[Loop, ...]
    frames: int
    cuts: tuple[int, ...]
