"""What to change in a project file so that its seams are sound."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import structs

from aval_continuity.errors import UsageError
from aval_continuity.machine import threads_for
from aval_continuity.operations.check import check
from aval_continuity.operations.rechecking import Checker, rechecking
from aval_continuity.project import Edge, Project, ProjectLike, Seam, Unit, as_project, limits, list_seams
from aval_continuity.project.editing import with_portals, with_ranges
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.remedies import AddFrames, ReplaceFrames, ReverseFrames, StartAt, Trim
from aval_continuity.remedies.kinds import parts_of
from aval_continuity.remedies.sentences import range_after
from aval_continuity.results import Code, Finding, Report, SeamResult
from aval_continuity.results.objection import objection
from aval_continuity.results.suggestions import Candidate, PortSuggestion, RangeSuggestion, Suggestions, Wait
from aval_continuity.results.waits import event_waits, overlong_waits
from aval_continuity.thresholds import Threshold

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress

# Faults that depend on which frame is left. Any other is the same from every portal.
_TIMING: tuple[Code, ...] = ("stall", "reversal", "skip", "phase")
_FAR_NEARER = Threshold(0.7, "of a portal's gap, for another frame to be worth moving it to")


def suggest(
    path: ProjectLike = ".",
    *,
    max_wait: int | None = None,
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> tuple[Suggestions, Project]:
    """The suggestions, and the project with them applied. Its `content` is the corrected file.

    With `max_wait`, a port that may keep an edge waiting for more frames than that gains every sound exit.
    """
    if max_wait is not None and max_wait < 0:
        raise UsageError(f"--max-wait is a number of frames, not {max_wait}")
    with rechecking(jobs, progress) as report:  # with approvals: what a person has accepted is left as it is
        return _suggestions(as_project(path), max_wait, report, threads_for(jobs), progress)


def _suggestions(
    original: Project, max_wait: int | None, report: Checker, threads: int, progress: "Progress | None"
) -> tuple[Suggestions, Project]:
    # Ranges first, since they decide which frames a body has.
    ranges = tuple(_ranges(original, report(original)))
    trimmed = with_ranges(original, {change.unit: change.suggested for change in ranges})
    trimmed, searched = _searched(trimmed, report, threads)
    ranges = tuple(
        structs.replace(change, current=(original.units[name].start, original.units[name].end))
        for name, change in {change.unit: change for change in (*ranges, *searched)}.items()
    )
    turned = _turned_loops(report(trimmed))
    ports = tuple(
        _kept(port, trimmed.units[port.unit]) if port.unit in turned else port
        for port in _ports(original, trimmed, threads, progress)
    )
    corrected = with_portals(trimmed, {(port.unit, port.port): port.suggested for port in ports})
    if max_wait is not None:
        corrected = _quickened(corrected, max_wait, report, threads)
        ports = tuple(_kept(port, corrected.units[port.unit]) for port in ports)
    waits = tuple(
        Wait(old.id, old.start.max_wait_frames, new.start.max_wait_frames)
        for old, new in zip(original.edges, corrected.edges, strict=True)
        if old.start.max_wait_frames != new.start.max_wait_frames
    )
    unmet = () if max_wait is None else tuple(overlong_waits(corrected, max_wait))
    remaining = report(corrected).problems
    return Suggestions(ranges, ports, waits, remaining, event_waits(corrected), unmet), corrected


def _turned_loops(report: Report) -> set[str | None]:
    """Those that start elsewhere, or run backwards. Another portal would mend the way out, and hide why."""
    found = (f for seam in report.seams if seam.status == "review" and not seam.ring for f in seam.findings)
    return {finding.unit for finding in found if isinstance(finding.remedy, StartAt | ReverseFrames)}


def _kept(port: PortSuggestion, unit: Unit) -> PortSuggestion:
    """With the portals that the unit has."""
    portals = unit.ports[port.port]
    return structs.replace(port, suggested=portals, max_wait_frames=unit.least_wait(portals))


def _quickened(project: Project, max_wait: int, report: Checker, jobs: int) -> Project:
    from aval_continuity.mending.ranges import embedder
    from aval_continuity.operations.portals import with_least_waits, with_sound_exits

    users = project.ports_in_use
    slow = [port for port, (edge, *_) in users.items() if edge.source.body.least_wait(edge.exits) > max_wait]
    lax = [port for port, edges in users.items() if any(e.start.max_wait_frames > max_wait for e in edges)]
    return with_least_waits(
        with_sound_exits(project, slow, embedder(project, jobs), report, keep=True), lax, max_wait
    )


def _ranges(project: Project, report: Report) -> Iterator[RangeSuggestion]:
    findings = (finding for problem in report.problems for finding in problem.findings)
    parts = ((part, f.message) for f in findings if f.remedy for part in parts_of(f.remedy))
    trims = {part: message for part, message in parts if isinstance(part, Trim)}
    for unit in project.units.values():
        reason = next((message for trim, message in trims.items() if trim.unit == unit.id), None)
        if reason and len(range(*(ends := range_after(unit, trims)))) >= LEAST_FRAMES:
            yield RangeSuggestion(unit.id, (unit.start, unit.end), ends, reason)


def _searched(project: Project, report: Checker, jobs: int) -> tuple[Project, list[RangeSuggestion]]:
    """For each unit that is still broken, the first range near it that is found to be sound."""
    changes, found = [], report(project)
    broken = _broken(project, found)
    for name in project.units:
        for ends, causes in _other_ranges(project, project.units[name], broken, jobs):
            unit, trial = project.units[name], with_ranges(project, {name: ends})
            if not objection(found, after := report(trial), causes):
                changes.append(RangeSuggestion(name, (unit.start, unit.end), ends, causes[0].message))
                project, found, broken = trial, after, _broken(trial, after)
                break
    return project, changes


def _broken(project: Project, report: Report) -> dict[Seam, tuple[Finding, ...]]:
    causes = {seam.id: seam.causes for seam in report.seams if seam.status == "review"}
    return {seam: causes[seam.id] for seam in list_seams(project) if seam.id in causes}


def _other_ranges(
    project: Project, unit: Unit, broken: Mapping[Seam, tuple[Finding, ...]], jobs: int
) -> Iterator[tuple[tuple[int, int], tuple[Finding, ...]]]:
    """Each with the causes that it may mend. A loop's bad frames are no fault of its range."""
    from aval_continuity.mending.ranges import better_ranges, longer_range

    for seam, causes in (each for each in broken.items() if unit in each[0].units):
        if seam.kind == "loop" and not any(isinstance(f.remedy, ReplaceFrames) for f in causes):
            yield from ((ends, causes) for ends in better_ranges(project, unit, jobs))
        for finding in (finding for finding in causes if finding.unit == unit.id and not unit.loops):
            if isinstance(remedy := finding.remedy, AddFrames) and (
                ends := longer_range(project, seam, remedy, jobs)
            ):
                yield ends, (finding,)


def _ports(
    original: Project, project: Project, jobs: int, progress: "Progress | None"
) -> tuple[PortSuggestion, ...]:
    """`project` is `original` with the ranges that it should have."""
    from aval_continuity.mending.ranges import embedder, portal_gaps

    if not (ports := project.ports_in_use):
        return ()
    trial = check(_every_frame_a_portal(project), jobs=jobs, progress=progress)
    suggestions, embedded = [], embedder(project, jobs)
    for (name, port), edges in ports.items():
        unit = project.units[name]
        joins = [edge for edge in edges if not edge.is_cut]
        gaps = portal_gaps(unit, joins, embedded) if joins else None
        suggestions.append(_port(original, unit, port, edges, trial, gaps))
    return tuple(suggestions)


def _every_frame_a_portal(project: Project) -> Project:
    frames = {port: range(project.units[port[0]].length) for port in project.ports_in_use}
    if (
        sum(len(frames[port]) * len(edges) for port, edges in project.ports_in_use.items())
        > limits.SEAMS // 2
    ):
        raise UsageError(f"{project.path}: its bodies are too long to try each frame as a portal.")
    return with_portals(project, {port: tuple(every) for port, every in frames.items()})


def _port(
    original: Project,
    unit: Unit,
    port: str,
    edges: Sequence[Edge],
    trial: Report,
    gaps: Sequence[float] | None,
) -> PortSuggestion:
    by_id = {seam.id: seam for seam in trial.seams}
    leaving = [[by_id[f"{edge.id}:departure@{frame}"] for edge in edges] for frame in range(unit.length)]
    found = [
        {finding.code for seam in seams if seam.status == "review" for finding in seam.findings}
        for seams in leaving
    ]
    # What every frame has in common, such as the `jump` of any cut on a slow idle, no portal can mend.
    shared = set.intersection(*found).difference(_TIMING)
    candidates = [
        Candidate(
            frame,
            codes <= shared,
            round(max(map(_ratio, leaving[frame])), 3),
            tuple(sorted(codes)),
            gaps[frame] if gaps else None,
        )
        for frame, codes in enumerate(found)
    ]
    current = unit.ports[port]
    if gaps and all(found):  # between two actions no frame may be clean, and yet one far nearer than another
        ranking = sorted(candidates, key=lambda c: gaps[c.frame])
        best = ranking[0].frame
        chosen = {best if gaps[best] < _FAR_NEARER * gaps[frame] else frame for frame in current}
    else:
        ranking = sorted(
            candidates, key=lambda c: (not c.sound, len(set(c.findings) - {"jump"}), c.gap or 0, c.ratio)
        )
        # On a cut, a bare `jump` follows the speed of the stride, and is no sign of a bad portal.
        excused = shared | {"jump"} if all(edge.is_cut for edge in edges) else shared
        # Each unsound portal moves to the nearest sound frame, so that waits stay about as the author chose.
        unexplained = [c.frame for c in ranking if set(c.findings) <= {*shared, "jump"}]
        usable = [c.frame for c in ranking if c.sound] or unexplained
        chosen = {
            frame
            if found[frame] <= excused
            else min(usable or [frame], key=lambda other: unit.apart(frame, other))
            for frame in current
        }
    suggested = tuple(sorted(chosen if unit.loops else chosen | {unit.length - 1}))
    return PortSuggestion(
        unit=unit.id,
        port=port,
        edges=tuple(edge.id for edge in edges),
        current=original.units[unit.id].ports[port],
        suggested=suggested,
        max_wait_frames=unit.least_wait(suggested),
        ranking=tuple(ranking),
    )


def _ratio(seam: SeamResult) -> float:
    from aval_continuity.verdict.aval_rule import ratios

    assert seam.aval.metrics
    return max(ratios(seam.aval.metrics))
