"""How far a project plays from the one that it should be."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aval_continuity import Project, load_project
from aval_continuity.media import source_reader
from aval_continuity.project import Unit

Frames = NDArray[np.float32]


def frames_of(project: Project, unit: Unit) -> Frames:
    """Premultiplied, in levels."""
    pictures = source_reader(project, unit.source).read(range(unit.start, unit.end))
    frames = np.array([p.load().rgba(project.width, project.height) for p in pictures], np.float32)
    frames[..., :3] *= frames[..., 3:] / 255
    return frames


def distance(path: Path, right: Path) -> float:
    """RMS, over two turns of each loop, so that a wrong length counts; and through each edge."""
    ours, theirs = load_project(path), load_project(right)
    if ours.rings:
        return _of_rings(ours, theirs)
    return float(
        np.sqrt(np.mean([_squared(*pair) for pair in zip(_plays(ours), _plays(theirs), strict=True)]))
    )


def _plays(project: Project) -> list[Frames]:
    frames = {name: frames_of(project, unit) for name, unit in project.units.items()}
    loops = [np.concatenate([frames[name]] * 2) for name, unit in project.units.items() if unit.loops]
    return loops + [
        np.concatenate([frames[edge.source.body.id][: edge.exits[-1] + 1], frames[edge.target.body.id]])
        for edge in sorted(project.edges, key=lambda edge: edge.id)
    ]


def _squared(a: Frames, b: Frames) -> float:
    """The shorter starts again."""
    return float(
        np.mean([np.square(a[n % len(a)] - b[n % len(b)]).mean() for n in range(max(len(a), len(b)))])
    )


def _of_rings(ours: Project, theirs: Project) -> float:
    """A ring may start anywhere, and go either way."""
    own, other = ([_until_it_leaves(p, p.states[s].body) for s in p.rings[0].states] for p in (ours, theirs))
    table = np.array([[_squared(a, b) for b in other] for a in own])
    states = np.arange(len(own))
    orders = ((way * states + first) % len(own) for first in states for way in (1, -1))
    return float(np.sqrt(min(table[states, order].mean() for order in orders)))


def _until_it_leaves(project: Project, body: Unit) -> Frames:
    """One turn, and a second as far as its portal, after which the next facing starts."""
    frames = frames_of(project, body)
    return np.concatenate([frames, frames[: body.ports["default"][-1] + 1]])
