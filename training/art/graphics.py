"""Motion graphics, drawn at random: spinners, shader loops, particles and cinemagraphs."""

from collections.abc import Callable

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values
from training.art.drawn import EASES, Wave, wave
from training.art.loops import Footage
from training.pictures import Picture, Random, between, over, pick, resized, warped

Drawing = Callable[[float], Picture]  # at a time in cycles
_Painter = Callable[[Picture, float], None]

_LENGTHS = 8, 12, 16, 20, 24, 30, 36, 48, 60, 72, 96, 120
_FINE = 4  # bits of a coordinate that are fractions of a pixel


def some_graphic(rng: Random, still: Picture) -> Footage:
    """`still` is a frame of other art."""
    side, length = 2 * int(between(rng, 20, 75)), int(rng.choice(_LENGTHS))
    kind = pick(rng, {"shapes": 11, "field": 2.5, "particles": 1.5})
    draw = {"shapes": _shapes, "field": _field, "particles": _particles}[kind](rng, side)
    if kind != "field" and rng.random() < 0.3:
        draw = _on_a_still(draw, rng, resized(still, side, side))
    return Footage(lambda time: draw(time / length % 1), length, smooth=True)


def cinemagraph(still: Picture, rng: Random) -> Footage:
    """A picture that breathes, sways in a few places, or is seen by a camera that drifts."""
    rows, columns = (side // 2 * 2 for side in still.shape[:2])
    y, x = np.indices((rows, columns), np.float32)
    parts = []
    for _ in range(rng.integers(1, 4)):
        radius, (across, down) = between(rng, 0.05, 0.6) * rows, rng.uniform(0.25, 0.75, 2)
        spot = np.exp(-(np.square(x - across * columns) + np.square(y - down * rows)) / radius**2)
        reach = between(rng, 0.04, 0.4) * min(radius, 0.15 * rows)
        parts.append((spot.astype(np.float32), rng.normal(0, reach, 2).tolist(), _timed(rng)))
    camera, drift = _timed(rng), rng.normal(0, 1, 3) * between(rng, 0.003, 0.04) * (rng.random(3) < 0.2)
    length = int(rng.choice(_LENGTHS[1:]))

    def at(time: float) -> Picture:
        maps = [
            axis + sum(spot * (way[n] * swing(time / length)) for spot, way, swing in parts)
            for n, axis in enumerate((x, y))
        ]
        picture = np.asarray(
            cv2.remap(still, maps[0], maps[1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT), np.uint8
        )
        moved = drift * camera(time / length)
        return (
            warped(picture, (columns / 2, rows / 2), moved[:2] * rows, 1 + abs(moved[2]))
            if moved.any()
            else picture
        )

    return Footage(at, length, smooth=True)


def _timed(rng: Random) -> Wave:
    swing, start, cycles = wave(rng), rng.choice([0, rng.random()]), rng.choice([1, 1, 1, 2, 3])
    return lambda time: float(swing(cycles * time + start))


def _on_a_still(draw: Drawing, rng: Random, still: Picture) -> Drawing:
    """A small effect on a picture that does not move, as smoke is on a house."""
    zoom, about = between(rng, 0.15, 0.7), (rng.uniform(0.2, 0.8, 2) * len(still)).tolist()
    return lambda time: over(
        warped(np.pad(draw(time)[1:-1, 1:-1], ((1, 1), (1, 1), (0, 0))), about, zoom=zoom), still
    )


def _colour(rng: Random) -> Image:
    return np.asarray(rng.choice([np.full(3, 255), *rng.integers(30, 256, (3, 3))]), np.float32)


def _shapes(rng: Random, side: int) -> Drawing:
    painters = [_group(rng, side) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
    glow = between(rng, 0.01, 0.05) * side * (rng.random() < 0.2)

    def draw(time: float) -> Picture:
        picture = np.zeros((side, side, 4), np.uint8)
        for paint in painters:
            paint(picture, time)
        return np.asarray(
            cv2.add(picture, cv2.GaussianBlur(picture, (0, 0), glow)) if glow else picture, np.uint8
        )

    return draw


def _group(rng: Random, side: int) -> _Painter:
    """Some copies of one shape, each a little later than the last."""
    layout = pick(rng, {"alone": 3, "circle": 3, "row": 2, "nest": 2, "grid": 1})
    copies = {"alone": 1, "grid": int(rng.choice([4, 9, 16]))}.get(
        layout, int(rng.integers(2, 13 if layout == "circle" else 6))
    )
    places, size = _places(layout, copies, rng)
    outline, colours = _outline(rng), (_colour(rng), _colour(rng))
    line = max(round(between(rng, 0.01, 0.08) * side), 1) if layout == "nest" or rng.random() < 0.35 else 0
    changes = {name for name in ("move", "grow", "fade", "colour", "stretch", "sweep") if rng.random() < 0.25}
    life = pick(rng, {"swings": 8, "chases": 2 * (copies > 3), "ripples": 1.5, "switches": 1.2, "bounces": 1})
    spin, orbit = (
        int(rng.choice([0, 0, 0, 1, -1, 2])) * (life not in ("switches", "bounces")) for _ in range(2)
    )
    duty, beats, squash = rng.uniform(0.15, 0.6), rng.integers(1, 4), rng.choice([0, rng.uniform(0.2, 0.5)])
    changes |= {
        "swings": set() if spin or changes else {"move"},
        "chases": {"fade"},
        "ripples": {"grow"},
        "switches": {"colour"},
        "bounces": {"move"},
    }[life]
    swing, turning = wave(rng), EASES[pick(rng, {"linear": 4, "smooth": 2, "smoother": 1, "out": 0.7})]
    lag, way = (
        rng.choice([1, 1, 0.5, rng.random()]) / copies,
        rng.normal(0, between(rng, 0.05, 0.3), 2) * rng.choice([[0, 1], [1, 0], [1, 1]]),
    )
    least, trails = rng.choice([0, rng.uniform(0.2, 0.8)]), rng.random() < 0.4

    def paint(picture: Picture, time: float) -> None:
        for copy, place in enumerate(places):
            own = (time - copy * lag) % 1
            amount = {
                "swings": swing(own),
                "chases": 1 - own,
                "ripples": own,
                "switches": float(own * beats % 1 < duty),
                "bounces": 4 * own * (1 - own),
            }[life]
            part = {
                name: least + (1 - least) * amount if name in changes else 1
                for name in ("grow", "fade", "stretch", "sweep")
            }
            points = outline[: max(int(len(outline) * part["sweep"]), 2)] if len(outline) > 8 else outline
            points = (
                points
                * (size * part["grow"] * (1 - copy / copies * (layout == "nest")))
                * (1, part["stretch"])
            )
            flat = 1 + squash * (life == "bounces" and amount < 0.1)
            points = (
                _turned(points * (flat, 1 / flat), spin * turning(own))
                + place
                + way * amount * ("move" in changes)
            )
            points = _turned(points, orbit * turning(own if trails else time))
            opacity = part["fade"] * ((1 - own) * min(own * 12, 1) if life == "ripples" else 1)
            colour = colours[0] + (colours[1] - colours[0]) * amount * ("colour" in changes)
            corners = [np.rint((points + 0.5) * (side << _FINE)).astype(np.int32)]
            ink = (np.append(colour, 255) * opacity).tolist()
            if line:
                cv2.polylines(picture, corners, part["sweep"] == 1, ink, line, cv2.LINE_AA, _FINE)
            else:
                cv2.fillPoly(picture, corners, ink, cv2.LINE_AA, _FINE)

    return paint


def _places(layout: str, copies: int, rng: Random) -> tuple[Values, float]:
    """About the middle of a picture whose side is 1; and the radius of each shape."""
    reach, along = rng.uniform(0.15, 0.35), np.arange(copies) / copies
    if layout == "circle":
        return reach * np.column_stack([np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)]), rng.uniform(
            0.03, 0.09
        )
    if layout in ("row", "grid"):
        across = copies if layout == "row" else round(copies**0.5)
        cells = np.column_stack(np.divmod(np.arange(copies), across)[::-1])
        return (cells - cells.mean(axis=0)) * 2 * reach / across, reach / across * rng.uniform(0.5, 1)
    return np.zeros((copies, 2)) + rng.normal(0, 0.1, 2) * (rng.random() < 0.3), reach


def _outline(rng: Random) -> Image:
    corners = int(rng.choice([32, 32, 32, 3, 4, 4, 6]))
    angles = (
        2
        * np.pi
        * (np.arange(corners) + 0.5)
        / corners
        * (rng.uniform(0.2, 0.9) if corners > 8 and rng.random() < 0.4 else 1)
    )
    return np.asarray(
        np.column_stack([np.cos(angles), np.sin(angles)]) * (rng.choice([1, 1, rng.uniform(0.2, 1)]), 1),
        np.float32,
    )


def _turned(points: Image, turns: float) -> Image:
    cos, sin = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]), np.float32)


def _field(rng: Random, side: int) -> Drawing:
    """Waves over the whole frame, through a palette that may have hard edges."""
    y, x = np.indices((side, side), np.float32) / side - np.float32(0.5)
    axes = [x, y, x + y, np.hypot(x, y), np.log(np.hypot(x, y) + 0.02) / 3, np.arctan2(y, x) / (2 * np.pi)]
    phases = [
        2 * np.pi * axes[rng.integers(len(axes))] * int(between(rng, 1, 9)) for _ in range(rng.integers(1, 4))
    ]
    speeds = [1, *rng.integers(-2, 3, 2).tolist()]
    colours = np.array(
        [_colour(rng) * rng.choice([0, 0.4, 1, 1]) for _ in range(rng.integers(1, 4))] + [_colour(rng)]
    )
    method = cv2.INTER_NEAREST if rng.random() < 0.4 else cv2.INTER_LINEAR
    palette = cv2.resize(colours.astype(np.uint8)[:, None], (1, 256), interpolation=method)

    def draw(time: float) -> Picture:
        total = sum(
            np.sin(phase + 2 * np.pi * speed * time) for phase, speed in zip(phases, speeds, strict=False)
        )
        levels = np.asarray(128 + 127 * total / len(phases), np.uint8)
        return np.asarray(cv2.cvtColor(cv2.applyColorMap(levels, palette), cv2.COLOR_RGB2RGBA), np.uint8)

    return draw


def _particles(rng: Random, side: int) -> Drawing:
    """Smoke, sparks or rain: each is born, travels and fades once a cycle."""
    number, colour = int(between(rng, 4, 40)), np.append(_colour(rng), 255)
    starts = rng.normal(0.5, between(rng, 0.02, 0.3), (number, 2))
    ways = rng.normal(0, 0.25, 2) + rng.normal(0, between(rng, 0.03, 0.2), (number, 2))
    births, radii = rng.random(number), between(rng, 0.012, 0.1) * rng.uniform(0.5, 1.5, number)
    blur, sudden = between(rng, 0.003, 0.03) * side, rng.choice([0.3, 1])

    def draw(time: float) -> Picture:
        picture, ages = np.zeros((side, side, 4), np.uint8), (time - births) % 1
        for start, way, age, radius in zip(starts, ways, ages, radii, strict=True):
            x, y, size = (
                np.rint(np.append(start + way * (age - 0.3), radius * (0.5 + age)) * (side << _FINE))
                .astype(int)
                .tolist()
            )
            cv2.circle(
                picture,
                (x, y),
                size,
                (colour * np.sin(np.pi * age) ** sudden).tolist(),
                -1,
                cv2.LINE_AA,
                _FINE,
            )
        return np.asarray(cv2.GaussianBlur(picture, (0, 0), blur), np.uint8)

    return draw
