"""Motion graphics, drawn at random: spinners and cinemagraphs, and a choice among all kinds."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values
from training.art import effects
from training.art.drawn import EASES, FINE, Drawing, Wave, backdrop, some_colour, wave
from training.art.loops import Footage
from training.art.puppets import puppet
from training.pictures import Picture, Random, between, over, pick, resized, warped

_Painter = Callable[[Picture, float], None]

_LENGTHS = 8, 12, 16, 20, 24, 30, 36, 48, 60, 72, 96, 120


def some_graphic(rng: Random, still: Picture) -> Footage:
    """`still` is a frame of other art."""
    side, length = 2 * int(between(rng, 20, 75)), int(rng.choice(_LENGTHS))
    kinds: dict[str, Callable[[Random, int], Drawing]] = {
        "shapes": _shapes,
        "waves": effects.waves,
        "turbulence": effects.turbulence,
        "solid": effects.solid,
        "particles": effects.particles,
        "puppet": partial(puppet, still=still),
    }
    kind = pick(rng, {"shapes": 9, "waves": 2, "turbulence": 2, "solid": 2.5, "particles": 1.5, "puppet": 4})
    draw, setting = kinds[kind](rng, side), rng.random() if kind != "waves" else 1
    if kind in ("puppet", "turbulence"):  # these are mostly drawn in few frames
        length = min(length, int(rng.choice([6, 8, 8, 10, 12, 16, 24, 48])))
    if setting < 0.2:
        draw = _on_a_still(draw, rng, resized(still, side, side))
    elif setting < 0.27:
        draw = _before_scenery(draw, rng, resized(still, side, side))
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


def _before_scenery(draw: Drawing, rng: Random, still: Picture) -> Drawing:
    """Which scrolls by, and comes round with it."""
    side, repeats = len(still), int(rng.choice([1, 2, 2, 3, 4]))
    tile = over(
        resized(still, side // repeats, side), backdrop(rng, still, still)[:, : side // repeats].copy()
    )
    scenery = np.tile(tile, (1, repeats + 3, 1))
    return lambda time: over(draw(time), warped(scenery, shift=(-time * tile.shape[1], 0))[:, :side].copy())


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
    outline, colours = _outline(rng), (some_colour(rng), some_colour(rng))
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
            corners = [np.rint((points + 0.5) * (side << FINE)).astype(np.int32)]
            ink = (np.append(colour, 255) * opacity).tolist()
            if line:
                cv2.polylines(picture, corners, part["sweep"] == 1, ink, line, cv2.LINE_AA, FINE)
            else:
                cv2.fillPoly(picture, corners, ink, cv2.LINE_AA, FINE)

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
