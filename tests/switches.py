"""A dial that turns while it moves and warms: art for a hover whose right answer is plain."""

from itertools import accumulate, pairwise

import numpy as np

from aval_continuity import Player, load_project
from fixtures.character.media import write_h264
from tests.deliveries import write_clip

USUAL = {"rest": "idle", "enter": "hover-in", "active": "hover-loop", "leave": "hover-out"}
CYCLE = 8


def dial(level, phase, side=48, light=1.0):
    y, x = np.mgrid[:side, :side] * 48 / side
    angle, centre = 2 * np.pi * phase, (17 + 14 * level, 24)
    face = np.clip(12 - np.hypot(x - centre[0], y - centre[1]), 0, 1)[..., None]
    hand = np.hypot(x - centre[0] - 6 * np.cos(angle), y - centre[1] - 6 * np.sin(angle))
    hand = np.clip((5 - hand) / 2, 0, 1)[..., None]
    colour = np.array([60 + 170 * level, 110, 220 - 170 * level]) * (1 - hand) + 255 * hand
    return np.dstack([light * (face * colour + (1 - face) * 30), np.full((side, side), 255)]).astype(np.uint8)


def parts(cycles=(2, 2), way=16, intro=0, cycle=CYCLE, side=48):
    """The frames of each role. The hand turns at one speed throughout."""
    ease = (1 - np.cos(np.pi * np.arange(way) / way)) / 2
    levels = {
        "rest": [0] * cycles[0] * cycle,
        "enter": ease,
        "active": [1] * cycles[1] * cycle,
        "leave": 1 - ease,
    }
    fade = [dial(0, (n - intro) / cycle, side, np.sin(np.pi / 2 * n / intro)) for n in range(intro)]
    frames = {role: [dial(v, n / cycle, side) for n, v in enumerate(own)] for role, own in levels.items()}
    return {"intro": fade} | frames if intro else frames


def write_clips(folder, names=USUAL, art=None, **options):
    art = art or parts()
    for role, name in names.items():
        write_clip(folder / f"{name}.mov", art[role], **{"rate": 24, **options})
    return folder


def write_take(path, art, lossy=False):
    """Also returns the range of each role."""
    frames = [frame for own in art.values() for frame in own]
    ranges = dict(zip(art, pairwise(accumulate(map(len, art.values()), initial=0)), strict=True))
    return write_h264(path, [f[..., :3] for f in frames], 12) if lossy else write_clip(
        path, frames, 24
    ), ranges


def visits(project, *events, ticks=120):
    """The states shown, with each event sent once the one before has had so many ticks."""
    player, states = Player(project), []
    for event in events:
        assert player.send(event)
        states += [player.tick().state for _ in range(ticks)]
    return [state for at, state in enumerate(states) if states[at - 1 : at] != [state]]


def portals(project, unit):
    return load_project(project).units[unit].ports["default"]
