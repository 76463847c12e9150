"""Benchmark projects of our character, rendered once and kept in the temporary folder."""

import json
from pathlib import Path

from benchmarks.timing import WORK
from fixtures.character import CAST, write_project
from fixtures.character.project import Media


def ring(length: int = 10, size: tuple[int, int] = (1920, 1080), media: Media = "prores") -> Path:
    """By default the 1080p benchmark ring: 8 loops of 10 frames, ProRes 4444."""
    folder = WORK / f"ring-{size[0]}x{size[1]}-{length}-{media}"
    if not (folder / "motion.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_project(folder, CAST["walker"], *size, length, media)
    return folder / "motion.json"


def repeated(path: Path, rings: int) -> Path:
    """A project of several rings. Each has a source of its own, so the one file is decoded for each."""
    one = path.read_text()
    copies = [
        json.loads(one.replace('"walk"', f'"walk{n}"').replace("walk_", f"walk{n}_")) for n in range(rings)
    ]
    for number, copy in enumerate(copies):
        copy["rings"][0]["id"] += str(number)
    joined = {
        key: [item for copy in copies for item in copy[key]]
        for key in ("sources", "units", "states", "rings")
    }
    output = path.with_name(f"rings-{rings}.json")
    output.write_text(json.dumps(copies[0] | joined))
    return output
