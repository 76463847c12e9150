"""All that one decode of a project yields, before approvals. This is what a batch caches."""

from msgspec import Struct, field

from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding, Region, Report


class MendedFrame(Struct, frozen=True):
    """A stand-in dissolves `picture` by `mix` `towards` another. `shares` has its share of each retouch."""

    picture: int
    name: str
    towards: int | None
    mix: float
    shares: tuple[float, ...]


class Mended(Struct, frozen=True):
    """A take as it would play with its remedies applied. The page carries out the `retouches`."""

    frames: tuple[MendedFrame, ...]
    entry: int
    retouches: tuple[Remedy, ...]


class CloseUp(Struct, frozen=True):
    """Lossless pictures of the canvas's `view`, one for each frame of a take."""

    view: Region
    frames: tuple[int, ...]


class Take(Struct, frozen=True, rename="camel", omit_defaults=True):
    """One way across a seam. `frames` index the thumbnails; the seam is just before `frames[entry]`.

    `colour` and `alpha` have one value for each pair of frames, scaled so that AVAL's limit is 1.5.
    `places` has each frame's unit and its number there. `findings` and `aval`, the status by AVAL's rule, are
    those of these very pictures, where the seam's may be another encoding's or a later render's.
    """

    frames: tuple[int, ...]
    names: tuple[str, ...]
    entry: int
    colour: tuple[float, ...]
    alpha: tuple[float, ...]
    mended: Mended | None = None
    close_up: CloseUp | None = None
    places: tuple[tuple[str, int], ...] = ()
    findings: tuple[Finding, ...] | None = None
    aval: str | None = None


class Thumbnails(Struct, frozen=True):
    """Reduced pictures of the canvas's `view`, each stored once. `units` maps frames to positions in it.

    `takes` is by seam, and `encodings` has the same for each encoding of a bundle.
    `media_type` is that of all but the close-ups. `poster` is a small WebP that stands for the project.
    """

    view: Region
    media_type: str
    pictures: tuple[bytes, ...]
    units: dict[str, dict[int, int]]
    takes: dict[str, tuple[Take, ...]]
    encodings: dict[str, dict[str, tuple[Take, ...]]] = field(default_factory=dict)
    poster: bytes = b""


class Examination(Struct, frozen=True):
    report: Report
    thumbnails: Thumbnails | None
