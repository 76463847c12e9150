"""Read one `.avl` file, and check that its manifest, its index and its bytes agree."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from aval_continuity.project import limits
from aval_continuity.project.compiled.bundle import Encoding, Track
from aval_continuity.project.compiled.container import Chunk, damaged, read_container
from aval_continuity.project.compiled.manifest import Manifest, Rendition, Unit
from aval_continuity.project.document import refuse

Json = dict[str, Any]

_AS_IN_A_PROJECT = ("canvas", "frameRate", "initialState", "states", "bindings")


class Asset(NamedTuple):
    """`document` is its graph as a project file, which has yet to be validated."""

    file: Path
    document: Json
    encodings: list[Encoding]


def read_asset(file: Path) -> Asset:
    content, chunks = read_container(file)
    try:
        data = msgspec.json.decode(content)
        manifest = msgspec.convert(data, Manifest)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise damaged(file, f"its manifest cannot be read ({error})") from error
    if (frames := sum(unit.frame_count for unit in manifest.units)) > limits.FRAMES:
        raise refuse(file, f"it claims {frames} frames; the limit is {limits.FRAMES}")
    _check_spans(file, manifest, len(chunks))
    encodings = []
    for rendition in manifest.renditions:
        _check_layout(file, manifest, rendition)
        tracks = {unit.id: _track(file, unit, rendition, chunks) for unit in manifest.units}
        encodings.append(Encoding(file, manifest.codec, rendition, tracks))
    for encoding in encodings:
        for unit in encoding.tracks:
            encoding.verify(unit)
    return Asset(file, _document(data), encodings)


def _check_spans(file: Path, manifest: Manifest, records: int) -> None:
    renditions = sorted({rendition.id for rendition in manifest.renditions})
    if len(renditions) < len(manifest.renditions):
        raise damaged(file, "two renditions have one id")
    for unit in manifest.units:
        if sorted(span.rendition for span in unit.chunks) != renditions:
            raise damaged(file, f"unit {unit.id} does not have each rendition once")
    spans = sorted((span.chunk_start, span.chunk_count) for unit in manifest.units for span in unit.chunks)
    if [0, *(start + count for start, count in spans)] != [*(start for start, _ in spans), records]:
        raise damaged(file, f"its units do not use each of its {records} chunks once")


def _check_layout(file: Path, manifest: Manifest, rendition: Rendition) -> None:
    colour, alpha = rendition.alpha_layout.color_rect, rendition.alpha_layout.alpha_rect
    if (alpha is None) != (manifest.layout == "opaque"):
        has = "has an" if alpha else "has no"
        raise damaged(file, f"its layout is {manifest.layout}, but rendition {rendition.id} {has} alphaRect")
    if alpha and (alpha.width, alpha.height) != (colour.width, colour.height):
        raise damaged(file, f"the colour and alpha of rendition {rendition.id} differ in size")


def _track(file: Path, unit: Unit, rendition: Rendition, index: Sequence[Chunk]) -> Track:
    span = next(span for span in unit.chunks if span.rendition == rendition.id)
    chunks = tuple(index[span.chunk_start : span.chunk_start + span.chunk_count])
    subject, frames = f"unit {unit.id} of rendition {rendition.id}", unit.frame_count
    if span.frame_count != frames or sum(chunk.frames for chunk in chunks) != frames:
        raise damaged(file, f"the chunks of {subject} do not add up to its {frames} frames")
    if sorted(time for chunk in chunks for time in chunk.times) != list(range(frames)):
        raise damaged(file, f"the chunks of {subject} do not show each frame once")
    if not chunks[0].is_key:
        raise damaged(file, f"{subject} does not start on a key frame")
    return Track(chunks, span.sha256)


def _document(data: Json) -> Json:
    """Each unit is the whole of a source of its own, so a frame of that source counts from the unit's start.

    The source's path is never opened: its frames come from whichever encoding is being played.
    """
    document = {"projectVersion": "1.0"} | {key: data[key] for key in _AS_IN_A_PROJECT if key in data}
    document["sources"] = [
        {"id": unit["id"], "type": "video", "path": f"{unit['id']}.mov", "timing": {"mode": "exact"}}
        for unit in data["units"]
    ]
    document["units"] = [
        _without(unit, "chunks", "frameCount") | {"source": unit["id"], "range": [0, unit["frameCount"]]}
        for unit in data["units"]
    ]
    document["edges"] = [
        _without(edge, "derived") | ({"kind": "turn"} if "ring" in edge else {}) for edge in data["edges"]
    ]
    if data.get("rings"):
        document["rings"] = [ring | {"turn": {"mode": "cut"}} for ring in data["rings"]]
    return document


def _without(entry: Json, *keys: str) -> Json:
    return {key: value for key, value in entry.items() if key not in keys}
