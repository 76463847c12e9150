"""The sound art: our own cast, the corpus, sprites from Flare, and folders of sprite sheets."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity import load_project
from aval_continuity.media import source_reader
from fixtures.character import CAST, FACINGS, render_many

Clip = NDArray[np.uint8]  # frames, rows, columns, straight RGBA


@dataclass(frozen=True)
class Subject:
    """`load` gives one loop, or a ring's loops in order. Thresholds were chosen on the `tuning` subjects."""

    name: str
    real: bool
    tuning: bool
    load: Callable[[], list[Clip]]


# Canvas side and frames a loop.
_CAST = {
    "walker": (256, 12, True),
    "brute": (128, 8, True),
    "stroller": (192, 24, True),
    "beast": (160, 10, True),
    "idler": (128, 16, True),
    "runner": (360, 8, True),
    "hopper": (64, 8, True),
    "shambler": (96, 16, True),
    "prowler": (128, 10, True),
    "mage": (512, 12, False),
}
# Project, ring, and frames to drop from each loop: uh-citizen repeats its first.
_CORPUS = [
    ("flare-minotaur", "facing.idle", 0, True),
    ("flare-minotaur", "facing.run", 0, True),
    ("kenney-male", "facing.run", 0, True),
    ("flare-goblin", "facing", 0, True),
    ("uh-citizen", "facing.walk", 1, True),
]
_HERO = "default_feet cloth_pants leather_chest default_hands head_short longsword"
_HEROINE = "leather_boots mage_skirt mage_vest mage_sleeves head_long staff"
# Animation files, drawn one over another.
_FLARE = {
    "skeleton": (["enemies/skeleton"], True),
    "antlion": (["enemies/antlion"], True),
    "hobgoblin": (["enemies/hobgoblin"], True),
    "hero": ([f"avatar/male/{layer}" for layer in _HERO.split()], True),
    "zombie": (["enemies/zombie"], False),
    "wyvern": (["enemies/wyvern"], False),
    "skeleton-mage": (["enemies/skeleton_mage"], False),
    "skeleton-knight": (["enemies/skeleton_knight_boss"], False),
    "heroine": ([f"avatar/female/{layer}" for layer in _HEROINE.split()], False),
}


def all_subjects() -> list[Subject]:
    """Our cast always; the others if AVL_CORPUS, AVL_FLARE and AVL_SHEETS say where they are."""
    subjects = [
        Subject(name, False, tuning, partial(rendered, name, side, length))
        for name, (side, length, tuning) in _CAST.items()
    ]
    if corpus := os.environ.get("AVL_CORPUS"):
        subjects += [
            Subject(f"{name}-{ring}", True, tuning, partial(_from_project, Path(corpus, name), ring, drop))
            for name, ring, drop, tuning in _CORPUS
        ]
    if mods := os.environ.get("AVL_FLARE"):
        subjects += [
            Subject(f"{name}-{action}", True, tuning, partial(_from_flare, Path(mods), layers, action))
            for name, (layers, tuning) in _FLARE.items()
            for action in ("run", "stance")
        ]
    for folder in map(Path, filter(None, os.environ.get("AVL_SHEETS", "").split(os.pathsep))):
        subjects += [
            Subject(
                name,
                True,
                not sheet.get("heldOut"),
                partial(_from_sheet, folder / f"{name}.png", sheet["cell"]),
            )
            for name, sheet in json.loads((folder / "index.json").read_text()).items()
        ]
    return subjects


def sheet_clips(path: Path, cell: tuple[int, int]) -> list[Clip]:
    """A row for each loop."""
    image = cv2.cvtColor(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), cv2.COLOR_BGR2RGBA)
    rows = image.reshape(-1, cell[1], image.shape[1] // cell[0], cell[0], 4).swapaxes(1, 2)
    return list(np.ascontiguousarray(rows, np.uint8))


def _from_sheet(path: Path, cell: tuple[int, int]) -> list[Clip]:
    return _padded(sheet_clips(path, cell))


def rendered(name: str, side: int, length: int) -> list[Clip]:
    shots = [(facing, frame / length) for facing in FACINGS.values() for frame in range(length)]
    return np.split(np.array(list(render_many(CAST[name], side, side, shots))), len(FACINGS))


def _padded(clips: list[Clip]) -> list[Clip]:
    """Sprites are cut tight; leave room to move and enlarge them, on a canvas of even size."""
    height, width = clips[0].shape[1:3]
    if clips[0][..., 3].min() == 255:
        return [clip[:, : height // 2 * 2, : width // 2 * 2] for clip in clips]
    room = height // 5
    return [
        np.pad(clip, ((0, 0), (room, room + height % 2), (room, room + width % 2), (0, 0))) for clip in clips
    ]


def _from_project(path: Path, ring_id: str, drop: int) -> list[Clip]:
    project = load_project(path)
    (ring,) = (ring for ring in project.rings if ring.id == ring_id)
    clips = []
    for body in (project.states[state].body for state in ring.states):
        pictures = source_reader(project, body.source).read(range(body.start, body.end - drop))
        clips.append(np.array([picture.load().rgba(project.width, project.height) for picture in pictures]))
    return _padded(clips)


def _from_flare(mods: Path, layers: list[str], action: str) -> list[Clip]:
    side, stack = 512, np.zeros(0, np.float32)
    for layer in layers:
        text = max(mods.glob(f"*/animations/{layer}.txt")).read_text()
        image = max(mods.glob("*/" + re.findall(r"image=(\S+)", text)[0]))
        sheet = np.asarray(cv2.imread(str(image), cv2.IMREAD_UNCHANGED))[..., [2, 1, 0, 3]] / np.float32(255)
        sheet[..., :3] *= sheet[..., 3:]
        section = text.split(f"[{action}]")[1].split("[")[0]
        cells = [[int(n) for n in row.split(",")] for row in re.findall(r"frame=(\S+)", section)]
        if not stack.size:
            stack = np.zeros((8, max(cell[0] for cell in cells) + 1, side, side, 4), np.float32)
        for frame, direction, x, y, width, height, anchor_x, anchor_y in cells:
            left, top = side // 2 - anchor_x, side // 2 - anchor_y
            under = stack[(direction - 2) % 8, frame, top : top + height, left : left + width]
            over = sheet[y : y + height, x : x + width]
            under[:] = over + under * (1 - over[..., 3:])
    x, y, width, height = cv2.boundingRect(np.asarray(stack[..., 3].any(axis=(0, 1)), np.uint8))
    stack = stack[:, :, y : y + height, x : x + width]
    stack[..., :3] /= np.maximum(stack[..., 3:], 1e-6)
    if "back_forth" in section:
        stack = np.concatenate([stack, stack[:, -2:0:-1]], axis=1)
    return _padded(list(np.rint(stack * 255).astype(np.uint8)))
