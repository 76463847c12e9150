"""Draw scenes from all the art, with every team heard, and turn them into examples."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from training.art import graphics, scenes
from training.art.library import Artwork
from training.art.loops import Footage, footage_of, padded, through_a_fade
from training.art.scenes import Scene
from training.art.styles import exported_apart, restyled, shrunk, with_noise
from training.clips import some_clip
from training.damage.grammar import some_fault
from training.drills import Drill, some_drill, some_short_loop
from training.encoding import some_codec
from training.examples import Delivery, Example, examples_of
from training.hovers import some_hover
from training.joins import some_join
from training.pictures import Picture, Random, between, pick
from training.pivots import some_pivot
from training.shots import some_shot
from training.spans import some_span

_SOURCES = {"published": 31, "made": 27, "graphics": 20, "film": 13, "cinemagraph": 9}
_LONGEST = {"12": 3, "16": 3, "24": 2.5, "40": 1.3, "64": 0.5, "200": 0.25}  # frames in a loop that is made
_OPAQUE, _LOSSY, _NOISY, _APART = 0.5, 0.3, 0.08, 0.15  # of the scenes
_OURS, _SMALL = 0.2, (44, 110)  # of the short loops, that are graphics of our own; and the pixels of a side
_FILMED = 0.55  # of the long clips
_SCENIC = 0.5  # of the other pictures, which backdrops are made of, that are from film
_FROM_REST = {"cinemagraph": 0.25, "graphics": 0.06}  # more hovers like those that AVAL is mostly used for


class Drawn(NamedTuple):
    """`team` is empty for art that is ours alone."""

    team: str
    name: str
    source: str
    examples: list[Example]


class _Pool:
    """A team is drawn as often as the root of its size, and a long loop less often than a short one."""

    def __init__(self, art: Sequence[Artwork]) -> None:
        sizes = Counter(artwork.team for artwork in art)
        weights = np.array(
            [
                (sizes[each.team] * (1 if each.is_film else max(len(each.takes[0]), 16))) ** -0.5
                for each in art
            ]
        )
        weights *= [len(each.takes[0]) ** 0.5 if each.is_film else len(each.takes) ** 0.25 for each in art]
        self.art, self._chances = art, weights / weights.sum()

    def one(self, rng: Random) -> Artwork:
        return self.art[rng.choice(len(self.art), p=self._chances)]


class Sampler:
    def __init__(self, art: Sequence[Artwork], seed: int) -> None:
        self._seed = seed
        self._loops, self._films = (_Pool([a for a in art if a.is_film == film]) for film in (False, True))

    def drawn(self, number: int) -> Drawn:
        rng = np.random.default_rng([self._seed, number])
        source = pick(rng, _SOURCES | ({} if self._films.art else {"film": 0}))
        is_film = source == "film" or (source == "cinemagraph" and rng.random() < 0.6)
        artwork, stranger = self._one(rng, is_film), self._stranger(rng)
        return self._measured(
            artwork, source, Drill(_scene(artwork, source, rng, stranger), some_fault), rng, stranger
        )

    def drilled(self, number: int) -> Drawn:
        return self._of_kind("drill", (number, 1), some_drill)

    def short_loop(self, number: int) -> Drawn:
        """Most mistakes are made on these, and a small one costs a third of what another scene does."""
        rng = np.random.default_rng([self._seed, number, 2])
        artwork, stranger = self._loops.one(rng), self._stranger(rng)
        is_ours = rng.random() < _OURS
        footage = graphics.some_graphic(rng, _still(artwork, rng)) if is_ours else footage_of(artwork, rng)
        drill = some_short_loop(restyled(shrunk(footage, between(rng, *_SMALL)), rng), rng, stranger)
        drawn = self._measured(artwork, "short", drill, rng, stranger)
        return drawn._replace(team="") if is_ours else drawn

    def long_clip(self, number: int) -> Drawn:
        return self._of_kind("clip", (number, 3), some_clip, filmed=_FILMED)

    def fluid_hover(self, number: int) -> Drawn:
        return self._of_kind("hover", (number, 4), some_hover, small=True)

    def pivot(self, number: int) -> Drawn:
        return self._of_kind("pivot", (number, 5), some_pivot, filmed=_FILMED, small=True)

    def join(self, number: int) -> Drawn:
        return self._of_kind("join", (number, 6), some_join, filmed=_FILMED / 2)

    def span(self, number: int) -> Drawn:
        return self._of_kind("span", (number, 7), some_span, small=True)

    def shot(self, number: int) -> Drawn:
        return self._of_kind("shot", (number, 8), some_shot, filmed=_FILMED)

    def _of_kind(
        self,
        source: str,
        seeds: tuple[int, int],
        make: Callable[[Footage, Random, Picture], Drill],
        *,
        filmed: float = 0,
        small: bool = False,
    ) -> Drawn:
        """`filmed` is the share of these that are made from film."""
        rng = np.random.default_rng([self._seed, *seeds])
        artwork, stranger = self._one(rng, filmed > 0 and rng.random() < filmed), self._stranger(rng)
        footage = footage_of(artwork, rng)
        footage = restyled(shrunk(footage, _SMALL[1]) if small else footage, rng)
        return self._measured(artwork, source, make(footage, rng, stranger), rng, stranger)

    def _one(self, rng: Random, is_film: bool) -> Artwork:
        return (self._films if is_film and self._films.art else self._loops).one(rng)

    def _stranger(self, rng: Random) -> Picture:
        return _still(self._one(rng, rng.random() < _SCENIC), rng)

    def _measured(self, artwork: Artwork, source: str, drill: Drill, rng: Random, stranger: Picture) -> Drawn:
        scene = drill.scene
        medium = rng.random()
        scene = scenes.staged(scene, rng, stranger, opaque=medium < _OPAQUE)
        scene = with_noise(scene.flattened(), rng) if rng.random() < _NOISY else scene
        scene = exported_apart(scene.flattened(), rng) if scene.joins and rng.random() < _APART else scene
        delivery = Delivery(some_codec(rng) if medium < _LOSSY * drill.lossiness else None)
        faults = drill.faults or (3 if scene.joins else 1 if len(scene.units["a"]) > 40 else 2)
        examples = list(examples_of(drill._replace(scene=scene), delivery, rng, stranger, faults))
        return Drawn("" if source == "graphics" else artwork.team, artwork.name, source, examples)


def _still(artwork: Artwork, rng: Random) -> Picture:
    take = artwork.takes[rng.integers(len(artwork.takes))]
    return take[int(rng.integers(len(take)))]


def _scene(artwork: Artwork, source: str, rng: Random, stranger: Picture) -> Scene:
    if source == "graphics":
        footage = graphics.some_graphic(rng, _still(artwork, rng))
    elif source == "cinemagraph":
        footage = graphics.cinemagraph(padded([_still(artwork, rng)], 0.15)[0], rng)
    else:
        footage = footage_of(artwork, rng)
    footage = restyled(footage, rng)
    if source == "published" or (source == "graphics" and footage.length <= 36 and rng.random() < 0.3):
        return scenes.lone_loop([footage.at(frame) for frame in range(footage.length)])
    if rng.random() < _FROM_REST.get(source, 0):
        return scenes.hover_from_rest(footage, rng)
    if source == "made" and rng.random() < 0.04:
        return scenes.lone_loop([footage.at(footage.length * third // 3) for third in range(3)])
    if source == "film" and rng.random() < 0.06:
        return scenes.lone_loop(through_a_fade(footage, rng))
    return scenes.some_scene(footage, rng, stranger, int(pick(rng, _LONGEST)))
