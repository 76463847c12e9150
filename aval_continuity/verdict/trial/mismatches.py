"""Which unit is at fault, at a broken join that no remedy mends?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from aval_continuity.project import Project, Seam, Unit
from aval_continuity.results import Finding
from aval_continuity.verdict.causes import mismatch
from aval_continuity.verdict.causes.estimates.extents import likelier_at_fault
from aval_continuity.verdict.causes.estimates.symptoms import softer_side
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.trial.diagnosis import RETOUCHES
from aval_continuity.verdict.trial.ledger import at_both_ends

_Ways = Mapping[tuple[Unit, Unit], float]  # from one unit to another, with the strength of its worst join


def mismatches(
    broken: Sequence[StepContext],
    strengths: Mapping[Seam, float | None],
    known: Sequence[Finding],
    project: Project,
) -> Iterator[Found]:
    """Blame a unit that is broken in itself or only partly mended, or else by its other joins.

    `strengths` has every step as it was before any remedy, or None for one that is beyond suspicion.
    """
    ways, odd = _ways(broken, strengths), {finding.unit for finding in known if not finding.remedy}
    cases: dict[Unit, list[StepContext]] = defaultdict(list)
    for here in broken:
        cases[max(here.seam.units, key=partial(_case_against, here, ways, odd))].append(here)
    for unit, own in cases.items():
        seams = [here.seam for here in own]
        meets_none = unit in at_both_ends(seams) and {w for w in ways if unit in w} <= {s.way for s in seams}
        whole = mismatch.of_unit(unit, own, project) if meets_none else None
        yield from ((here.seam, whole or mismatch.at_step(here, unit, project)) for here in own)


def _ways(broken: Sequence[StepContext], strengths: Mapping[Seam, float | None]) -> _Ways:
    joins = {seam: strength for seam, strength in strengths.items() if seam.kind != "inside"}
    ways: dict[tuple[Unit, Unit], float] = {seam.way: -DOUBT for seam in joins}
    for seam, strength in joins.items():
        if strength is not None and strength < 0:
            ways[seam.way] = max(ways[seam.way], strength)
    return ways | {here.seam.way: DOUBT for here in broken}


def _case_against(here: StepContext, ways: _Ways, odd: set[str | None], unit: Unit) -> tuple[bool, int, bool]:
    """That the far end of a clip is sound says nothing of this one."""
    end = here.seam.way.index(unit)
    point, clip = ((here.seam.origin, here.source), (here.seam.entry, here.target))[end]
    is_retouched = any(isinstance(r, RETOUCHES) and r.share(point.index) for r in clip.applied)
    beside = [s for way, s in ways.items() if way[end] is unit and way != here.seam.way]
    is_cleared = bool(beside) and max(beside) < 0  # its retouch has closed its other joins at this end
    others = (s if unit.loops or way[end] is unit else max(s, 0) for way, s in ways.items() if unit in way)
    return (
        unit.id in odd or (is_retouched and not is_cleared),
        round(sum(others)),
        unit is (soft.unit if (soft := softer_side(here)) else likelier_at_fault(here)),
    )
