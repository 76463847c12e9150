"""A button as a web designer animates it: a plate with a label, its shadow, and an ornament beside it."""

import string
from dataclasses import dataclass, replace

import cv2
import numpy as np

from training.art.drawn import FINE, Wave, some_colour, wave
from training.pictures import Picture, Random, between, over, pick, resized, warped

_SAMPLES = 2  # to each side of a pixel


def some_word(rng: Random) -> str:
    word = "".join(rng.choice([*string.ascii_lowercase, " "], rng.integers(3, 9))).strip() or "ok"
    return str(rng.choice([word.upper(), word.title()]))


def lettering(word: str, rows: float, colour: tuple[float, ...], rng: Random) -> Picture:
    """Cut tight, with capitals of about so many rows. `colour` is opaque."""
    font, stroke = int(rng.choice([0, 2, 3])), int(rng.integers(2, 6))
    (columns, height), below = cv2.getTextSize(word, font, 1.5, stroke)
    ink = np.zeros((height + below + 2 * stroke, columns + 2 * stroke), np.uint8)
    cv2.putText(ink, word, (stroke, height + stroke), font, 1.5, 255, stroke, cv2.LINE_AA)
    picture = (ink[..., None] / 255 * [*colour, 255]).astype(np.uint8)
    return resized(picture, *(max(round(side * rows / height), 2) for side in ink.shape[::-1]))


def stamped(picture: Picture, mark: Picture, across: float, down: float) -> Picture:
    """`across` and `down` are shares of the room that the mark leaves."""
    mark, picture = mark[: len(picture), : picture.shape[1]], picture.copy()
    x, y = round(across * (picture.shape[1] - mark.shape[1])), round(down * (len(picture) - len(mark)))
    under = picture[y : y + len(mark), x : x + mark.shape[1]]
    under[...] = over(np.ascontiguousarray(mark), np.ascontiguousarray(under))
    return picture


@dataclass(frozen=True)
class Button:
    """Lengths are in heights of the picture. `hover` is its rise and its growth under the pointer."""

    size: tuple[int, int]
    plate: Picture
    label: Picture
    shadow: float
    sway: tuple[float, float, float]
    swing: Wave
    hover: tuple[float, float]
    ornament: tuple[float, float, float, float]  # its place, the radius of its orbit, and its own
    ink: tuple[float, ...]
    lag: float = 0

    def at(self, time: float, hovered: float) -> Picture:
        """`time` is in cycles."""
        (columns, rows), swung = np.multiply(self.size, _SAMPLES).tolist(), self.swing(time) - 0.5
        picture, middle = np.zeros((rows, columns, 4), np.uint8), (columns / 2, rows / 2)
        zoom = 1 + self.sway[2] * swung + self.hover[1] * hovered
        if self.shadow:
            axes = round(self.plate.shape[1] * zoom / 2), rows // 22
            ink = 0, 0, 0, 255 * self.shadow
            cv2.ellipse(picture, (columns // 2, rows * 5 // 6), axes, 0, 0, 360, ink, -1)
            picture = np.asarray(cv2.blur(picture, (rows // 16,) * 2), np.uint8)
        face = stamped(np.zeros_like(picture), stamped(self.plate, self.label, 0.5, 0.5), 0.5, 0.45)
        shift = rows * self.sway[0] * swung, rows * (self.sway[1] * swung - self.hover[0] * hovered)
        picture = over(warped(face, middle, shift, zoom), picture)
        x, y, orbit, radius = self.ornament
        turn = 2 * np.pi * (time + self.lag)
        centre = np.add([x * columns, y * rows], orbit * rows * np.array([np.cos(turn), np.sin(turn)]))
        if radius:
            place, radius = np.rint(centre * (1 << FINE)).astype(int), round(radius * rows * (1 << FINE))
            cv2.circle(picture, place.tolist(), radius, (*self.ink, 255), -1, cv2.LINE_AA, FINE)
        return resized(picture, *self.size)

    def of_another_version(self, rng: Random) -> "Button":
        """One of its layers is changed, lost or out of step."""
        x, y, orbit, radius = self.ornament
        versions = {
            "label": replace(self, label=_label(self.plate, rng)),
            "shadow": replace(self, shadow=0 if self.shadow else 0.35),
            "ornament": replace(self, ornament=(x, y, orbit, 0 if radius else 0.04)),
            "lag": replace(self, lag=rng.uniform(0.2, 0.8)),
        }
        return versions[pick(rng, {"label": 3, "shadow": 1, "ornament": 1, "lag": 2 * bool(radius)})]


def some_button(rng: Random) -> Button:
    rows = 2 * int(rng.integers(44, 80))
    size = 2 * int(rows * rng.uniform(0.55, 0.9)), rows
    shape = (_SAMPLES * np.array([rows * rng.uniform(0.2, 0.5), size[0] * rng.uniform(0.4, 0.65)])).astype(
        int
    )
    plate, corner = np.zeros((*shape, 4), np.uint8), int(shape.min() * rng.uniform(0.02, 0.45))
    inner, ink = (shape[1] - 1 - corner, shape[0] - 1 - corner), (*some_colour(rng).tolist(), 255)
    for line in (-1, 2 * corner):
        cv2.rectangle(plate, (corner, corner), tuple(map(int, inner)), ink, line, cv2.LINE_AA)
    sway = rng.normal(0, between(rng, 0.01, 0.1), 3) * (rng.random(3) < (0.25, 0.7, 0.4))
    place = rng.choice([0.14, 0.86]), rng.uniform(0.15, 0.6)
    return Button(
        size=size,
        plate=plate,
        label=_label(plate, rng),
        shadow=rng.uniform(0.15, 0.5) * (rng.random() < 0.6),
        sway=tuple(sway.tolist()),
        swing=wave(rng),
        hover=(rng.uniform(0, 0.1), rng.uniform(0, 0.2)),
        ornament=(*place, rng.uniform(0.03, 0.09), rng.uniform(0.015, 0.05) * (rng.random() < 0.7)),
        ink=tuple(some_colour(rng).tolist()),
    )


def _label(plate: Picture, rng: Random) -> Picture:
    is_light = plate[len(plate) // 2, plate.shape[1] // 2, :3].mean() > 150
    rows = min(len(plate) * rng.uniform(0.2, 0.4), plate.shape[1] / 8)
    return lettering(some_word(rng), rows, (20 if is_light else 255,) * 3, rng)
