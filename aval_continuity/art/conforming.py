"""One canvas and one rate for the clips of a switch, with no video encoded again."""

from collections.abc import Sequence
from fractions import Fraction
from statistics import mode

from aval_continuity.art.loop import Loop
from aval_continuity.art.rate import Pace, pace_of
from aval_continuity.errors import UsageError
from aval_continuity.words import some

SAME_SPEED = Fraction(21, 20)  # times another rate: 24 and 25 fps are played alike on television


def canvas_of(loops: Sequence[Loop]) -> tuple[int, int] | None:
    """The smallest, if all have its shape: AVAL scales a source down to the canvas, and never up."""
    width, height = min(loop.size for loop in loops)
    return (width, height) if all(loop.size[0] * height == loop.size[1] * width for loop in loops) else None


def common_canvas(loops: Sequence[Loop], notes: list[str]) -> tuple[int, int]:
    smallest, largest = (pick(loops, key=lambda loop: loop.size) for pick in (min, max))
    largest.check_size()
    if not canvas_of(loops):
        other = next(loop for loop in loops if not canvas_of([loop, smallest]))
        raise UsageError(
            f"{other.origin} is {other.size_text}, but {smallest.origin} is {smallest.size_text}, which is "
            "another shape. AVAL neither crops nor pads a source. Export them on one canvas."
        )
    if larger := [loop.origin for loop in loops if loop.size != smallest.size]:
        notes.append(
            f"The canvas is {smallest.size_text}, the size of {smallest.origin}. AVAL will scale down what "
            f"is larger: {some(larger)}."
        )
    return smallest.size


def common_pace(loops: Sequence[Loop], given: Fraction | None, notes: list[str]) -> Pace:
    """Pictures that are held unevenly would judder, so rates must be near, or divide the highest."""
    rates = {loop: 1 / loop.durations[0] for loop in loops if loop.clip and len(set(loop.durations)) == 1}
    if len(set(rates.values())) < 2 or given:
        return pace_of(loops, given, notes)
    slowest, fastest = (pick(rates, key=rates.__getitem__) for pick in (min, max))
    if rates[fastest] <= SAME_SPEED * rates[slowest]:
        rate = mode(rates.values())
        others = [loop.origin for loop, own in rates.items() if own != rate]
        notes.append(
            f"Played at {float(rate):.5g} fps, like the rest, with every frame kept: {some(others)}."
        )
        return pace_of(loops, rate, [])
    if odd := [loop for loop, own in rates.items() if rates[fastest] % own]:
        raise UsageError(
            f"{odd[0].origin} runs at {float(rates[odd[0]]):.5g} fps and {fastest.origin} at "
            f"{float(rates[fastest]):.5g}, and a project has one rate. Export them at one; or give "
            f"--fps {min(rates.values())}, which keeps every frame and so slows the faster ones."
        )
    held = [loop.origin for loop, own in rates.items() if own != rates[fastest]]
    notes.append(f"Frames are held, to keep their speed at {float(rates[fastest]):.5g} fps, in {some(held)}.")
    return pace_of(loops, None, notes)
