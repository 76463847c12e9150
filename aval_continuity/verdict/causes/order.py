"""`order`: the states are not in the order in which the subject turns."""

from collections.abc import Iterator

from aval_continuity import remedies
from aval_continuity.results import Size
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.words import listing


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    order, strength = ring.best_order
    if strength < 1:
        return
    misplaced = [position for position, right in enumerate(order) if position != right]
    names = [ring.clips[position].unit.id for position in misplaced]
    fault = f"{listing(names)} look swapped" if len(names) == 2 else f"{listing(names)} are out of order"
    states = tuple(ring.states[position] for position in order)
    message = f"{fault}, so a turn through them spins the wrong way."
    message += f" The subject turns smoothly as {', '.join(states)}."
    apart = [abs(order[position] - position) for position in misplaced]
    steps = max(min(steps, len(order) - steps) if ring.ring.cyclic else steps for steps in apart)
    yield Hypothesis(remedies.Reorder(ring=ring.ring.id, states=states), message, Size(steps, "steps"))


CAUSE = Cause("order", "The subject spins the wrong way.", harm=7, complexity=8, in_ring=in_ring)
