"""What `fix` says that it has done."""

from collections.abc import Collection, Sequence

from aval_continuity.project import Unit
from aval_continuity.remedies import kinds
from aval_continuity.remedies.sentences import matte_name, to_size, way
from aval_continuity.words import count, listing, spans


def frames_of(unit: Unit, first: int, frames: int) -> str:
    if frames == unit.length:
        return unit.id
    return frames_among(unit, [(first + n) % unit.length for n in range(frames)])


def frames_among(unit: Unit, frames: Collection[int]) -> str:
    return f"{numbered(frames)} of {unit.id}"


def numbered(frames: Collection[int]) -> str:
    """`frames 0 to 4 and 9`."""
    return f"frame{'s' * (len(frames) > 1)} {listing(spans(sorted(frames)))}"


def ranged(unit: Unit, start: int, end: int) -> str:
    return f"Changed the range of {unit.id} from [{unit.start}, {unit.end}] to [{start}, {end}]."


def cut_moved(first: Unit, second: Unit, by: int) -> str:
    return (
        f"Moved the cut between {first.id} and {second.id} from frame {first.end} to frame {first.end + by}."
    )


def reordered(remedy: kinds.Reorder) -> str:
    return f"Put ring {remedy.ring} in the order {', '.join(remedy.states)}."


def portal_moved(remedy: kinds.MovePortal) -> str:
    return f"Moved a portal of {remedy.unit} from frame {remedy.portal} to frame {remedy.to}."


def restarted(remedy: kinds.StartAt, unit: Unit) -> str:
    sentence = f"Started {unit.id} at what was its frame {remedy.frames % unit.length}."
    if remedy.otherwise is not None:
        sentence += (
            f" If the wrong foot now leads, frame {remedy.otherwise % unit.length} was the right start."
        )
    return sentence


def unpremultiplied(remedy: kinds.Unpremultiply, unit: Unit) -> str:
    first, end = remedy.range
    frames = frames_of(unit, first, end - first)
    if any(remedy.matte):
        return f"Took the matte of {matte_name(remedy)} out of {frames}."
    return f"Divided the colour of {frames} by its alpha."


def corrected(code: str, frames: str, first: str, last: str | None = None) -> str:
    """`first` and `last` are the amounts at the two ends, and are empty for none."""
    deed = f"{ {'colour': 'Regraded', 'scale': 'Scaled', 'offset': 'Moved'}[code] } {frames}"
    if last in (None, first):
        return f"{deed} {first}."
    first, last = first or "not at all", last or "not at all"
    return f"{deed} by degrees: {first} in the first frame, and {last} in the last."


def movement(factors: Sequence[float], shift: Sequence[float]) -> str:
    """Each is across and down. The `shift` is that of the canvas's middle."""
    moved = way(*(round(pixels, 1) for pixels in shift))
    if all(factor == 1 for factor in factors):
        return f"by {moved}" * bool(moved)
    return to_size(*factors) + f" (and moved it {moved})" * bool(moved)


def grading(levels: float, stops: float) -> str:
    light = f" ({abs(stops):.2f} stops {'brighter' if stops > 0 else 'darker'})" * (abs(stops) >= 0.05)
    return f"by {count(round(levels), 'level')}{light}" if levels > 0.01 else ""
