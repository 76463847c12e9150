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
    """Best first. `cuts` has the first frame of each of the clip's shots but the first.

    If the clip was `made_as_loop`, the first is all of it, less a repeated end, whatever its faults.
    If a range was `picked`, it is the only one.
    """

    loops: tuple[Loop, ...]
    frames: int
    cuts: tuple[int, ...]
    made_as_loop: bool
    picked: bool = False


def left_out(span: tuple[int, int], frames: int) -> str:
    """`frames 0 to 7 and frame 31`: those of a clip that are outside a range."""
    parts = [part for part in (range(span[0]), range(span[1], frames)) if part]
    return " and ".join(f"frames {p[0]} to {p[-1]}" if len(p) > 1 else f"frame {p[0]}" for p in parts)
