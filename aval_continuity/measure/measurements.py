"""What is known about a project's pixels once its sources are decoded."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from aval_continuity.measure.plan import Pair, pair_of
from aval_continuity.measure.store import ArrayStore
from aval_continuity.project import Seam
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import SourceInfo

if TYPE_CHECKING:
    from aval_kernels import Difference


class SketchPlace(NamedTuple):
    """Where a sketch lies, in cells of `2 ** shift` pixels, and the colour of every cell outside it."""

    x: int
    y: int
    shift: int
    fill: tuple[int, ...]
    rows: int
    columns: int


@dataclass
class Measurements:
    """A sketch is a reduced frame: (rows, columns, 4) of linear premultiplied RGBA, where 65535 is 1."""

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

    def sketch(self, key: FrameKey) -> NDArray[np.uint16]:
        return self.sketches.get(key)

    def fingerprint(self, seam: Seam) -> str:
        """Changes when, and only when, something visible changes in the seam's window."""
        digest = xxhash.xxh3_128(f"{self.width} {self.height} {len(seam.entry.lead_out())}".encode())
        for key in seam.window:
            digest.update(self.digests[key])
        return digest.hexdigest()
