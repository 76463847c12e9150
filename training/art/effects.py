"""Shader loops, drawn at random: waves, flames and clouds, particles, and things that turn in space."""

import cv2
import numpy as np

from training.art.drawn import EASES, FINE, Drawing, some_colour, wave
from training.pictures import Picture, Random, between, pick, premultiplied


def _palette(rng: Random) -> Picture:
    """It may have hard edges."""
    darker = [some_colour(rng) * rng.choice([0, 0.4, 1, 1]) for _ in range(rng.integers(1, 4))]
    method = cv2.INTER_NEAREST if rng.random() < 0.4 else cv2.INTER_LINEAR
    colours = np.array([*darker, some_colour(rng)], np.uint8)[:, None]
    return np.asarray(cv2.resize(colours, (1, 256), interpolation=method), np.uint8)


def _coloured(levels: np.ndarray, palette: Picture) -> Picture:
    """`levels` are from 0 to 1."""
    indices = np.asarray(255 * levels.clip(0, 1), np.uint8)
    return np.asarray(cv2.cvtColor(cv2.applyColorMap(indices, palette), cv2.COLOR_RGB2RGBA), np.uint8)


def waves(rng: Random, side: int) -> Drawing:
    """Over the whole frame."""
    y, x = np.indices((side, side), np.float32) / side - np.float32(0.5)
    axes = [x, y, x + y, np.hypot(x, y), np.log(np.hypot(x, y) + 0.02) / 3, np.arctan2(y, x) / (2 * np.pi)]
    phases = [
        2 * np.pi * axes[rng.integers(len(axes))] * int(between(rng, 1, 9)) for _ in range(rng.integers(1, 4))
    ]
    speeds, palette = [1, *rng.integers(-2, 3, 2).tolist()], _palette(rng)

    def draw(time: float) -> Picture:
        parts = [
            np.sin(phase + 2 * np.pi * speed * time) for phase, speed in zip(phases, speeds, strict=False)
        ]
        return _coloured(0.5 + 0.5 * np.mean(parts, axis=0), palette)

    return draw


def turbulence(rng: Random, side: int) -> Drawing:
    """A flame, a cloud or water. It may churn so fast that no frame leads to the next."""
    cells, churns = int(between(rng, 4, 16)), int(between(rng, 1, 7))
    layers = rng.normal(0, 1, (churns, 2, cells, cells)).astype(np.float32) / np.float32(churns**0.5)
    layers = np.array(
        [
            cv2.resize(np.tile(each, (2, 1)), (side, 2 * side), None, 0, 0, 2)
            for each in layers.reshape(-1, cells, cells)
        ]
    )
    y, x = np.indices((side, side), np.float32) / side - np.float32(0.5)
    fills, rises, palette = rng.random() < 0.3, int(rng.choice([0, 1, 1])), _palette(rng)
    body = 1 - np.hypot(x / rng.uniform(0.2, 0.4), y / rng.uniform(0.3, 0.42))
    depth = between(rng, 0.05, 0.3) * (1 - rng.choice([0, 1.6]) * y)
    softness = between(rng, 0.03, 0.8)

    def draw(time: float) -> Picture:
        angles = 2 * np.pi * time * np.arange(1, churns + 1)
        noise = np.tensordot(
            np.column_stack([np.cos(angles), np.sin(angles)]).ravel().astype(np.float32), layers, 1
        )
        noise = np.roll(noise[side // 2 :][:side], -round(rises * side * time), axis=0)
        if fills:
            return _coloured(0.5 + noise / 4, palette)
        picture = _coloured(heat := body + depth * noise, palette)
        picture[..., 3] = 255 * (heat / softness).clip(0, 1)
        return premultiplied(picture)

    return draw


def solid(rng: Random, side: int) -> Drawing:
    """Dots, wires or lit faces, that turn or rock about an axis."""
    style, copies = pick(rng, {"dots": 1, "wires": 1, "faces": 1.5}), int(rng.choice([1, 1, 2, 3, 4, 6]))
    part = rng.normal(0, 1, (int(between(rng, 3, 16)) // (1 + copies // 3) + 1, 1, 3))
    part = part + rng.normal(0, 0.15 if style == "dots" else between(rng, 0.3, 0.9), (len(part), 3, 3))
    corners = np.concatenate([part @ _rotation(1, copy / copies) for copy in range(copies)])
    corners *= 0.44 / np.linalg.norm(corners, axis=2).max()
    inks = np.tile(
        np.array([some_colour(rng) for _ in range(3)])[rng.integers(rng.integers(1, 4), size=len(part))],
        (copies, 1),
    )
    view, size = _rotation(0, rng.normal(0, 0.08)), max(round(between(rng, 0.01, 0.04) * side), 1)
    turning = wave(rng) if rng.random() < 0.25 else EASES[pick(rng, {"linear": 3, "smooth": 1})]
    turns = 1 / copies if copies > 1 or turning(1) else between(rng, 0.05, 0.5)

    def draw(time: float) -> Picture:
        picture, now = (
            np.zeros((side, side, 4), np.uint8),
            corners @ _rotation(1, turns * turning(time)) @ view,
        )
        normals = np.cross(now[:, 1] - now[:, 0], now[:, 2] - now[:, 0])
        lights = 0.3 + 0.7 * np.abs(normals @ (0.4, -0.5, 0.75)) / (np.linalg.norm(normals, axis=1) + 1e-9)
        depths, points = (
            now[..., 2].mean(axis=1),
            np.rint((now[..., :2] + 0.5) * (side << FINE)).astype(np.int32),
        )
        for at in depths.argsort():
            ink = [*(inks[at] * (lights[at] if style == "faces" else 0.55 + depths[at])).tolist(), 255]
            if style == "faces":
                cv2.fillConvexPoly(picture, points[at], ink, cv2.LINE_AA, FINE)
            elif style == "wires":
                cv2.polylines(picture, [points[at]], True, ink, (size + 1) // 2, cv2.LINE_AA, FINE)
            else:
                cv2.circle(picture, points[at, 0].tolist(), size + 1 << FINE, ink, -1, cv2.LINE_AA, FINE)
        return picture

    return draw


def _rotation(axis: int, turns: float) -> np.ndarray:
    return np.asarray(cv2.Rodrigues(np.eye(3)[axis] * 2 * np.pi * turns)[0])


def particles(rng: Random, side: int) -> Drawing:
    """Smoke, sparks or rain: each is born, travels and fades once a cycle."""
    number, colour = int(between(rng, 4, 40)), np.append(some_colour(rng), 255)
    starts = rng.normal(0.5, between(rng, 0.02, 0.3), (number, 2))
    ways = rng.normal(0, 0.25, 2) + rng.normal(0, between(rng, 0.03, 0.2), (number, 2))
    births, radii = rng.random(number), between(rng, 0.012, 0.1) * rng.uniform(0.5, 1.5, number)
    blur, sudden = between(rng, 0.003, 0.03) * side, rng.choice([0.3, 1])

    def draw(time: float) -> Picture:
        picture, ages = np.zeros((side, side, 4), np.uint8), (time - births) % 1
        for start, way, age, radius in zip(starts, ways, ages, radii, strict=True):
            x, y, size = (
                np.rint(np.append(start + way * (age - 0.3), radius * (0.5 + age)) * (side << FINE))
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
                FINE,
            )
        return np.asarray(cv2.GaussianBlur(picture, (0, 0), blur), np.uint8)

    return draw
