"""Small projects and media, made on the spot."""

import json
import os
import sys
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from aval_continuity.project import parse_project
from aval_continuity.project.starter import default_encodings

ROOT = Path(__file__).parent.parent
FIXTURE = ROOT / "fixtures" / "eight-way-facing"
CORPUS = Path(os.environ["AVL_CORPUS"]).resolve() if os.environ.get("AVL_CORPUS") else None
needs_corpus = pytest.mark.skipif(CORPUS is None, reason="AVL_CORPUS is not set")
COMPILED = CORPUS.parent / "compiled" if CORPUS else None
needs_compiled = pytest.mark.skipif(
    not (COMPILED and COMPILED.is_dir()), reason="no compiled folder beside AVL_CORPUS"
)
PROGRAM = [sys.executable, "-m", "aval_continuity"]
FACINGS = ["n", "ne", "e", "se", "s", "sw", "w", "nw"]
SIZE = 32


def body(name, start, length, portals=None, playback="loop"):
    port = {"id": "default", "entryFrame": 0, "portalFrames": portals or [length - 1]}
    unit = {"id": name, "kind": "body", "source": "art", "range": [start, start + length]}
    return {**unit, "playback": playback, "ports": [port]}


def portal(wait=99):
    return {"type": "portal", "sourcePort": "default", "targetPort": "default", "maxWaitFrames": wait}


HARD_CUT = {"type": "cut", "targetPort": "default", "maxWaitFrames": 1}


def edge(source, target, **extra):
    ends = {"id": f"{source}.{target}", "from": source, "to": target}
    return {**ends, "start": portal(), "continuity": "exact-authored", **extra}


def hard_cut(source, target, **extra):
    return edge(source, target, start=dict(HARD_CUT), continuity="cut", targetRunwayFrames=6, **extra)


def document(states, length=8, size=(SIZE, SIZE), spare=0):
    """Looping states, one after another in a PNG sequence, and then `spare` unused frames."""
    source = {"id": "art", "type": "png-sequence", "directory": "frames", "prefix": "f", "digits": 4}
    canvas = {"width": size[0], "height": size[1]}
    return {
        "projectVersion": "1.0",
        "canvas": canvas | {"fit": "contain", "pixelAspect": [1, 1], "colorSpace": "srgb"},
        "frameRate": {"numerator": 30, "denominator": 1},
        "sources": [
            {**source, "suffix": ".png", "firstNumber": 0, "frameCount": len(states) * length + spare}
        ],
        "units": [body(f"{state}.body", index * length, length) for index, state in enumerate(states)],
        "initialState": states[0],
        "states": [{"id": state, "bodyUnit": f"{state}.body"} for state in states],
        "edges": [],
        "alpha": "auto",
        "encodings": default_encodings(*size),
        "bindings": [],
    }


def ring_document(facings=FACINGS, length=8, size=(SIZE, SIZE), spare=0, **ring):
    states = [f"walk_{facing}" for facing in facings]
    ring = {"id": "facing.walk", "states": states, "cyclic": True, "turn": {"mode": "cut"}, **ring}
    return {**document(states, length, size, spare), "rings": [ring]}


def use_video(doc, path="clip.mov", mode="exact"):
    doc["sources"] = [{"id": "art", "type": "video", "path": path, "timing": {"mode": mode}}]
    return doc


def parse(doc):
    return parse_project(Path("motion.json"), json.dumps(doc).encode())


def save(folder, doc, frames=None):
    """Write the project file and, if there are frames, its PNG sequence."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames or ()):
        write_png(folder / "frames" / f"f{number:04d}.png", frame)
    path = folder / "motion.json"
    path.write_text(json.dumps(doc, indent=1))
    return path


def write_png(path, rgba):
    path.parent.mkdir(exist_ok=True)
    assert cv2.imwrite(str(path), rgba[..., [2, 1, 0, 3]])


def read_png(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., [2, 1, 0, 3]]


def orbit(length=8, size=(SIZE, SIZE), phase=0.0, colour=(230, 120, 40)):
    """A soft disc that goes once round a circle: a sound loop."""
    y, x = np.mgrid[: size[1], : size[0]]
    scale, frames = min(size), []
    for angle in 2 * np.pi * (np.arange(length) / length + phase):
        distance = np.hypot(
            x - size[0] / 2 - scale / 6 * np.cos(angle), y - size[1] / 2 - scale / 6 * np.sin(angle)
        )
        frame = np.zeros((size[1], size[0], 4), np.uint8)
        frame[..., 3] = np.clip(scale / 4 - distance, 0, 1) * 255
        frame[frame[..., 3] > 0, :3] = colour
        frames.append(frame)
    return frames


def write_video(path, frames, codec="prores_ks", pix_fmt="yuva444p10le", **settings):
    """`settings`: rate, times, timescale, options, muxer, tags, frame_tags, rotation, flips, metadata."""
    rate = Fraction(settings.get("rate", 30))
    timescale = settings.get("timescale", rate.numerator * 100)
    times = settings.get("times") or [round(n * timescale / rate) for n in range(len(frames))]
    muxer = {"video_track_timescale": str(timescale), **settings.get("muxer", {})}
    options = {"x265-params": "log-level=none:frame-threads=1:pools=none"} if codec == "libx265" else {}
    with av.open(str(path), "w", "mp4" if path.suffix == ".mp4" else "mov", muxer) as container:
        stream = container.add_stream(codec, rate, options={**options, **settings.get("options", {})})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pix_fmt
        stream.codec_context.time_base = Fraction(1, timescale)
        for name, value in {
            "sample_aspect_ratio": Fraction(1),
            "field_order": 1,
            **settings.get("tags", {}),
        }.items():
            setattr(stream.codec_context, name, value)
        if "rotation" in settings:
            stream.set_display_rotation(settings["rotation"], **settings.get("flips", {}))
        stream.metadata.update(settings.get("metadata", {}))
        packets = []
        for pts, pixels in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgba").reformat(format=pix_fmt)
            frame.pts, frame.time_base = pts, Fraction(1, timescale)
            for name, value in settings.get("frame_tags", {}).items():
                setattr(frame, name, value)
            packets += stream.encode(frame)
        for packet in packets + stream.encode():
            packet.duration = round(timescale / rate)
            container.mux(packet)
    return path


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_for(condition, seconds=60):
    """Returns what `condition` first gives that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return result


def with_noise(frames, seed=0):
    """Two levels of it, as from another render."""
    noise = np.random.default_rng(seed).normal(0, 2, np.shape(frames)) * (1, 1, 1, 0)
    return list(np.rint(frames + noise).clip(0, 255).astype(np.uint8))
