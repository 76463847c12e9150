"""What is done with each picture as it comes from the decoder."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence

from aval_continuity.measure import pixels
from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import Pair, Plan
from aval_continuity.measure.plane_sketch import sketch_of_planes
from aval_continuity.measure.store import ArrayStore
from aval_continuity.measure.swatches import swatches_of
from aval_continuity.media import Frame, Pending
from aval_continuity.project.seams import FrameKey

# It sees each picture once, on any thread. One that is in a pair comes converted, and without its planes.
Observer = Callable[[Sequence[FrameKey], Pending], None]


class Intake:
    """Holds each frame from its conversion until the last job that reads it is done."""

    def __init__(
        self,
        plan: Plan,
        results: Measurements,
        frames: ArrayStore,
        observer: Observer | None,
    ) -> None:
        self._plan, self._results, self._frames = plan, results, frames
        self._observer = observer
        self._pairs: dict[FrameKey, list[Pair]] = defaultdict(list)
        for pair in plan.pairs:
            for key in set(pair):
                self._pairs[key].append(pair)
        self._held: dict[FrameKey, tuple[int, int, int]] = {}  # a stored frame's x, y and fill
        self._uses: dict[FrameKey, int] = {}
        self._lock = threading.Lock()

    def take(self, source: str, pending: Pending) -> None:
        plan, keys = self._plan, [(source, number) for number in pending.numbers]
        sketched, planes = [key for key in keys if key in plan.sketched], pending.planes
        is_paired, canvas = not plan.paired.isdisjoint(keys), (self._results.width, self._results.height)
        # Subsampled chroma reduces a little differently once converted, so it is always taken from planes.
        if sketched and planes and (planes.is_subsampled or not is_paired):
            sketch = sketch_of_planes(planes, canvas)
            for key in sketched:
                self._results.keep(key, sketch)
        frame = pending.load() if is_paired or (sketched and not planes) else None
        if sketched and self._results.takes_swatches and (picture := planes or frame):
            swatches = swatches_of(picture, canvas)._replace(is_key=pending.is_key)
            for key in sketched:
                self._results.swatches[key] = swatches
        if self._results.claims_opaque and not pending.is_opaque(frame):
            self._results.transparent.update(keys)
        if self._observer and (is_paired or not plan.shown.isdisjoint(keys)):
            self._observer(keys, Pending(pending.numbers, lambda: frame) if frame else pending)
            self._results.observed.update(keys)
        if frame is None:
            return
        for key in keys:
            self._frames.put(key, frame.pixels)
            with self._lock:
                self._held[key] = frame[1:]
                self._uses[key] = len(self._pairs.get(key, ())) + 1
                ready = [
                    pair
                    for pair in self._pairs.get(key, ())
                    if pair[0] in self._held and pair[1] in self._held
                ]
            self._describe(key)
            for pair in ready:
                self._compare(pair)

    def _describe(self, key: FrameKey) -> None:
        is_digested = key in self._plan.paired and not self._results.is_encoding
        is_sketched = key in self._plan.sketched and key not in self._results.places
        seen = pixels.visible(self._frame(key)) if is_digested or is_sketched else None
        self._release(key)
        if seen and is_digested:
            self._results.digests[key] = pixels.digest(seen)
        if seen and is_sketched:
            self._results.keep(key, pixels.sketch(seen))

    def _compare(self, pair: Pair) -> None:
        canvas = self._results.width, self._results.height
        self._results.differences[pair] = pixels.difference(
            self._frame(pair[0]), self._frame(pair[1]), canvas
        )
        for key in set(pair):
            self._release(key)

    def _frame(self, key: FrameKey) -> Frame:
        return Frame(self._frames.get(key), *self._held[key])

    def _release(self, key: FrameKey) -> None:
        with self._lock:
            self._uses[key] -= 1
            if self._uses[key] == 0:
                del self._uses[key], self._held[key]
                self._frames.drop(key)
