"""For a `pop`: paint out what appears, from frames that do not have it."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity import remedies
from aval_continuity.features.images import Box, Image
from aval_continuity.features.subject_grid import scattered
from aval_continuity.mending import meant
from aval_continuity.mending.draft import Cut
from aval_continuity.mending.mends import Mend, Probe, Situation, Stage
from aval_continuity.mending.pictures import Patched, Picture
from aval_continuity.mending.pixels import cropped, grown, premultiplied, within
from aval_continuity.project import Seam
from aval_continuity.remedies import deeds
from aval_continuity.results import Finding, Region
from aval_continuity.thresholds import Threshold

_RESTS = Threshold(0.04, "from 0 to 1, by which most of a patch's surroundings may differ from a frame's")
_MOST = 0.9
_MARGIN = 0.25  # of a region's size, that is patched too, since `check` finds it on a coarse grid
_SOURCES = 48  # frames that a patch may be taken from
_SIDE = 32  # pixels


def repaints(situation: Situation, finding: Finding, seam: Seam, remedy: remedies.Repaint) -> Iterator[Mend]:
    """A unit that pops on the way in and on the way out is the odd one. Otherwise, that with more to show."""
    if seam.is_cut or seam.kind == "inside":
        return
    spot = _Spot(situation, grown(remedy.region, _MARGIN))
    clean, marked = sorted((seam.origin, seam.entry), key=lambda side: spot.shows(situation.picture(side)))
    ends = {each.entry.unit is clean.unit for each in situation.findings[finding] if clean.unit in each.units}
    if lacks := clean.unit.id == remedy.unit and len(ends) == 2:
        clean, marked = marked, clean
    cut, other = situation.cut(marked), situation.cut(clean)
    sources = [situation.picture(clean)]
    if other is not cut:
        sources += [other[n] for n in sorted(scattered(range(len(other)), _SOURCES))]
    frames = [n for n in range(len(cut)) if cut[n] not in sources]
    found = spot.likest([cut[n] for n in frames], sources)
    if frames and max(apart for apart, _ in found) < _RESTS:
        new = {n: Patched(cut[n], own, Region(*spot.box)) for n, (_, own) in zip(frames, found, strict=True)}
        subject, middle = deeds.frames_among(cut.unit, frames), new[frames[len(frames) // 2]]
        deed = "what is missing" if lacks else "out what appears"
        yield Mend.of_cut(
            finding,
            cut,
            frames,
            lambda cut: cut.repainted(new),
            f"Painted {deed} in {subject}, from {_source(cut, other, clean.index)}.",
            stage=Stage.REBUILD,
            probes=[Probe(middle, (middle.base, middle.other))],
            doubt=meant.APPEARS,
            invented=subject,
            is_remedy=cut.unit.id == remedy.unit,
        )


def _source(cut: Cut, other: Cut, frame: int) -> str:
    return f"frame {frame}" if other is cut else other.unit.id


class _Spot:
    """A `box` of the canvas, and the ring around it."""

    def __init__(self, situation: Situation, box: Box) -> None:
        self._painter, self.box = situation.painter, box

    def shows(self, picture: Picture) -> float:
        """How much the box holds that its ring does not lead one to expect."""
        image, inside = self._around(picture)
        planes = [cv2.inpaint(255 * plane, inside, 2, cv2.INPAINT_NS) for plane in cv2.split(image)]
        return float(np.abs(np.dstack(planes) / 255 - image).mean())

    def likest(self, pictures: Sequence[Picture], sources: Sequence[Picture]) -> list[tuple[float, Picture]]:
        """For each picture, the source whose ring is most like its own, and how far apart those are."""
        rings = np.array([self._ring(source) for source in sources])
        misses = (np.abs(rings - self._ring(picture)).max(axis=2) for picture in pictures)
        nearest = ((int(each.mean(axis=1).argmin()), each) for each in misses)
        return [(float(np.quantile(each[at], _MOST)), sources[at]) for at, each in nearest]

    def _ring(self, picture: Picture) -> Image:
        image, inside = self._around(picture)
        return np.pad(image[inside == 0], ((0, 1), (0, 0)))  # so that a box with no ring has a mean

    def _around(self, picture: Picture) -> tuple[Image, NDArray[np.uint8]]:
        pixels = self._painter.draw(picture)
        x, y, width, height = np.ceil(np.multiply(self.box, self._painter.scale(pixels))).astype(int).tolist()
        inside, outer = np.zeros(pixels.shape[:2], np.float32), grown((x, y, width, height), 0.5)
        inside[y : y + height, x : x + width] = 1
        image = within(premultiplied(cropped(pixels, outer)), _SIDE)
        return image, (within(cropped(inside, outer), _SIDE) > 0.5).view(np.uint8)
