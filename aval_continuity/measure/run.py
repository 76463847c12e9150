"""Run a plan: one thread decodes, and a pool converts and measures beside it."""

import importlib
import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from types import ModuleType

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import Pair, Plan, awaited, by_source
from aval_continuity.measure.plane_sketch import sketch_of_planes
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Frame, Pending, Reader, source_reader
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey

Progress = Callable[[int, int], None]  # frames done, and frames in all
Observer = Callable[[Sequence[FrameKey], Frame], None]  # sees each picture once, on any thread

FRAME_BUDGET = 256 << 20  # bytes of full-size frames that wait for the other half of a pair
SKETCH_BUDGET = 96 << 20
WORKING_BUDGET = 256 << 20  # bytes of frames between the decoder and the store
MOST_WAITING = 512 << 20  # bytes of such frames, beyond which it is better to read the sources twice
_WORKING_COPIES = 5  # of a frame's bytes: decoded planes, 16-bit RGBA and 8-bit RGBA at once


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def measuring(project: Project, jobs: int, observer: Observer | None = None) -> Iterator["Measurer"]:
    """The sketches last until the block ends."""
    with closing(ArrayStore(SKETCH_BUDGET)) as sketches:
        yield Measurer(project, jobs, observer, Measurements(project.width, project.height, sketches))


@dataclass(frozen=True)
class Measurer:
    project: Project
    jobs: int
    observer: Observer | None
    results: Measurements

    def run(self, plan: Plan, progress: Progress | None = None) -> Measurements:
        """Add all that is in `plan` to the results."""
        project, results = self.project, self.results
        frame_bytes = project.width * project.height * 4
        early = awaited(plan, list(project.sources), MOST_WAITING // frame_bytes)
        passes = [self._readers(keys) for keys in (early, plan.frames - early)]
        room = max(2, min(2 * self.jobs + 2, WORKING_BUDGET // (frame_bytes * _WORKING_COPIES)))
        total, done = len(plan.frames), 0
        with ExitStack() as stack:
            frames = stack.enter_context(closing(ArrayStore(FRAME_BUDGET)))
            pool = ThreadPoolExecutor(self.jobs)
            stack.callback(pool.shutdown, cancel_futures=True)
            # One worker loads numba while the others start on frames.
            kernels = pool.submit(importlib.import_module, "aval_continuity.measure.pixels")
            work = _Work(plan, results, frames, kernels, self.observer)
            running: deque[Future[None]] = deque()
            for name, reader, wanted in chain(*passes):
                for pending in stack.enter_context(closing(reader.read(wanted))):
                    running.append(pool.submit(work.take, name, pending))
                    if len(running) >= room:
                        running.popleft().result()
                    done += len(pending.numbers)
                    if progress:
                        progress(done, total)
                results.describe(reader.info, reader.notes)
            kernels.result()
            running.extend(pool.submit(work.drain) for _ in range(self.jobs))
            for future in running:
                future.result()
        return results

    def _readers(self, keys: Iterable[FrameKey]) -> list[tuple[str, Reader, list[int]]]:
        """Made all at once, so that a missing file is reported before any is decoded."""
        wanted = by_source(keys)
        names = [name for name in self.project.sources if name in wanted]
        return [(name, source_reader(self.project, name, threads=self.jobs), wanted[name]) for name in names]


class _Work:
    """Holds each frame from its conversion until the last job that reads it is done.

    Jobs queue up while numba loads, so that decoding need not wait for it.
    """

    def __init__(
        self,
        plan: Plan,
        results: Measurements,
        frames: ArrayStore,
        kernels: Future[ModuleType],
        observer: Observer | None,
    ) -> None:
        self._plan, self._results, self._frames = plan, results, frames
        self._kernels, self._observer = kernels, observer
        self._pairs: dict[FrameKey, list[Pair]] = defaultdict(list)
        for pair in plan.pairs:
            for key in set(pair):
                self._pairs[key].append(pair)
        self._held: dict[FrameKey, tuple[int, int, int]] = {}  # a stored frame's x, y and fill
        self._uses: dict[FrameKey, int] = {}
        self._jobs: deque[Callable[[], None]] = deque()
        self._lock = threading.Lock()

    def take(self, source: str, pending: Pending) -> None:
        plan, keys = self._plan, [(source, number) for number in pending.numbers]
        sketched, planes = [key for key in keys if key in plan.sketched], pending.planes
        # Subsampled chroma reduces a little differently by the two roads, so such video always takes the
        # short one.
        if sketched and planes and (planes.is_subsampled or not any(key in self._pairs for key in keys)):
            sketch = sketch_of_planes(planes, (self._results.width, self._results.height))
            for key in sketched:
                self._results.keep(key, sketch)
            sketched = []
        if not sketched and plan.full_size.isdisjoint(keys):
            return
        frame = pending.load()
        if self._observer and not plan.full_size.isdisjoint(keys):
            self._observer(keys, frame)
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
            self._jobs.extend([partial(self._describe, key), *(partial(self._compare, p) for p in ready)])
            if self._kernels.done() or self._frames.held > self._frames.budget // 2:
                self.drain()

    def drain(self) -> None:
        self._kernels.result()
        while True:
            try:
                job = self._jobs.popleft()
            except IndexError:
                return
            job()

    def _describe(self, key: FrameKey) -> None:
        from aval_continuity.measure import pixels

        seen = pixels.visible(self._frame(key))
        self._release(key)
        self._results.digests[key] = pixels.digest(seen)
        if key in self._plan.sketched and key not in self._results.places:
            self._results.keep(key, pixels.sketch(seen))

    def _compare(self, pair: Pair) -> None:
        from aval_continuity.measure import pixels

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
