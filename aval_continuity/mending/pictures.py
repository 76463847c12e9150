"""What a frame is to show, as a recipe that can be drawn at any size."""

from dataclasses import dataclass

from aval_continuity.mending.correction import Correction
from aval_continuity.results import Region


@dataclass(frozen=True)
class Delivered:
    """A frame of one of the project's own sources, as it is."""

    source: str
    number: int


@dataclass(frozen=True)
class Corrected:
    """A `plate` fills what a move leaves bare. Where `scenery` shows a backdrop, that does not move."""

    base: "Picture"
    correction: Correction
    plate: "Picture | None" = None
    scenery: tuple["Picture", ...] = ()


@dataclass(frozen=True)
class Unpremultiplied:
    base: "Picture"


@dataclass(frozen=True)
class Morphed:
    """`share` of the way to `other`: by optical flow if it `flows`, or else by a dissolve."""

    base: "Picture"
    other: "Picture"
    share: float
    flows: bool = True


@dataclass(frozen=True)
class Patched:
    """With a `region` of `other`, whose margin fades."""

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


Picture = Delivered | Corrected | Unpremultiplied | Morphed | Patched | Faded


def is_invented(picture: Picture) -> bool:
    """Whether it shows what no delivered frame did."""
    return not isinstance(picture, Delivered) and (
        isinstance(picture, Morphed | Patched) or is_invented(picture.base)
    )
