"""Each remedy as an edit of a project's copy. Where there are several ways, the likeliest comes first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from aval_continuity import remedies
from aval_continuity.media.convert import Original
from aval_continuity.mending.morph import morph
from aval_continuity.mending.rebuild import rebuilds
from aval_continuity.mending.reel import Reel, Take, reel_of
from aval_continuity.mending.retouch import retouched
from aval_continuity.project import Project, Unit
from aval_continuity.project.editing import portals_after, trimmed, with_footage, with_order, with_units
from aval_continuity.remedies import deeds
from aval_continuity.results import Finding
from aval_continuity.words import count

_MOST_ADDED = 2  # frames that flow may invent


class Edit(NamedTuple):
    """The project afterwards. `invented` and `cropped` are sentences, or empty."""

    project: Project
    done: str
    invented: str = ""
    cropped: str = ""


def edits_for(project: Project, finding: Finding) -> Iterator[Edit]:
    """New frames are written beside the project as each way is taken."""
    match remedy := finding.remedy:
        case None | remedies.Repaint() | remedies.Reencode() | remedies.Grade(is_hopeless=True):
            return
        case remedies.Reorder():
            yield Edit(with_order(project, remedy.ring, remedy.states), deeds.reordered(remedy))
        case remedies.Trim():
            unit = project.units[remedy.unit]
            yield with_range(project, unit, unit.start + remedy.start, unit.end + remedy.end)
        case remedies.MovePortal():
            unit = portals_after(project.units[remedy.unit], remedy.port, {remedy.portal: remedy.to})
            yield Edit(with_units(project, [unit]), deeds.portal_moved(remedy))
        case _:
            with reel_of(project, project.units[remedy.unit]) as reel:
                yield from _recuts(reel, finding)


def with_range(project: Project, unit: Unit, start: int, end: int) -> Edit:
    done = f"Changed the range of {unit.id} from [{unit.start}, {unit.end}] to [{start}, {end}]."
    return Edit(with_units(project, [trimmed(unit, start, end)]), done)


def held(project: Project, unit: Unit) -> Edit:
    """A unit of one frame, with that frame twice."""
    with reel_of(project, unit) as reel:
        longer = trimmed(unit, unit.start, unit.end + 1, 1)
        return Edit(_saved(reel, [0, 0], longer), f"Held the one frame of {unit.id} for two.")


def _recuts(reel: Reel, finding: Finding) -> Iterator[Edit]:
    unit = reel.unit
    frames: list[Take] = list(range(unit.length))
    match remedy := finding.remedy:
        case remedies.DropFrames(first=first, frames=number):
            takes = frames[:first] + frames[first + number :]
            done = f"Dropped {deeds.frames_of(unit, first, number)}."
            yield Edit(_saved(reel, takes, trimmed(unit, unit.start, unit.end - number, first)), done)
        case remedies.SwapFrames():
            done = f"Exchanged frames {remedy.first} and {remedy.second} of {unit.id}."
            yield Edit(_saved(reel, [remedy.shown_at(frame) for frame in range(unit.length)]), done)
        case remedies.ReverseFrames():
            yield Edit(_saved(reel, frames[::-1]), f"Reversed the frames of {unit.id}.")
        case remedies.ReplaceFrames(first=first, frames=number):
            subject = deeds.frames_of(unit, first, number)
            for takes_at, how, invented in rebuilds(reel, first, number, finding.region):
                project = _saved(reel, [takes_at.get(frame, frame) for frame in range(unit.length)])
                yield Edit(project, f"Replaced {subject}: {how}.", subject * invented)
        case remedies.AddFrames(before=before, frames=number, exact=True):
            if number <= _MOST_ADDED and (unit.loops or 0 < before < unit.length):
                ends = reel[(before - 1) % unit.length], reel[before % unit.length]
                frames[before:before] = [partial(morph, *ends, (n + 1) / (number + 1)) for n in range(number)]
                subject = deeds.frames_of(
                    longer := trimmed(unit, unit.start, unit.end + number, before), before, number
                )
                yield Edit(_saved(reel, frames, longer), f"Added {subject}, by optical flow.", subject)
        case remedies.StartAt():
            yield from _restarted(reel, remedy)
        case remedies.Retouch():
            yield _retouched(reel, remedy)


def _saved(reel: Reel, takes: Sequence[Take], unit: Unit | None = None) -> Project:
    """`unit` has the portals that go with the new frames."""
    return with_footage(reel.project, unit or reel.unit, reel.save(takes))


def _restarted(reel: Reel, remedy: remedies.StartAt) -> Iterator[Edit]:
    """A ring's portals are in step with it, and keep their numbers. Others keep their pictures."""
    unit, start = reel.unit, remedy.frames % reel.unit.length
    source = reel.save([*range(start, unit.length), *range(start)])
    of_ring = {e.start.source_port for e in reel.project.edges if e.ring and e.source.body == unit}
    for kept in (of_ring, set()):
        ports = {
            port: portals
            if port in kept
            else tuple(sorted((frame - start) % unit.length for frame in portals))
            for port, portals in unit.ports.items()
        }
        yield Edit(
            with_footage(reel.project, replace(unit, ports=ports), source), deeds.restarted(remedy, unit)
        )


def _retouched(reel: Reel, remedy: remedies.Retouch) -> Edit:
    unit, overhangs = reel.unit, [0.0]

    def take(frame: int) -> Original:
        backdrop = reel.backdrop if remedy.subject_only else None
        pixels, overhang = retouched(reel[frame], remedy, remedy.share(frame), reel.project.width, backdrop)
        overhangs.append(overhang)
        return pixels

    project = _saved(reel, [partial(take, f) if remedy.share(f) else f for f in range(unit.length)])
    cropped = ""
    if lost := round(max(overhangs)):
        cropped = f"Up to {count(lost, 'pixel')} of {unit.id} went off the canvas."
        cropped += " The far edge was filled by repeating it." * bool(reel[0][..., 3].min())
    return Edit(project, deeds.retouched(remedy, unit), cropped=cropped)


def blends(project: Project, unit: Unit, frames: int) -> Iterator[Edit]:
    """The loop's last frames dissolve into what leads into its first, so that frame 0 is kept if it can be.

    That is the source's own lead-in, if any; or frame 0 itself; or the loop's opening, which is then cut.
    """
    if 2 * frames > unit.length:
        return
    others = (other for other in project.units.values() if other.source == unit.source and other is not unit)
    has_lead_in = unit.start >= frames and not any(
        o.start < unit.start and o.end > unit.start - frames for o in others
    )
    first = unit.length - frames
    with reel_of(project, unit, frames * has_lead_in) as reel:

        def take(at: int, target: int) -> Original:
            return morph(reel[first + at], reel[target], (at + 1) / (frames + 1))

        ways = [(0, range(-frames, 0))] * has_lead_in
        for cut, targets in (*ways, (0, [0] * frames), (frames, range(frames))):
            takes: list[Take] = [*range(cut, first), *(partial(take, *pair) for pair in enumerate(targets))]
            done = f"Dissolved the last {count(frames, 'frame')} of {unit.id} into its start"
            done += f", which is now {count(cut, 'frame')} later." if cut else "."
            after = trimmed(unit, unit.start + cut, unit.end)
            yield Edit(_saved(reel, takes, after), done, deeds.frames_of(after, first - cut, frames))
