"""Word each finding's fix, last of all, since one may depend on the others."""

from collections.abc import Iterable, Sequence
from functools import reduce

from msgspec import structs

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Project, Seam
from aval_continuity.remedies import Recut, Remedy
from aval_continuity.remedies.sentences import Edit, at_source_size, fix_for, fix_for_edits, renumbering
from aval_continuity.results import Finding
from aval_continuity.verdict.finding_log import FindingLog
from aval_continuity.verdict.join_steps import JoinSteps
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.trial.diagnosis import RETOUCHES, breaks
from aval_continuity.verdict.trial.drift import is_a_creep


def word_fixes(log: FindingLog, joins: JoinSteps) -> None:
    """A unit's range and portals depend on each other, so all that is wrong with them has one fix."""
    project = joins.footage.project
    found = {finding.remedy: None for _, finding in log.entries if finding.remedy}
    fixes: dict[Remedy | None, str] = {remedy: fix_for(remedy, project) for remedy in found}
    for remedy in found:
        blamed = (f.unit for _, f in log.entries if f.unit and f.remedy != remedy)
        fixes[remedy] += renumbering(remedy, project, blamed)
    for edits in _linked([remedy for remedy in found if isinstance(remedy, Edit)]):
        fixes |= dict.fromkeys(edits, fix_for_edits(edits, project))
    for finding, seam in _opened_by_creeps(log, joins).items():
        fixes[finding.remedy] += (
            f" That alone would open {seam.id}, since the clips share the drift. "
            "Run fix, which matches them all together."
        )
    for findings in log.findings.values():
        findings[:] = [structs.replace(f, fix=f"{fixes.get(f.remedy, '')} {f.fix}".strip()) for f in findings]


def _linked(edits: Sequence[Edit]) -> Iterable[list[Edit]]:
    """Those to one unit go together, and with those to any unit that shares a cut which moves."""
    groups: dict[frozenset[str], list[Edit]] = {}
    for edit in edits:
        units = frozenset(part.unit for part in (edit.trims if isinstance(edit, Recut) else [edit]))
        near = [others for others in groups if others & units]
        groups[units.union(*near)] = [*(other for others in near for other in groups.pop(others)), edit]
    return groups.values()


def _opened_by_creeps(log: FindingLog, joins: JoinSteps) -> dict[Finding, Seam]:
    """Each loop's creep whose remedy would break a sound join, as when the next clip goes on from it."""
    opened: dict[Finding, Seam] = {}
    retouches = [
        f for f in log.about(*joins.footage.project.units.values()) if isinstance(f.remedy, RETOUCHES)
    ]
    for seam in (seam for seam in joins.seams if not log.findings[seam.id]):
        known = [finding for finding in retouches if finding.unit and seam.touches(finding.unit)]
        loops = [unit for unit in seam.units if unit.loops]
        if creeps := [f for f in known if f not in opened and any(is_a_creep(f, unit) for unit in loops)]:
            here = joins.context(seam)
            after = reduce(StepContext.after, filter(None, (finding.remedy for finding in known)), here)
            if not after.shows_as(here) and breaks(here.strength, after.strength):
                opened |= dict.fromkeys(creeps, seam)
    return opened


def word_source_sizes(log: FindingLog, project: Project, measured: Measurements) -> None:
    """Once every source has been read to its end."""
    widths = {source.id: source.width for source in measured.sources}
    for findings in log.findings.values():
        findings[:] = [
            structs.replace(f, fix=f.fix + at_source_size(f.remedy, project, widths)) for f in findings
        ]
