"""Find where to cut a clip so that it loops."""

import os
import shutil
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from aval_continuity.errors import UsageError
from aval_continuity.machine import usable_cores
from aval_continuity.operations.check import examine
from aval_continuity.outputs import new_folder
from aval_continuity.project import Project
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.load import parse_project
from aval_continuity.project.schema import PngSource, Source, Timing, VideoSource
from aval_continuity.project.starter import DEFAULT_RATE, loops_document, project_text
from aval_continuity.results import Report, worst
from aval_continuity.results.examination import Thumbnails
from aval_continuity.results.loops import Loop, Loops

if TYPE_CHECKING:
    from aval_continuity.features.closure import Closure
    from aval_continuity.measure.run import Progress
    from aval_continuity.media.clips import Clip

SHORTEST, LONGEST = 6, 600  # frames, unless others are asked for
MOST_FRAMES = 5000  # that a loop may be asked to have; the search holds about 5 kB for each, twice over
_LISTED = 5
_ENTRIES = 3  # of the best loop that are checked, since noise may spoil any one of them


def loops(
    clip: str | os.PathLike[str],
    *,
    shortest: int = SHORTEST,
    longest: int | None = None,
    output: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> Loops:
    """The ranges of a clip, or of a folder of frames, that loop best, each with the verdict of `check`.

    `output` is a new or empty folder, which gets a project with the first.
    Raises `MediaError` or `UsageError`.
    """
    # Imported late: reading a project must not cost the start-up of PyAV, OpenCV and numba.
    from aval_continuity.features.closure import best_loops, shots
    from aval_continuity.measure.signatures import signatures_of
    from aval_continuity.media.clips import open_clip

    longest = min(max(LONGEST, 2 * shortest), MOST_FRAMES) if longest is None else longest
    if not 3 <= shortest <= longest <= MOST_FRAMES:
        raise UsageError(f"a loop may have from 3 to {MOST_FRAMES} frames, not from {shortest} to {longest}.")
    opened = open_clip(Path(clip), any_aspect=True)
    with new_folder(Path(output)) if output else nullcontext() as folder:
        every = range(opened.length)
        vectors, contrasts = signatures_of(
            opened.pictures(), opened.size, every, jobs or usable_cores(), progress
        )
        within = shots(vectors, contrasts)
        found = best_loops(vectors, within, range(shortest, longest + 1), _LISTED)
        if not found:
            most = max(map(len, within))
            subject = "it has" if len(within) == 1 else "its longest shot has"
            raise UsageError(f"{clip}: {subject} only {most} of the {shortest} frames that a loop needs.")
        ranked = _judged(opened, found, jobs)
        if folder:
            _write_project(opened, ranked[0].range, folder)
    return Loops(ranked, len(vectors), tuple(shot.start for shot in within[1:]))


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
    source: Source = ClipSource("clip", place.name, listed.timing)
    if isinstance(clip.source, VideoSource):
        source = structs.replace(clip.source, path=place.name)
    return replace(
        parse_project(place.with_name(DEFAULT_NAME), project_text(document)), sources={"clip": source}
    )


def _write_project(clip: "Clip", span: tuple[int, int], folder: Path) -> None:
    """A video that a project can list is copied whole. Of any other clip, the loop's frames become PNGs."""
    from aval_continuity.media.png import write_png

    source = clip.source
    if isinstance(source, VideoSource):
        source = structs.replace(source, path=f"clip{clip.path.suffix.lower()}")
        shutil.copyfile(clip.path, folder / source.path)
    else:
        start, end = span
        source = PngSource("clip", "frames", "frame-", max(len(str(end)), 4), ".png", start, end - start)
        for pending in clip.pictures():
            assert pending.original
            for number in pending.numbers:
                if start <= number < end:
                    write_png(
                        folder / source.directory / source.file_name(number - start), pending.original()
                    )
            if pending.numbers[-1] >= end - 1:
                break
        span = 0, end - start
    document = loops_document(clip.size, clip.rate or DEFAULT_RATE, source, {"loop": span})
    document["canvas"]["pixelAspect"] = list(clip.pixel_aspect)
    (folder / DEFAULT_NAME).write_bytes(project_text(document))


def pictures_of(clip: Path, found: Loops, jobs: int | None = None) -> tuple[Thumbnails, float]:
    """Every frame of each loop, in `units` by the loop's rank; and the frame rate."""
    from aval_continuity.measure.thumbnails import ThumbnailCollector
    from aval_continuity.media.clips import open_clip

    opened, spans = open_clip(clip, any_aspect=True), [range(*loop.range) for loop in found.loops]
    with closing(ThumbnailCollector(*opened.size)) as collector:
        for pending in opened.pictures():
            if keys := [("clip", n) for n in pending.numbers if any(n in span for span in spans)]:
                collector(keys, pending.load())
            if pending.numbers[-1] >= max(span[-1] for span in spans):
                break
        view, media_type, pictures, positions = collector.compress(jobs or usable_cores())
    units = {str(rank): {n: positions["clip", n] for n in span} for rank, span in enumerate(spans)}
    return Thumbnails(view, media_type, pictures, units, {}), float(opened.rate or DEFAULT_RATE)
