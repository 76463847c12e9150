"""For `init`: which frames of one clip make its loop. All do, unless it is a take with a cycle in it."""

import numpy as np

from aval_continuity import remedies
from aval_continuity.errors import UsageError
from aval_continuity.features.closure import closure_of, recurrence, share_shown, shots
from aval_continuity.measure.embeddings import Embeddings
from aval_continuity.media.clip import Clip
from aval_continuity.operations.loops import LONGEST, SHORTEST, search, whole_length
from aval_continuity.results.loops import Loop, left_out
from aval_continuity.thresholds import Threshold

_COMES_ROUND = Threshold(0.6, "ordinary steps of gap, for a range with faults to be a take's cycle")
_STANDS_FOR = Threshold(0.25, "of a clip's frames, that a range must show or be like", "geometry")
_FADED = Threshold(0.2, "of a clip's usual contrast, for a frame to have faded out", "geometry")


def range_to_keep(clip: Clip, embeddings: Embeddings, jobs: int | None, notes: list[str]) -> tuple[int, int]:
    if whole := whole_length(clip, embeddings):
        if outside := left_out((0, whole), clip.length):
            notes.append(f"Left out: {outside}, as the last picture repeats the first.")
        if not clip.plays_for_ever and _fades_out_and_in(embeddings):
            notes.append("It fades out and in at its seam. If that is not meant, see the loops command.")
        return 0, whole
    try:
        best = search(clip, embeddings, None, range(SHORTEST, LONGEST + 1), jobs).loops[0]
    except UsageError:
        notes.append(f"No shot of the clip has {SHORTEST} frames, so the loop is all of it.")
        return 0, clip.length
    if not _is_a_cycle(best) or _is_a_stub(range(*best.range), embeddings):
        notes.append(
            "The clip has no cycle, so all of it was kept. "
            "fix --blend can close its seam, and the loops command lists shorter ranges."
        )
        return 0, clip.length
    if outside := left_out(best.range, clip.length):
        notes.append(
            f"The clip does not end where it began, so the loop is {list(best.range)}. Left out: {outside}. "
            "The loops command lists other ranges."
        )
    return best.range


def _is_a_cycle(loop: Loop) -> bool:
    """It may have faults. But any steady motion creeps, and then the shortest range always does best."""
    causes = [finding.remedy for finding in loop.findings if finding.code != "jump"]
    creeps = bool(causes) and all(isinstance(remedy, remedies.Retouch) and remedy.ramp for remedy in causes)
    is_close = loop.gap <= _COMES_ROUND or (creeps and len(range(*loop.range)) > SHORTEST)
    return loop.moves and (loop.status == "pass" or is_close)


def _is_a_stub(span: range, embeddings: Embeddings) -> bool:
    """Any clip has a few frames in which little happens, and so they close."""
    vectors = embeddings.vectors
    recurs = recurrence(vectors, closure_of(vectors, span), shots(*embeddings)) < _COMES_ROUND
    return not recurs and share_shown(vectors, span) < _STANDS_FOR


def _fades_out_and_in(embeddings: Embeddings) -> bool:
    return bool(embeddings.contrasts[[0, -1]].max() < _FADED * np.median(embeddings.contrasts))
