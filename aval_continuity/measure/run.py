"""Run a plan: one thread decodes, and a pool converts and measures beside it."""

import importlib
import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from types import ModuleType

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import Pair, Plan, by_source
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Frame, Pending, source_reader
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey

Progress = Callable[[int, int], None]  # frames done, and frames in all
Observer = Callable[[Sequence[FrameKey], Frame], None]  # sees each picture once, on any thread

FRAME_BUDGET = 256 << 20  # bytes of full-size frames that wait for the other half of a pair
SKETCH_BUDGET = 96 << 20
WORKING_BUDGET = 256 << 20  # bytes of frames between the decoder and the store
_WORKING_BYTES_A_PIXEL = 20  # decoded planes, 16-bit RGBA and 8-bit RGBA at once


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def measure(
    project: Project,
    plan: Plan,
    *,
    jobs: int,
    progress: Progress | None = None,
    observer: Observer | None = None,
) -> Iterator[Measurements]:
    """Measure everything in `plan`. The sketches last until the block ends."""
    wanted = by_source(plan.frames)
    readers = {name: source_reader(project, name, threads=jobs) for name in project.sources if name in wanted}
    room = max(
        2, min(2 * jobs + 2, WORKING_BUDGET // (project.width * project.height * _WORKING_BYTES_A_PIXEL))
    )
    total, done = sum(map(len, wanted.values())), 0

    with closing(ArrayStore(SKETCH_BUDGET)) as sketches:
        results = Measurements(project.width, project.height, sketches)
        with ExitStack() as stack:
            frames = stack.enter_context(closing(ArrayStore(FRAME_BUDGET)))
            pool = ThreadPoolExecutor(jobs)
            stack.callback(pool.shutdown, cancel_futures=True)
            # One worker loads numba while the others start on frames.
            kernels = pool.submit(importlib.import_module, "aval_continuity.measure.pixels")
            work = _Work(plan, results, frames, kernels, observer)
            running: deque[Future[None]] = deque()
            for name, reader in readers.items():
                for pending in stack.enter_context(closing(reader.read(wanted[name]))):
                    running.append(pool.submit(work.take, name, pending))
                    if len(running) >= room:
                        running.popleft().result()
                    done += len(pending.numbers)
                    if progress:
                        progress(done, total)
                results.sources.append(reader.info)
                results.notes += reader.notes
            kernels.result()
            running.extend(pool.submit(work.drain) for _ in range(jobs))
            for future in running:
                future.result()
        yield results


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
        frame = pending.load()
        keys = [(source, number) for number in pending.numbers]
        if self._observer:
            self._observer(keys, frame)
        for key in keys:
            self._frames.put(key, frame.pixels)
            with self._lock:
                self._held[key] = frame[1:]
                self._uses[key] = len(self._pairs[key]) + 1
                ready = [pair for pair in self._pairs[key] if pair[0] in self._held and pair[1] in self._held]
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
        if key in self._plan.sketched:
            cells, self._results.places[key] = pixels.sketch(seen)
            self._results.sketches.put(key, cells)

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
