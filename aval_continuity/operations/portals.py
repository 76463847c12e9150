"""Make every sound exit a portal, so that a project answers soon."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from aval_continuity.features.exits import exit_gaps, likely_exits
from aval_continuity.features.images import Image
from aval_continuity.operations.rechecking import Checker
from aval_continuity.project import Edge, Project, Unit
from aval_continuity.project.editing import with_portals, with_waits
from aval_continuity.results import Code, Report, SeamResult
from aval_continuity.thresholds import Threshold

PortKey = tuple[str, str]  # a unit's id, and its port's
Embedded = Callable[[Unit], Image]  # gives the embeddings of a unit's frames

_AS_GOOD = Threshold(0.1, "of the body's ordinary step, by which two gaps may differ and be alike")


def with_sound_exits(
    project: Project, ports: Collection[PortKey], embedded: Embedded, checked: Checker, *, keep: bool = False
) -> Project:
    """Each of these ports gets the frames that lead on as well as any, and have no finding.

    With `keep`, it loses none that it has. Otherwise, where every exit has a finding, the fault lies in what
    follows. The port then gets its last frame, unless the best exit and those like it show less harm.
    """
    users = {port: edges for port, edges in project.ports_in_use.items() if port in ports}
    gaps = {port: _gaps(edges, embedded) for port, edges in users.items()}
    kept = {port: _required(project.units[port[0]], port[1], keep) for port in users}
    exits = {port: likely_exits(gaps[port]) for port in users}
    untried = {port: {len(gaps[port]) - 1} - {*exits[port]} for port in users}
    while True:  # what a seam is blamed for may depend on the others, so the choice is checked until it holds
        trial = with_portals(project, {port: tuple(sorted({*exits[port], *kept[port]})) for port in users})
        found = {port: _codes(checked(trial), users[port], exits[port]) for port in users}
        chosen = {
            port: _sound(found[port], len(gaps[port]) - 1) or ([] if keep else _best(found[port], gaps[port]))
            for port in users
        }
        for port, codes in found.items():
            # A fault in what follows adds to every gap, and may hide that the last frame is the one to leave.
            if not keep and untried[port] and not _sound(codes, len(gaps[port]) - 1):
                chosen[port] = [*exits[port], untried[port].pop()]
        if chosen == exits:
            break
        exits = chosen
    # Beside a faulty clip the nearest exit may be so by chance, and would make the fault look like another.
    lasts = {port: len(gaps[port]) - 1 for port in users}
    own = {p: (last,) for p, last in lasts.items() if last not in exits[p] and not _sound(found[p], last)}
    if keep or not own:
        return trial
    return min(with_portals(trial, own), trial, key=lambda way: _harm(checked(way)))


def with_least_waits(project: Project, ports: Collection[PortKey], allowed: int = 0) -> Project:
    """Their edges' `maxWaitFrames` is what their portals need, or what is `allowed` if that is more."""
    edges = [edge for port, users in project.ports_in_use.items() if port in ports for edge in users]
    return with_waits(project, {e.id: max(e.source.body.least_wait(e.exits), allowed) for e in edges})


def broken_seams(report: Report) -> list[SeamResult]:
    """Those that other cuts might mend. Noise that is renewed is renewed wherever they are."""
    return [s for s in report.seams if s.status == "review" and any(f.code != "pulse" for f in s.causes)]


def mistakes(report: Report, seams: Iterable[SeamResult]) -> int:
    """How many lie behind these seams. A clip that is too large is one, however many joins show it."""
    ids = {seam.id for seam in seams}
    return sum(not ids.isdisjoint(problem.seams) for problem in report.problems)


def _harm(report: Report) -> int:
    return sum(problem.finding.harm for problem in report.problems)


def _required(body: Unit, port: str, keep: bool) -> Iterable[int]:
    return body.ports[port] if keep else () if body.loops else (body.length - 1,)


def _gaps(edges: Sequence[Edge], embedded: Embedded) -> Image:
    """The worst over the edges that share a port."""
    body, gaps = edges[0].source.body, []
    for edge in edges:
        pivot = edge.transition
        following = pivot.unit if pivot else edge.target.body
        way = -1 if pivot and pivot.direction == "reverse" else 1
        own = exit_gaps(embedded(body), body.loops, embedded(following)[::way])
        if way == 1 and (following.source, following.start) == (body.source, body.end):
            own[-1] = own.min()  # the footage has this very step, so no exit is truer
        gaps.append(own)
    return np.asarray(np.max(gaps, axis=0))


def _codes(report: Report, edges: Sequence[Edge], frames: Sequence[int]) -> dict[int, set[Code]]:
    seams = {seam.id: seam for seam in report.seams if seam.status == "review"}
    return {
        frame: {
            finding.code
            for edge in edges
            if (seam := seams.get(f"{edge.id}:departure@{frame}"))
            for finding in seam.causes
        }
        for frame in frames
    }


def _sound(found: Mapping[int, set[Code]], last: int) -> list[int]:
    """The last frame is the artist's own exit, and is not given up for the sake of its noise."""
    return [frame for frame, codes in found.items() if not codes or (frame == last and codes == {"pulse"})]


def _best(found: Mapping[int, set[Code]], gaps: Image) -> list[int]:
    """The last frame is where an artist leaves from, so it wins a tie. A still rest gets that one alone."""
    alike = [frame for frame in found if gaps[frame] <= gaps[next(iter(found))] + _AS_GOOD]
    best = len(gaps) - 1 if len(gaps) - 1 in alike else alike[0]
    if "mismatch" in found[best]:  # what follows meets no frame, so others are as near only by chance
        return [best]
    apart = [frame for frame in alike if not {(frame + 1) % len(gaps), (frame - 1) % len(gaps)} & {*alike}]
    return [frame for frame in alike if frame == best or (frame in apart and found[frame] == found[best])]
