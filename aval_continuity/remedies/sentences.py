"""What a person must do to apply a remedy: which file, which frames, and all that must follow."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from aval_continuity.project import Project, Unit
from aval_continuity.project.compiled.bundle import Encoding
from aval_continuity.project.editing import portals_after, trimmed, waits_too_short
from aval_continuity.project.misplaced import frames_to_move
from aval_continuity.project.schema import PngSource
from aval_continuity.remedies import kinds
from aval_continuity.remedies.kinds import Remedy
from aval_continuity.words import count, listing, spans

Edit = kinds.Trim | kinds.Recut | kinds.MovePortal

MAY_BE_THE_ENCODER = (
    " But not every encoding shows it, so compression may be the cause: "
    "first check the project with --compiled."
)
USUAL_MATTES = {(255, 255, 255): "white", (0, 255, 0): "green", (0, 0, 255): "blue", (255, 0, 255): "magenta"}
_VIDEO_RANGE = 255 / 219, -16 / 219  # the slope and lift that take limited range to full


def fix_for(remedy: Remedy, project: Project) -> str:
    if isinstance(remedy, kinds.Reorder):
        return _fix_for_order(remedy, project)
    unit = project.units[remedy.unit]
    match remedy:
        case kinds.Trim() | kinds.Recut() | kinds.MovePortal():
            return fix_for_edits([remedy], project)
        case kinds.DropFrames():
            frames = source_frames(project, unit, remedy.first, remedy.first + remedy.frames)
            return f"Remove {frames}. {_resize(project, unit, remedy.first, -remedy.frames)}"
        case kinds.ReplaceFrames():
            end = remedy.first + remedy.frames
            runs = [(remedy.first, min(end, unit.length)), *[(0, end - unit.length)] * (end > unit.length)]
            frames = listing([source_frames(project, unit, *run) for run in runs])
            return f"Render or export {frames} again.{_spare(project, unit, remedy)}"
        case kinds.SwapFrames():
            both = [source_frames(project, unit, at, at + 1) for at in (remedy.first, remedy.second)]
            return f"Exchange {listing(both)}."
        case kinds.SwapUnits(other=other):
            ours, theirs = (source_frames(project, u, 0, u.length) for u in (unit, project.units[other]))
            return f"Give {unit.id} {theirs}, and {other} {ours}."
        case kinds.OrderFrames(order=order):
            frames = source_frames(project, unit, 0, unit.length)
            return f"Put {frames} in this order, counting from 0: {', '.join(spans(order))}."
        case kinds.ReverseFrames():
            return f"Put {source_frames(project, unit, 0, unit.length)} in the reverse order."
        case kinds.AddFrames():
            side, frame = ("after", remedy.before - 1) if remedy.before else ("before", 0)
            amount = ("" if remedy.exact else "at least ") + count(remedy.frames, "missing frame")
            return (
                f"Export {amount} {side} {source_frames(project, unit, frame, frame + 1)}. "
                f"{_resize(project, unit, remedy.before, remedy.frames)}{_unplayed(project, unit, remedy)}"
            )
        case kinds.StartAt():
            return _start_at(project, unit, remedy)
        case kinds.Reencode():
            return (
                f"Export {source_frames(project, unit, 0, unit.length)} again at a higher quality, "
                "or without loss. If the noise is film grain, remove it, or make it loop. "
                "If you cannot, fix --blend fades one side's noise into the other's."
            )
    frames = source_frames(project, unit, *remedy.range)
    return instruction(remedy, "the subject of " * remedy.subject_only + frames)


def fix_for_encodings(encodings: Sequence[Encoding], *, certain: bool = True) -> str:
    """Unless it is `certain` that the encoder is at fault, the source may be."""
    names = [e.name + (f" (now {e.crf})" if e.crf is not None else "") for e in encodings]
    doubt = " If that does not help, the noise is in the source: check the project with --compiled."
    return f"Lower the crf of {listing(names)}, and compile again.{'' if certain else doubt}"


def fix_for_edits(edits: Sequence[Edit], project: Project) -> str:
    """For ranges and portals that depend on each other, which are one edit."""
    moves = [edit for edit in edits if isinstance(edit, kinds.MovePortal)]
    trims = [part for edit in edits for part in kinds.parts_of(edit) if isinstance(part, kinds.Trim)]
    settings: list[str] = []
    for name in dict.fromkeys(edit.unit for edit in (*moves, *trims)):
        unit, own = project.units[name], [move for move in reversed(moves) if move.unit == name]
        for port in {move.port for move in own}:
            unit = portals_after(unit, port, {move.portal: move.to for move in own if move.port == port})
        start, end = range_after(unit, trims)
        longer = trimmed(unit, unit.start, max(end, unit.end))  # a portal at a cut that moves on goes with it
        settings += _settings(project, trimmed(longer, start, end))
    is_one = not trims and len({(move.port, move.portal) for move in moves}) == 1
    lead = f"Move this portal to frame {moves[0].to}. " if is_one else ""
    return f"{lead}In {_home(project)}, set {listing(settings)}."


def renumbering(remedy: Remedy, project: Project, blamed: Iterable[str]) -> str:
    """A warning, if other fixes for the `blamed` units would be out of date once this one is made."""
    if not isinstance(remedy, kinds.DropFrames | kinds.AddFrames):
        return ""
    is_shared = any(project.units[name].source == project.units[remedy.unit].source for name in blamed)
    return " That renumbers frames, so check again before you make another fix to this source." * is_shared


def at_source_size(remedy: Remedy | None, project: Project, widths: Mapping[str, int]) -> str:
    """How a remedy's pixels convert, if its source is not of the canvas's size."""
    if project.encoding or not isinstance(remedy, kinds.Shift | kinds.Scale | kinds.Repaint):
        return ""
    times = widths.get(project.units[remedy.unit].source, project.width) / project.width
    return f" Places and moves are in canvas pixels: multiply them by {times:.3g} for this source." * (
        times != 1
    )


def range_after(unit: Unit, trims: Iterable[kinds.Trim]) -> tuple[int, int]:
    """Each end moves by the most that any of its own asks, leaving at least one frame."""
    own = [trim for trim in trims if trim.unit == unit.id]
    start = unit.start + max((trim.start for trim in own), key=abs, default=0)
    return start, max(unit.end + max((trim.end for trim in own), key=abs, default=0), start + 1)


def source_frames(project: Project, unit: Unit, first: int, end: int) -> str:
    """`frames 24 to 35 of walk.mov`, or the names of the files. A compiled file knows only its units."""
    source, numbers = project.sources[unit.source], (unit.start + first, unit.start + end - 1)
    if isinstance(source, PngSource):
        names = dict.fromkeys(source.file_name(number) for number in numbers)
        return f"{source.directory}/{' to '.join(names)}"
    span = f"frames {numbers[0]} to {numbers[1]}" if end - first > 1 else f"frame {numbers[0]}"
    if project.encoding:
        return f"{span} of unit {unit.id}"
    if source.timing.mode == "exact":
        return f"{span} of {source.path}"
    # The file may have another rate, and so other numbers.
    rate = float(project.frame_rate)
    times = " to ".join(f"{number / rate:.3f}" for number in dict.fromkeys(numbers))
    return f"{span} of {source.path} (at {rate:.5g} fps: {times} s)"


def way(x: float, y: float) -> str:
    """`9 pixels right and 4 pixels up`."""
    moves = (abs(x), "right" if x > 0 else "left"), (abs(y), "down" if y > 0 else "up")
    return listing([f"{count(pixels, 'pixel')} {direction}" for pixels, direction in moves if pixels])


def _home(project: Project) -> str:
    return "the project that this was compiled from" if project.encoding else project.path.name


def _settings(project: Project, unit: Unit) -> Iterator[str]:
    """Every value that must change for the project to have this unit, and still load."""
    old = project.units[unit.id]
    if (unit.start, unit.end) != (old.start, old.end):
        if project.encoding:  # where the unit lay in its source is not known
            moves = ("start", unit.start - old.start), ("end", unit.end - old.end)
            yield f"the range of {unit.id} to " + listing(
                [
                    f"{end} {count(abs(by), 'frame')} {'later' if by > 0 else 'earlier'}"
                    for end, by in moves
                    if by
                ]
            )
        else:
            yield f"the range of {unit.id} to [{unit.start}, {unit.end}]"
    for port, portals in unit.ports.items():
        if portals != old.ports[port]:
            yield f"the portalFrames of port {port} in {unit.id} to {list(portals)}"
    waits = {
        edge.start.declared_at: (f"ring {edge.ring}" if edge.derived else f"edge {edge.id}", least)
        for edge, least in waits_too_short(project, unit)
    }
    for owner, least in waits.values():
        yield f"the maxWaitFrames of {owner} to at least {least}"


def _resize(project: Project, unit: Unit, at: int, frames: int) -> str:
    """After frames are put into a source or taken out, every later number moves."""
    source = project.sources[unit.source]
    settings = list(_settings(project, trimmed(unit, unit.start, unit.end + frames, at)))
    if isinstance(source, PngSource):
        settings.append(f"the frameCount of source {source.id} to {source.frame_count + frames}")
    later = [u for u in project.units.values() if u.source == unit.source and u.start >= unit.end]
    sentence = "Number the files without a gap. " * isinstance(source, PngSource)
    sentence += f"Then in {_home(project)}, set {listing(settings)}"
    if project.encoding:
        sentence += "; and move the range of any unit that comes after it in its source"
    if later:
        names = listing([u.id for u in later]) if len(later) < 4 else f"the {len(later)} units after it"
        sentence += f"; and move the range of {names} {'on' if frames > 0 else 'back'} by {abs(frames)}"
    return f"{sentence}."


def _unplayed(project: Project, unit: Unit, remedy: kinds.AddFrames) -> str:
    """A range's end is often taken to be its last frame. A video's length is not known here."""
    if project.encoding or remedy.before not in (0, unit.length):
        return ""
    source = project.sources[unit.source]
    units = [other for other in project.units.values() if other.source == unit.source]
    length = source.frame_count if isinstance(source, PngSource) else max(other.end for other in units)
    gaps = (other.start - unit.end if remedy.before else unit.start - other.end for other in units)
    # The units of a take mostly abut, so an estimate is taken as far as the next.
    room = min((gap for gap in gaps if gap >= 0), default=0)
    frames = room if not remedy.exact and remedy.frames < room <= unit.length // 2 else remedy.frames
    start = unit.start if remedy.before else unit.start - frames
    end = start + unit.length + frames
    is_played = any(other is not unit and other.start < end and start < other.end for other in units)
    may_go_on = len(units) > 1 and not isinstance(source, PngSource)  # as a take often does
    if start < 0 or is_played or (end > length and not may_go_on):
        return ""
    reason = "if" if end > length else "since"
    return f" But first try the range [{start}, {end}], {reason} the source has unplayed frames there."


def _spare(project: Project, unit: Unit, remedy: kinds.ReplaceFrames) -> str:
    """At an end of a loop, a title card or a rest pose is hard to tell from a bad frame, unless by a ring."""
    is_at_an_end = (remedy.first == 0) != (remedy.first + remedy.frames == unit.length)
    if project.encoding or project.rings or not (unit.loops and is_at_an_end):
        return ""
    return " But if that is no part of the cycle, leave it out of the range."


def _start_at(project: Project, unit: Unit, remedy: kinds.StartAt) -> str:
    def first(frames: int) -> str:
        return source_frames(project, unit, frames % unit.length, frames % unit.length + 1)

    sentence = (
        f"Reorder {source_frames(project, unit, 0, unit.length)} so that the loop starts with what is now "
        f"{first(remedy.frames)}, and the frames before that go to its end."
    )
    if remedy.otherwise is not None:
        sentence += f" If the wrong foot then leads, start with {first(remedy.otherwise)} instead."
    return sentence


def _fix_for_order(remedy: kinds.Reorder, project: Project) -> str:
    if moves := frames_to_move(project, remedy.states):
        deeds = [f"{unit.id} the frames of {other.id}" for unit, other in moves.items()]
        return f"The states are listed as their names go round, so move the art: give {listing(deeds)}."
    states = ", ".join(f'"{state}"' for state in remedy.states)
    is_declared = not any(ring.written_out for ring in project.rings)
    home = _home(project) if is_declared or project.encoding else "the project that this was expanded from"
    return f"In {home}, set the states of ring {remedy.ring} to [{states}]."


def to_size(across: float, down: float) -> str:
    sides = {"width": f"{across:.1%}", "height": f"{down:.1%}"}
    if sides["width"] == sides["height"]:
        return f"to {down:.1%}"
    return "to " + listing([f"{size} in {side}" for side, size in sides.items() if size != f"{1:.1%}"])


def instruction(remedy: kinds.Retouch, frames: str) -> str:
    match remedy:
        case kinds.Shift():
            action = f"Move {frames} by {way(remedy.x, remedy.y)}"
        case kinds.Scale():
            x, y = remedy.anchor
            action = f"Scale {frames} {to_size(*remedy.movement(1)[0])} about the point ({x:g}, {y:g})"
            action += f", and then move them {way(remedy.x, remedy.y)}" * bool(remedy.x or remedy.y)
        case kinds.Grade() if remedy.is_hopeless:
            return f"Export {frames} again in colour: too little is left to bring back."
        case kinds.Grade():
            action = f"In {frames}, {_grading(remedy)}"
        case kinds.Repaint():
            x, y, width, height = remedy.region
            return (
                f"In {frames}, change the {width}×{height} pixels at ({x}, {y}) and their rim, so that they "
                "are the same on both sides of the seam."
            )
        case kinds.Unpremultiply(matte=matte) if any(matte):
            return f"Export {frames} again with straight (unmatted) alpha, not matted with a colour."
        case _:
            return f"Export {frames} again with straight (unmatted) alpha, not premultiplied."
    ends = ("first", "last") if remedy.ramp == "end" else ("last", "first")
    ramp = f", by degrees: not at all in the {ends[0]} frame, and fully in the {ends[1]}"
    return f"{action}{ramp if remedy.ramp else ''}."


def matte_name(remedy: kinds.Unpremultiply) -> str:
    return USUAL_MATTES.get(remedy.matte, "#{:02x}{:02x}{:02x}".format(*remedy.matte))


def is_video_range(remedy: kinds.Grade) -> bool:
    """Whether this grade is the one that mends limited-range video that was read as full range."""
    slope, lift = remedy.gains[1] ** (1 / 2.2), remedy.lift
    is_neutral = max(remedy.gains) < 1.05 * min(remedy.gains) and abs(remedy.hue) < 5
    return is_neutral and abs(slope - _VIDEO_RANGE[0]) < 0.035 and abs(lift - _VIDEO_RANGE[1]) < 0.025


def _grading(remedy: kinds.Grade) -> str:
    if is_video_range(remedy):
        return "stretch the levels from 16-235 to 0-255, or export with the range tagged as it is encoded"
    if remedy.matrix:
        return f"have the video read as {remedy.matrix}: tag it so, or export again as the other clips were"
    stops = [math.log2(gain) for gain in remedy.gains]
    steps = [f"raise the sRGB values, from 0 to 1, to the power {remedy.gamma:g}"] * (remedy.gamma != 1)
    if remedy.lift:
        slopes = [f"{gain ** (1 / 2.2):.3f}" for gain in remedy.gains]
        what = f"by {slopes[0]}" if len(set(slopes)) == 1 else f"of red, green and blue by {listing(slopes)}"
        steps.append(f"multiply the sRGB levels {what}, and add {255 * remedy.lift:+.0f}")
    elif len(set(stops)) > 1:
        steps.append(
            "change the exposure of red, green and blue by {:+.2f}, {:+.2f} and {:+.2f} stops".format(*stops)
        )
    elif stops[0]:
        steps.append(f"change the exposure by {stops[0]:+.2f} stops")
    steps += [f"set the saturation to {remedy.saturation:.0%}"] * (round(remedy.saturation, 2) != 1)
    steps += [f"turn the hue by {remedy.hue:+.0f}°"] * bool(remedy.hue)
    return "; then ".join(steps)
