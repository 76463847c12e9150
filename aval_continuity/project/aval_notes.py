"""How a report says that AVAL's compiler will not take a project."""

import re
from collections.abc import Iterable, Set

from aval_continuity.project.model import Project
from aval_continuity.project.seams import FrameKey, frames_of
from aval_continuity.words import printable, some

_LEAD = "avl compile will refuse "


def project_note(reason: str) -> str:
    return printable(f"{_LEAD}this: {reason}")


def source_note(source: str, reasons: Iterable[str]) -> str:
    return printable(f"{_LEAD}source {source}: {'; '.join(reasons)}")


def is_aval_note(note: str) -> bool:
    return note.startswith(_LEAD)


def reason_in(note: str) -> str:
    return note.removeprefix(_LEAD).removeprefix("this: ")


def new_refusal(before: Iterable[str], after: Iterable[str]) -> str | None:
    """A reason that an edit has brought. A limit that was passed already may be passed further."""
    known = {re.sub(r"\d+", "", note) for note in before}
    new = (n for n in after if n.startswith(project_note("")) and re.sub(r"\d+", "", n) not in known)
    return next(map(reason_in, new), None)


def opacity_notes(project: Project, transparent: Set[FrameKey]) -> list[str]:
    """`transparent` has the frames that belie an `alpha` of "opaque"."""
    units = [u.id for u in project.units.values() if transparent and not transparent.isdisjoint(frames_of(u))]
    reason = f"alpha is 'opaque', but there are transparent pixels in {some(units)}; set it to 'auto'"
    return [project_note(reason)] if units else []
