"""Damage to a whole body, which shows where it meets another: at an ordinary edge, or in a ring."""

import numpy as np

from benchmarks.accuracy import retouching as do
from benchmarks.accuracy.damage import Change, Damage, to_clip
from benchmarks.accuracy.retouching import Random
from benchmarks.accuracy.subjects import Clip


def _exposed(clip: Clip, stops: float, rng: Random) -> Clip:
    sign = rng.choice([-1, 1])
    return np.array([do.expose(frame, stops * sign) for frame in clip])


def _tinted(clip: Clip, stops: float, rng: Random) -> Clip:
    tint = rng.permutation([stops, 0, -stops])
    return np.array([do.expose(frame, tint) for frame in clip])


def _moved(clip: Clip, heights: float, rng: Random) -> Clip:
    return do.transform(clip, 1, (0, 0), do.some_way(clip, heights, rng))


def _scaled(clip: Clip, share: float, rng: Random) -> Clip:
    x, y, width, height = do.subject_box(clip)
    anchor = x + width / 2, y + height * float(rng.choice([0.5, 1]))
    return do.transform(clip, (1 + share) ** rng.choice([-1, 1]), anchor)


def _portal(codes: str, sizes: tuple[float, ...]) -> Damage:
    """A size below 1 is a share of the loop, by which the portal is early. Others are frames late."""

    def apply(clips: list[Clip], at: int, size: float, _: Random) -> Change:
        length = len(clips[at])
        return Change(portals={at: int(size) - 1 if size >= 1 else length - 1 - max(round(size * length), 2)})

    return Damage(tuple(codes.split()), sizes, apply)


def _reordered(clips: list[Clip], at: int, states: float, rng: Random) -> Change:
    """Two states exchanged, or all shuffled; but not into the same ring, turned or reversed."""
    size = len(clips)
    while True:
        order = np.arange(size)
        chosen = rng.choice(size, min(int(states), size), replace=False)
        order[chosen] = rng.permutation(chosen)
        if not np.isin(np.diff(order) % size, (1, size - 1)).all():
            return Change(
                {position: clips[other] for position, other in enumerate(order) if other != position}
            )


def _wrong_facing(clips: list[Clip], at: int, _: float, rng: Random) -> Change:
    return Change({at: clips[(at + int(rng.integers(2, len(clips) - 1))) % len(clips)]})


def _premultiplied(clips: list[Clip], at: int, *_: object) -> Change:
    return Change({at: do.recolour(clips[at], lambda colour: colour * clips[at][..., 3:] / 255)})


def _softened(clip: Clip, heights: float, _: Random) -> Clip:
    return np.array([do.blur(frame, heights * do.subject_box(clip)[3]) for frame in clip])


_ANYWHERE = {
    "washed out": to_clip("colour", (0,), lambda c, *_: do.recolour(c, lambda v: (16 + 219 * v) / 255)),
    "premultiplied": Damage(
        ("colour",), (0,), _premultiplied, prepare=lambda c: np.array(list(map(do.with_glow, c)))
    ),
    "desaturated": to_clip("colour", (0.6, 0.2), lambda c, s, _: do.saturate(c, s)),
    "empty": to_clip("glitch mismatch", (0,), lambda c, *_: c * 0),
    "blurred": to_clip("mismatch", (0.02, 0.04), _softened),
    "tilted": to_clip(
        "mismatch", (12, 25), lambda c, s, _: do.transform(c, 1, do.centre_of(c), degrees=s), held_out=True
    ),
    "half transparent": to_clip("mismatch colour", (0,), lambda c, *_: c // np.array([1, 1, 1, 2], np.uint8)),
}
EDGE_DAMAGE: dict[str, Damage] = {
    "clip exposed": to_clip("colour", (0.25, 0.6), _exposed),
    "clip tinted": to_clip("colour", (0.15, 0.35), _tinted),
    "clip in another gamma": to_clip("colour", (0.8, 1.3), lambda c, s, _: do.recolour(c, lambda v: v**s)),
    "clip moved": to_clip("offset", (0.025, 0.08), _moved),
    "clip zoomed": to_clip("scale", (0.04, 0.1), _scaled),
    "clip has a patch": to_clip("pop", (0.13, 0.22), lambda c, s, r: do.patched(c, s, 1, r)),
    "clip mirrored": to_clip("mismatch", (0,), lambda c, *_: c[:, :, ::-1]),
    "portal one late": _portal("stall", (1,)),
    "portal two late": _portal("reversal", (2,)),
    "portal early": _portal("skip", (0.1, 0.25)),
    **{f"clip {name}": damage for name, damage in _ANYWHERE.items()},
}
RING_DAMAGE: dict[str, Damage] = {
    "facing exposed": to_clip("colour", (0.6, 1), _exposed),
    "facing tinted": to_clip("colour", (0.2, 0.4), _tinted),
    "facing moved": to_clip("offset", (0.07, 0.14), _moved),
    "facing scaled": to_clip("scale", (0.12, 0.22), _scaled),
    "facing ahead": to_clip("phase", (0.25, 0.35), lambda c, s, _: np.roll(c, -round(s * len(c)), axis=0)),
    "portal off": _portal("phase", (0.25, 1)),
    "facings out of order": Damage(("order",), (2, 16), _reordered),
    "wrong facing": Damage(("mismatch", "order"), (0,), _wrong_facing),
    "facing plays backwards": to_clip("mismatch phase reversal", (0,), lambda c, *_: c[::-1]),
    "facing frozen": to_clip("mismatch stall", (0,), lambda c, *_: c[[0] * len(c)], held_out=True),
    **{f"facing {name}": damage for name, damage in _ANYWHERE.items()},
}
