"""Give each seam its status."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mode

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.results import AvalVerdict, Finding, SeamResult, Side
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.disturbance import Disturbances
from aval_continuity.words import count


def results_of(
    seams: Iterable[Seam], findings: Mapping[str, Sequence[Finding]], measured: Measurements
) -> list[SeamResult]:
    """`findings` is by seam id."""
    disturbances = Disturbances(measured)
    return [_result(seam, findings.get(seam.id, ()), measured, disturbances) for seam in seams]


def _result(
    seam: Seam, findings: Sequence[Finding], measured: Measurements, disturbances: Disturbances
) -> SeamResult:
    hard = seam.kind == "cut"
    return SeamResult(
        id=seam.id,
        kind=seam.kind,
        edge=seam.edge.id if seam.edge else None,
        ring=seam.edge.ring if seam.edge else None,
        cut=seam.is_cut,
        from_=Side(seam.origin.unit.id, None, "runtime") if hard else _side(seam.origin),
        to=_side(seam.entry),
        status="review" if findings else "cut-review" if seam.is_cut else "pass",
        findings=tuple(findings),
        aval=AvalVerdict("pass", None) if seam.kind == "inside" else aval_rule.verdict(measured, seam),
        hard_cut=aval_rule.hard_cut(measured, seam) if hard else None,
        fingerprint=measured.fingerprint(seam),
        disturbance=disturbances.at(seam) if findings else None,
    )


def notes_on_cuts(results: Sequence[SeamResult]) -> list[str]:
    """One line for each ring whose cuts AVAL will warn about, though they are no fault."""
    excused = Counter(
        seam.ring for seam in results if seam.ring and seam.aval.status == "review" and not seam.findings
    )
    return [
        f"avl compile will warn of {count(cuts, 'cut')} in ring {ring}. That is no fault: a turn changes the "
        "picture more than the motion around it does, and about as much as the ring's other turns."
        for ring, cuts in excused.items()
    ]


def notes_on_lengths(actions: Iterable[Sequence[Unit]], results: Sequence[SeamResult]) -> Iterator[str]:
    """For a facing that alone has another length than the rest of its action, and no finding to say why."""
    blamed = {finding.unit for seam in results for finding in seam.findings}
    for bodies in actions:
        usual = mode(body.length for body in bodies)
        odd = [body for body in bodies if body.length != usual]
        if len(odd) == 1 and len(bodies) > 2 and odd[0].id not in blamed:
            yield (
                f"{odd[0].id} has {count(odd[0].length, 'frame')}, and the other {len(bodies) - 1} facings "
                f"have {usual}. Unless it is meant to take another time, export it again."
            )


def _side(point: Point) -> Side:
    return Side(point.unit.id, point.key[1], point.direction)
