"""The project file as authors write it. `shapes` reads JSON into these types."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from aval_continuity.project import limits

FRAME_PREFIX = "frame-"  # of the PNGs that we write

Id = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9._-]{0,63}\Z")]
Whole = Annotated[int, Meta(ge=0, le=2**53)]
Positive = Annotated[int, Meta(ge=1, le=2**31 - 1)]
Side = Annotated[int, Meta(ge=1, le=limits.SIDE_PIXELS)]
FrameNumber = Annotated[int, Meta(ge=0, le=limits.FRAMES)]
Runway = Annotated[int, Meta(ge=6, le=12)]
Direction = Literal["forward", "reverse"]
Continuity = Literal["exact-authored", "exact-reverse", "cut"]
TurnMode = Literal["cut", "unit"]


class _Object(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class Canvas(_Object, frozen=True):
    width: Side
    height: Side
    fit: Literal["contain", "cover", "fill", "none"] = "contain"
    pixel_aspect: tuple[Positive, Positive] = (1, 1)
    color_space: Literal["srgb"] = "srgb"


class FrameRate(_Object, frozen=True):
    numerator: Positive
    denominator: Positive


class Timing(_Object, frozen=True):
    mode: Literal["exact", "normalize-hold"]


class VideoSource(_Object, frozen=True, tag="video"):
    id: Id
    path: str
    timing: Timing


class PngSource(_Object, frozen=True, tag="png-sequence"):
    id: Id
    directory: str
    prefix: str
    digits: Annotated[int, Meta(ge=1, le=12)]
    suffix: str
    first_number: Whole
    frame_count: Annotated[int, Meta(ge=1, le=limits.FRAMES)]

    @classmethod
    def of_ours(cls, name: str, directory: str, frames: range) -> "PngSource":
        """With the files named as we write them."""
        digits = max(len(str(frames.stop)), 4)
        return cls(name, directory, FRAME_PREFIX, digits, ".png", frames.start, len(frames))

    def file_name(self, frame: int) -> str:
        return f"{self.prefix}{self.first_number + frame:0{self.digits}d}{self.suffix}"

    def has_file(self, name: str) -> bool:
        """Whether `name` is the `file_name` of one of its frames."""
        number = name.removeprefix(self.prefix).removesuffix(self.suffix)
        frame = int(number) - self.first_number if number.isdecimal() else -1
        return 0 <= frame < self.frame_count and self.file_name(frame) == name


Source = VideoSource | PngSource


def place_of(source: Source, folder: Path) -> Path:
    """A video's file, or a sequence's folder, for a project in `folder`."""
    return folder / (source.directory if isinstance(source, PngSource) else source.path).replace("\\", "/")


def files_of(source: Source, folder: Path) -> list[Path]:
    place = place_of(source, folder)
    if isinstance(source, PngSource):
        return [place / source.file_name(number) for number in range(source.frame_count)]
    return [place]


class Port(_Object, frozen=True):
    id: Id
    portal_frames: list[FrameNumber]
    entry_frame: Literal[0] = 0


class Endpoint(_Object, frozen=True):
    state: Id
    port: Id
    frames: Runway


class Residency(_Object, frozen=True):
    endpoints: tuple[Endpoint, Endpoint]


class _Unit(_Object, frozen=True, tag_field="kind"):
    id: Id
    source: Id
    range: tuple[FrameNumber, FrameNumber]


class Body(_Unit, frozen=True, tag="body"):
    playback: Literal["loop", "finite"]
    ports: list[Port]


class Bridge(_Unit, frozen=True, tag="bridge"):
    pass


class Reversible(_Unit, frozen=True, tag="reversible"):
    residency: Residency | None = None


class OneShot(_Unit, frozen=True, tag="one-shot"):
    pass


Unit = Body | Bridge | Reversible | OneShot


class State(_Object, frozen=True):
    id: Id
    body_unit: Id
    initial_unit: Id | None = None


class _Start(_Object, frozen=True):
    target_port: Id = "default"
    max_wait_frames: Whole | None = None  # left out, it is the least legal wait


class PortalStart(_Start, frozen=True, tag="portal"):
    source_port: Id = "default"


class FinishStart(_Start, frozen=True, tag="finish"):
    pass


class CutStart(_Start, frozen=True, tag="cut"):
    pass


Start = PortalStart | FinishStart | CutStart


class Transition(_Object, frozen=True):
    """AVAL's form has `kind`; a turn edge may use `mode` instead."""

    kind: Literal["locked", "reversible"] | None = None
    mode: TurnMode | None = None
    unit: Id | None = None
    direction: Direction | None = None
    reverse_of: Id | None = None


class EventTrigger(_Object, frozen=True, tag="event"):
    name: Id


class CompletionTrigger(_Object, frozen=True, tag="completion"):
    pass


class Edge(_Object, frozen=True):
    id: Id
    from_: Id = field(name="from")
    to: Id
    start: Start
    continuity: Continuity
    trigger: EventTrigger | CompletionTrigger | None = None
    transition: Transition | None = None
    target_runway_frames: Runway | None = None
    kind: Literal["turn"] | None = None
    ring: Id | None = None
    step: int | None = None


class DerivedTrigger(_Object, frozen=True):
    type: Literal["derived"]


class Turn(_Object, frozen=True):
    mode: TurnMode
    start: Start = field(default_factory=PortalStart)
    continuity: Continuity = "exact-authored"
    trigger: DerivedTrigger | None = None


class Override(_Object, frozen=True):
    from_: Id = field(name="from")
    to: Id
    mode: TurnMode
    unit: Id | None = None
    direction: Direction | None = None
    continuity: Continuity | None = None
    start: Start | None = None


class Ring(_Object, frozen=True):
    id: Id
    states: list[str]
    turn: Turn
    cyclic: bool = False
    tie_break: Literal["forward", "backward"] = "forward"
    max_chained_steps: int | None = None
    overrides: list[Override] = []


class Document(_Object, frozen=True):
    project_version: Literal["1.0", "0.3", "0.4"]
    canvas: Canvas
    frame_rate: FrameRate
    sources: list[Source]
    units: list[Unit]
    states: list[State]
    initial_state: Id
    edges: list[Edge] = []
    rings: list[Ring] = []
    alpha: Any = None
    encodings: Any = None
    bindings: Any = None
    profile: Any = None
    renditions: Any = None
    schema: str | None = field(name="$schema", default=None)  # for editors
