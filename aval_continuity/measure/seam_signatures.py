"""The signature of each seam, from the sketches of its frames."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from aval_continuity.features.glimpse import FrameGlimpse, cell_for, glimpse_of, opaque_area
from aval_continuity.features.sketch import Sketch
from aval_continuity.project.seams import WINDOW, FrameKey, Seam
from aval_continuity.results.signature import BINS, STEP, Glimpse, Signature


class Signer:
    """Seams share frames, so each is looked at once."""

    def __init__(self, sketch: Callable[[FrameKey], Sketch], canvas: tuple[int, int]) -> None:
        self._canvas = canvas
        self._area = cache(lambda key: opaque_area(sketch(key), canvas))
        self._glimpse = cache(lambda key, cell: glimpse_of(sketch(key), canvas, cell, BINS))

    def of_seam(self, seam: Seam) -> Signature:
        """Of the frames that its fingerprint covers."""
        window, after = seam.window, len(seam.entry.lead_out())
        return self.sign(window[:-after], window[-after:])

    def sign(self, before: Sequence[FrameKey], after: Sequence[FrameKey]) -> Signature:
        area = sum(map(self._area, [*before, *after])) / (len(before) + len(after))
        cell = cell_for(area, self._canvas)
        cells = max(round(area / cell**2), 1)

        def glimpses(keys: Sequence[FrameKey]) -> tuple[Glimpse, ...]:
            runs = min(len(keys), WINDOW)
            spans = (keys[run * len(keys) // runs : (run + 1) * len(keys) // runs] for run in range(runs))
            return tuple(_stored([self._glimpse(key, cell) for key in span], cells) for span in spans)

        return Signature(self._canvas, cell, cells, glimpses(before), glimpses(after))


def _stored(run: Sequence[FrameGlimpse], cells: int) -> Glimpse:
    bins, colour, detail, moment = (
        run[0] if len(run) == 1 else (np.mean(values, axis=0) for values in zip(*run, strict=True))
    )
    *levels, alpha = colour.tolist()
    red, green, blue = (round(25500 * level / max(alpha, 255)) for level in levels)
    x, y = (round(100 * side / max(float(detail), 1)) for side in moment.tolist())
    counts = np.rint(bins / STEP).astype(np.int64).astype(np.uint8)  # modulo 256
    rms = round(100 * math.sqrt(detail / cells))
    return Glimpse(len(run), counts.tobytes(), (red, green, blue), rms, (x, y))
