"""Write a scene to disk as an AVAL project."""

import json
from pathlib import Path
from typing import Any

import av
import xxhash

from aval_continuity.project.starter import loop_unit
from fixtures.character import write_png_sequence
from fixtures.character.project import png_source
from training.art.scenes import Scene
from training.encoding import Codec, in_yuv
from training.pictures import Frames, resized, straight

_FPS = 15
_LEAST_VIDEO = 128  # rows; nobody delivers video as small as a sprite


def write_project(path: Path, scene: Scene, codec: Codec | None) -> Path:
    """As PNG, or as video. Each unit is the body of a state of its own name."""
    units = dict(scene.flattened().units)
    rows, columns = next(iter(units.values()))[0].shape[:2]
    if codec and (times := -(-_LEAST_VIDEO // rows)) > 1:
        rows, columns = rows * times, columns * times
        units = {name: [resized(frame, columns, rows) for frame in unit] for name, unit in units.items()}
    document = {
        "projectVersion": "1.0",
        "canvas": {"width": columns, "height": rows},
        "frameRate": {"numerator": _FPS, "denominator": 1},
        "sources": [_source(path.parent, unit, codec) | {"id": name} for name, unit in units.items()],
        "units": [_body(scene, name) for name in units],
        "initialState": next(iter(units)),
        "states": [{"id": name, "bodyUnit": name} for name in units],
        "edges": [
            {
                "id": f"{a}.{b}",
                "from": a,
                "to": b,
                "start": {"type": "portal"},
                "continuity": "exact-authored",
            }
            for a, b in scene.joins
        ],
        "rings": [{"id": "ring", "states": list(units), "cyclic": True, "turn": {"mode": "cut"}}]
        * (scene.kind == "ring"),
    }
    path.write_text(json.dumps(document), "utf-8")
    return path


def _body(scene: Scene, name: str) -> dict[str, Any]:
    return loop_unit(name, name, (0, len(scene.units[name]))) | {
        "playback": "loop" if name in scene.loops else "finite",
        "ports": [{"id": "default", "portalFrames": [scene.portal(name)]}],
    }


def _source(folder: Path, frames: Frames, codec: Codec | None) -> dict[str, Any]:
    """Named by content, so that cases share the units that they leave alone."""
    name = xxhash.xxh3_64_hexdigest(b"".join(frame.tobytes() for frame in frames) + repr(codec).encode())
    if not codec:
        if not (folder / name).exists():
            write_png_sequence(map(straight, frames), folder / name, compression=1)
        return png_source(len(frames)) | {"directory": name}
    if not (path := folder / f"{name}.mp4").exists():
        with av.open(str(path), "w") as container:
            stream = container.add_stream(codec.encoder, _FPS, options=dict(codec.options))
            assert isinstance(stream, av.VideoStream)
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            for frame in (*in_yuv(frames), None):
                container.mux(stream.encode(frame))
    return {"type": "video", "path": path.name, "timing": {"mode": "exact"}}
