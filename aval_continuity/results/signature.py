"""What a seam looked like, in about 3 kB. Approvals and baselines store it, so this is a file format."""

import base64
from typing import Annotated

import msgspec

BINS = 228  # bytes in a glimpse
STEP = 1.5  # levels of 255 that one count of a bin stands for

_PREFIX = "1:"  # of this recipe
_Positive = Annotated[int, msgspec.Meta(ge=1)]


class Glimpse(msgspec.Struct, frozen=True, array_like=True):
    """One frame, or a run of `frames` frames of a body that a hard cut leaves.

    `bins` is a count sketch of its cells, modulo 256: only the difference between two has a meaning.
    `colour` is the mean red, green and blue of what is opaque, and `detail` the RMS difference between
    neighbouring cells, in hundredths of a level. `centre` is that of the detail, in hundredths of a pixel.
    """

    frames: _Positive
    bins: Annotated[bytes, msgspec.Meta(min_length=BINS, max_length=BINS)]
    colour: tuple[int, int, int]
    detail: int
    centre: tuple[int, int]


class Signature(msgspec.Struct, frozen=True, array_like=True):
    """The subject covers `cells` cells of `cell` pixels a side. A bundle's has the `crf` of each encoding."""

    canvas: tuple[int, int]
    cell: _Positive
    cells: _Positive
    before: Annotated[tuple[Glimpse, ...], msgspec.Meta(min_length=1)]
    after: Annotated[tuple[Glimpse, ...], msgspec.Meta(min_length=1)]
    crf: dict[str, int | None] = {}

    def as_text(self) -> str:
        return _PREFIX + base64.b64encode(msgspec.msgpack.encode(self)).decode()

    @classmethod
    def from_text(cls, text: str) -> "Signature":
        """Raises `ValueError` or `msgspec.DecodeError` if it is damaged, or of another recipe."""
        if not text.startswith(_PREFIX):
            raise ValueError("another recipe")
        return msgspec.msgpack.decode(base64.b64decode(text.removeprefix(_PREFIX), validate=True), type=cls)
