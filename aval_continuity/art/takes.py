"""What one clip holds: a take of a whole switch, only its way in, or a loop."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, islice, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from aval_continuity.art.drift import without_drift
from aval_continuity.art.holds import in_frames, picture_starts
from aval_continuity.art.whole_cycles import with_whole_cycles, with_whole_stills
from aval_continuity.errors import UsageError
from aval_continuity.features.closure import shots
from aval_continuity.features.images import Image
from aval_continuity.features.joins import FAINT, pace
from aval_continuity.features.made_loop import made_length
from aval_continuity.features.take_split import Rest, Split, splits_of
from aval_continuity.measure.embeddings import Embeddings
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.project.switch_starter import ROLES, Role
from aval_continuity.thresholds import Threshold

Ranges = dict[Role, tuple[int, int]]

_MOST_OTHERS = 600
_DWELLS = Threshold(0.6, "seconds")
_CLOSES = Threshold(0.5, "of a loop's scale, for the gap of one that lasts so long")
_EXACT = Threshold(0.25, "of a loop's scale, for the gap of a shorter one")
A_TAKE = Threshold(4, "seconds, beyond which a clip is seldom a mere way in")
_UNDER_WAY = Threshold(2.5, "times the pace at which its loops drift, for a take to be on its way in")
_ONE_WAY = Threshold(0.7, "of the furthest that a clip gets from its start, for where it ends")


class _Search(NamedTuple):
    vectors: Image
    best: Split
    others: Iterator[Split]


def parse_cuts(value: str | Sequence[int]) -> tuple[int, ...]:
    words = re.split(r"[,\s]+", value.strip()) if isinstance(value, str) else list(map(str, value))
    cuts = [int(word) for word in words if re.fullmatch(r"[0-9]{1,9}", word)]
    if len(cuts) != len(words) or len(cuts) not in (4, 5):
        raise UsageError(
            "--cuts has the frames at which the idle loop, the way in, the hover loop and the way out start, "
            f"and optionally where that ends, such as 24,48,60,84; not {value!r}"
        )
    return tuple(cuts)


def ranges_at(cuts: Sequence[int], length: int) -> Ranges:
    """An intro or a way out of no frames is none."""
    ranges: Ranges = dict(zip(ROLES, pairwise([0, *cuts, length]), strict=False))
    ranges = {role: (a, b) for role, (a, b) in ranges.items() if a != b or role not in ("intro", "leave")}
    if cuts[-1] > length or any(end - start < LEAST_FRAMES for start, end in ranges.values()):
        raise UsageError(
            f"--cuts must rise by at least {LEAST_FRAMES} frames at a time, within the take's {length} frames"
        )
    return ranges


def ways_to_split(
    embeddings: Embeddings, rate: Fraction, notes: list[str], *, asked: bool, plays_for_ever: bool
) -> Iterator[Ranges]:
    """Best first. Unless a switch was `asked` for, there are none if the clip could well be one loop."""
    is_plain = partial(_is_plain, embeddings=embeddings, rate=rate, plays_for_ever=plays_for_ever)
    searches: list[_Search] = []
    for search in _searches(embeddings):
        searches.append(search)
        if is_plain(search):
            break
    if not searches:
        return
    plain = is_plain(searches[-1])
    vectors, best, splits = searches[-1] if plain else min(searches, key=lambda each: each.best.gap)
    if not asked and not plain:
        if best.leave and not best.recurs:
            notes.append(
                f"It may rest twice, at {_listed(best.rest)} and {_listed(best.active)}. "
                "If it is a take of a hover, give --as hover, or --cuts."
            )
        return
    others = (split for split in islice(splits, _MOST_OTHERS) if split.is_like(best))
    widened = partial(with_whole_cycles, vectors=vectors)
    given: list[Ranges] = []
    firsts = (whole := widened(best)), with_whole_stills(whole, vectors), best
    for ranges in map(_ranges, chain(firsts, map(widened, others))):
        if ranges not in given:
            given.append(ranges)
            yield ranges


def _searches(embeddings: Embeddings) -> Iterator[_Search]:
    """Of the take as it is, and then without its drift, under which a slow loop does not seem to close."""
    starts = picture_starts(embeddings.vectors)
    firsts = starts[:-1]
    cuts = [shot.start for shot in shots(embeddings.vectors[firsts], embeddings.contrasts[firsts])[1:]]

    def search(vectors: Image | None) -> Iterator[_Search]:
        if vectors is not None:
            splits = (in_frames(split, starts) for split in splits_of(vectors[firsts], cuts))
            if best := next(splits, None):
                yield _Search(vectors, best, splits)

    yield from search(embeddings.vectors)
    yield from search(without_drift(embeddings.vectors))


def _is_plain(search: _Search, embeddings: Embeddings, rate: Fraction, plays_for_ever: bool) -> bool:
    """Many a loop has a pause or a flourish in it. A take dwells in each state, and does so once."""
    split = search.best
    rests = split.rest, split.active
    if split.recurs or not all(_is_dwelt_in(rest, rate) for rest in rests):
        return False
    if _only_drifts(split, search.vectors):
        return False
    both_move = all(rest.moves for rest in rests)
    if split.leave:
        return both_move or not plays_for_ever
    is_one_way = (both_move and not plays_for_ever) or not made_length(
        embeddings.vectors, plays_for_ever=plays_for_ever
    )
    return is_one_way and all(rest.gap < _EXACT for rest in rests)


def _only_drifts(split: Split, vectors: Image) -> bool:
    """Whether one cycle plays on through the way in, and changes there no faster than in the loops."""
    loops = split.rest.frames, split.active.frames
    lag, last = min(map(len, loops)), len(vectors) - 1
    frames = np.arange(split.enter.start - lag, split.enter.stop)
    on_the_way = pace(np.linalg.norm(vectors[frames + lag] - vectors[frames], axis=1)) / lag
    ends = ((min(loop.stop, last), len(loop)) for loop in loops)
    at_rest = fmean(np.linalg.norm(vectors[end] - vectors[end - length]) / length for end, length in ends)
    return on_the_way < _UNDER_WAY * at_rest


def _is_dwelt_in(rest: Rest, rate: Fraction) -> bool:
    is_long = len(rest.frames) / rate >= _DWELLS
    return rest.gap < (_CLOSES if is_long else _EXACT) if rest.moves else is_long  # a still's gap is noise


def is_a_way_in(embeddings: Embeddings, rate: Fraction) -> bool:
    """A take that drifts goes one way too, but it is long, and its motion comes round again."""
    is_brief = len(embeddings.vectors) / rate <= A_TAKE
    return goes_one_way(embeddings) and (is_brief or without_drift(embeddings.vectors) is None)


def goes_one_way(embeddings: Embeddings) -> bool:
    """Whether it ends about as far from its start as it ever gets."""
    apart = np.linalg.norm(embeddings.vectors - embeddings.vectors[0], axis=1)
    steps = np.linalg.norm(np.diff(embeddings.vectors, axis=0), axis=1)
    return bool(apart[-1] > max(_ONE_WAY * apart.max(), 1.5 * steps.max(initial=0), FAINT))


def _ranges(split: Split) -> Ranges:
    spans = split.intro, split.rest.frames, split.enter, split.active.frames, split.leave
    return {role: (span.start, span.stop) for role, span in zip(ROLES, spans, strict=True) if span}


def _listed(rest: Rest) -> list[int]:
    return [rest.frames.start, rest.frames.stop]
