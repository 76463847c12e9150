"""Folders of sound art, with a folder inside for each team."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

import av
import cv2
import numpy as np

from fixtures.character import CAST, render_many
from training.pictures import Frames, Picture, premultiplied, resized

Part = Literal["training", "validation", "test"]

# One team's loops share rigs and motions, so a team is in one part only. All others are for training.
TEAMS: dict[str, Part] = {
    **dict.fromkeys(("flare", "supertux", "gdevelop", "glob2", "pingus", "opencv-tracking"), "validation"),
    **dict.fromkeys(
        ("7kaa", "tsc", "unknown-horizons", "wesnoth", "opencv-vtest", "skvideo-carphone"), "test"
    ),
    **dict.fromkeys(("epic-spinners", "holotz-castle", "meteocons", "pagnon", "raincat"), "test"),
}
# Published as sound, and plainly not: frames sorted by name, a last frame that is the first, or a jump.
FLAWED = frozenset(Path(__file__).with_name("flawed.txt").read_text("utf-8").splitlines())
_FILMS = (".avi", ".mkv", ".mov", ".mp4", ".webm")
_FILM_ROWS, _SHORTEST_SHOT = 144, 20
_CUT = 5  # times the steps around, for a step of a film to be a cut


@dataclass(frozen=True)
class Artwork:
    """`takes` has one loop, a ring's loops in order, or one shot of a film."""

    team: str
    name: str
    takes: list[Frames]
    is_film: bool = False


def load(folders: Sequence[Path], part: Part) -> list[Artwork]:
    """Each folder has sheets that its `index.json` lists, or films, or both."""
    found: list[Artwork] = []
    for folder in folders:
        index = json.loads(listed.read_bytes()) if (listed := folder / "index.json").exists() else {}
        for path in sorted(folder.glob("*/*")):
            team, name = path.parent.name, f"{path.parent.name}/{path.stem}"
            if TEAMS.get(team, "training") != part:
                continue
            if name in index:
                takes = [list(map(premultiplied, row)) for row in sheet_rows(path, index[name]["cell"])]
                found.append(Artwork(team, name, takes))
            elif path.suffix.lower() in _FILMS:
                found += [Artwork(team, f"{name}@{n}", [shot], True) for n, shot in enumerate(_shots(path))]
    return found


def sheet_rows(path: Path, cell: Sequence[int]) -> list[Picture]:
    """Straight RGBA: a row for each facing, and a column for each frame."""
    image = cv2.cvtColor(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), cv2.COLOR_BGR2RGBA)
    rows = image.reshape(-1, cell[1], image.shape[1] // cell[0], cell[0], 4).swapaxes(1, 2)
    return list(np.ascontiguousarray(rows, np.uint8))


def cast(name: str, side: int, length: int, facings: Sequence[float]) -> Artwork:
    """One of our own characters."""
    shots = [(facing, frame / length) for facing in facings for frame in range(length)]
    frames = [premultiplied(frame) for frame in render_many(CAST[name], side, side, shots)]
    return Artwork("cast", f"cast/{name}", [frames[at : at + length] for at in range(0, len(frames), length)])


def _shots(path: Path) -> Iterator[Frames]:
    with av.open(str(path)) as container:
        pictures = (
            np.asarray(frame.to_ndarray(format="rgba"), np.uint8) for frame in container.decode(video=0)
        )
        frames = [resized(p, round(p.shape[1] * _FILM_ROWS / p.shape[0]), _FILM_ROWS) for p in pictures]
    steps = np.array([cv2.norm(a, b, cv2.NORM_L1) / a.size for a, b in pairwise(frames)])
    cuts = [
        at + 1 for at, step in enumerate(steps) if step > _CUT * np.median(steps[max(at - 4, 0) : at + 5]) + 5
    ]
    for start, end in pairwise([0, *cuts, len(frames)]):
        if end - start >= _SHORTEST_SHOT:
            yield frames[start:end]
