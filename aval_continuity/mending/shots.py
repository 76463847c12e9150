"""Match shots: the fewest and smallest corrections, for all units at once, that make every join meet.

A shot is a unit, or a part of one between two jumps. It has a correction at each end, and they change evenly
from one to the other.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Values
from aval_continuity.mending.joins import Aspect

_RAMP = 1.5  # what a difference between a shot's ends costs, against a change of the whole; see `_sparsest`
_MEETS, _KEPT = 10, 1000  # what it costs to leave a join open, and to change an end that is to be kept
_HELD = 0.03  # the weight of a rough effect, against that of a join with no noise
_ROUNDS = 100


class Shot(NamedTuple):
    """`cost` is that of changing it, against other shots. An end that is `kept` may not change."""

    unit: str
    first: int
    end: int
    cost: float = 1
    kept: tuple[bool, bool] = (False, False)

    def share(self, frame: int) -> float:
        """Of the correction at its last frame."""
        return (frame - self.first) / max(self.end - self.first - 1, 1)


class Link(NamedTuple):
    """A join. `origin` and `entry` have the share that each end of each shot has in its two frames.

    `gap` takes the one frame to the other, give or take `noise`. The probes of its `aspect` are the origin's.
    """

    origin: Values
    entry: Values
    gap: Values
    noise: float
    aspect: Aspect


class _Plan(NamedTuple):
    """`ends` has a column for each unknown, with 1 at its ends. `effects` has each end's, roughly."""

    ends: Values
    effects: Values


class Match(NamedTuple):
    """The numbers for both `ends` of each shot that changes. `unmet` is the most that is left of a gap."""

    ends: Mapping[Shot, Values]
    unmet: float


def matches(
    shots: Sequence[Shot], links: Sequence[Link], aspect: Aspect, reference: Shot, *, is_firm: bool
) -> Iterator[Match]:
    """The `reference` stays as it is, unless it is not firm, and fewer shots change if it does.

    Where nothing tells which side is at fault, there is a second way, which changes the other.
    """
    nothing = np.zeros(2 * len(shots), bool)
    start = np.arange(len(nothing)) == 2 * shots.index(reference)
    held, free = (_sparsest(shots, links, aspect, kept) for kept in (start, nothing))
    plan = free if not is_firm and _changed(free).sum() < _changed(held).sum() else held
    yield _match(shots, links, aspect, plan)
    other = _match(shots, links, aspect, _sparsest(shots, links, aspect, plan.ends.sum(axis=1) > 0))
    if other.unmet < 0.5 and len(other.ends) <= _changed(plan).sum():
        yield other


def _match(shots: Sequence[Shot], links: Sequence[Link], aspect: Aspect, plan: _Plan) -> Match:
    numbers, unmet = _fitted(plan, links, aspect), [0.0]
    noise = max(aspect.least, *(link.noise for link in links if link.gap.any()))
    for link in (link for link in links if link.gap.any()):
        theirs = link.aspect.carried(link.gap)
        mended = aspect.as_shown(theirs + aspect.terms(theirs) @ (link.entry @ numbers))
        left = link.aspect.carried(link.origin @ numbers) - mended
        unmet.append((float(np.linalg.norm(aspect.weighted(left))) - noise) / link.aspect.size(link.gap))
    by_shot = zip(shots, numbers.reshape(len(shots), 2, -1), _changed(plan), strict=True)
    return Match({shot: own for shot, own, is_changed in by_shot if is_changed}, max(unmet))


def _changed(plan: _Plan) -> Values:
    return np.asarray(plan.ends.any(axis=1).reshape(-1, 2).any(axis=1))


def _sparsest(shots: Sequence[Shot], links: Sequence[Link], aspect: Aspect, kept: NDArray[np.bool_]) -> _Plan:
    """Which ends change, and which of those alike.

    It minimises a sum of lengths, not of squares, which leaves most ends at nothing (by reweighted least
    squares). A ramp costs more than a whole change, so that clips which are each off by a constant get that.
    """
    effects = np.array([_halfway(aspect, link.gap) for link in links])
    largest = float(np.linalg.norm(effects, axis=1).max())
    ends = np.eye(2 * len(shots))
    rows = np.vstack([[link.origin - link.entry for link in links], ends, ends[1::2] - ends[::2]])
    wanted = np.vstack([effects, np.zeros((3 * len(shots), effects.shape[1]))])
    # A join that passes is held only as firmly as a change there would show.
    meets = [_MEETS if n.gap.any() else np.clip(largest / (n.noise + 1e-9) - 1, 0.2, _MEETS) for n in links]
    kept = kept | np.ravel([shot.kept for shot in shots])
    changes = np.where(kept, _KEPT, np.outer([shot.cost for shot in shots], [0.55, 0.45]).ravel())
    costs = weights = np.concatenate([meets, changes, np.full(len(shots), _RAMP)])
    for _ in range(_ROUNDS):
        found = np.linalg.solve((rows.T * weights) @ rows, (rows.T * weights) @ wanted)
        weights = costs / (np.linalg.norm(rows @ found - wanted, axis=1) + aspect.least / 100)
    columns = []
    for at in range(0, len(ends), 2):
        noise = max((n.noise for n in links if (n.origin + n.entry)[at : at + 2].any()), default=0)
        sizes = np.linalg.norm(found[at : at + 2], axis=1)
        moving = [at + end for end in (0, 1) if sizes[end] > max(aspect.least, 0.1 * sizes.max())]
        is_told = all(any(n.gap.any() and (n.origin + n.entry)[end] for n in links) for end in moving)
        slack = 2 * noise + aspect.least / 2 + 0.15 * sizes.max() * (not is_told)
        is_even = np.linalg.norm(found[at] - found[at + 1]) < slack
        columns += [ends[moving].sum(axis=0)] if len(moving) == 2 and is_even else list(ends[moving])
    return _Plan(np.array(columns).reshape(-1, len(ends)).T, found)


def _halfway(aspect: Aspect, gap: Values) -> Values:
    """What a gap does to those that it carries through the probes, so that its inverse has the opposite."""
    effects = 0 * aspect.probes
    for _ in range(4):
        effects = (effects + aspect.terms(aspect.probes - effects / 2) @ gap) / 2
    return aspect.weighted(effects).ravel()


def _fitted(plan: _Plan, links: Sequence[Link], aspect: Aspect) -> Values:
    """The numbers for every end that best make each probe, and what a gap makes of it, come out the same."""
    ends, terms, blocks, wanted = plan.ends, aspect.terms(aspect.probes), [], []
    # What a gap burns out matters only where that side is to be brought back.
    undone = [bool((link.entry @ ends).any() and link.gap.any()) for link in links]
    used = max(link.aspect.terms_for(link.gap, clipped=own) for link, own in zip(links, undone, strict=True))
    for link, clipped in zip(links, undone, strict=True):
        if not ((link.origin + link.entry) @ ends).any():
            continue
        probes = link.aspect.probes
        effects = link.aspect.carried(link.gap, clipped=clipped) - probes
        weight = 1 / min(link.noise + aspect.least, 8 * aspect.least)
        ours, theirs = (
            aspect.weighted(aspect.terms(each)[..., :used]).reshape(-1, used)
            for each in (probes, probes + effects)
        )
        blocks.append(weight * (np.kron(link.origin @ ends, ours) - np.kron(link.entry @ ends, theirs)))
        wanted.append(weight * aspect.weighted(effects).ravel())
    numbers = np.zeros((len(ends), len(links[0].gap)))
    if blocks:
        # Ends that meet only each other would meet best if all were black, so they are held to the plan.
        blocks.append(
            np.kron(ends, aspect.weighted(terms[..., :used]).reshape(-1, used)) * _HELD / aspect.least
        )
        wanted.append(plan.effects.ravel() * _HELD / aspect.least)
        solved = np.linalg.lstsq(np.vstack(blocks), np.concatenate(wanted), rcond=1e-7)[0]
        numbers[:, :used] = ends @ solved.reshape(-1, used)
    return numbers
