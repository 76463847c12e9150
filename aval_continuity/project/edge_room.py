"""Fit the edges between a new project's actions into the limits, and say what did not fit."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from aval_continuity.project import limits
from aval_continuity.project.action_edges import Link, by_speed
from aval_continuity.project.aval_rules import MOST
from aval_continuity.words import count, listing


def within_limits(
    needed: Sequence[Link], extra: Sequence[Link], states: int, steps: Mapping[str, int], notes: list[str]
) -> list[Link]:
    """AVAL's limits, under which `steps` count as edges; or ours, if the rings alone are past those.

    `steps` has those of each action's ring.
    """
    in_rings = sum(steps.values())
    if is_past := states > MOST["states"] or in_rings > MOST["edges"]:
        notes.append(
            f"With {states} states and {in_rings} ring steps, this is past the {MOST['states']} states and "
            f"{MOST['edges']} edges that avl compile 1.x takes, so expand will refuse it. "
            "To compile it, choose fewer actions with --only."
        )
        room, limit = limits.EDGES, f"our limit of {limits.EDGES} edges"
    else:
        room = MOST["edges"] - in_rings
        limit = f"AVAL's limit of {MOST['edges']} edges" + f", of which the rings take {in_rings}" * bool(
            in_rings
        )
    links = [*needed, *extra]
    totals = list(accumulate(len(link.edges) for link in links))
    fitting = sum(total <= room for total in totals)
    if fitting < len(needed):
        advice = _advice(totals[len(needed) - 1] - room, {} if is_past else steps)
        notes.append(f"Left out, for {limit}: the edges between {_described(needed[fitting:])}. {advice}")
    elif fitting < len(links):
        pairs = listing(list(dict.fromkeys(" and ".join(link.actions) for link in links[fitting:])), "or")
        notes.append(
            f"Every facing can change action, but not always in one step. Within {limit}, there is no room "
            f"for all the short cuts between {pairs}."
        )
    return links[:fitting]


def _described(links: Sequence[Link]) -> str:
    facings: dict[tuple[str, str], list[str]] = {}
    for link in links:
        facings.setdefault(link.actions, []).extend(filter(None, [link.facing]))
    return "; ".join(
        f"{a} and {b}" + f" facing {listing(own)}" * bool(own) for (a, b), own in facings.items()
    )


def _advice(lacking: int, steps: Mapping[str, int]) -> str:
    """The slowest actions' rings go first: a character can do its turning while it walks."""
    rings = by_speed([action for action, own in steps.items() if own])
    saved = accumulate(steps[action] for action in rings)
    enough = next((at for at, total in enumerate(saved, 1) if total >= lacking), 0)
    ways = "take fewer actions with --only"
    if enough:
        ways = (
            f"give --no-ring {','.join(rings[:enough])}, to turn only in the other actions; "
            f"or --once for an action that does not loop; or {ways}"
        )
    return f"That takes {count(lacking, 'more edge')}. To make room, {ways}."
