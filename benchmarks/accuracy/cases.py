"""Write sound and damaged art to disk as AVAL projects."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
import xxhash
from numpy.typing import NDArray

from aval_continuity.project.starter import loop_unit
from benchmarks.accuracy.body_damage import EDGE_DAMAGE, RING_DAMAGE
from benchmarks.accuracy.damage import Change, Damage
from benchmarks.accuracy.loop_damage import LOOP_DAMAGE
from benchmarks.accuracy.shapes import SHAPES, Shape
from benchmarks.accuracy.subjects import Clip
from fixtures.character import write_png_sequence
from fixtures.character.project import png_source

MEDIA = ("png", "h264")
DAMAGE = LOOP_DAMAGE | EDGE_DAMAGE | RING_DAMAGE
_FPS = 15
_IN_A_RING = (
    "first frame repeated",
    "range too long",
    "last frames dropped",
    "exposure creeps",
    "blank frame",
)
_KINDS = {"loop": list(LOOP_DAMAGE), "edge": list(EDGE_DAMAGE), "ring": [*RING_DAMAGE, *_IN_A_RING]}
_KINDS_A_STYLE = 2
_LEAST_CHANGE = (
    3  # 8-bit levels, RMS over the subject: damage that changes less, such as a tint of black, is none
)


@dataclass(frozen=True)
class Case:
    """`damage` is None for sound art. `changed` lists the states whose body or portal it changed.

    `sound` is the project as it was before the damage.
    """

    subject: str
    shape: str
    media: str
    path: Path
    sound: Path
    damage: str | None = None
    size: float = 0
    changed: tuple[str, ...] = ()


def write_cases(
    folder: Path, subject: str, clips: list[Clip], shape_name: str, *, held_out: bool = False, seed: int = 0
) -> Iterator[Case]:
    """The sound project as PNG and as H.264, and then each kind of damage at one size, in one of the two."""
    shape = SHAPES[shape_name]
    if not (clips := shape.make(clips)):
        return
    folder.mkdir(parents=True, exist_ok=True)

    def write(name: str, bodies: list[Clip], media: str, change: Change) -> Path:
        path = folder / f"{shape_name} {media} {name}.json"
        bodies = [change.clips.get(index, clip) for index, clip in enumerate(bodies)]
        path.write_text(json.dumps(_project(folder, shape, bodies, change.portals, media)))
        return path

    def random(name: str) -> np.random.Generator:
        return np.random.default_rng([seed, zlib.crc32(f"{subject} {shape_name} {name}".encode())])

    sound = {media: write("sound", clips, media, Change()) for media in MEDIA[: 2 if shape.plain else 1]}
    yield from (Case(subject, shape_name, media, path, path) for media, path in sound.items())
    kinds = [kind for kind in _KINDS[shape.setting] if _suits(DAMAGE[kind], shape, clips)]
    for kind in kinds if shape.plain else random("").permutation(kinds)[:_KINDS_A_STYLE].tolist():
        damage, rng = DAMAGE[kind], random(kind)
        if damage.held_out and not held_out:
            continue
        size, media = (
            float(rng.choice(damage.sizes)),
            "png" if damage.prepare else str(rng.choice(list(sound))),
        )
        bodies = list(map(damage.prepare, clips)) if damage.prepare else clips
        before = write(f"before {kind}", bodies, media, Change()) if damage.prepare else sound[media]
        change = damage.apply(
            bodies, int(rng.integers(len(clips))) if shape.setting == "ring" else len(clips) - 1, size, rng
        )
        if change.portals or any(_shows(bodies[at], clip) for at, clip in change.clips.items()):
            changed = tuple(f"way{index}" for index in (*change.clips, *change.portals))
            yield Case(
                subject, shape_name, media, write(kind, bodies, media, change), before, kind, size, changed
            )


def _suits(damage: Damage, shape: Shape, clips: list[Clip]) -> bool:
    """A fault of timing needs motion to show in, and some faults cannot be told in some rings."""
    code, steps = damage.codes[0], np.diff(_shown(clips[0]), axis=0)
    if code in ("stall", "reversal", "skip", "phase") and np.median(_rms(steps, clips[0])) < _LEAST_CHANGE:
        return False
    return not (
        (code == "phase" and shape.hard_cuts)
        or (code == "order" and len(clips) < 5)
        or (len(clips[0]) < 8 and code == "skip")
    )


def _shown(clip: Clip) -> NDArray[np.float32]:
    """On grey."""
    return np.asarray(128 + (clip[..., :3] - np.float32(128)) * (clip[..., 3:] / np.float32(255)), np.float32)


def _rms(changes: NDArray[np.float32], clip: Clip) -> NDArray[np.float32]:
    """Of each frame, over the subject."""
    area = (clip[..., 3] > 0).sum(axis=(1, 2)).max()
    return np.asarray(np.sqrt(np.square(changes).sum(axis=(1, 2, 3)) / (3 * area)), np.float32)


def _shows(before: Clip, after: Clip) -> bool:
    return before.shape != after.shape or bool(
        _rms(_shown(after) - _shown(before), before).max() > _LEAST_CHANGE
    )


def _project(
    folder: Path, shape: Shape, bodies: list[Clip], portals: dict[int, int], media: str
) -> dict[str, Any]:
    states = [f"way{index}" for index in range(len(bodies))]
    turn = {"mode": "cut", "start": {"type": "cut" if shape.hard_cuts else "portal"}}
    edge = {"start": {"type": "portal"}, "continuity": "exact-authored"}
    return {
        "projectVersion": "1.0",
        "canvas": {"width": bodies[0].shape[2], "height": bodies[0].shape[1]},
        "frameRate": {"numerator": _FPS, "denominator": 1},
        "sources": [
            _write_source(folder, body, media) | {"id": state}
            for body, state in zip(bodies, states, strict=True)
        ],
        "units": [
            _body(states[at], len(body), portals.get(at, len(body) - 1)) for at, body in enumerate(bodies)
        ],
        "initialState": states[0],
        "states": [{"id": state, "bodyUnit": state} for state in states],
        "edges": [{"id": f"{a}.{b}", "from": a, "to": b, **edge} for a, b in (states, states[::-1])]
        if shape.setting == "edge"
        else [],
        "rings": [{"id": "ring", "states": states, "cyclic": shape.cyclic, "turn": turn}]
        * (shape.setting == "ring"),
    }


def _body(name: str, length: int, portal: int) -> dict[str, Any]:
    return loop_unit(name, name, (0, length)) | {"ports": [{"id": "default", "portalFrames": [portal]}]}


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
        stream.codec_context.width, stream.codec_context.height, stream.codec_context.pix_fmt = (
            width,
            height,
            "yuv420p",
        )
        for frame in clip:
            flat = backdrop + (frame[..., :3] - backdrop) * (frame[..., 3:] / np.float32(255))
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(np.rint(flat).astype(np.uint8), format="rgb24"))
            )
        container.mux(stream.encode())
