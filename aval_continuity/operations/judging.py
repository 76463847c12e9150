"""Measure and judge one set of pictures: a project's sources, or one encoding."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from aval_continuity.measure.close_calls import measure_as_aval
from aval_continuity.measure.close_ups import close_ups
from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import plan_for
from aval_continuity.measure.run import Measurer, Observer, Progress, measuring
from aval_continuity.project import Project, Seam, list_seams
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import SeamResult
from aval_continuity.verdict import aval_rule, judge_noise
from aval_continuity.verdict.findings import find_all
from aval_continuity.verdict.status import result_of


@dataclass
class Judging:
    """`seams` and `results` are in step, and are empty until `judge` is called."""

    measurer: Measurer
    seams: list[Seam]
    results: list[SeamResult]

    @property
    def project(self) -> Project:
        return self.measurer.project

    @property
    def measured(self) -> Measurements:
        return self.measurer.results

    def judge(self) -> None:
        project, seams = self.project, list_seams(self.project)
        close = [seam for seam in seams if aval_rule.is_close_call(self.measured, seam)]
        measure_as_aval(project, self.measured, plan_for(close).pairs)
        book = find_all(project, seams, self.measured)
        # Only now is it known where else a fingerprint is needed.
        inside = in_order(seam for seam in book.seams.values() if seam.kind == "inside")
        self._measure(inside)
        suspects = judge_noise.suspects(book, seams + inside)
        wanted = [key for seam in suspects for key in judge_noise.frames_around(seam)]
        with close_ups(project, wanted, self.measurer.jobs) as close_up:
            for seam in suspects:
                judge_noise.judge_noise(book, seam, close_up)
        self.seams = seams + [seam for seam in inside if book.findings[seam.id]]
        self.results = [result_of(seam, book.findings[seam.id], self.measured) for seam in self.seams]

    def include(self, inside: Sequence[Seam]) -> None:
        """Add steps within units that have no finding here, for what they have in other pictures."""
        self._measure(inside)
        self.seams += inside
        self.results += [result_of(seam, (), self.measured) for seam in inside]

    def _measure(self, seams: Sequence[Seam]) -> None:
        if seams:
            self.measurer.run(plan_for(seams))


def in_order(inside: Iterable[Seam]) -> list[Seam]:
    return sorted(inside, key=lambda seam: (seam.entry.unit.declared_at, seam.entry.index))


@contextmanager
def judging(
    project: Project,
    jobs: int,
    observer: Observer | None,
    shown: Iterable[FrameKey],
    progress: Progress | None,
) -> Iterator[Judging]:
    """Decodes every frame. Their sketches, which `judge` needs, last until the block ends."""
    with measuring(project, jobs, observer) as measurer:
        measurer.run(plan_for(list_seams(project), project.units.values(), shown), progress)
        yield Judging(measurer, [], [])
