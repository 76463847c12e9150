"""What a turntable or a control shows, at any point of its way."""

from collections.abc import Callable

import cv2
import numpy as np

from aval_continuity.features.images import Values
from training.art.drawn import FINE, some_colour
from training.pictures import Picture, Random, between, flat, over, recoloured, resized

Posing = Callable[[float], Picture]

_CARD = 48  # pixels a side, of a face
_CORNERS = np.array([[0, 0], [_CARD, 0], [_CARD, _CARD], [0, _CARD]], np.float32)


def turntable(rng: Random, label: Picture) -> Posing:
    """A box or a prism, seen a little from above, so many turns round. Each face has a colour of its own."""
    side, sides = 2 * int(rng.integers(32, 56)), int(rng.choice([3, 4, 4, 4, 6, 10]))
    angles = 2 * np.pi * (np.arange(sides) + 0.5) / sides
    plan = np.column_stack([np.cos(angles), np.sin(angles) * rng.uniform(0.5, 1)]) * rng.uniform(0.6, 1)
    height, tilt, far, shade = (
        rng.uniform(0.4, 1),
        rng.uniform(0, 0.5),
        between(rng, 4, 20),
        rng.uniform(0, 0.6),
    )
    base, varies = some_colour(rng), rng.uniform(0.1, 1)
    colours = [base + varies * (some_colour(rng) - base) for _ in range(sides + 1)]
    card = resized(label, _CARD, _CARD)
    faces = [over(np.roll(card, 11 * n, 0) // 2, flat(card, [*colours[n], 255])) for n in range(sides)]

    def seen(ground: Values, y: float) -> Values:
        down, depth = (
            y * np.cos(tilt) + ground[:, 1] * np.sin(tilt),
            ground[:, 1] * np.cos(tilt) - y * np.sin(tilt),
        )
        return np.asarray(
            side * (1 + 0.6 * np.column_stack([ground[:, 0], down]) / (1 - depth / far)[:, None])
        )

    def at(turns: float) -> Picture:
        cos, sin = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
        ground, picture = plan @ [[cos, sin], [-sin, cos]], np.zeros((2 * side, 2 * side, 4), np.uint8)
        top, bottom = seen(ground, -height), seen(ground, height)
        cv2.fillConvexPoly(
            picture, (top * (1 << FINE)).astype(np.int32), (*colours[-1].tolist(), 255), shift=FINE
        )
        for n in (n for n in range(sides) if top[n, 0] < top[n - 1, 0] - 0.5):
            matrix = cv2.getPerspectiveTransform(
                _CORNERS, np.array([top[n], top[n - 1], bottom[n - 1], bottom[n]], np.float32)
            )
            edge = ground[n - 1] - ground[n]
            lit = recoloured(
                faces[n], np.eye(3) * (1 - shade * (1 - edge @ (0.9, 0.4) / np.hypot(*edge)) / 2)
            )
            picture = over(np.asarray(cv2.warpPerspective(lit, matrix, picture.shape[:2]), np.uint8), picture)
        return resized(picture, side, side)

    return at


def switch(rng: Random) -> Posing:
    """A knob slides along its track, which may change its colour. At 0 it is off, and at 1 on."""
    rows = 2 * int(rng.integers(20, 40))
    columns, track, knob = (
        2 * int(rows * rng.uniform(0.8, 1.4)),
        rng.uniform(0.1, 0.7),
        rng.uniform(0.15, 0.35),
    )
    off, own = some_colour(rng), some_colour(rng)
    on = some_colour(rng) if rng.random() < 0.8 else off

    def place(along: float) -> tuple[int, int]:
        return round((rows / 2 + along * (columns - rows)) * (1 << FINE)), rows << FINE - 1

    def at(along: float) -> Picture:
        picture, colour = np.zeros((rows, columns, 4), np.uint8), (off + (on - off) * along).clip(0, 255)
        cv2.line(picture, place(0), place(1), (*colour.tolist(), 255), round(rows * track), cv2.LINE_AA, FINE)
        radius = round(rows * knob * (1 << FINE))
        cv2.circle(picture, place(along), radius, (*own.tolist(), 255), -1, cv2.LINE_AA, FINE)
        return picture

    return at


def particles(rng: Random) -> Callable[[float, float], Picture]:
    """Snow, dust or bubbles, at a time in cycles. A share of them may go too fast to come round."""
    rows, number = 2 * int(rng.integers(28, 50)), round(between(rng, 8, 90))
    columns, colour = 2 * int(rows * rng.uniform(0.5, 0.9)), (*some_colour(rng).tolist(), 255)
    starts, radii = rng.random((number, 2)), between(rng, 0.8, 3) * rng.uniform(0.6, 1.4, number)
    ways, lags = rng.choice([[0, 1], [0, -1], [1, 0], [1, 1]]), rng.uniform(0.2, 0.8, (number, 1))
    sway, falls = rng.uniform(0, 0.06), rng.random() < 0.6

    def at(time: float, astray: float) -> Picture:
        times = time * (1 + lags * (np.arange(number)[:, None] < astray * number))
        places = (
            starts
            + falls * ways * times
            + (sway + 0.03 * (not falls)) * np.sin(2 * np.pi * (times + starts[::-1]))
        ) % 1
        picture = np.zeros((rows, columns, 4), np.uint8)
        for (x, y), radius in zip(places * (columns + 8, rows + 8) - 4, radii, strict=True):
            centre = round(x * (1 << FINE)), round(y * (1 << FINE))
            cv2.circle(picture, centre, round(radius * (1 << FINE)), colour, -1, cv2.LINE_AA, FINE)
        return picture

    return at
