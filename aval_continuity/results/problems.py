"""Group findings into problems: one for each mistake, however often it was made and wherever it shows."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence

from msgspec import structs

from aval_continuity import remedies
from aval_continuity.project import Project
from aval_continuity.results.model import Finding, Problem, SeamResult

_Case = tuple[Finding, str]  # and the id of a seam that shows it


def problems_of(project: Project, seams: Sequence[SeamResult]) -> tuple[Problem, ...]:
    """Worst first: by the harm of the cause, and then by how many seams show it."""
    rings = {project.states[state].body.id: ring.id for state, ring in project.ring_of.items()}
    own = {finding: seam for seam in seams if seam.kind in ("loop", "inside") for finding in seam.findings}
    found: dict[str, dict[_Case, None]] = defaultdict(dict)
    leaders = _of_one_setting(seams)
    for seam in seams:
        for finding in seam.causes if seam.status == "review" else ():
            within = own[finding].from_.unit if finding in own else None
            found[_identify(leaders.get(finding, finding), seam, within, rings)][finding, seam.id] = None
    problems = []
    for name, alike in found.items():
        for number, cases in enumerate(_by_mistake([*alike], own if ":within" in name else {}, rings), 1):
            findings, shown_at = (tuple(dict.fromkeys(column)) for column in zip(*cases, strict=True))
            problems.append(Problem(findings[0], shown_at, name + f":{number}" * (number > 1), findings))
    return tuple(sorted(problems, key=lambda problem: (-problem.finding.harm, -len(problem.seams))))


def _of_one_setting(seams: Sequence[SeamResult]) -> dict[Finding, Finding]:
    """Units that need the very same retouch, to meet other actions or at their joins, are one problem."""
    firsts: dict[Hashable, Finding] = {}
    return {
        finding: firsts.setdefault(finding.remedy.setting, finding)
        for seam in seams
        if seam.from_.unit != seam.to.unit and not (seam.cut and seam.ring)
        for finding in seam.findings
        if isinstance(finding.remedy, remedies.Retouch)
    }


def _by_mistake(
    cases: Sequence[_Case], own: Mapping[Finding, SeamResult], in_rings: Container[str | None]
) -> Iterable[list[_Case]]:
    """Units' `own` faults are one mistake if they need the same deed, or one kind of deed in one unit."""
    deeds = {f: _deed(f, own[f], in_ring=f.unit in in_rings) for f, _ in cases if f in own}
    units = Counter(deed for deed, _ in {(deed, finding.unit) for finding, deed in deeds.items()})
    mistakes: dict[object, list[_Case]] = defaultdict(list)
    for finding, seam in cases:
        deed = deeds.get(finding)
        mistakes[(type(finding.remedy), finding.unit) if units[deed] == 1 else deed].append((finding, seam))
    return mistakes.values()


def _deed(finding: Finding, seam: SeamResult, *, in_ring: bool) -> Hashable:
    """What is to be done, to whichever unit. At a loop's seam, amounts that are estimates may differ.

    A ring's loops are rendered together, but other clips each creep in a way of their own.
    """
    match remedy := finding.remedy:
        case None | remedies.Reorder():
            return finding.unit if finding.code == "glitch" else finding.code
        case remedies.AddFrames(exact=True) if seam.kind == "loop":
            return remedies.AddFrames, remedy.frames
        case remedies.AddFrames() if seam.kind == "loop":
            return type(remedy)
        case remedies.Retouch(ramp="start" | "end") if seam.kind == "loop" and in_ring:
            return type(remedy)
    return structs.replace(remedy, unit="")


def _identify(finding: Finding, seam: SeamResult, within: str | None, rings: dict[str, str]) -> str:
    """An id with no size or frame in it. `within` is the fault's unit, unless it lies between two."""
    match finding.remedy:
        case remedies.MovePortal(unit=unit):  # which code a wrong portal gets depends on its frame
            return f"portals:{seam.ring or unit}"
        case remedies.Reencode():  # one setting is at fault, whatever the unit
            return f"{finding.code}:{'encoding' if finding.encodings else 'source'}"
        case remedies.Reorder(ring=ring):
            return f"{finding.code}:{ring}"
    if within and finding.code != "mismatch":  # with no cause, there is no telling that two are one mistake
        return f"{finding.code}:within" + (f":{rings[within]}" if within in rings else "")
    return f"{finding.code}:{finding.unit or seam.edge or seam.from_.unit}"
