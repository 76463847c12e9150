"""The JSON that Aseprite and TexturePacker write beside a sheet, as a hash or as an array."""

import json
from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from aval_continuity.errors import MediaError
from aval_continuity.media.reader import read_start
from aval_continuity.project import limits

_MOST_BYTES = 16 << 20
_MOST_REPEATS = 1000

Whole = Annotated[int, Meta(ge=0, le=2**31)]
Offset = Annotated[int, Meta(ge=-limits.SIDE_PIXELS, le=limits.SIDE_PIXELS)]
Share = Annotated[float, Meta(ge=-100, le=100)]


class Size(Struct, frozen=True):
    w: Whole
    h: Whole


class Rectangle(Size, frozen=True):
    x: Whole
    y: Whole


class Trim(Size, frozen=True):
    x: Offset
    y: Offset


class Pivot(Struct, frozen=True):
    """As a share of the sprite's size before trimming."""

    x: Share
    y: Share


class Sprite(Struct, frozen=True, rename="camel"):
    """`frame` has the upright width and height, even if the sprite lies a quarter turn clockwise."""

    frame: Rectangle
    filename: str = ""
    rotated: bool = False
    trimmed: bool = False
    sprite_source_size: Trim | None = None
    source_size: Size | None = None
    duration: Annotated[float, Meta(gt=0, le=2**31)] | None = None  # milliseconds
    pivot: Pivot | None = None
    anchor: Pivot | None = None
    vertices: list[tuple[Offset, Offset]] = []  # an outline, in the sprite before trimming


class Tag(Struct, frozen=True):
    """`last` is included."""

    name: str
    first: Whole = field(name="from")
    last: Whole = field(name="to")
    direction: Annotated[str, Meta(pattern="(?i)^(forward|reverse|pingpong|pingpong_reverse)$")] = "forward"
    repeat: Annotated[int, Meta(ge=0, le=_MOST_REPEATS)] = 0  # times that it plays; 0 is for ever


class Details(Struct, frozen=True):
    image: str = ""
    size: Size | None = None
    tags: list[Tag] = field(name="frameTags", default=[])
    related_multi_packs: list[str] = []


class Page(Struct, frozen=True):
    """One image, and the sprites on it."""

    frames: list[Sprite]
    image: str = ""
    size: Size | None = None


class Atlas(Struct, frozen=True):
    textures: list[Page]
    meta: Details = Details()
    animations: dict[str, list[str]] = {}
    in_order: bool = True  # not if some tool has sorted the keys of a hash, and the sprites with them


def read_atlas(path: Path) -> Atlas | None:
    """None if the file is JSON of some other kind."""
    data = _read_json(path)
    if not isinstance(data, dict):
        return None
    frames, meta = data.get("frames"), data.get("meta", {})
    if isinstance(frames, dict):
        first = next(iter(frames.values()), None)
        data["in_order"] = not isinstance(first, dict) or list(first) != sorted(first)
        frames = [
            {**sprite, "filename": key} if isinstance(sprite, dict) else sprite
            for key, sprite in frames.items()
        ]
    if isinstance(frames, list) and isinstance(meta, dict):
        data["textures"] = [{**meta, "frames": frames}]
    if "textures" not in data:
        return None
    try:
        return msgspec.convert(data, Atlas, strict=False)
    except msgspec.ValidationError as error:
        reason = str(error).replace("$.textures[0]", "$") if frames else str(error)
        raise MediaError(path, f"not JSON as Aseprite or TexturePacker writes it: {reason}") from error


def _read_json(path: Path) -> Any:
    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise MediaError(path, f"the key {key!r} is written twice. Export the JSON as an array.")
        return found

    content = read_start(path, _MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise MediaError(path, f"over the limit of {_MOST_BYTES >> 20} MB for a sheet's JSON.")
    try:
        return json.loads(content, object_pairs_hook=unrepeated)
    except UnicodeDecodeError as error:
        raise MediaError(path, f"not UTF-8 text (byte {error.start}). Save it as UTF-8 JSON.") from error
    except (ValueError, RecursionError) as error:
        raise MediaError(path, f"not valid JSON: {error}. Export it again.") from error


def file_beside(path: Path, written: str) -> Path:
    """The file that the JSON at `path` names; by default, the PNG that has the JSON's own name.

    Exporters write the path that it had on the artist's machine, so it is also looked for by name alone.
    """
    given = PureWindowsPath(written or f"{path.stem}.png")
    if not given.anchor and (exact := path.parent / given.as_posix()).is_file():
        return exact
    for other in sorted(path.parent.iterdir()):
        if other.name.casefold() == given.name.casefold():
            return other
    raise MediaError(
        path, f"it needs {given.name}, which is not beside it. Copy that there, under that name."
    )
