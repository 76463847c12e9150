"""`mismatch`: something is broken, and no remedy that we can try mends it."""

from collections.abc import Mapping, Sequence

from aval_continuity.project import Project, Ring, Seam, Unit
from aval_continuity.remedies import Recut, SwapUnits
from aval_continuity.remedies.sentences import source_frames
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.cause import Cause
from aval_continuity.verdict.causes.estimates.bars import Bars, bars_at
from aval_continuity.verdict.causes.estimates.fades import fade_at
from aval_continuity.verdict.causes.estimates.symptoms import (
    TRANSPARENCY,
    flip_of,
    is_opaque,
    plainest,
    softer_side,
    unusual_region,
)
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.rings.detector import Arc, RingDetector
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.words import count, listing

_NAMES = {
    **dict.fromkeys(("position", "across", "down"), "position"),
    **dict.fromkeys(("red", "blue", "saturation", "blacks"), "colour"),
    **dict.fromkeys(("stride", "pace"), "motion"),
    "size": "size or outline",
    "lean": "how it leans",
    "edges": "soft edges",
    "layers": "its colours from head to foot",
    "order": "pose",
    "mirror": "the way it faces, which looks mirrored",
}


def at_step(here: StepContext, blamed: Unit, project: Project) -> Finding:
    if fade := fade_at(here):
        frames = source_frames(project, fade.unit, fade.frames.start, fade.frames.stop)
        fix = f"Export {frames} again without the fade. If it is meant, approve it."
        return CAUSE.finding(fade.sentence, fix, fade.unit.id, Size(len(fade.frames), "frames"))
    if bars := bars_at(here):
        return _of_bars(bars, project)
    seam, (symptom, ratio) = here.seam, plainest(here.window, here.step)
    message, size = f"The two sides do not meet {crossing(seam)}", None
    if (ratio := round(ratio, 1)) > 1:
        message, size = (
            f"{message}: the {symptom} changes {ratio:g}× as much as in any step nearby",
            Size(ratio, "ratio"),
        )
    if size and (soft := softer_side(here)):
        way = "sharper" if soft == seam.origin else "softer"
        message += (
            f". Frame {soft.index} of {soft.unit.id} has less detail, so the picture turns {way} at once"
        )
    fix = make_them_meet(seam, project)
    return CAUSE.finding(f"{message}.", fix, blamed.id, size, unusual_region(here.window, here.step))


def make_them_meet(seam: Seam, project: Project) -> str:
    origin, entry = (source_frames(project, p.unit, p.index, p.index + 1) for p in (seam.origin, seam.entry))
    return f"Look at {origin} and {entry}, and make them meet. If the jump is meant, approve it."


def is_bare(finding: Finding) -> bool:
    """Whether it says only what changes at a step, and how much."""
    return finding.code == CAUSE.code and bool(
        finding.region or (finding.size and finding.size.unit == "ratio")
    )


def of_unit(unit: Unit, joins: Sequence[StepContext], project: Project) -> Finding | None:
    """For one that is broken at all its `joins`, if something stands out at each."""
    if (bars := bars_at(joins[0])) and bars.unit is unit:
        return _of_bars(bars, project)
    symptoms, ratios = zip(*(plainest(here.window, here.step) for here in joins), strict=True)
    if (ratio := round(min(ratios), 1)) <= 1:
        return None
    symptom = symptoms[0] if len(set(symptoms)) == 1 else "picture"
    reason = f"the {symptom} changes at least {ratio:g}× as much there as in any step nearby"
    frames = source_frames(project, unit, 0, unit.length)
    fix = f"Check that {frames} are the right footage, made as the rest was."
    if (flips := set(map(flip_of, joins))) != {None} and len(flips) == 1:
        reason = f"it is {flips.pop()}"
    elif symptom == TRANSPARENCY:
        is_flat = is_opaque(joins[0].pair[joins[0].target.unit is unit])
        reason = (
            "it has no transparency, and they have" if is_flat else "it has transparency, and they have none"
        )
    elif (is_soft := {side and side.unit is unit for side in map(softer_side, joins)}) in ({True}, {False}):
        reason = f"it is {'softer' if True in is_soft else 'sharper'} than they are"
    message = f"{unit.id} meets none of the units that it is joined to: {reason}."
    region = unusual_region(joins[0].window, joins[0].step)
    return CAUSE.finding(
        message, f"{fix} If the jumps are meant, approve them.", unit.id, Size(ratio, "ratio"), region
    )


def _of_bars(bars: Bars, project: Project) -> Finding:
    message = f"{bars.unit.id} has {bars.words}, unlike what it is joined to."
    frames = source_frames(project, bars.unit, 0, bars.unit.length)
    fix = f"Export {frames} again so that the picture fills the canvas, or crop all the clips alike."
    return CAUSE.finding(message, fix, bars.unit.id, Size(bars.pixels, "pixels"))


def of_exchange(first: Unit, second: Unit, others: Sequence[Unit]) -> Finding:
    """They are joined to the `others`."""
    message = f"{first.id} and {second.id} are in each other's places: each fits where the other plays."
    fix = ""
    if len(others) == 2:  # the pictures cannot say which state is which
        fix = f"But if {others[0].id} shows what {others[1].id} should, exchange those two instead."
    return CAUSE.finding(message, fix, first.id, remedy=SwapUnits(unit=first.id, other=second.id))


def of_copy(copy: Unit, original: Unit, project: Project) -> Finding:
    message = f"{copy.id} shows the same footage as {original.id}, and so does not meet what it is joined to."
    fix = f"Check that {source_frames(project, copy, 0, copy.length)} are the right ones, or render its own."
    return CAUSE.finding(message, fix, copy.id)


def of_cuts(cuts: Recut) -> Finding:
    def slip(verb: str, by: int) -> str:
        return f"{verb} {count(abs(by), 'frame')} too {'early' if by > 0 else 'late'}"

    slips = listing([slip(verb, by) for verb, by in (("starts", cuts.start), ("ends", cuts.end)) if by])
    message = f"{cuts.unit} is cut from its take at the wrong place: it {slips}."
    size = Size(abs(cuts.start) + abs(cuts.end), "frames")
    return CAUSE.finding(message, "", cuts.unit, size, remedy=cuts)


def of_facings(alike: Sequence[tuple[Unit, Unit]]) -> Finding:
    """Each of some bodies, with that of another action which faces the same way."""
    examples = listing([f"{own.id} faces as {other.id} does" for own, other in alike[:2]])
    message = f"Two actions disagree on {len(alike)} facings, so the subject spins between them: {examples}."
    fix = "Check that both actions have their facings in the same order, from the same start."
    return CAUSE.finding(message, fix, alike[0][0].id)


def of_arc(ring: RingDetector, arc: Arc) -> Finding:
    bodies = [ring.clips[state].unit.id for state in arc.states]
    trait = _NAMES.get(arc.trait, arc.trait)
    message = f"{listing(bodies)} differ together from the rest of their ring, in {trait}."
    fix = "Check that all the facings were made with the same settings. If so, approve these cuts."
    return CAUSE.finding(message, fix, bodies[0])


def of_backdrop(ring: RingDetector, states: Sequence[int]) -> Finding:
    bodies = [ring.clips[state].unit.id for state in states]
    message = f"The backdrop of {listing(bodies)} is not that of the rest of the ring."
    return CAUSE.finding(
        message, "Render all the facings with the same backdrop, camera and exposure.", bodies[0]
    )


def of_sheet(ring: Ring, bodies: Sequence[Unit]) -> Finding:
    message = (
        f"The subject spins on the spot in each loop of ring {ring.id}, and does not turn from one to the "
        "next, as when a sheet's rows are taken for its columns."
    )
    fix = "Cut the sheet the other way: init has --by rows and --by columns. If it is meant, approve it."
    return CAUSE.finding(message, fix, bodies[0].id)


def of_copies(ring: RingDetector, copies: Mapping[int, int], project: Project) -> Finding:
    """Each state is given with its original. The pictures may not say which of the two that is."""
    own, others = ([ring.clips[state].unit for state in each] for each in (copies, copies.values()))
    names, originals = (listing([*{body.id: 0 for body in each}]) for each in (own, others))
    if own[1:]:
        message = f"{names} show the same facings as {originals}, and so do not fit the ring."
    elif own == others:
        message = f"Two states of the ring have the same body, {names}."
    else:
        message = f"{names} shows the same facing as {originals}, and so does not fit its place in the ring."
    copy, original = (source_frames(project, body, 0, body.length) for body in (own[0], others[0]))
    rest = ", and so for the rest" * bool(own[1:])
    fix = (
        f"Check whether {copy} or {original} show the wrong facing{rest}. "
        "A side that is made from the other must be mirrored. If the copy is meant, approve its cuts."
    )
    return CAUSE.finding(message, fix, own[0].id)


def of_state(ring: RingDetector, state: int, project: Project) -> Finding:
    body = ring.clips[state].unit
    measure = max(ring.oddness, key=lambda name: ring.oddness[name].strengths[state])
    measure = "mirror" if ring.strength_in(state, "mirror") >= 1 else measure  # which changes the rest too
    message = f"{body.id} does not fit its ring, above all in {_NAMES.get(measure, measure)}."
    if measure == "pace":
        amount = "more" if ring.oddness[measure].sizes[state] > 0 else "less"
        message = f"{body.id} moves far {amount} than the rest of its ring."
    frames = source_frames(project, body, 0, body.length)
    fix = f"Check that {frames} show the right facing, whole, and made as the others were."
    fix += " If so, approve its cuts."
    return CAUSE.finding(message, fix, body.id)


CAUSE = Cause("mismatch", "The two sides do not meet, and no smaller cause explains it.", harm=8)
