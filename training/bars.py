"""Where to draw the line, from what each network says of teams that it never saw."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image
from aval_continuity.verdict.steps import scorer
from training import labels
from training.examples import Example

# Of sound runs, that may have a break at the seam, and one at any other step.
_ALARMS = 0.028, 0.03


class Tried(NamedTuple):
    team: str
    source: str
    example: Example
    said: Image

    @property
    def is_seam(self) -> NDArray[np.bool_]:
        return np.asarray(np.arange(len(self.said)) == self.example.seam)


def bars_for(tried: Sequence[Tried]) -> Image:
    """At a seam, and at any other step. A team counts as the root of its number of runs."""
    sound = [each for each in tried if each.example.kind == "sound"]
    runs, bars = Counter(each.team for each in sound), []
    for at_seam, alarms in zip((True, False), _ALARMS, strict=True):
        judged = [each for each in sound if (each.is_seam.any() if at_seam else not each.example.is_join)]
        worst = [each.said[each.is_seam == at_seam, scorer.BROKEN].max() for each in judged]
        weights = [runs[each.team] ** -0.5 for each in judged]
        bars.append(np.quantile(worst, 1 - alarms, weights=weights, method="inverted_cdf"))
    return np.array(bars, np.float32)


def table(tried: Sequence[Tried], bars: Image) -> list[list[str]]:
    """By source, and by team: sound runs with a break; and plain faults noticed, and given a right code."""
    outcomes: dict[str, tuple[list[bool], ...]] = defaultdict(lambda: ([], [], []))
    for each in tried:
        truth, example = each.example.labels, each.example
        strengths = each.said[:, scorer.BROKEN] - np.where(each.is_seam, *bars)
        judged = each.is_seam | (not example.is_join)
        plain = np.flatnonzero(judged & (truth[:, labels.VISIBILITY] >= 1))
        for accused, noticed, named in (
            outcomes[name] for name in ("", f" {each.source}", each.team or "ours")
        ):
            if example.kind == "sound":
                accused.append(bool((strengths[judged] >= 0).any()))
            elif example.kind == "damaged" and plain.size:
                step = plain[strengths[plain].argmax()]
                noticed.append(strengths[step] >= 0)
                named.append(
                    noticed[-1] and truth[step, labels.RIGHT_CODES][each.said[step, scorer.CODE].argmax()] > 0
                )
    return [
        [
            name.strip() or "all",
            str(len(columns[0])),
            *(f"{sum(column) / max(len(column), 1):.1%}" for column in columns),
        ]
        for name, columns in sorted(outcomes.items())
    ]
