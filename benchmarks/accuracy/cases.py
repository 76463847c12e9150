"""Write sound and damaged rings to disk as AVAL projects."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
import xxhash

from benchmarks.accuracy.damage import DAMAGES, Change
from benchmarks.accuracy.shapes import SHAPES
from benchmarks.accuracy.subjects import Clip
from fixtures.character import write_png_sequence
from fixtures.character.project import png_source

MEDIA = ("png", "h264")
_FPS = 15


@dataclass(frozen=True)
class Case:
    """`damage` is None for a sound ring. `changed` lists the states whose body or portal it changed."""

    path: Path
    damage: str | None
    changed: tuple[str, ...]


def write_cases(
    folder: Path, subject: str, clips: list[Clip], shape_name: str, media: str, *, repeats: int, seed: int = 0
) -> Iterator[Case]:
    """The sound ring, then each damage `repeats` times, at facings chosen by `seed`."""
    shape = SHAPES[shape_name]
    if not (clips := shape.make(clips)):
        return
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng([seed, zlib.crc32(f"{subject} {shape_name} {media}".encode())])
    start = {"type": "cut" if shape.hard_cuts else "portal"}
    states = [f"way{index}" for index in range(len(clips))]
    ring = {"id": "ring", "states": states, "cyclic": shape.cyclic, "turn": {"mode": "cut", "start": start}}
    sound = [_write_source(folder, clip, media) for clip in clips]

    def write(name: str, change: Change) -> Path:
        bodies = [change.clips.get(index, clip) for index, clip in enumerate(clips)]
        sources = [
            _write_source(folder, change.clips[index], media) if index in change.clips else source
            for index, source in enumerate(sound)
        ]
        document = {
            "projectVersion": "1.0",
            "canvas": {"width": clips[0].shape[2], "height": clips[0].shape[1]},
            "frameRate": {"numerator": _FPS, "denominator": 1},
            "sources": [source | {"id": state} for source, state in zip(sources, states, strict=True)],
            "units": [
                _body(state, len(body), change.portals.get(index, len(body) - 1))
                for index, (state, body) in enumerate(zip(states, bodies, strict=True))
            ],
            "initialState": states[0],
            "states": [{"id": state, "bodyUnit": state} for state in states],
            "rings": [ring] * shape.is_ring,
        }
        path = folder / f"{shape_name} {media} {name}.json"
        path.write_text(json.dumps(document))
        return path

    yield Case(write("sound", Change()), None, ())
    for name, damage in DAMAGES.items():
        if damage.code in shape.beyond_telling or not (shape.is_ring or damage.shows_at == "loop"):
            continue
        for at in rng.choice(len(clips), repeats, replace=False).tolist():
            change = damage.apply(clips, at, rng)
            changed = tuple(states[index] for index in (*change.clips, *change.portals))
            yield Case(write(f"{name} {at}", change), name, changed)


def _body(name: str, length: int, portal: int) -> dict[str, Any]:
    ports = [{"id": "default", "portalFrames": [portal]}]
    return {
        "id": name,
        "kind": "body",
        "playback": "loop",
        "source": name,
        "range": [0, length],
        "ports": ports,
    }


def _write_source(folder: Path, clip: Clip, media: str) -> dict[str, Any]:
    """Named by content, so that cases share the bodies that they leave alone."""
    name = xxhash.xxh3_64_hexdigest(clip.tobytes())
    if media == "png":
        if not (folder / name).exists():
            write_png_sequence(iter(clip), folder / name, compression=1)
        return png_source(len(clip)) | {"directory": name}
    if not (folder / f"{name}.mp4").exists():
        _write_opaque_video(clip, folder / f"{name}.mp4")
    return {"type": "video", "path": f"{name}.mp4", "timing": {"mode": "exact"}}


def _write_opaque_video(clip: Clip, path: Path) -> None:
    """H.264 4:2:0 at CRF 23, over a graded backdrop."""
    height, width = clip.shape[1:3]
    backdrop = np.linspace([96, 112, 136], [150, 146, 132], height, dtype=np.float32)[:, None]
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", _FPS, options={"crf": "23", "preset": "veryfast", "threads": "1"}
        )
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        for frame in clip:
            flat = backdrop + (frame[..., :3] - backdrop) * (frame[..., 3:] / np.float32(255))
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(np.rint(flat).astype(np.uint8), format="rgb24"))
            )
        container.mux(stream.encode())
