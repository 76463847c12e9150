"""What a frame is to show, as a recipe that can be drawn at any size."""

from dataclasses import dataclass

from aval_continuity.mending.colour_table import ColourTable
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.filling import Edge
from aval_continuity.results import Region


@dataclass(frozen=True)
class Delivered:
    """A frame of one of the project's own sources, as it is."""

    source: str
    number: int


@dataclass(frozen=True)
class Surround:
    """The `edges` at which art runs off the canvas, and `plates` that may show what lies beyond them."""

    edges: frozenset[Edge] = frozenset()
    plates: tuple["Picture", ...] = ()


@dataclass(frozen=True)
class Corrected:
    """Its `surround` fills what a move leaves bare. Where `scenery` shows a backdrop, that does not move."""

    base: "Picture"
    correction: Correction
    surround: Surround = Surround()
    scenery: tuple["Picture", ...] = ()


@dataclass(frozen=True)
class Unpremultiplied:
    base: "Picture"
    matte: tuple[int, int, int] = (0, 0, 0)


@dataclass(frozen=True)
class Recoloured:
    """By a `share` of what the table does."""

    base: "Picture"
    table: ColourTable
    share: float = 1


@dataclass(frozen=True)
class Levelled:
    """Red, green, blue and alpha, from 0 to 1, are each multiplied by a gain and then lifted."""

    base: "Picture"
    gains: tuple[float, ...]
    lifts: tuple[float, ...] = (0, 0, 0, 0)


@dataclass(frozen=True)
class Warped:
    """By any affine `matrix`, 2×3, on the canvas, over a `plate`. `scenery` is as for `Corrected`."""

    base: "Picture"
    matrix: tuple[float, ...]
    plate: "Picture"
    scenery: tuple["Picture", ...] = ()


@dataclass(frozen=True)
class Deinterlaced:
    """From every other row, starting at row `field`."""

    base: "Picture"
    field: int


@dataclass(frozen=True)
class Retextured:
    """In its own pose, with the detail of the two between which it lies, `share` of the way."""

    base: "Picture"
    before: "Picture"
    after: "Picture"
    share: float


@dataclass(frozen=True)
class Morphed:
    """`share` of the way to `other`, by optical flow."""

    base: "Picture"
    other: "Picture"
    share: float


@dataclass(frozen=True)
class Dissolved:
    """`share` of the way to `other`, where the two differ as their like at the seam, the `ends`, do."""

    base: "Picture"
    other: "Picture"
    share: float
    ends: tuple["Picture", "Picture"]


@dataclass(frozen=True)
class Patched:
    """With a `region` of `other`, which is bent to meet what is around it. Its margin fades."""

    base: "Picture"
    other: "Picture"
    region: Region


@dataclass(frozen=True)
class Faded:
    """With `share` of the noise of `other`, in place of that of `own`."""

    base: "Picture"
    own: "Picture"
    other: "Picture"
    share: float


Invented = Morphed | Dissolved | Patched | Retextured
Graded = Corrected | Recoloured | Levelled | Unpremultiplied
Picture = Delivered | Graded | Warped | Deinterlaced | Faded | Invented


def is_invented(picture: Picture) -> bool:
    """Whether it shows what no delivered frame did."""
    return not isinstance(picture, Delivered) and (isinstance(picture, Invented) or is_invented(picture.base))
