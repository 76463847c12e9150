"""Whether each approval still holds."""

from collections.abc import Collection, Iterable, Iterator

import msgspec
import xxhash
from msgspec import structs

from aval_continuity.project import Project
from aval_continuity.project.seams import inside_seam_named, without_frame
from aval_continuity.results import ApprovalResult, Code, Report, SeamResult
from aval_continuity.results.approvals.storage import Approval, Approvals, SeenEncoding
from aval_continuity.results.growth import causes_among, encoding_growth, length_growth, long_fault
from aval_continuity.results.resemblance import change_between
from aval_continuity.results.tally import build_report
from aval_continuity.words import count, listing, printable


def approval_of(seam: SeamResult, note: str | None = None, earlier: Approval | None = None) -> Approval:
    """An `earlier` approval that looks the same keeps its note, and the encodings that are not seen now."""
    # Only an encoding that is held against a source has a loss. Otherwise the fingerprint covers it.
    added = {name for finding in seam.findings for name in finding.encodings}
    encodings = {
        e.name: SeenEncoding(tuple(sorted(e.findings)), e.loss, e.crf, e.disturbance)
        for e in seam.encodings
        if e.name in added and e.loss is not None
    }
    own = [finding for finding in seam.findings if not (encodings and finding.encodings)]
    codes = tuple(sorted({finding.code for finding in own}))
    if earlier and not change_between(earlier, seam):
        note, encodings = note or earlier.note, earlier.encodings | encodings
    return Approval(
        seam.fingerprint, codes, note, dict(sorted(encodings.items())), seam.signature, long_fault(seam, own)
    )


def add_signatures(approvals: Approvals, seams: Iterable[SeamResult]) -> None:
    """To those that have none, where the pixels are still the very ones that were approved."""
    for seam in seams:
        if (old := approvals.get(seam.id)) and not old.signature and old.fingerprint == seam.fingerprint:
            approvals[seam.id] = structs.replace(old, signature=seam.signature)


def token(seam: SeamResult) -> str:
    """A short name for what a reviewer saw. A page puts it in the command that approves the seam."""
    seen = approval_of(seam)
    entries = [*seen.encodings.items(), *filter(None, [seen.frames])]
    more = (msgspec.json.encode(entry).decode() for entry in entries)
    return xxhash.xxh3_64(" ".join([seen.fingerprint, *seen.findings, *more]).encode()).hexdigest()[:10]


def apply_approvals(project: Project, report: Report, approvals: Approvals) -> Report:
    """`report` comes straight from the verdict."""
    if not approvals:
        return report
    seams = [_judged(seam, approvals[seam.id]) if seam.id in approvals else seam for seam in report.seams]
    notes = [
        f"the approval of {seam.id} has lapsed: {seam.approval.reason}"
        for seam in seams
        if seam.approval and seam.approval.lapsed
    ]
    unused = {name: approvals[name] for name in sorted(approvals.keys() - {seam.id for seam in seams})}
    notes += _renumbered(seams, unused)
    # A step within a unit is still there without its finding, which an encoding may yet show.
    if gone := [name for name in unused if not inside_seam_named(project, name)]:
        notes.append(
            f"{count(len(gone), 'approved seam')} no longer in the project; run approve PROJECT --prune"
        )
    return build_report(project, seams, [*report.notes, *notes], report.sources)


def _renumbered(seams: Iterable[SeamResult], unused: Approvals) -> Iterator[str]:
    """A step inside a unit has another id once frames are added before it, or cut."""
    for seam in (seam for seam in seams if seam.kind == "inside" and not seam.approval):
        for name in (name for name in unused if without_frame(name) == without_frame(seam.id)):
            if not change_between(unused[name], seam):
                yield f"{seam.id} looks as {name} did when it was approved; approve it by its new id"


def _judged(seam: SeamResult, approval: Approval) -> SeamResult:
    if seam.status == "pass":
        return seam
    reason = next(filter(None, _lapses(approval, approval_of(seam))), None)
    result = ApprovalResult(reason is not None, reason, approval.note and printable(approval.note))
    return structs.replace(seam, status=seam.status if reason else "approved", approval=result)


def _lapses(accepted: Approval, now: Approval) -> Iterator[str | None]:
    yield change_between(accepted, now)
    yield _gained(accepted.findings, now.findings)
    yield length_growth(accepted.frames, now.frames)
    for name, encoding in now.encodings.items():
        if seen := accepted.encodings.get(name):
            yield _gained(seen.findings, encoding.findings)
            yield encoding_growth(name, seen, encoding)
        else:
            yield f"it does not cover {name}, which shows {listing(encoding.findings)}"


def _gained(accepted: Collection[Code], found: Collection[Code]) -> str | None:
    """A cause that takes the place of an accepted one is the same fault by another name."""
    if len(causes_among(found)) > len(causes_among(accepted)) or (found and not accepted):
        return f"it has a new finding, {listing([code for code in found if code not in accepted])}"
    return None
