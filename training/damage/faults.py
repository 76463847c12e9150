"""What a piece of damage records about itself."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from training.art.scenes import Place, Scene
from training.pictures import Picture

# How a break shows: as a changed picture, a moved one, a step too large or too far, a step back, a freeze,
# or a stop from full speed: of the whole subject, or of the part that moves most.
Symptom = Literal["picture", "movement", "lurch", "leap", "replay", "freeze", "halt", "stop"]


@dataclass(frozen=True)
class Fault:
    """`codes` are the right answers, the best first. `scene` is the project with the damage.

    `steps` has the frames of `unit` whose step in is broken. Among them, 0 stands for every way into the unit
    and its length for every way out; either is its loop's seam too, if it `wraps`. `frames` do not belong.
    `missing` counts the frames that are lost, or is minus those that are spare. `others` are units that it is
    as fair to blame. If nothing can tell which frames are the spoilt ones, a project in which
    all are `spoilt` alike is as right as the sound one.
    """

    operation: str
    span: str
    codes: tuple[str, ...]
    symptom: Symptom
    unit: str
    scene: Scene
    steps: frozenset[int]
    frames: frozenset[int] = field(default_factory=frozenset)
    wraps: bool = True
    missing: int = 0
    others: tuple[str, ...] = ()
    held_out: bool = False
    in_full_flight: bool = False  # the eye is on what moves most, and a rest elsewhere excuses nothing
    spoilt: Callable[[Picture], Picture] | None = None

    @property
    def is_retouch(self) -> bool:
        return self.symptom in ("picture", "movement")

    def breaks(self, origin: Place, entry: Place) -> bool:
        length = len(self.scene.units[self.unit])
        if origin[0] != entry[0]:
            return (entry[0] == self.unit and 0 in self.steps) or (
                origin[0] == self.unit and length in self.steps
            )
        if entry[0] != self.unit:
            return False
        return entry[1] in self.steps if entry[1] else self.wraps and not self.steps.isdisjoint((0, length))
