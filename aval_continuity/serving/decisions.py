"""What a reviewer decides in the page, and its way into the approvals file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from aval_continuity.errors import UsageError
from aval_continuity.results.approvals import standing, storage
from aval_continuity.results.resemblance import change_between
from aval_continuity.serving.latest import LatestCheck
from aval_continuity.words import printable

_Note = Annotated[str, Meta(max_length=2000)]


class Decision(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """`token` names what the page showed of the seam, and `note_seen` the note that it showed.

    With a `note` of None, the seam keeps the one that it has.
    """

    action: Literal["approve", "withdraw", "note"]
    seam: str
    token: str
    note: _Note | None = None
    note_seen: str | None = None


def record(decision: Decision, latest: LatestCheck) -> None:
    """Raises a `ContinuityError` that says why, if nothing is saved."""
    if decision.action == "withdraw":
        with storage.editing(latest.check.project) as approvals:
            approvals.pop(decision.seam, None)
        return
    latest.catch_up()
    if latest.error:
        raise UsageError("the project cannot be checked as it is now.")
    _, project, found = latest.check
    seam = next((seam for seam in found.report.seams if seam.id == decision.seam), None)
    if seam is None or seam.status == "pass":
        raise UsageError("there is nothing to approve there any more.")
    if decision.action == "approve" and standing.token(seam) != decision.token:
        raise UsageError("it has changed since you saw it. Look at it again.")
    with storage.editing(project) as approvals:
        standing.add_signatures(approvals, found.report.seams)
        earlier = approvals.get(seam.id)
        if decision.action == "approve":
            approval = standing.approval_of(seam, None, earlier)
        elif earlier and not change_between(earlier, seam):
            approval = earlier
        else:
            raise UsageError("it is no longer approved, so it cannot keep a note.")
        approvals[seam.id] = structs.replace(approval, note=_note(decision, approval.note))


def _note(decision: Decision, stored: str | None) -> str | None:
    """One that someone else wrote meanwhile is kept too."""
    if decision.note is None:
        return stored
    if not stored or decision.note == stored or decision.note_seen in (stored, printable(stored)):
        return decision.note or None
    return " / ".join(filter(None, [stored, decision.note]))
