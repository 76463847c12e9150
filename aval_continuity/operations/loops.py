"""Find where to cut a clip so that it loops."""

import os
import re
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from aval_continuity.errors import UsageError
from aval_continuity.machine import threads_for
from aval_continuity.operations.check import examine
from aval_continuity.outputs import new_folder
from aval_continuity.project import Project, limits
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.load import parse_project
from aval_continuity.project.schema import PngSource, Source, Timing, VideoSource
from aval_continuity.project.starter import DEFAULT_RATE, LEAST_FRAMES, loops_document, project_text
from aval_continuity.results import Report, worst
from aval_continuity.results.examination import Thumbnails
from aval_continuity.results.loops import Loop, Loops

if TYPE_CHECKING:
    from aval_continuity.features.closure import Closure
    from aval_continuity.measure.embeddings import Embeddings
    from aval_continuity.measure.run import Progress
    from aval_continuity.media.clip import Clip

SHORTEST, LONGEST = 6, 600  # frames, unless others are asked for
MOST_FRAMES = 5000  # that a loop may be asked to have; the search holds about 5 kB for each, twice over
_LISTED = 5
_ENTRIES = 3  # of the best loop that are checked, since noise may spoil any one of them


def loops(
    clip: str | os.PathLike[str],
    *,
    shortest: int = SHORTEST,
    longest: int | None = None,
    pick: str | tuple[int, int] | None = None,
    output: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> Loops:
    """The ranges of a clip, or of a folder of frames, that loop best, each with the verdict of `check`.

    A clip that was made as a loop comes first, whole. With `pick`, there is no search, and that range is the
    only one. `output` is a new or empty folder, which gets a project with the first.
    Raises `MediaError` or `UsageError`.
    """
    # Imported late: reading a project must not cost the start-up of PyAV, OpenCV and numba.
    from aval_continuity.media.clips import open_clip

    most = min(max(LONGEST, 2 * shortest), MOST_FRAMES) if longest is None else longest
    if not 3 <= shortest <= most <= MOST_FRAMES:
        raise UsageError(f"a loop may have from 3 to {MOST_FRAMES} frames, not from {shortest} to {most}.")
    opened = open_clip(Path(clip), any_aspect=True)
    if output and opened.rate and opened.rate > limits.AVAL_FRAME_RATE:
        raise UsageError(
            f"{clip}: {float(opened.rate):.5g} fps is over AVAL's limit of {limits.AVAL_FRAME_RATE}. "
            "Export it at a lower rate, or slow it down with init --fps."
        )
    with new_folder(Path(output)) if output else nullcontext() as folder:
        span = None if pick is None else _picked(pick, opened)
        embeddings = _embeddings(opened, jobs, progress)
        if span:
            found = _only(opened, embeddings, span, jobs)
        else:
            may_be_whole = shortest <= opened.length <= (longest or MOST_FRAMES) + opened.holds[-1]
            whole = whole_length(opened, embeddings) if may_be_whole else None
            whole = whole if whole and whole <= (longest or MOST_FRAMES) else None
            found = search(opened, embeddings, whole, range(shortest, most + 1), jobs)
        if folder:
            _write_project(opened, found.loops[0].range, folder)
    return found


def _picked(pick: str | tuple[int, int], clip: "Clip") -> tuple[int, int]:
    """`8:32`, or as a project or the list writes it, `[8, 32]`."""
    found = re.fullmatch(r"[\[(]?\s*([0-9]{1,9})\s*[:,]\s*([0-9]{1,9})\s*[\])]?", str(pick).strip())
    if not found:
        raise UsageError(f"--pick is a range that leaves out its end, such as 8:32, not {pick!r}")
    start, end = int(found[1]), int(found[2])
    if end - start < LEAST_FRAMES or end > clip.length:
        raise UsageError(
            f"--pick {start}:{end}: a loop has {LEAST_FRAMES} frames or more, within 0:{clip.length}"
        )
    return start, end


def _only(clip: "Clip", embeddings: "Embeddings", span: tuple[int, int], jobs: int | None) -> Loops:
    from aval_continuity.features.closure import closure_of, shots

    judged = _judged(clip, [[closure_of(embeddings.vectors, range(*span))]], jobs)
    cuts = tuple(shot.start for shot in shots(*embeddings)[1:])
    return Loops(judged, clip.length, cuts, made_as_loop=False, picked=True)


def _embeddings(clip: "Clip", jobs: int | None, progress: "Progress | None") -> "Embeddings":
    from aval_continuity.measure.embeddings import embeddings_of

    return embeddings_of(clip.pictures(), clip.size, range(clip.length), threads_for(jobs), progress)


def whole_length(clip: "Clip", embeddings: "Embeddings") -> int | None:
    from aval_continuity.features.made_loop import made_length

    return made_length(embeddings.vectors, plays_for_ever=clip.plays_for_ever)


def search(
    clip: "Clip", embeddings: "Embeddings", whole: int | None, lengths: range, jobs: int | None
) -> Loops:
    from aval_continuity.features.closure import best_loops, other_than, shots, whole_closure

    within = shots(*embeddings)
    found = best_loops(embeddings.vectors, within, lengths, _LISTED)
    if whole:
        first = whole_closure(embeddings.vectors[:whole])
        found = [[first], *other_than(first, found)][:_LISTED]
    if not found:
        subject = "it has" if len(within) == 1 else "its longest shot has"
        most = max(map(len, within))
        raise UsageError(
            f"{clip.path}: {subject} only {most} of the {lengths.start} frames that a loop needs."
        )
    ranked = _judged(clip, found, jobs)
    if whole:
        ranked = tuple(sorted(ranked, key=lambda loop: loop.range != (0, whole)))
    return Loops(ranked, clip.length, tuple(shot.start for shot in within[1:]), made_as_loop=bool(whole))


def _judged(clip: "Clip", found: Sequence[Sequence["Closure"]], jobs: int | None) -> tuple[Loop, ...]:
    """Those that pass come first. Otherwise they keep their order.

    `check` sees only the range, and may pass half a turn of something nearly symmetric. Where the rest of the
    clip shows that such a range is no cycle, it is left out.
    """
    tried = [_entries(found[0]), *(ways[:1] for ways in found[1:])]
    project = _as_project(clip, [(way.start, way.end) for ways in tried for way in ways])
    report = examine(project, jobs=jobs).report
    best = [min((_loop(way, report) for way in ways), key=lambda loop: len(loop.findings)) for ways in tried]
    best = [
        loop for loop, ways in zip(best, tried, strict=True) if loop.findings or not ways[0].refuted
    ] or best
    return tuple(sorted(best, key=lambda loop: loop.status != "pass"))


def _entries(ways: Sequence["Closure"]) -> list["Closure"]:
    chosen: list[Closure] = []
    for way in ways:
        if way.cost < 2 * ways[0].cost and all(abs(way.start - other.start) > 1 for other in chosen):
            chosen.append(way)
    return chosen[:_ENTRIES]


def _loop(closure: "Closure", report: Report) -> Loop:
    span = closure.start, closure.end
    seams = [seam for seam in report.seams if seam.to.unit == _name(span)]
    findings = tuple(dict.fromkeys(finding for seam in seams for finding in seam.findings))
    return Loop(span, worst(seam.status for seam in seams), findings, round(closure.gap, 2), closure.moves)


def _name(span: tuple[int, int]) -> str:
    return "loop-{}-{}".format(*span)


def _as_project(clip: "Clip", ranges: Sequence[tuple[int, int]]) -> Project:
    """With a state for each range, as though it were saved beside the clip."""
    from aval_continuity.media.clip_reader import ClipSource

    place = clip.path.resolve()
    listed = VideoSource("clip", "clip.mov", Timing("exact"))
    document = loops_document(clip.size, clip.rate or DEFAULT_RATE, listed, {_name(r): r for r in ranges})
    source = ClipSource("clip", place.name, listed.timing, clip)
    return replace(
        parse_project(place.with_name(DEFAULT_NAME), project_text(document)), sources={"clip": source}
    )


def _write_project(clip: "Clip", span: tuple[int, int], folder: Path) -> None:
    """A video that a project can hold is copied whole. Of any other clip, the loop's frames become PNGs."""
    from aval_continuity.media.movie import Movie

    source: Source
    if isinstance(clip, Movie) and clip.is_copied:
        source = clip.copy_to(folder, "clip", "clip")
    else:
        source, span = _write_frames(clip, range(*span), folder), (0, span[1] - span[0])
    document = loops_document(clip.size, clip.rate or DEFAULT_RATE, source, {"loop": span})
    document["canvas"]["pixelAspect"] = list(clip.pixel_aspect)
    (folder / DEFAULT_NAME).write_bytes(project_text(document))


def _write_frames(clip: "Clip", span: range, folder: Path) -> PngSource:
    from aval_continuity.media.png_sequence import write_sequence

    source = PngSource.of_ours("clip", "frames", span)
    write_sequence(
        (pending.original(), [folder / source.directory / source.file_name(n - span.start) for n in numbers])
        for pending in takewhile(lambda pending: pending.numbers[0] < span.stop, clip.pictures())
        if pending.original and (numbers := [n for n in pending.numbers if n in span])
    )
    return source


def pictures_of(clip: Path, found: Loops, jobs: int | None = None) -> tuple[Thumbnails, float]:
    """Every frame of each loop, in `units` by the loop's rank; and the frame rate."""
    from aval_continuity.measure.thumbnails import ThumbnailCollector
    from aval_continuity.media.clips import open_clip

    opened, spans = open_clip(clip, any_aspect=True), [range(*loop.range) for loop in found.loops]
    with closing(ThumbnailCollector(*opened.size)) as collector:
        for pending in opened.pictures():
            if keys := [("clip", n) for n in pending.numbers if any(n in span for span in spans)]:
                collector(keys, pending)
            if pending.numbers[-1] >= max(span[-1] for span in spans):
                break
        view, media_type, pictures, positions = collector.compress(threads_for(jobs))
    units = {str(rank): {n: positions["clip", n] for n in span} for rank, span in enumerate(spans)}
    return Thumbnails(view, media_type, pictures, units, {}), float(opened.rate or DEFAULT_RATE)
