"""What the review page needs to show a seam with its remedies applied."""

from collections.abc import Iterator, Mapping, Sequence

from aval_continuity import remedies
from aval_continuity.project import Point, Project, Seam
from aval_continuity.project.seams import FrameKey
from aval_continuity.remedies import Remedy
from aval_continuity.remedies.playback import Played, played_across
from aval_continuity.results import Finding
from aval_continuity.results.examination import Mended, MendedFrame


def mended_frames(
    project: Project, seam: Seam, origin: Point, findings: Sequence[Finding]
) -> Iterator[FrameKey]:
    """The frames that `mended` needs pictures of."""
    applied = _remedies(findings)
    for side in (applied and played_across(project, seam, origin, applied)) or ():
        yield from (point.key for played in side for point in (played.point, played.towards) if point)


def mended(
    project: Project,
    seam: Seam,
    origin: Point,
    findings: Sequence[Finding],
    positions: Mapping[FrameKey, int],
) -> Mended | None:
    """None if no finding has a remedy that can be shown."""
    applied = _remedies(findings)
    if not applied or not (sides := played_across(project, seam, origin, applied)):
        return None
    retouches = tuple(remedy for remedy in applied if isinstance(remedy, remedies.Retouch))

    def frame(played: Played) -> MendedFrame:
        unit, index = played.point.unit, played.point.index
        return MendedFrame(
            picture=positions[played.point.key],
            name="a stand-in for a frame to be made" if played.towards else f"{unit.id}, frame {index}",
            towards=positions[played.towards.key] if played.towards else None,
            mix=played.mix,
            shares=tuple(remedy.share(index) * (remedy.unit == unit.id) for remedy in retouches),
        )

    return Mended(tuple(frame(played) for side in sides for played in side), len(sides[0]), retouches)


def _remedies(findings: Sequence[Finding]) -> list[Remedy]:
    """No picture that we hold shows what another encoding would look like."""
    found = dict.fromkeys(finding.remedy for finding in findings)
    return [remedy for remedy in found if remedy and not isinstance(remedy, remedies.Reencode)]
