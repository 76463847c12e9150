"""Damage within one loop."""

from collections.abc import Callable

import numpy as np

from benchmarks.accuracy import retouching as do
from benchmarks.accuracy.damage import Damage, to_clip
from benchmarks.accuracy.retouching import Random
from benchmarks.accuracy.subjects import Clip

Edit = Callable[[Clip, float, Random], Clip]


def _share(clip: Clip, share: float) -> int:
    return max(round(share * len(clip)), 2)


def _creeping(change: Callable[[Clip, Clip, float], Clip]) -> Edit:
    """`change` takes the clip, one frame of it as a clip, and an amount that grows from nothing."""

    def edit(clip: Clip, size: float, rng: Random) -> Clip:
        amounts = np.linspace(0, size * rng.choice([-1, 1]), len(clip))
        return np.concatenate(
            [change(clip, frame[None], amount) for frame, amount in zip(clip, amounts, strict=True)]
        )

    return edit


def _creeping_away(clip: Clip, size: float, rng: Random) -> Clip:
    shifts = np.linspace((0, 0), do.some_way(clip, size, rng), len(clip))
    return np.concatenate(
        [do.transform(f[None], 1, (0, 0), tuple(s)) for f, s in zip(clip, shifts, strict=True)]
    )


def _somewhere(change: Edit, most: int = 1) -> Edit:
    """To a run of frames: at the end a third of the time, and otherwise anywhere."""

    def edit(clip: Clip, size: float, rng: Random) -> Clip:
        frames = int(rng.integers(1, max(min(most, len(clip) // 4), 1) + 1))
        first = len(clip) - frames if rng.random() < 1 / 3 else int(rng.integers(len(clip) - frames + 1))
        return np.concatenate(
            [clip[:first], change(clip[first : first + frames], size, rng), clip[first + frames :]]
        )

    return edit


def _tail(change: Callable[[Clip, float], Clip]) -> Edit:
    def edit(clip: Clip, size: float, rng: Random) -> Clip:
        frames = max(min(4, len(clip) // 4), 2)
        return np.array(
            [
                *clip[:-frames],
                *(change(clip[n - frames - 1], size * n / frames) for n in range(1, frames + 1)),
            ]
        )

    return edit


def _flicker(clip: Clip, stops: float, rng: Random) -> Clip:
    gains = np.array([0.6, 1, -0.5, 0.7])[: max(min(4, len(clip) // 4), 2)] * stops
    return np.array([*map(do.expose, clip, gains), *clip[len(gains) :]])


def _holed(frames: Clip, share: float, rng: Random) -> Clip:
    _, y, _, height = do.subject_box(frames)
    frames = frames.copy()
    frames[:, y + round(height * (1 - share)) :] = 0
    return frames


def _dropped_inside(clip: Clip, share: float, rng: Random) -> Clip:
    first = int(rng.integers(2, len(clip) - _share(clip, share) - 1))
    return np.delete(clip, range(first, first + _share(clip, share)), axis=0)


def _exchanged(clip: Clip, share: float, rng: Random) -> Clip:
    first = int(rng.integers(len(clip)))
    order, pair = np.arange(len(clip)), [first, (first + (_share(clip, share) if share else 1)) % len(clip)]
    order[pair] = pair[::-1]
    return np.asarray(clip[order])


def _stale(clip: Clip, _: float, rng: Random) -> Clip:
    order, frame = np.arange(len(clip)), int(rng.integers(len(clip)))
    order[frame] = (frame + round(len(clip) * 0.35)) % len(clip)
    return np.asarray(clip[order])


def _combed(frames: Clip, share: float, rng: Random) -> Clip:
    frames = frames.copy()
    frames[:, ::2] = np.roll(frames[:, ::2], max(round(share * do.subject_box(frames)[3]), 2), axis=2)
    return frames


def _second_half(change: Edit) -> Edit:
    return lambda clip, size, rng: np.concatenate(
        [clip[: len(clip) // 2], change(clip[len(clip) // 2 :], size, rng)]
    )


def _moved(frames: Clip, heights: float, rng: Random) -> Clip:
    return do.transform(frames, 1, (0, 0), do.some_way(frames, heights, rng))


def _exposed(frames: Clip, stops: float, rng: Random) -> Clip:
    sign = rng.choice([-1, 1])
    return np.array([do.expose(frame, stops * sign) for frame in frames])


_WARM = np.array([1, 0, -1])
_OPAQUE = np.array([0, 0, 0, 255], np.uint8)

LOOP_DAMAGE: dict[str, Damage] = {
    "first frame repeated": to_clip(
        "stall", (0, 2.5), lambda c, s, r: np.concatenate([c, do.grainy(c[:1], s, r)])
    ),
    "frozen tail": to_clip("stall", (2, 5), lambda c, s, _: np.concatenate([c, *[c[-1:]] * int(s)])),
    "range too long": to_clip("reversal", (0.1, 0.3), lambda c, s, _: np.concatenate([c, c[: _share(c, s)]])),
    "last frames dropped": to_clip("skip", (0.12, 0.25), lambda c, s, _: c[: -_share(c, s)]),
    "frames dropped inside": to_clip("skip mismatch", (0.2, 0.3), _dropped_inside),
    "patch fades in": to_clip(
        "pop", (0.13, 0.22), lambda c, s, r: do.patched(c, s, np.linspace(0, 1, len(c)), r)
    ),
    "exposure creeps": to_clip("colour", (0.35, 0.7), _creeping(lambda _, f, a: do.expose(f[0], a)[None])),
    "tint creeps": to_clip("colour", (0.2, 0.4), _creeping(lambda _, f, a: do.expose(f[0], a * _WARM)[None])),
    "position creeps": to_clip("offset", (0.05, 0.12), _creeping_away),
    "size creeps": to_clip(
        "scale", (0.06, 0.14), _creeping(lambda c, f, a: do.transform(f, 1 + a, do.centre_of(c)))
    ),
    "second half brighter": to_clip("colour", (0.4, 0.8), _second_half(_exposed)),
    "blank frame": to_clip("glitch", (0,), _somewhere(lambda f, *_: f * 0, 2)),
    "tinted frame": to_clip(
        "glitch colour", (0.3, 0.7), _somewhere(lambda f, s, _: do.expose(f[0], s * _WARM)[None])
    ),
    "flicker": to_clip("glitch colour", (0.3, 0.6), _flicker),
    "blurred tail": to_clip("glitch mismatch", (0.015, 0.03), _tail(lambda f, s: do.blur(f, s * len(f)))),
    "other shot": to_clip(
        "glitch mismatch", (0,), _somewhere(lambda f, _, r: np.array([do.other_picture(f, r)] * len(f)), 3)
    ),
    "frame out of place": to_clip("glitch offset", (0.04, 0.1), _somewhere(_moved)),
    "part of a frame missing": to_clip("glitch pop", (0.25, 0.5), _somewhere(_holed, 2)),
    "noisy frame": to_clip("glitch", (20, 40), _somewhere(do.grainy)),
    "mirrored frame": to_clip("glitch", (0,), _somewhere(lambda f, *_: f[:, :, ::-1])),
    "two frames exchanged": to_clip("glitch mismatch reversal", (0, 0.25), _exchanged),
    "tilted frame": to_clip(
        "glitch",
        (8, 20),
        _somewhere(lambda f, s, _: do.transform(f, 1, do.centre_of(f), degrees=s)),
        held_out=True,
    ),
    "red and blue exchanged": to_clip(
        "glitch colour", (0,), _somewhere(lambda f, *_: f[..., [2, 1, 0, 3]], 3)
    ),
    "alpha lost": to_clip(
        "glitch", (0,), _somewhere(lambda f, *_: f * (f[..., 3:] > 0) | _OPAQUE), held_out=True
    ),
    "stale frame": to_clip("glitch", (0,), _stale),
    "combed frame": to_clip("glitch", (0.05, 0.1), _somewhere(_combed), held_out=True),
    "blot on a frame": to_clip(
        "glitch pop", (0.2, 0.35), _somewhere(lambda f, s, r: do.patched(f, s, 1, r)), held_out=True
    ),
    "tail goes dark": to_clip("glitch colour mismatch", (1, 3), _tail(lambda f, s: do.expose(f, -s))),
    "second half moved": to_clip("offset mismatch", (0.06, 0.12), _second_half(_moved), held_out=True),
    "tilt creeps": to_clip(
        "mismatch",
        (8, 16),
        _creeping(lambda c, f, a: do.transform(f, 1, do.centre_of(c), degrees=a)),
    ),
}
