"""Seeded scenes of each kind, and what counts as a right answer."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from aval_continuity import Player, Report, load_project
from aval_continuity.operations.expand import expand
from benchmarks.takes import scenes
from benchmarks.takes.scenes import Random, Scene

KINDS = "effect", "dissolve", "film", "character"
_MOST = 0.8  # of a cycle
_SLACK = 0.1  # of the way between the two states, by which a loop may reach into a transition


def scenes_of(sheets: Path, films: Path, held_out: bool, number: int) -> Iterator[tuple[str, Scene, Random]]:
    """So many of each kind."""
    loops, shots = list(scenes.sprite_loops(sheets, held_out)), list(scenes.films(films, held_out).items())
    for seed in range(number):
        for position, kind in enumerate(KINDS):
            rng = np.random.default_rng([held_out, position, seed])
            (name, first), (_, second) = (loops[at] for at in rng.choice(len(loops), 2, replace=False))
            match kind:
                case "effect":
                    yield kind, scenes.effect(name, first(), rng), rng
                case "dissolve":
                    yield kind, scenes.dissolve(name, first(), second(), rng), rng
                case "film":
                    yield kind, scenes.film(*shots[seed % len(shots)], rng), rng
                case _:
                    yield kind, scenes.character(rng), rng


def is_right(found: Mapping[str, Sequence[int]], scene: Scene, levels: Sequence[float]) -> bool:
    """Whether each loop is most of a cycle or more, and lies in its own state; and the way out comes back.

    The last three tenths of an intro, which fades in, are as good as at rest.
    """
    if not {"rest", "enter", "active", "leave"} <= found.keys():
        return False
    rest, active = loops = [np.array(levels[slice(*found[role])]) for role in ("rest", "active")]
    cycles = zip(loops, scene.periods, scene.stills, strict=True)
    are_whole = all(is_still or len(loop) >= _MOST * period for loop, period, is_still in cycles)
    is_past_intro = found["rest"][0] >= 0.7 * list(levels).count(-1)
    back = [*levels, 0][found["leave"][1]]
    return bool(are_whole and is_past_intro and max(rest.max(), 1 - active.min(), back) <= _SLACK)


def plays(project: Path) -> bool:
    """Whether `expand` accepts it, and its bindings take a player to the other state and back."""
    loaded, player = load_project(project), Player(project)
    expand(loaded, loaded.content)
    bound = {binding["source"]: binding["event"] for binding in json.loads(loaded.content)["bindings"]}
    visited = []
    for source in ("engagement.on", "engagement.off"):
        player.send(bound.get(source, ""))
        visited.append(
            [player.tick() for _ in range(2 * sum(u.length for u in loaded.units.values()))][-1].state
        )
    return visited == ["hover", "idle"]


def faults(report: Report) -> int:
    """The loops, edges and units with a finding other than `pulse`, which is the codec's."""
    return len({s.edge or s.to.unit for s in report.seams if any(f.code != "pulse" for f in s.causes)})
