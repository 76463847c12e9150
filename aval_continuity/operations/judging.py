"""Measure and judge one set of pictures: a project's sources, or one encoding."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from aval_continuity.features.lazy import lazy
from aval_continuity.measure.close_calls import measure_as_aval
from aval_continuity.measure.close_ups import close_ups
from aval_continuity.measure.measurements import CloseUps, Measurements
from aval_continuity.measure.plan import plan_for
from aval_continuity.measure.run import Measurer, Progress
from aval_continuity.project import Project, Seam, list_seams
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import SeamResult
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.advice import word_source_sizes
from aval_continuity.verdict.codecs import pulses
from aval_continuity.verdict.codecs.codec_noise import Renewal
from aval_continuity.verdict.codecs.same_motion import Motion
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.findings import find_all, found_again
from aval_continuity.verdict.status import results_of

T = TypeVar("T")


@dataclass(eq=False)
class Judging:
    """`seams` and `results` are in step, and are empty until `judge` or `follow` is called."""

    measurer: Measurer
    seams: list[Seam] = field(default_factory=list)
    results: list[SeamResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _looking: threading.Lock = field(default_factory=threading.Lock)

    @property
    def project(self) -> Project:
        return self.measurer.project

    @property
    def measured(self) -> Measurements:
        return self.measurer.results

    @property
    def found(self) -> list[Found]:
        pairs = zip(self.seams, self.results, strict=True)
        return [(seam, finding) for seam, result in pairs for finding in result.findings]

    @lazy
    def motion(self) -> Motion:
        return Motion(self.project, self.measured)

    def judge(self, shown: Iterable[FrameKey] = (), progress: Progress | None = None) -> None:
        """Decodes every frame. The measurer's observer sees those `shown`, and those around the seams."""
        project, measured, seams = self.project, self.measured, list_seams(self.project)
        log = self._first_pass(seams, shown, progress)
        close = [seam for seam in seams if aval_rule.is_close_call(measured, seam)]
        if measure_as_aval(project, measured, plan_for(close).pairs):
            log = self._find_all(seams)
        word_source_sizes(log, project, measured)
        self._conclude(seams, log)

    def decode(self, progress: Progress | None = None) -> None:
        """All that can be done for an encoding, before there is a verdict for it to `follow`."""
        self.measured.takes_swatches = False  # what they show was in the source, and so is in every encoding
        self._decode(list_seams(self.project), (), progress)

    def follow(self, leader: "Judging") -> None:
        """Take the findings of another version, if this one moves alike. Otherwise it is judged in full."""
        project, measured, seams = self.project, self.measured, list_seams(self.project)
        if leader.motion.is_shared_by(project, measured):
            self._conclude(seams, found_again(project, seams, measured, leader.found))
        else:
            self._conclude(seams, self._find_all(seams))

    def include(self, inside: Sequence[Seam]) -> None:
        """Add steps within units that have no finding here, for what they have in other pictures."""
        self._measure(inside)
        self.seams += inside
        self.results += results_of(inside, {}, self.measured)

    def _first_pass(
        self, seams: Sequence[Seam], shown: Iterable[FrameKey], progress: Progress | None
    ) -> FindingLog:
        """With a thread to spare, each unit is judged as soon as it is decoded."""
        if self.measurer.jobs == 1:
            self._decode(seams, shown, progress)
            return self._find_all(seams)
        arrivals = self.measured.arrivals
        with ThreadPoolExecutor(1) as spare, arrivals.shared():
            with arrivals.expecting():
                log = spare.submit(self._find_all, seams)
                self._decode(seams, shown, progress)
            return log.result()

    def _decode(self, seams: Sequence[Seam], shown: Iterable[FrameKey], progress: Progress | None) -> None:
        """And take the close looks that are called for whatever is found."""
        self.measurer.decoded.wanted |= _around(seam for seam in seams if not seam.is_cut)
        self.measurer.run(plan_for(seams, self.project.units.values(), shown), progress)
        self._renewals(pulses.suspects(self.measured, seams, {}))

    def _conclude(self, seams: list[Seam], log: FindingLog) -> None:
        # Only now is it known where else a fingerprint is needed.
        inside = in_order(seam for seam in log.seams.values() if seam.kind == "inside")
        self._measure(inside)
        suspects = pulses.suspects(self.measured, seams + inside, log.findings)
        for seam, renewal in zip(suspects, self._renewals(suspects), strict=True):
            pulses.judge_noise(log, self.project, self.measured, seam, renewal)
        self.seams = seams + [seam for seam in inside if log.findings[seam.id]]
        self.results = results_of(self.seams, log.findings, self.measured)
        self.notes = [*self.measured.notes, *log.notes]

    def _find_all(self, seams: Sequence[Seam]) -> FindingLog:
        return find_all(self.project, seams, self.measured, self._is_noise, self._look)

    def _is_noise(self, seam: Seam) -> bool:
        return pulses.is_noise(self.measured, lambda seam: self._renewals([seam])[0], seam)

    def _look(
        self, seam: Seam, see: Callable[[Seam, CloseUps], T], frames: Callable[[Seam], list[FrameKey]]
    ) -> T:
        return self._looks([seam], see, frames)[0]

    def _measure(self, inside: Sequence[Seam]) -> None:
        if inside:
            self.measurer.decoded.wanted |= _around(inside)
            self.measurer.run(plan_for(inside))

    def _renewals(self, seams: Sequence[Seam]) -> list[Renewal | None]:
        return self._looks(seams, pulses.renewal_at, pulses.frames_around)

    def _looks(
        self,
        seams: Sequence[Seam],
        look: Callable[[Seam, CloseUps], T],
        frames: Callable[[Seam], list[FrameKey]],
    ) -> list[T]:
        measured, measurer = self.measured, self.measurer
        names = [(look, seam.origin, seam.entry) for seam in seams]
        with self._looking:  # both threads may ask
            known = measured.conclusions
            new = {name: seam for name, seam in zip(names, seams, strict=True) if name not in known}
            keys = {key for seam in new.values() for key in frames(seam)}
            with close_ups(self.project, keys, measurer.decoded, measurer.jobs) as close_up:
                for name, seam in new.items():
                    units = seam.way
                    measured.remember(name, units, look(seam, close_up))
        return [measured.conclusions[name] for name in names]


def _around(seams: Iterable[Seam]) -> set[FrameKey]:
    return {key for seam in seams for key in pulses.frames_around(seam)}


def in_order(inside: Iterable[Seam]) -> list[Seam]:
    return sorted(inside, key=lambda seam: (seam.entry.unit.declared_at, seam.entry.index))
