"""Fluid loops of which a part was rendered again, a little out of place or of another size."""

from training.art import graphics, scenes
from training.art.loops import FLUID, Footage
from training.art.scenes import Scene
from training.damage.faults import Fault
from training.damage.retouches import retouch
from training.drills import Drill
from training.pictures import Picture, Random, pick

_FOLLOWING = 0.3  # as `visibility` takes its masking: where motion is smooth, the eye sees its centre hop
_LONGEST = 36  # frames


def some_span(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """`footage` is a published loop."""
    if not footage.smooth or rng.random() < 0.4:
        footage = graphics.some_graphic(rng, footage.at(0))
    length = footage.length if FLUID < footage.length <= _LONGEST else int(rng.integers(FLUID + 2, _LONGEST))
    frames = [footage.at(footage.length * n / length) for n in range(length)]
    return Drill(scenes.lone_loop(frames), _out_of_place, 0.7, _FOLLOWING, is_tried=False)


def _out_of_place(scene: Scene, rng: Random, stranger: Picture) -> Fault:
    name = pick(rng, {"shift": 3, "zoom": 2})
    return retouch(scene, "a", rng, stranger, held_out=False, span="stretch", name=name, region="whole")
