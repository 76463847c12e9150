"""Sound hovers, made of any art, for the benchmarks that spoil whole clips."""

import argparse
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from training.art import library, scenes
from training.art.loops import cycle_of, footage_of
from training.art.scenes import Scene
from training.encoding import Codec
from training.pictures import Random

_CODEC = Codec("libx264", {"crf": "17", "preset": "veryfast", "threads": "1"})


class SoundHover(NamedTuple):
    """`rng` is its own, for what is done to it next."""

    art: str
    scene: Scene
    rng: Random
    codec: Codec | None


def sound_hovers(options: argparse.Namespace, of_a_film: int, *, opaque: bool = True) -> Iterator[SoundHover]:
    """Fluid art eases into a rest at each join, and the rest plays on under an effect.

    Opaque ones are for H.264, and the others for PNG.
    """
    art = library.load(options.folders, options.part)
    art = [each for each in art if options.flawed or each.name not in library.FLAWED]
    chosen = [each for each in art if not each.is_film][:: options.every]
    chosen += [each for each in art if each.is_film] * of_a_film
    for number, artwork in enumerate(chosen):
        rng = np.random.default_rng([options.seed, zlib.crc32(artwork.name.encode()), number])
        stranger, footage = art[rng.integers(len(art))].takes[0][0], footage_of(artwork, rng)
        if footage.smooth:
            scene = scenes.hover_from_rest(footage, rng)
        else:
            scene = scenes.hover_in_motion(cycle_of(footage, rng, 16), rng, stranger)
        scene = scenes.staged(scene, rng, stranger, opaque=opaque).flattened()
        yield SoundHover(artwork.name, scene, rng, _CODEC if opaque else None)
