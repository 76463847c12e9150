"""Run a plan: one thread decodes; and if there are more, a pool converts and measures beside it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain

from aval_continuity.measure.blas import one_blas_thread
from aval_continuity.measure.decoded import DecodedFrameCache
from aval_continuity.measure.intake import Intake, Observer
from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import Plan, awaited, by_source
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Reader, source_reader
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey

Progress = Callable[[int, int], None]  # frames done, and frames in all

FRAME_BUDGET = 256 << 20  # bytes of full-size frames that wait for the other half of a pair
SKETCH_BUDGET = 96 << 20
DECODED_BUDGET = 192 << 20
WORKING_BUDGET = 256 << 20  # bytes of frames between the decoder and the store
MOST_WAITING = 512 << 20  # bytes of such frames, beyond which it is better to read the sources twice
_WORKING_COPIES = 5  # of a frame's bytes: decoded planes, 16-bit RGBA and 8-bit RGBA at once


@contextmanager
def measuring(
    project: Project, jobs: int, observer: Observer | None = None, budget: int = DECODED_BUDGET
) -> Iterator["Measurer"]:
    """The sketches last until the block ends."""
    results = Measurements(project, ArrayStore(SKETCH_BUDGET))
    with (
        one_blas_thread(),
        closing(Measurer(project, jobs, observer, results, DecodedFrameCache(budget))) as measurer,
    ):
        yield measurer


@dataclass(frozen=True)
class Measurer:
    project: Project
    jobs: int
    observer: Observer | None
    results: Measurements
    decoded: DecodedFrameCache
    seen: set[FrameKey] = field(default_factory=set, init=False)  # that the observer has been asked to see

    def run(self, plan: Plan, progress: Progress | None = None) -> Measurements:
        """Add all that is in `plan` to the results."""
        self.seen.update(plan.paired, plan.shown)
        project, results, plan = self.project, self.results, self.results.lacking(plan)
        frame_bytes = project.width * project.height * 4
        early = awaited(plan, list(project.sources), MOST_WAITING // frame_bytes)
        passes = [self._readers(keys) for keys in (early, plan.frames - early)]
        room = max(2, min(2 * self.jobs + 2, WORKING_BUDGET // (frame_bytes * _WORKING_COPIES)))
        total, done = len(plan.frames), 0
        with ExitStack() as stack:
            frames = stack.enter_context(closing(ArrayStore(FRAME_BUDGET)))
            pool = ThreadPoolExecutor(min(self.jobs, room))
            stack.callback(pool.shutdown, cancel_futures=True)
            intake = Intake(plan, results, frames, self.observer)
            running: deque[Future[None]] = deque()
            for name, reader, wanted in chain(*passes):
                is_read = not self.decoded.has(name, wanted)
                for pending in stack.enter_context(closing(self.decoded.read(name, reader, wanted))):
                    results.arrivals.heed()
                    if self.jobs == 1:
                        intake.take(name, pending)
                    else:
                        running.append(pool.submit(intake.take, name, pending))
                    if len(running) >= room:
                        running.popleft().result()
                    done += len(pending.numbers)
                    if progress:
                        progress(done, total)
                if is_read:
                    results.describe(name, reader.info, reader.notes)
            for future in running:
                future.result()
        return results

    def close(self) -> None:
        """Let go of the sketches and the decoded video."""
        self.results.sketches.close()
        self.decoded.close()

    def _readers(self, keys: Iterable[FrameKey]) -> list[tuple[str, Reader, list[int]]]:
        """Made all at once, so that a missing file is reported before any is decoded."""
        wanted = by_source(keys)
        names = [name for name in self.project.sources if name in wanted]
        return [(name, source_reader(self.project, name, threads=self.jobs), wanted[name]) for name in names]
