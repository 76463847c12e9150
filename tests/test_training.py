"""The examples that the scorer is trained on."""

import numpy as np
import pytest

from aval_continuity.verdict.steps.scorer import CODES
from tests.characters import stride
from training import labels
from training.art.library import Artwork
from training.art.scenes import lone_loop
from training.damage.faults import Fault
from training.pictures import premultiplied
from training.sampling import Sampler

PLAYED = [("a", frame) for frame in range(8)]


def labelled(slots, **fault):
    scene = lone_loop([None] * 8)
    fault = Fault(**{"operation": "", "span": "", "symptom": "picture", "unit": "a", "scene": scene} | fault)
    seen = {step: 3 for step in next(scene.takes(8)).steps if fault.breaks(*step)}
    return labels.labels_of(
        [at if at is None else PLAYED[at] for at in slots], True, PLAYED, [labels.Damage(fault, seen)]
    )


@pytest.mark.parametrize(
    ("slots", "broken"),
    [(range(8), [2, 4]), ([0, 1, 2, None, None, 5, 6, 7], []), ([0, 1, 2, None, 4, 5, 6, 7], [2, 3])],
    ids=["as it is", "both replaced", "one replaced"],
)
def test_bad_frames_break_their_steps_until_all_are_replaced(slots, broken):
    found = labelled(slots, codes=("glitch", "colour"), steps=frozenset({3, 5}), frames=frozenset({3, 4}))
    assert np.flatnonzero(found[:, labels.BROKEN]).tolist() == broken
    assert all(CODES[row.argmax()] == "glitch" for row in found[broken, labels.RIGHT_CODES])


@pytest.mark.parametrize(("missing", "added", "broken"), [(3, 3, 0), (5, 1, 1), (0, 3, 1)])
def test_room_for_more_frames_mends_only_a_skip_of_about_as_many(missing, added, broken):
    found = labelled([*range(8), *[None] * added], codes=("skip",), steps=frozenset({8}), missing=missing)
    assert found[-1, [labels.BROKEN, labels.BROKEN_WEIGHT]].tolist() == [broken, 1]


def test_one_seed_draws_the_same_examples_of_every_kind():
    art = [Artwork("cast", "walker", [list(map(premultiplied, stride()))])]
    first, again = (
        [e for n in range(scenes) for e in Sampler(art, 0).drawn(n).examples] for scenes in (6, 2)
    )
    assert {example.kind for example in first} == {"sound", "damaged", "mended"}
    assert all(np.array_equal(a.numbers, b.numbers) for a, b in zip(first, again, strict=False))
    assert not any(example.labels[:, labels.BROKEN].any() for example in first if example.kind == "sound")
