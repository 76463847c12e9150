"""Benchmark projects of our cast, rendered once and kept in the temporary folder."""

import json
from pathlib import Path

from benchmarks.timing import WORK
from fixtures.character import CAST, write_project
from fixtures.character.project import Media


def ring(
    length: int = 10, size: tuple[int, int] = (1920, 1080), media: Media = "prores", name: str = "walker"
) -> Path:
    """By default the 1080p benchmark ring: 8 loops of 10 frames, ProRes 4444."""
    folder = WORK / f"{name}-{size[0]}x{size[1]}-{length}-{media}"
    if not (folder / "motion.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_project(folder, CAST[name], *size, length, media)
    return folder / "motion.json"


def character(rings: int, length: int = 10) -> Path:
    """One project of several 1080p rings, each a different member of the cast."""
    parts = []
    for name in list(CAST)[:rings]:
        path = ring(length, name=name)
        text = path.read_text().replace("walk.mov", f"{path.parent.name}/walk.mov")
        parts.append(json.loads(text.replace('walk"', f'{name}"').replace("walk_", f"{name}_")))
    lists = {
        key: [item for part in parts for item in part[key]] for key in ("sources", "units", "states", "rings")
    }
    output = WORK / f"character-{rings}-{length}.json"
    output.write_text(json.dumps(parts[0] | lists))
    return output
