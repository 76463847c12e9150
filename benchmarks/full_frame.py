"""Footage that fills the frame, made from the pictures of a real bundle, and kept in the temporary folder."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from aval_continuity.media import source_reader
from aval_continuity.media.encode import Picture
from aval_continuity.project import Project, list_seams, load_playable
from benchmarks.timing import WORK


def project(bundle: Path, size: tuple[int, int] = (1920, 1080)) -> Path:
    """The bundle's own graph, with its units enlarged and end to end in one H.264 source."""
    path = WORK / f"{bundle.name}-{size[1]}p" / "motion.json"
    if not path.exists():
        compiled = load_playable(bundle)
        document, start = json.loads(compiled.content), 0
        for unit in document["units"]:
            end = start + compiled.units[unit["id"]].length
            unit["source"], unit["range"], start = "film", [start, end], end
        document["canvas"] |= {"width": size[0], "height": size[1]}
        document["sources"] = [
            {"id": "film", "type": "video", "path": "film.mp4", "timing": {"mode": "exact"}}
        ]
        _write(path.with_name("film.mp4"), _frames(compiled, size), compiled, size)
        path.write_text(json.dumps(document))
    return path


def with_portals(bundle: Path, times: int) -> Path:
    """`project`, with about this many times the seams: more portals, spread through the ports in use."""
    path = project(bundle)
    document, wanted = json.loads(path.read_text()), times * len(list_seams(load_playable(path)))
    edges = [edge for edge in load_playable(path).edges if edge.start.source_port]
    for unit in document["units"]:
        if unit["id"] in {edge.source.body.id for edge in edges}:
            length = unit["range"][1] - unit["range"][0]
            portals = np.linspace(length - 1, 0, min(wanted // len(edges), length), endpoint=False)
            unit["ports"][0]["portalFrames"] = sorted({*portals.astype(int).tolist()})
    (path := path.with_name(f"portals-{times}.json")).write_text(json.dumps(document))
    return path


def lengthened(bundle: Path, times: int) -> Path:
    """`project`, and beside it more copies of its states, each with frames of its own."""
    document = json.loads((once := project(bundle)).read_text())
    copies = [document] + [_renamed(document, f"-{copy}") for copy in range(1, times)]
    lists = {
        key: [item for copy in copies for item in copy[key]]
        for key in ("sources", "units", "states", "edges")
    }
    (path := once.with_name(f"frames-{times}.json")).write_text(json.dumps(document | lists))
    return path


def _renamed(document: dict[str, Any], suffix: str) -> dict[str, Any]:
    text, intros = json.dumps(document), {state.get("initialUnit") for state in document["states"]}
    for name in {item["id"] for key in ("sources", "units", "states", "edges") for item in document[key]}:
        text = text.replace(f'"{name}"', f'"{name}{suffix}"')
    copy: dict[str, Any] = json.loads(text)
    copy["states"] = [{k: v for k, v in state.items() if k != "initialUnit"} for state in copy["states"]]
    copy["units"] = [unit for unit in copy["units"] if unit["id"].removesuffix(suffix) not in intros]
    return copy


def clip(bundle: Path, frames: int, size: tuple[int, int] = (1280, 720)) -> Path:
    """Its units one after another, over and over."""
    path = WORK / f"{bundle.name}-{size[1]}p-{frames}.mp4"
    if not path.exists():
        compiled, once = load_playable(bundle), project(bundle, size).with_name("film.mp4")
        with av.open(once) as source, av.open(path, "w") as target:
            stream = target.add_stream_from_template(source.streams.video[0])
            packets = [packet for packet in source.demux(video=0) if packet.size]
            tick = packets[0].time_base
            assert tick
            period = round(1 / (compiled.frame_rate * tick))
            for number, packet in enumerate(islice(cycle(packets), frames // len(packets) * len(packets))):
                assert packet.pts is not None and packet.dts is not None
                copy, later = av.Packet(bytes(packet)), number // len(packets) * len(packets) * period
                copy.pts, copy.dts, copy.duration = packet.pts + later, packet.dts + later, period
                copy.stream, copy.time_base, copy.is_keyframe = stream, tick, packet.is_keyframe
                target.mux(copy)
    return path


def _frames(compiled: Project, size: tuple[int, int]) -> Iterator[Picture]:
    units = (source_reader(compiled, u.source).read(range(u.start, u.end)) for u in compiled.units.values())
    for pending in chain.from_iterable(units):
        rgba = pending.load().rgba(compiled.width, compiled.height)
        yield np.asarray(cv2.resize(rgba, size, interpolation=cv2.INTER_CUBIC), np.uint8)


def _write(path: Path, frames: Iterable[Picture], compiled: Project, size: tuple[int, int]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", compiled.frame_rate, {"crf": "16", "preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height, stream.codec_context.pix_fmt = (
            *size,
            "yuv420p",
        )
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgba")))
        container.mux(stream.encode())
