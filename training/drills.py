"""More examples of what scenes drawn at large teach too seldom. Add one where a verdict is wrong."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from training.art import graphics, scenes
from training.art.drawn import EASES, backdrop
from training.art.lights import with_lights
from training.art.loops import SMOOTH_EFFECTS, Footage, cycle_of, steps_of, varied
from training.art.scenes import Scene
from training.damage.faults import Fault
from training.damage.grammar import Harm, retiming, retouching, some_fault
from training.damage.operations import OPERATIONS, Stage
from training.damage.regions import within
from training.damage.retouches import retouch
from training.pictures import (
    Picture,
    Random,
    between,
    centred,
    mixed,
    on_a_wide_canvas,
    over,
    pick,
    recoloured,
    resized,
    subject_box,
    warped,
)

_SHORT = 24  # frames


class Drill(NamedTuple):
    scene: Scene
    harm: Harm
    lossiness: float = 1  # times the usual chance that it is encoded
    masking: float = 1  # as `visibility` takes it
    faults: int = 0  # that are drawn for it; if 0, by its size
    is_tried: bool = True  # so some runs are also measured as a trial would leave them


def some_drill(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """`footage` is a published loop."""
    drills = {
        _quick_bridge: 2.5,
        _brief_effect: 3,
        _eased_hover: 1.5,
        _steady_loop: 4.5,
        _still_figure: 5.5,
        _blinker: 1.2,
        _flickering_runner: 2,
        _marred: 11,
        _leaper: 1,
        _on_a_set: 4.5,
        _lit: 3.5,
    }
    return pick(rng, drills)(footage, rng, stranger)


def some_short_loop(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """These are drawn in great numbers, so they are spared most of what takes time."""
    drill = pick(rng, {_as_published: 8, _varied: 6.5, _marred: 3.5, _lit: 1.2, _motionless: 0.5})(
        footage, rng, stranger
    )
    return drill._replace(lossiness=0.5, is_tried=False)


def _as_published(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    if footage.length > _SHORT:
        return Drill(scenes.lone_loop(cycle_of(footage, rng, _SHORT)), some_fault)
    return Drill(scenes.lone_loop([footage.at(frame) for frame in range(footage.length)]), some_fault)


def _varied(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    longest = pick(rng, {12: 3, 16: 2, _SHORT: 1})
    frames = varied(cycle_of(footage, rng, longest), rng, stranger, longest)
    return Drill(scenes.lone_loop(frames), some_fault)


def _motionless(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A state that is one picture. A bad frame is all that happens in it."""
    names = {"exposure": 4, "erase": 2, "fill": 2, "tint": 1, "shift": 1, "blur": 1, "translucent": 0.5}
    return Drill(
        scenes.lone_loop([footage.at(0)] * int(rng.integers(4, 17))), retouching({"burst": 1}, names)
    )


def _quick_bridge(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A few frames carry a calm subject a long way, or to another colour. That is sound."""
    still = footage.at(0)
    side, size = 2 * int(rng.integers(24, 56)), rng.uniform(0.25, 0.8)
    card = np.zeros((side, side, 4), np.uint8)
    inner = resized(still, *[max(round(side * size), 4)] * 2)
    card[: len(inner), : len(inner)] = inner
    start, end = rng.uniform(0, side - len(inner), (2, 2))
    end = start + (end - start) * rng.choice([[0, 0], [1, 0], [1, 0], [0, 1], [1, 1]])
    tint = rng.uniform(0, 1.5, (3, 3)) * rng.choice([np.eye(3), np.full((3, 3), 0.5)])
    tint = tint if rng.random() < 0.6 or (start == end).all() else np.eye(3)
    sway, digits = rng.choice([0, 1, between(rng, 0.3, 2)]) * rng.permutation([0, 1]), rng.choice([0, 3])
    ease = EASES[pick(rng, {"linear": 4, "out": 2, "smooth": 1, "in": 0.5})]

    def at(amount: float, swing: float = 0) -> Picture:
        moved = warped(
            np.pad(card, ((1, 1), (1, 1), (0, 0))),
            shift=np.round(start + (end - start) * amount + sway * swing, digits),
        )
        return mixed(moved, recoloured(moved, tint), amount)

    swings, frames = np.sin(np.arange(8) * np.pi / 4).tolist(), int(rng.integers(2, 10))
    bridge = [at(ease((n + 1) / (frames + 1))) for n in range(frames)]
    units = {
        "a": [at(0, s) for s in swings],
        "there": bridge,
        "b": [at(1, s) for s in swings],
        "back": bridge[::-1],
    }
    return Drill(scenes.there_and_back(units), some_fault)


def _brief_effect(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Any effect may be the point of a hover, in any region, if it comes and goes by degrees."""
    cycle = cycle_of(footage if rng.random() < 0.5 else graphics.some_graphic(rng, stranger), rng, 16)
    cycle = cycle if rng.random() < 0.7 else cycle[:1] * 4
    stage = Stage(rng, subject_box(cycle), cycle[0], stranger)
    name = pick(
        rng,
        dict.fromkeys(("saturation", "contrast", "blur", "translucent", "fill", "bent"), 1) | SMOOTH_EFFECTS,
    )
    effect = within(OPERATIONS[name].make(stage), pick(rng, {"whole": 3, "glow": 1, "spot": 0.5}), stage)
    ease, frames = EASES[pick(rng, {"linear": 3, "smooth": 2, "out": 1.5})], int(rng.integers(3, 14))
    ends = rng.permutation([0, 1]).tolist()

    def at(tick: int, along: float) -> Picture:
        amount = ends[0] + (ends[1] - ends[0]) * along
        return effect(cycle[tick % len(cycle)], amount) if amount else cycle[tick % len(cycle)]

    back = len(cycle) - frames % len(cycle)
    back += len(cycle) * (back < 3)
    units = {
        "a": [at(n, 0) for n in range(len(cycle))],
        "there": [at(n, ease((n + 1) / (frames + 1))) for n in range(frames)],
        "b": [at(frames + n, 1) for n in range(len(cycle))],
        "back": [at(frames + n, 1 - ease((n + 1) / (back + 1))) for n in range(back)],
    }
    is_cut_short = frames >= 6 and back >= 6 and rng.random() < 0.7  # which is no change of colour or size
    return Drill(
        scenes.there_and_back(units), retiming("too short", "dropped") if is_cut_short else some_fault
    )


def _steady_loop(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Where every step is alike, as in a spinner, a slight fault of timing is plain."""
    for _ in range(6):
        frames = cycle_of(graphics.some_graphic(rng, stranger) if rng.random() < 0.6 else footage, rng, 24)
        steps = steps_of(frames)
        if len(frames) >= 8 and max(steps) < 1.35 * min(steps):
            break
    wanted = "too short", "dropped", "exchanged", "shuffled", "stale", "doubled", "halted", "part open"
    return Drill(scenes.lone_loop(frames), retiming(*wanted) if len(frames) >= 6 else some_fault)


def _still_figure(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Only a small part moves, so that a hop of one pixel shows, as does smoke that does not come round."""
    still, length = footage.at(0), int(rng.integers(4, 13))
    if rng.random() < 0.5:
        moving = graphics.cinemagraph(still, rng)
        frames = [moving.at(moving.length * n / length) for n in range(length)]
    else:
        y, x = np.indices(still.shape[:2]) / len(still) - rng.uniform(0.3, 0.7, (2, 1, 1))
        part = (np.hypot(x, y) < between(rng, 0.05, 0.2))[..., None]
        frames = [np.where(part, footage.at(footage.length * n // length), still) for n in range(length)]

    spans = {"stretch": 2, "burst": 1.3, "creep": 0.7}
    flaws = retouching(spans, {"shift": 3, "fill": 1.3, "erase": 0.5, "zoom": 0.5})
    hops = retouching(spans | {"creep": 0}, {"nudge": 1})
    harms = {flaws: 3.5, hops: 1.2, retiming("too short"): 1.3 * (length >= 6)}
    return Drill(scenes.lone_loop(frames), lambda *given: pick(rng, harms)(*given))


def _blinker(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A lamp or a sign is on and off by turns, in strict time, and nothing else moves. That is sound."""
    off = footage.at(0) if rng.random() < 0.6 else graphics.some_graphic(rng, stranger).at(0)
    stage = Stage(rng, subject_box([off]), off, stranger)
    effect = OPERATIONS[pick(rng, {"exposure": 2, "hue": 2, "tint": 1, "wash": 1, "channels": 1})].make(stage)
    on = within(effect, pick(rng, {"whole": 2, "glow": 1, "spot": 1}), stage)(off, 1)
    beat = [on] * int(rng.integers(2, 6)) + [off] * int(rng.integers(2, 14))
    first = int(rng.integers(len(beat)))
    return Drill(scenes.lone_loop((beat[first:] + beat[:first]) * int(rng.integers(2, 4))), some_fault)


def _flickering_runner(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Quick limbs change every pixel, but not the light."""
    spans, names = {"burst": 3.0, "creep": 1}, {"exposure": 4, "tint": 1, "contrast": 1, "translucent": 0.5}
    return Drill(scenes.lone_loop(cycle_of(footage, rng, 12)), retouching(spans, names))


def _marred(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """However quick its limbs, a figure does not lose a part, gain one or tear in two. The eye follows it."""
    overlays = {
        "spot": 4,
        "stray": 2,
        "lettering": 1.2,
        "caption": 1.2,
        "line": 0.5,
        "scatter": 0.6,
        "band": 0.4,
    }
    regions: dict[str, dict[str, float]] = {
        "erase": {"side": 3, "spot": 3, "band": 0.5, "scatter": 0.3},
        "fill": overlays,
        "shift": {"side": 2, "band": 1},
        "mirror": {"whole": 1},
    }
    names = {
        "erase": 5,
        "fill": 6,
        "shift": 1.5,
        "mirror": 1.2,
        "stranger": 0.5,
        "channels": 0.4,
        "noise": 0.4,
    }

    def harm(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        name, span = pick(rng, names), pick(rng, {"burst": 9, "stretch": 0.7, "creep": 0.7})
        region = pick(rng, regions.get(name, {"spot": 2, "side": 1}))
        return retouch(scene, "a", rng, stranger, held_out=False, span=span, name=name, region=region)

    moving = footage if rng.random() < 0.8 else graphics.some_graphic(rng, stranger)
    return Drill(scenes.lone_loop(cycle_of(moving, rng, pick(rng, {12: 2, 20: 1}))), harm, masking=0.6)


def _lit(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A lamp, a muzzle's flash, a glint or twinkles are sound."""
    cycle = cycle_of(footage, rng, 24)
    lit = with_lights(cycle, Stage(rng, subject_box(cycle), cycle[0], stranger))
    return Drill(scenes.lone_loop(lit), some_fault)


def _eased_hover(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A small figure moves on a large, still set, and its clips may be cut short."""
    moving = footage if footage.smooth else graphics.some_graphic(rng, stranger)
    setting, zoom, about = (
        resized(stranger, 128, 80),
        between(rng, 0.15, 0.6),
        rng.uniform(20, 70, 2).tolist(),
    )

    def at(time: float) -> Picture:
        return over(
            warped(np.pad(resized(moving.at(time), 126, 78), ((1, 1), (1, 1), (0, 0))), about, zoom=zoom),
            setting,
        )

    return Drill(
        scenes.hover_from_rest(Footage(at, moving.length, smooth=True), rng), retiming("rushed", "too short")
    )


def _leaper(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A small subject goes round so fast that no two frames overlap. The eye follows it all the same."""
    side, length = 2 * int(rng.integers(32, 60)), int(rng.integers(7, 22))
    size = round(side * rng.uniform(0.08, 0.25))
    radii, start = (side - size - 4) / 2 * rng.permutation([1, rng.choice([1, rng.random()])]), rng.random()
    is_still, frames = rng.random() < 0.5, []
    for n in range(length):
        card = centred(
            resized(footage.at(0 if is_still else footage.length * n // length), size, size), side, side
        )
        angle = 2 * np.pi * (start + n / length)
        frames.append(warped(card, shift=radii * (np.cos(angle), np.sin(angle))))
    cut = retiming("too short", "dropped")
    return Drill(scenes.lone_loop(frames), lambda *given: replace(cut(*given), symptom="leap"))


def _on_a_set(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """As most video is: a figure before scenery with detail of its own, which hides much of what it does."""
    cycle = on_a_wide_canvas(cycle_of(footage, rng, 24), rng, 2 * int(rng.integers(40, 66)), 0.5)
    ground = over(resized(stranger, *cycle[0].shape[1::-1]), backdrop(rng, cycle[0], stranger))
    has_camera = rng.random() < 0.35  # and then effects and damage reach the scenery too
    cycle = [over(frame, ground) for frame in cycle] if has_camera else cycle
    is_hover = len(cycle) <= 16 and rng.random() < 0.55
    scene = scenes.hover_in_motion(cycle, rng, stranger) if is_hover else scenes.lone_loop(cycle)
    drifts = retouching({"whole": 2 * is_hover, "creep": 1}, {"shift": 1, "zoom": 1, "exposure": 1})
    flaws = retouching({"burst": 1}, {"blur": 2, "exposure": 1, "blocks": 0.5})
    holds = retiming("end repeated", "frozen end", "frozen", "halted")
    harms = {some_fault: 3, drifts: 3, flaws: 1.5, holds: 2.5 * (len(cycle) >= 6 and not is_hover)}
    return Drill(
        scene if has_camera else replace(scene, ground=ground),
        lambda *given: pick(rng, harms)(*given),
        lossiness=2,
    )
