"""What a kind of damage is."""

from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.accuracy.retouching import Random
from benchmarks.accuracy.subjects import Clip


@dataclass(frozen=True)
class Change:
    """New clips and portal frames, by the position of their state."""

    clips: dict[int, Clip] = field(default_factory=dict)
    portals: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Damage:
    """`codes` are the right answers, the best first. `apply` takes the clips, a position and one of the
    `sizes`.

    A kind that is `held_out` plays no part in tuning or in tests. `prepare` is done to the sound art first.
    """

    codes: tuple[str, ...]
    sizes: tuple[float, ...]
    apply: Callable[[list[Clip], int, float, Random], Change]
    held_out: bool = False
    prepare: Callable[[Clip], Clip] | None = None


def to_clip(
    codes: str,
    sizes: tuple[float, ...],
    change: Callable[[Clip, float, Random], Clip],
    *,
    held_out: bool = False,
) -> Damage:
    """Damage to one clip. `codes` are separated by spaces."""
    return Damage(
        tuple(codes.split()),
        sizes,
        lambda clips, at, size, rng: Change({at: change(clips[at], size, rng)}),
        held_out,
    )
