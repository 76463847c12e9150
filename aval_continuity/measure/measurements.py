"""What is known about a project's pixels once its sources are decoded."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from aval_continuity.features.sketch import Sketch, SketchPlace
from aval_continuity.features.swatches import Swatches
from aval_continuity.measure.arriving import Arrivals, Arriving
from aval_continuity.measure.plan import Pair, Plan, pair_of
from aval_continuity.measure.store import ArrayStore
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.project.seams import FrameKey, frames_of
from aval_continuity.results import SourceInfo

if TYPE_CHECKING:
    from aval_kernels import Difference

CloseUps = Callable[[FrameKey], NDArray[np.uint8]]  # the whole canvas, as premultiplied RGBA
_Description = tuple[SourceInfo, Sequence[str]]  # and the notes on it


class Measurements:
    """Every frame has a sketch, and may have swatches. Differences and digests are of the frames in pairs.

    While `arrivals` expects more, a thread that asks for one of those waits until it is there.
    """

    def __init__(self, project: Project, sketches: ArrayStore) -> None:
        self.width, self.height, self.sketches = project.width, project.height, sketches
        self.arrivals = Arrivals()
        self.places = Arriving[FrameKey, SketchPlace](self.arrivals)
        self.swatches, self.takes_swatches = Arriving[FrameKey, Swatches](self.arrivals), True
        self.differences = Arriving[Pair, "Difference"](self.arrivals)
        self.claims_opaque, self.transparent = project.claims_opaque, set[FrameKey]()  # which belie that
        self.digests: dict[FrameKey, bytes] = {}
        self.is_encoding = project.encoding is not None
        self.observed = set[FrameKey]()
        self._described: dict[str, _Description | None] = dict.fromkeys(project.sources)
        self.conclusions: dict[Hashable, Any] = {}
        self._grounds: dict[Hashable, frozenset[Unit]] = {}

    @property
    def sources(self) -> list[SourceInfo]:
        """Every unit of an encoding is a source to read, but they are listed as one."""
        return list(dict.fromkeys(info for info, _ in filter(None, self._described.values())))

    @property
    def notes(self) -> list[str]:
        return [note for _, notes in filter(None, self._described.values()) for note in notes]

    def describe(self, source: str, info: SourceInfo, notes: Sequence[str]) -> None:
        """A source may be read twice, and not as far each time."""
        _, earlier = self._described[source] or (info, ())
        self._described[source] = info, list(dict.fromkeys([*earlier, *notes]))

    def difference(self, a: FrameKey, b: FrameKey) -> "Difference":
        return self.differences[pair_of(a, b)]

    def keep(self, key: FrameKey, sketch: Sketch) -> None:
        self.sketches.put(key, sketch.cells)
        self.places[key] = sketch.place

    def sketch(self, key: FrameKey) -> Sketch:
        self.arrivals.heed()
        place = self.places[key]
        return Sketch(self.sketches.get(key), place)

    def fingerprint(self, seam: Seam) -> str:
        """Changes when, and only when, something visible changes in the seam's window.

        An encoding has none of its own: a bundle's is made from its bytes, which no decoder can change.
        """
        if self.is_encoding:
            return ""
        digest = xxhash.xxh3_128(f"{self.width} {self.height} {len(seam.entry.lead_out())}".encode())
        for key in seam.window:
            digest.update(self.digests[key])
        return digest.hexdigest()

    def lacking(self, plan: Plan) -> Plan:
        """The part of a plan that is not known yet."""
        pairs, sketched = plan.pairs.difference(self.differences), plan.sketched.difference(self.places)
        return Plan(pairs, sketched, plan.shown - self.observed)

    def remember(self, name: Hashable, units: Iterable[Unit], conclusion: object) -> None:
        """It is in `conclusions` until a frame of one of these units is reconsidered."""
        self.conclusions[name], self._grounds[name] = conclusion, frozenset(units)

    def reconsider(self, frames: Set[FrameKey]) -> None:
        units = {unit for grounds in self._grounds.values() for unit in grounds}
        changed = {unit for unit in units if not frames.isdisjoint(frames_of(unit))}
        for name in [name for name, grounds in self._grounds.items() if grounds & changed]:
            del self.conclusions[name], self._grounds[name]

    def forget(self, frames: Set[FrameKey], sources: Iterable[str], unchanged: Set[str]) -> None:
        """All that came of these frames; and what was noted of the `sources` now, but for the `unchanged`."""
        self.transparent -= frames
        self.observed -= frames
        for key in frames:
            self.digests.pop(key, None)
            self.swatches.pop(key, None)
            if self.places.pop(key, None):
                self.sketches.drop(key)
        for pair in [pair for pair in self.differences if not frames.isdisjoint(pair)]:
            del self.differences[pair]
        self.reconsider(frames)
        self._described = {name: self._described.get(name) if name in unchanged else None for name in sources}
