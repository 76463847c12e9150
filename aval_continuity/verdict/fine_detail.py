"""Frames that are softer, noisier, combed or blockier than those beside them, as their full size shows."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.detail_jumps import Jump, plainest_jump
from aval_continuity.features.steps.run import REACH
from aval_continuity.features.swatches import Look, look_of, lost_grain
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.project.seams import FrameKey, frames_of, inside_seam, loop_seam
from aval_continuity.remedies.deeds import numbered
from aval_continuity.remedies.sentences import source_frames
from aval_continuity.results import Finding, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import glitch, mismatch
from aval_continuity.verdict.finding_log import FindingLog
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.judge_units import placed
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.steps.retouch import retouched
from aval_continuity.verdict.trial.ledger import at_both_ends

_SLIGHT = Threshold(0.03, "RMS over the subject, of a grade that clipped noise or blocks could call for")
_LOST = Threshold(0.3, "of a jump, that a codec must take from the grain to be its likely cause")
_WORDS: dict[Look, str] = {
    **{look: look for look in ("softer", "sharper", "noisier")},
    "cleaner": "less noisy",
    "combed": "more combed",
    "blocky": "harder-edged",
}
_ADVICE: dict[Look, str] = {
    "softer": "A smaller render that was enlarged looks so.",
    "noisier": "Grain, or a render with fewer samples, looks so.",
    "combed": "Interlaced video looks so.",
    "blocky": "Heavy compression, or a draft's resolution, looks so.",
}


class DetailJudge:
    """Its findings take the place of those that only say that something is wrong, and yield to any cause."""

    def __init__(self, footage: Footage, seams: Sequence[Seam], log: FindingLog) -> None:
        self._footage, self._project, self._log = footage, footage.project, log
        self._joins = [seam for seam in seams if not (seam.is_cut or seam.is_within_unit)]
        self._jumps = {seam: jump for seam in self._joins if (jump := self._at_join(seam))}

    def settle(self) -> None:
        for unit in self._project.units.values():
            if jump := self._jump(frames_of(unit), [unit], cyclic=unit.loops):
                self._settle_inside(unit, jump)
        left = [seam for seam in self._jumps if not self._has_a_bad_frame(seam)]
        while left:
            unit = max((unit for seam in left for unit in seam.way), key=lambda unit: self._case(unit, left))
            own, all_over = [seam for seam in left if unit in seam.units], self._all_over(unit, left)
            whole = self._of_unit(unit, own) if all_over else None
            for seam in all_over or own:
                self._add(whole or self._at(seam, unit, self._jumps[seam]), seam)
            left = [seam for seam in left if seam not in own]

    def _jump(
        self, keys: Sequence[FrameKey], units: Iterable[Unit], *, cyclic: bool = False, at: int | None = None
    ) -> Jump | None:
        """What a codec does to the grain of these units is left to `pulse`."""
        swatches = self._footage.measured.swatches
        sizes, numbers, _ = zip(*(swatches[key] for key in keys), strict=True)
        if len(set(sizes)) > 1 or not numbers[0].size:
            return None
        if not (jump := plainest_jump(np.array(numbers), cyclic=cyclic, at=at)):
            return None
        lost = max(lost_grain([swatches[key] for key in frames_of(unit)]) for unit in units)
        return jump if lost < _LOST * math.log(jump.ratio) else None

    def _at_join(self, seam: Seam) -> Jump | None:
        before = seam.origin.run(1 - REACH, 0, wrap=True)
        return self._jump([*before, *seam.entry.run(0, REACH - 1, wrap=True)], seam.way, at=len(before) - 1)

    def _look(self, seam: Seam, odd: Point) -> Look:
        points = (seam.origin, seam.entry) if odd == seam.origin else (seam.entry, seam.origin)
        return look_of(*(self._footage.measured.swatches[point.key].numbers for point in points))

    def _settle_inside(self, unit: Unit, jump: Jump) -> None:
        """Frames at a clip's end are the odd ones only if its join says so too."""
        ends = {point for seam in self._jumps for point in (seam.origin, seam.entry)}
        runs = [
            run
            for run in jump.odd
            if unit.loops or {Point(unit, n) for n in (0, unit.length - 1) if n in run} <= ends
        ]
        for run in [self._spoilt_part(unit, *runs)] if unit.loops and len(runs) == 1 else runs:
            steps = [_into(unit, n) for n in (run.start, run.stop) if unit.loops or 0 < n < unit.length]
            points = [Point(unit, frame % unit.length) for frame in run]
            finding = self._of_run(points, steps[0])
            for own in self._log.findings.values():  # the scorer may have found the very same frames
                own[:] = [finding if (f.code, f.remedy) == (finding.code, finding.remedy) else f for f in own]
            if not (any(map(self._has_a_bad_frame, steps)) or self._causes(steps)):
                for seam, _ in placed([(steps[0], finding)]):
                    self._add(finding, seam, *steps)
        step = _into(unit, jump.step + 1)
        is_told = runs or self._has_a_bad_frame(step) or self._causes([step])
        if not is_told and unit.kind != "one-shot":  # which may cut from shot to shot
            self._add(self._at(step, unit, jump), step)

    def _spoilt_part(self, loop: Unit, odd: range) -> range:
        """The rest of a loop, if only that looks spoilt and the odd frames are not just a few."""
        step = _into(loop, odd.start)
        is_rest = self._look(step, step.entry) not in _ADVICE and self._look(step, step.origin) in _ADVICE
        return range(odd.stop, odd.start + loop.length) if is_rest and 4 * len(odd) >= loop.length else odd

    def _has_a_bad_frame(self, seam: Seam) -> bool:
        points = seam.origin, seam.entry
        return any(
            glitch.covers(finding, point) for point in points for finding in self._log.about(point.unit)
        )

    def _causes(self, seams: Iterable[Seam]) -> list[Finding]:
        return [f for seam in seams for f in self._log.findings[seam.id] if not self._is_a_side_effect(f)]

    def _is_a_side_effect(self, finding: Finding) -> bool:
        if isinstance(remedy := finding.remedy, remedies.Grade):
            frame = max(range(*remedy.range), key=remedy.share)
            features = self._footage.clip(self._project.units[remedy.unit]).features(frame)
            return features.apart_from(retouched(features, remedy, frame)) < _SLIGHT
        return mismatch.is_bare(finding)

    def _add(self, finding: Finding, *seams: Seam) -> None:
        """At the first. A slip in transparency changes the detail too, and says more."""
        log, causes = self._log, self._causes(seams)
        if any(f.code == mismatch.CAUSE.code or isinstance(f.remedy, remedies.Unpremultiply) for f in causes):
            return
        for seam in seams:
            log.findings[seam.id] = [found for found in log.findings[seam.id] if found in causes]
        log.add([(seams[0], finding)])

    def _all_over(self, unit: Unit, jumps: Sequence[Seam]) -> list[Seam]:
        """Its broken joins, if they are at both its ends, and it meets no unit."""
        joins = [seam for seam in self._joins if unit in seam.units]
        broken = [s for s in joins if s in jumps or any(map(mismatch.is_bare, self._log.findings[s.id]))]
        meets_none = {seam.way for seam in broken} == {seam.way for seam in joins}
        return broken if meets_none and unit in at_both_ends(broken) else []

    def _case(self, unit: Unit, jumps: Sequence[Seam]) -> tuple[int, ...]:
        """Against it. Beside blocks or combing, a sound picture is the softer."""
        own = [seam for seam in jumps if unit in seam.units]
        look = self._look(own[0], _end_of(unit, own[0]))
        spoilt = (look in _ADVICE) * (1 + (look != "softer"))
        return bool(self._all_over(unit, jumps)), len({seam.way for seam in own}), spoilt, not unit.loops

    def _of_run(self, points: Sequence[Point], step: Seam) -> Finding:
        unit, look = points[0].unit, self._look(step, step.entry if step.entry in points else step.origin)
        frames = numbered([point.index for point in points]).capitalize()
        message = f"{frames} of {unit.id} {'are' if points[1:] else 'is'} {_WORDS[look]} than the rest."
        remedy = remedies.ReplaceFrames(unit=unit.id, first=points[0].index, frames=len(points))
        size = Size(len(points), "frames")
        return glitch.CAUSE.finding(message, _ADVICE.get(look, ""), unit.id, size, remedy=remedy)

    def _of_unit(self, unit: Unit, seams: Sequence[Seam]) -> Finding:
        looks = {self._look(seam, _end_of(unit, seam)) for seam in seams}
        look = looks.pop() if len(looks) == 1 else None
        how = f"is {_WORDS[look]} than" if look else "has another fine detail than"
        frames = source_frames(self._project, unit, 0, unit.length)
        advice = _ADVICE.get(look, "") if look else ""
        fix = f"Export {frames} again with the settings of the rest. {advice}".strip()
        size = Size(round(min(self._jumps[seam].ratio for seam in seams), 1), "ratio")
        return mismatch.CAUSE.finding(f"{unit.id} {how} the units that it is joined to.", fix, unit.id, size)

    def _at(self, seam: Seam, unit: Unit, jump: Jump) -> Finding:
        message = f"The picture turns {_WORDS[self._look(seam, seam.entry)]} at once {crossing(seam)}."
        fix = mismatch.make_them_meet(seam, self._project)
        return mismatch.CAUSE.finding(message, fix, unit.id, Size(round(jump.ratio, 1), "ratio"))


def _into(unit: Unit, frame: int) -> Seam:
    return inside_seam(unit, frame % unit.length) if frame % unit.length else loop_seam(unit)


def _end_of(unit: Unit, seam: Seam) -> Point:
    return seam.origin if seam.origin.unit is unit else seam.entry
