"""The numbers that describe a step, and the weights that score them."""

import json
from pathlib import Path

import numpy as np
import pytest

from aval_continuity.farm import digests
from aval_continuity.features.steps.describe import describe
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.verdict.steps import scorer
from tests import drawings
from tests.characters import stride
from tests.drawings import cycle, replaced, scaled
from training.art.scenes import lone_loop
from training.examples import Delivery, Example
from training.pictures import premultiplied

STORED = Path(__file__).with_name("scores.json")
LOOPS = {
    "walk": lambda: stride(),
    "walk with a dark frame": lambda: replaced(stride(), [5], lambda frame: scaled(frame, 0.6)),
    "spinner cut short": lambda: cycle(drawings.spinner, 24, 19),
    "scroll": lambda: cycle(drawings.scrolling, 16),
}


def features_of(frames):
    places = [("a", number) for number in range(len(frames))]
    return list(Delivery(None).frames(lone_loop(list(map(premultiplied, frames))), places).values())


def scores_of(frames):
    scores = scorer.score(FrameRun(features_of(frames), cyclic=True, entry=0))
    return {name: values.astype(float).round(3).tolist() for name, values in scores._asdict().items()}


@pytest.mark.parametrize("name", LOOPS)
def test_the_weights_give_the_stored_scores(name):
    """After training, `python -m tests.test_scorer` stores new ones. Processors round differently."""
    found, stored = scores_of(LOOPS[name]()), json.loads(STORED.read_text())[name]
    for part, tolerance in (("strengths", 0.25), ("strays", 0.05), ("chances", 0.05)):
        assert np.array(found[part]) == pytest.approx(np.array(stored[part]), abs=tolerance)


def test_the_weights_are_small_and_the_caches_key_covers_them(monkeypatch):
    assert scorer.WEIGHTS.stat().st_size <= 2_000_000
    before, read = digests.code_digest.__wrapped__(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"!" * (path == scorer.WEIGHTS))
    assert digests.code_digest.__wrapped__() != before


def test_a_strength_goes_on_growing_once_a_break_is_certain():
    strengths = [
        scores_of(replaced(stride(), [5], lambda f, g=gain: scaled(f, g)))["strengths"][4]
        for gain in (0.8, 0.5)
    ]
    assert 0 < strengths[0] < strengths[1] - 1


@pytest.mark.parametrize("cyclic", [True, False])
@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (40, 2)])
@pytest.mark.parametrize("fill", ["nothing", "white", "noise"])
def test_every_number_is_finite_for_any_frames(fill, shape, cyclic):
    frames = np.random.default_rng(0).integers(0, 256, (4, *shape, 4), np.uint8)
    frames = {"nothing": frames * 0, "white": frames | 255, "noise": frames}[fill]
    first, *others = features_of(list(frames))
    for slots in ([first, *others], [first, None, *others[:2]]):
        assert np.isfinite(describe(FrameRun(slots, cyclic=cyclic, entry=2))).all()


def test_the_network_that_is_trained_is_the_one_that_scores():
    pytest.importorskip("torch")
    from training.network import Network

    numbers = np.random.default_rng(0).normal(size=(9, 5)).astype(np.float16)
    mean, spread = np.full(5, 0.1, np.float32), np.full(5, 0.2, np.float32)
    network = Network(mean, spread)
    weights = {name: values[None] for name, values in network.arrays().items()} | {
        "mean": mean,
        "spread": spread,
    }
    runs = [
        Example(numbers[:steps], numbers[:steps], cyclic, False, None, "")
        for steps in (3, 9)
        for cyclic in (True, False)
    ]
    for run, said in zip(runs, network.answers(runs), strict=True):
        assert scorer.answers(run.numbers.astype(np.float32), run.cyclic, weights) == pytest.approx(
            said, abs=1e-4
        )


if __name__ == "__main__":
    STORED.write_text(json.dumps({name: scores_of(make()) for name, make in LOOPS.items()}) + "\n")
