"""The parts of an `.avl` file's manifest that say where the pictures are. The graph is read as a project."""

from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta, Struct

from aval_continuity.project import limits
from aval_continuity.project.schema import Id, Side, Whole

Codec = Literal["av1", "vp9", "h265", "h264"]
CODECS: tuple[Codec, ...] = get_args(Codec)  # in the order that a browser tries them

_Offset = Annotated[int, Meta(ge=0, le=2 * limits.SIDE_PIXELS)]
_Frames = Annotated[int, Meta(ge=1, le=limits.FRAMES)]


class Rectangle(NamedTuple):
    """In the decoded picture."""

    x: _Offset
    y: _Offset
    width: Side
    height: Side


class _Object(Struct, frozen=True, rename="camel"):
    pass


class Layout(_Object, frozen=True):
    color_rect: Rectangle
    alpha_rect: Rectangle | None = None


class Rendition(_Object, frozen=True):
    id: Id
    bit_depth: Literal[8, 10]
    alpha_layout: Layout


class Span(_Object, frozen=True):
    """The records of the index that hold one unit in one rendition."""

    rendition: Id
    chunk_start: Whole
    chunk_count: Annotated[int, Meta(ge=1, le=limits.CHUNKS)]
    frame_count: _Frames
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Unit(_Object, frozen=True):
    id: Id
    frame_count: _Frames
    chunks: list[Span]


class Manifest(_Object, frozen=True):
    codec: Codec
    layout: Literal["opaque", "packed-alpha"]
    renditions: Annotated[list[Rendition], Meta(min_length=1, max_length=limits.RENDITIONS)]
    units: Annotated[list[Unit], Meta(min_length=1, max_length=limits.UNITS)]
    edges: list[dict[str, Any]]
    rings: list[dict[str, Any]] | None = None
