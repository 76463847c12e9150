"""The remedies. Frames count from the start of their unit, and x and y are canvas pixels, right and down."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, structs

_Matrix = Literal["BT.709", "BT.601"]
_Pair = tuple[float, float]

_MOST_SATURATION = 8


class _Remedy(Struct, frozen=True, kw_only=True, rename="camel", tag_field="kind"):
    pass


class _OfUnit(_Remedy, frozen=True, kw_only=True):
    unit: str


class Trim(_OfUnit, frozen=True, tag="trim"):
    """Add `start` and `end` to the two ends of the unit's range."""

    start: int
    end: int


class Recut(_OfUnit, frozen=True, tag="recut"):
    """Add `start` and `end` to a loop's range. The clips `before` and `after` it share those cuts."""

    start: int
    end: int
    before: str | None
    after: str | None

    @property
    def trims(self) -> list[Trim]:
        ends = (self.unit, self.start, self.end), (self.before, 0, self.start), (self.after, self.end, 0)
        return [Trim(unit=unit, start=start, end=end) for unit, start, end in ends if unit]


class MovePortal(_OfUnit, frozen=True, tag="move-portal"):
    """Move the portal `portal` of `port` on by `frames`, which brings it to `to`."""

    port: str
    portal: int
    frames: int
    to: int


class DropFrames(_OfUnit, frozen=True, tag="drop-frames"):
    """Remove `frames` spare frames, starting at `first`."""

    first: int
    frames: int


class ReplaceFrames(_OfUnit, frozen=True, tag="replace-frames"):
    """Make `frames` frames again, starting at `first`. In a loop they may run on round its end."""

    first: int
    frames: int


class SwapFrames(_OfUnit, frozen=True, tag="swap-frames"):
    """Exchange frames `first` and `second`."""

    first: int
    second: int

    def shown_at(self, frame: int) -> int:
        return {self.first: self.second, self.second: self.first}.get(frame, frame)


class SwapUnits(_OfUnit, frozen=True, tag="swap-units"):
    """Give the unit the frames of `other`, and that one its own. Two loops must be as long."""

    other: str


class OrderFrames(_OfUnit, frozen=True, tag="order-frames"):
    """Play the frames in this order. Unless it is `exact`, it is only the smoothest, either way round."""

    order: tuple[int, ...]
    exact: bool


class ReverseFrames(_OfUnit, frozen=True, tag="reverse-frames"):
    """Put the unit's frames in the reverse order."""


class AddFrames(_OfUnit, frozen=True, tag="add-frames"):
    """Put `frames` missing frames before frame `before`. Unless it is `exact`, more may be missing."""

    before: int
    frames: int
    exact: bool


class StartAt(_OfUnit, frozen=True, tag="start-at"):
    """Start the loop `frames` later. Where half a cycle cannot be told, `otherwise` would do as well."""

    frames: int
    otherwise: int | None = None


class Reorder(_Remedy, frozen=True, tag="reorder"):
    """List the ring's states in this order."""

    ring: str
    states: tuple[str, ...]


class Retouch(_OfUnit, frozen=True, kw_only=True):
    """A change to the pictures of the frames in the half-open `range`.

    With a `ramp` it grows in a straight line towards that end of the range, from nothing at the other end.
    With `subject_only`, the still backdrop of opaque footage is left as it is.
    """

    range: tuple[int, int]
    ramp: Literal["start", "end"] | None = None
    subject_only: bool = False

    @property
    def setting(self) -> "Retouch":
        """What is done, to whichever frames."""
        return structs.replace(self, unit="", range=(0, 0))

    def is_even_over(self, length: int) -> bool:
        """Whether it is the same for every frame of a unit so long."""
        return self.range == (0, length) and not self.ramp

    def is_a_run_up(self, length: int) -> bool:
        """Whether it grows over only some frames of a unit so long."""
        return self.range != (0, length) and bool(self.ramp)

    def snap(self, length: int) -> int | None:
        """The frame after the jump at a ramp's full end, if that lies inside a unit so long."""
        frame = self.range[self.ramp == "end"]
        return frame if self.ramp and 0 < frame < length else None

    def share(self, frame: int) -> float:
        """How much of the change this frame gets."""
        first, end = self.range
        if not first <= frame < end:
            return 0
        along = (frame - first) / max(end - first - 1, 1)
        return 1 if self.ramp is None or end - first == 1 else along if self.ramp == "end" else 1 - along


class Shift(Retouch, frozen=True, tag="shift"):
    """Move the picture."""

    x: float
    y: float

    def movement(self, share: float) -> tuple[_Pair, _Pair]:
        """What multiplies a point's place on the canvas, and what is then added: each across and down."""
        return (1, 1), (self.x * share, self.y * share)


class Scale(Retouch, frozen=True, tag="scale"):
    """Scale the picture by `factor` about the point `anchor`, and its width by `aspect` too. Then move it."""

    factor: float
    anchor: tuple[float, float]
    x: float = 0
    y: float = 0
    aspect: float = 1

    def movement(self, share: float) -> tuple[_Pair, _Pair]:
        """As for `Shift`."""
        across, down = (self.factor * self.aspect) ** share, self.factor**share
        left, top = self.anchor
        return (across, down), (self.x * share + (1 - across) * left, self.y * share + (1 - down) * top)


class Grade(Retouch, frozen=True, tag="grade"):
    """Each sRGB value v, from 0 to 1, becomes `gain ** (1 / 2.2) * v ** gamma + lift`.

    So `gains` (red, green, blue) multiply linear light. Then `saturation` scales the distance from luma, and
    `hue` turns the colour about grey, in degrees from red towards green. Last, video that was encoded with
    `matrix`, and decoded with the other, is converted back and decoded rightly.
    """

    gains: tuple[float, float, float]
    lift: float
    gamma: float
    saturation: float
    hue: float = 0
    matrix: _Matrix | None = None

    @property
    def terms(self) -> tuple[tuple[float, float, float], float, float, float, float, _Matrix | None]:
        return self.gains, self.lift, self.gamma, self.saturation, self.hue, self.matrix

    @property
    def is_hopeless(self) -> bool:
        """The frames are all but grey, so that this would bring out only noise."""
        return self.saturation > _MOST_SATURATION


class Unpremultiply(Retouch, frozen=True, tag="unpremultiply"):
    """Take away the share of the colour `matte`, in levels, that alpha leaves. Then divide by alpha."""

    matte: tuple[int, int, int] = (0, 0, 0)


class Repaint(Retouch, frozen=True, tag="repaint"):
    """Make the rectangle `region` (x, y, width, height) the same on both sides of the seam."""

    region: tuple[int, int, int, int]


class Reencode(_OfUnit, frozen=True, tag="reencode"):
    """Encode with less noise. `levels` is the change in it, as an RMS of 8-bit levels."""

    levels: float


Remedy = (
    Trim
    | Recut
    | MovePortal
    | DropFrames
    | ReplaceFrames
    | SwapFrames
    | SwapUnits
    | OrderFrames
    | ReverseFrames
    | AddFrames
    | StartAt
    | Reorder
    | Shift
    | Scale
    | Grade
    | Unpremultiply
    | Repaint
    | Reencode
)


def parts_of(remedy: Remedy) -> Sequence[Remedy]:
    """What it does to each unit, if it changes the ranges of several."""
    return remedy.trims if isinstance(remedy, Recut) else [remedy]
