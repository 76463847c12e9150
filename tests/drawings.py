"""Simple things in motion, as an interface has them, and projects made of them."""

import cv2
import numpy as np

from aval_continuity import check
from tests.support import body, document, edge, save

SIDE = 96


def blank():
    return np.zeros((SIDE, SIDE, 4), np.uint8)


def disc(frame, x, y, radius, colour=(220, 90, 30, 255), thickness=-1):
    centre = round(16 * x), round(16 * y)
    return cv2.circle(frame, centre, round(16 * radius), colour, thickness, cv2.LINE_AA, 4)


def cycle(draw, length, frames=None):
    return [draw(number / length) for number in range(frames or length)]


def spinner(time):
    frame = blank()
    for dot in range(6):
        angle = 2 * np.pi * time - dot / 2
        disc(frame, 48 + 30 * np.cos(angle), 48 + 30 * np.sin(angle), 8 - dot)
    return frame


def pendulum(time):
    angle = 0.5 * np.sin(2 * np.pi * time)
    return disc(blank(), 48 + 60 * np.sin(angle), 10 + 60 * np.cos(angle), 14)


def bounce(time):
    return disc(blank(), 48, 80 - 240 * (time % 1) * (1 - time % 1), 11)


def ripple(time):
    return disc(blank(), 48, 48, 42 * time, (50, 150, 250, round(255 * (1 - time))), 3)


def button(lit):
    colour = (*np.rint(lit * np.array([200, 30, -180]) + (40, 110, 220)).tolist(), 255)
    return disc(disc(blank(), 48, 48, 36, colour), 60, 48, 6, (255,) * 4)


def scenery(seed):
    noise = np.random.default_rng(seed).normal(128, 400, (SIDE, SIDE, 3))
    tiled = cv2.GaussianBlur(np.tile(noise, (1, 3, 1)), (0, 0), 4)[:, SIDE : 2 * SIDE]
    return cv2.cvtColor(tiled.clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)


def scrolling(time, seed=1):
    return np.roll(scenery(seed), round(SIDE * time), axis=1)


def over(frame, ground=(70, 90, 110), grain=None):
    alpha = frame[..., 3:] / 255
    ground = np.asarray(ground)[..., :3]
    flat = frame[..., :3] * alpha + ground * (1 - alpha) + (grain.normal(0, 2, alpha.shape) if grain else 0)
    return cv2.cvtColor(np.rint(flat).clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)


def scaled(frame, gain):
    return np.rint(frame * [gain, gain, gain, 1]).clip(0, 255).astype(np.uint8)


def replaced(frames, numbers, change):
    return [change(frame) if number in numbers else frame for number, frame in enumerate(frames)]


def save_loop(folder, frames, span=None):
    start, end = span or (0, len(frames))
    doc = document(["a"], len(frames), frames[0].shape[1::-1])
    doc["units"] = [body("a.body", start, end - start)]
    return save(folder, doc, frames)


def save_pair(folder, first, second, bridge=()):
    """The states `a` and `b`, with an edge from one to the other."""
    doc = document(
        ["a", "b"], len(first), first[0].shape[1::-1], spare=len(second) - len(first) + len(bridge)
    )
    doc["units"][1] = body("b.body", len(first), len(second))
    doc["edges"] = [edge("a", "b")]
    if bridge:
        start = len(first) + len(second)
        doc["units"].append(
            {"id": "between", "kind": "bridge", "source": "art", "range": [start, start + len(bridge)]}
        )
        doc["edges"][0]["transition"] = {"kind": "locked", "unit": "between"}
    return save(folder, doc, [*first, *second, *bridge])


def found(path):
    """Each cause with its unit, by seam."""
    return {s.id: [(f.code, f.unit) for f in s.causes] for s in check(path).seams if s.findings}
