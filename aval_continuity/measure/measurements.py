"""What is known about a project's pixels once its sources are decoded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import xxhash

from aval_continuity.features.sketch import Sketch, SketchPlace
from aval_continuity.measure.plan import Pair, pair_of
from aval_continuity.measure.store import ArrayStore
from aval_continuity.project import Seam
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import SourceInfo

if TYPE_CHECKING:
    from aval_kernels import Difference


@dataclass
class Measurements:
    """Every frame has a sketch. Differences and digests are of the frames that were read at full size."""

    width: int
    height: int
    sketches: ArrayStore
    places: dict[FrameKey, SketchPlace] = field(default_factory=dict)
    differences: dict[Pair, "Difference"] = field(default_factory=dict)
    digests: dict[FrameKey, bytes] = field(default_factory=dict)
    sources: list[SourceInfo] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def difference(self, a: FrameKey, b: FrameKey) -> "Difference":
        return self.differences[pair_of(a, b)]

    def describe(self, source: SourceInfo, notes: Sequence[str]) -> None:
        """A source that is read twice is listed once."""
        self.sources += [source] * (source not in self.sources)
        self.notes += [note for note in notes if note not in self.notes]

    def keep(self, key: FrameKey, sketch: Sketch) -> None:
        self.places[key] = sketch.place
        self.sketches.put(key, sketch.cells)

    def sketch(self, key: FrameKey) -> Sketch:
        return Sketch(self.sketches.get(key), self.places[key])

    def fingerprint(self, seam: Seam) -> str:
        """Changes when, and only when, something visible changes in the seam's window."""
        digest = xxhash.xxh3_128(f"{self.width} {self.height} {len(seam.entry.lead_out())}".encode())
        for key in seam.window:
            digest.update(self.digests[key])
        return digest.hexdigest()
