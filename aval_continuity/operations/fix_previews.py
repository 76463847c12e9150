"""For `fix`: play pictures before they are written, and a project beside its mended copy."""

import os
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from aval_continuity.machine import threads_for
from aval_continuity.measure.run import Progress
from aval_continuity.media import Frame, Pending
from aval_continuity.media.clip import Clip
from aval_continuity.media.clip_reader import ClipSource
from aval_continuity.media.encode import Picture as Pixels
from aval_continuity.media.encode import small_video
from aval_continuity.mending.draft import Cut
from aval_continuity.mending.originals import Originals
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Delivered
from aval_continuity.mending.pixels import is_opaque
from aval_continuity.operations.check import examine
from aval_continuity.project import Project, ProjectLike, Seam, Unit, as_project, list_seams, parse_project
from aval_continuity.project.schema import Timing, VideoSource
from aval_continuity.project.starter import loops_document, project_text
from aval_continuity.results.fixes import Comparison, Fixes
from aval_continuity.threads import ahead

_SIDE = 400  # pixels, to which a smaller picture is enlarged
_AROUND = 12  # frames on each side of a seam
_KEPT = 128  # frames of each project
_GUTTER = 8  # pixels
_Shown = tuple[Unit, int]  # and a frame of it


class _Drawn(Clip):
    def __init__(self, painter: Painter, cut: Cut) -> None:
        super().__init__(Path())
        assert painter.size
        self.size, self.holds, self._painter, self._cut = painter.size, [1] * len(cut), painter, cut

    def pictures(self) -> Iterator[Pending]:
        for number, picture in enumerate(self._cut.pictures):
            load = partial(Frame.from_rgba, self._painter.draw(picture))
            yield Pending([number], load, as_aval=load)


def plays_well(painter: Painter, jobs: int, cut: Cut) -> bool:
    """Whether `check` finds nothing in these pictures, reduced, as a loop."""
    original, clip = painter.originals.project, _Drawn(painter, cut)
    listed = VideoSource("clip", "clip.mov", Timing("exact"))
    document = loops_document(clip.size, original.frame_rate, listed, {"loop": (0, len(cut))})
    project = parse_project(original.path, project_text(document))
    project = replace(project, sources={"clip": ClipSource("clip", listed.path, listed.timing, clip)})
    return all(problem.finding.code == "pulse" for problem in examine(project, jobs=jobs).report.problems)


def comparisons(
    path: ProjectLike,
    output: str | os.PathLike[str],
    fixes: Fixes,
    jobs: int | None,
    progress: Progress | None,
) -> list[Comparison]:
    """Of each changed unit, and of one changed seam for each edge, from the files that were written."""
    projects = as_project(path), as_project(output)
    repainted = {(unit.unit, frame) for unit in fixes.units for frame in unit.repainted}
    plans = list(_plans(*projects, fixes))
    found, done, total = [], 0, sum(max(map(len, sides)) for _, _, sides in plans)
    at_seams = {shown for _, unit, sides in plans if not unit for side in sides for shown in side}
    with ExitStack() as stack:
        shows = [stack.enter_context(_showing(each, at_seams, threads_for(jobs))) for each in projects]
        for title, unit, (before, after) in plans:
            with closing(ahead(shows[0], before, 1)) as old, closing(ahead(shows[1], after, 1)) as new:
                video = small_video(map(_side_by_side, zip_longest(old, new)), projects[0].frame_rate)
            marked = tuple(n for n, (own, frame) in enumerate(after) if (own.id, frame) in repainted)
            were, are = (tuple(f"{own.id}, frame {frame}" for own, frame in side) for side in (before, after))
            found.append(Comparison(title, unit, video, were, are, marked))
            if progress:
                progress(done := done + max(len(before), len(after)), total)
    return found


@contextmanager
def _showing(project: Project, again: Set[_Shown], jobs: int) -> Iterator[Callable[[_Shown], Pixels]]:
    """Gives a frame as the page shows it. Those that will be wanted `again` are kept."""

    def drawn(shown: _Shown) -> Pixels:
        pixels = painter.draw(Delivered(shown[0].source, shown[0].start + shown[1]))
        is_clear, zoom = not is_opaque(pixels), max(_SIDE // max(pixels.shape[:2]), 1)
        pixels = np.asarray(cv2.resize(pixels, None, None, zoom, zoom, cv2.INTER_NEAREST), np.uint8)
        return _over_squares(pixels) if is_clear else pixels

    kept = lru_cache(_KEPT)(drawn)
    with closing(Originals(project, jobs)) as originals, closing(Painter.reduced(originals)) as painter:
        yield lambda shown: kept(shown) if shown in again else drawn(shown)


def _plans(old: Project, new: Project, fixes: Fixes) -> Iterator[tuple[str, str | None, list[list[_Shown]]]]:
    for name in (unit.unit for unit in fixes.units):
        units = old.units[name], new.units[name]
        yield name, name, [[(unit, frame) for frame in range(unit.length)] for unit in units]
    were, are = ({seam.id: seam for seam in list_seams(project)} for project in (old, new))
    ways = {(are[seam.after].edge or seam.after, are[seam.after].kind): seam for seam in fixes.seams}
    for seam in ways.values():
        after, before = are[seam.after], were.get(seam.before or "")
        pair = [each for each in (before, after) if each]
        lead = min(len(each.origin.run(1 - _AROUND, 0, wrap=True)) for each in pair)
        yield seam.after, None, [_around(each, lead) if each else [] for each in (before, after)]


def _around(seam: Seam, lead: int) -> list[_Shown]:
    runs = (seam.origin, 1 - lead, 0), (seam.entry, 0, _AROUND - 1)
    return [(p.unit, n - p.unit.start) for p, first, last in runs for _, n in p.run(first, last, wrap=True)]


def _side_by_side(pair: Sequence[Pixels | None]) -> Pixels:
    """With even sides, as H.264 needs. A side that has ended is grey."""
    rows, columns = next(pixels.shape[:2] for pixels in pair if pixels is not None)
    both = np.full((rows + rows % 2, 2 * columns + _GUTTER, 4), 128, np.uint8)
    for left, pixels in zip((0, columns + _GUTTER), pair, strict=True):
        if pixels is not None:
            both[:rows, left : left + columns] = pixels
    return both


def _over_squares(pixels: Pixels) -> Pixels:
    squares = np.add.outer(*(np.arange(side) // 16 for side in pixels.shape[:2])) % 2 * 24 + 116
    cover = pixels[..., 3].astype(np.float32) / 255
    ground = cv2.cvtColor(squares.astype(np.uint8), cv2.COLOR_GRAY2RGBA)
    return np.asarray(cv2.blendLinear(pixels, ground, cover, 1 - cover), np.uint8)
