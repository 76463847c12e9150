"""What AVAL's 1.x compiler demands of `alpha`, `encodings` and `bindings`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from aval_continuity.project.schema import Id, Positive
from aval_continuity.project.starter import LEAST_FRAMES

_Threads = Annotated[int, Meta(ge=1, le=64)]
_TileCount = Literal[1, 2, 4, 8, 16, 32, 64]
_Preset = Literal[
    "ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow", "placebo"
]
_CRF_RANGES = {"h264": (1, 51), "h265": (0, 51), "vp9": (0, 63), "av1": (0, 63)}
_MOST_TILES = 64


class _Strict(Struct, forbid_unknown_fields=True, rename="camel"):
    pass


class _Rendition(_Strict):
    id: Id
    width: Positive | Literal["auto"]
    height: Positive | Literal["auto"]
    crf: int


class _Encoding(_Strict, tag_field="codec"):
    renditions: Annotated[list[_Rendition], Meta(min_length=1, max_length=4)]


class _H264(_Encoding, tag="h264"):
    preset: _Preset


class _H265(_Encoding, tag="h265"):
    threads: _Threads
    preset: _Preset = "veryslow"


class _Vp9(_Encoding, tag="vp9"):
    cpu_used: Annotated[int, Meta(ge=-8, le=8)]
    threads: _Threads
    deadline: Literal["best", "good", "realtime"] = "best"


class _Tiles(_Strict):
    columns: _TileCount
    rows: _TileCount


class _Av1(_Encoding, tag="av1"):
    bit_depth: Literal[8, 10]
    cpu_used: Annotated[int, Meta(ge=0, le=8)]
    tiles: _Tiles
    row_mt: bool
    threads: _Threads


class _Binding(_Strict):
    event: Id
    source: Literal[
        "pointer.enter",
        "pointer.leave",
        "focus.in",
        "focus.out",
        "engagement.on",
        "engagement.off",
        "visible",
        "hidden",
        "activate",
    ]


_TYPES: dict[str, Any] = {
    "alpha": Literal["auto", "opaque", "packed"],
    "encodings": Annotated[list[_H264 | _H265 | _Vp9 | _Av1], Meta(min_length=1)],
    "bindings": list[_Binding],
}


def delivery_objections(data: dict[str, Any], events: set[str]) -> Iterator[str]:
    """`events` are those that fire some edge."""
    read = {}
    for key, kind in _TYPES.items():
        try:
            read[key] = msgspec.convert(data[key], kind)
        except (msgspec.ValidationError, UnicodeError) as error:
            yield f"{key}: {str(error).replace('`$', f'`$.{key}')}"
    bindings, encodings = read.get("bindings", []), read.get("encodings", [])
    yield from _repeats("bindings: the source", (binding.source for binding in bindings))
    for binding in bindings:
        if binding.event not in events:
            yield f"the binding of {binding.source} sends the event {binding.event}, which fires no edge"
    codecs = [encoding.__struct_config__.tag for encoding in encodings]
    yield from _repeats("encodings: the codec", codecs)
    for unit in data["units"]:
        if len(range(*unit["range"])) < LEAST_FRAMES and (unit.get("playback") == "loop" or "h264" in codecs):
            yield f"unit {unit['id']} has one frame, and a loop or any unit in h264 needs two; hold it longer"
    for codec, encoding in zip(codecs, encodings, strict=True):
        yield from _repeats(f"{codec}: the rendition", (rendition.id for rendition in encoding.renditions))
        if isinstance(encoding, _Av1) and encoding.tiles.columns * encoding.tiles.rows > _MOST_TILES:
            yield f"{codec}: AVAL allows {_MOST_TILES} tiles in all"
        least, most = _CRF_RANGES[codec]
        for rendition in encoding.renditions:
            if not least <= rendition.crf <= most:
                yield f"{codec} rendition {rendition.id}: crf must be from {least} to {most}"
            if fault := _size_fault(rendition, data["canvas"]["width"], data["canvas"]["height"]):
                yield f"{codec} rendition {rendition.id}: {fault}"


def _repeats(what: str, names: Iterable[str]) -> Iterator[str]:
    return (f"{what} {name} is listed more than once" for name, uses in Counter(names).items() if uses > 1)


def _size_fault(rendition: _Rendition, canvas_width: int, canvas_height: int) -> str | None:
    canvas = f"the {canvas_width}×{canvas_height} canvas"
    match rendition.width, rendition.height:
        case int(width), int(height):
            if width * canvas_height != height * canvas_width:
                return f"{width}×{height} has another aspect ratio than {canvas}"
        case int(width), _:
            height = _nearest_even(width * canvas_height, canvas_width)
        case _, int(height):
            width = _nearest_even(height * canvas_width, canvas_height)
        case _:
            return "only one of width and height may be 'auto'"
    if width > canvas_width or height > canvas_height:
        return f"{width}×{height} is larger than {canvas}"
    if not (width and height):
        return f"{width}×{height} has no pixels"
    if width * canvas_height != height * canvas_width:
        return f"'auto' makes it {width}×{height}, which has another aspect ratio than {canvas}"
    return None


def _nearest_even(numerator: int, denominator: int) -> int:
    """Halves round up."""
    return (numerator // denominator + 1) // 2 * 2
