"""What `fix` did."""

from msgspec import Struct

from aval_continuity.remedies import Remedy
from aval_continuity.results.model import Code, Report


class Change(Struct, frozen=True):
    """`invented` names frames that show what no source frame did. `cropped` says what left the canvas."""

    code: Code
    unit: str | None
    remedy: Remedy | None
    done: str
    invented: str | None
    cropped: str | None


class Refusal(Struct, frozen=True):
    """A change that was tried on a problem that is still there, and why it was not kept."""

    code: Code
    unit: str | None
    reason: str


class Offer(Struct, frozen=True):
    """What would be done if `problem`, an id, were accepted; and why that was not done unasked."""

    problem: str
    changes: tuple[Change, ...]
    doubt: str


class ChangedUnit(Struct, frozen=True):
    """`origins` has, for each frame that it has now, the old frame that it stands for, or null if it is new.

    `repainted` has the frames whose pixels were changed or made, and `invented` those of them that show what
    no frame did. `dropped` has old frames. `media` is its new file or folder, if it has one.
    """

    unit: str
    origins: tuple[int | None, ...]
    repainted: tuple[int, ...]
    invented: tuple[int, ...]
    dropped: tuple[int, ...]
    media: str | None


class ChangedSeam(Struct, frozen=True):
    """The ids of a seam that plays other frames now. A ring in another order has other edges."""

    before: str | None
    after: str


class Fixes(Struct, frozen=True):
    """`report` is the check of the new project. `prepared` says what else was done, for it to compile."""

    changes: tuple[Change, ...]
    refused: tuple[Refusal, ...]
    report: Report
    prepared: tuple[str, ...]
    offers: tuple[Offer, ...]
    units: tuple[ChangedUnit, ...]
    seams: tuple[ChangedSeam, ...]


class Comparison(Struct, frozen=True):
    """An MP4 `video`, with a unit or a seam as it was on the left, and as it is on the right.

    `before` and `after` name what each of its frames shows. `marked` has those that were repainted.
    """

    title: str
    unit: str | None
    video: bytes
    before: tuple[str, ...]
    after: tuple[str, ...]
    marked: tuple[int, ...]
