"""From what a user names on the command line to seams."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from aval_continuity.errors import UsageError
from aval_continuity.project import Project, list_seams
from aval_continuity.project.adjacency import step_name
from aval_continuity.project.seams import inside_seam_named
from aval_continuity.words import did_you_mean


class Choice(NamedTuple):
    """`token` is set when the seam may be approved only as a page showed it."""

    seam: str
    token: str | None


def choose(project: Project, names: Sequence[str], stored: Collection[str] = ()) -> list[Choice]:
    """A name is `SEAM`, `SEAM=TOKEN`, an edge's id, a step as reports write it, or a ring's id.

    `stored` adds the ids of seams that the project may no longer have.
    """
    meaning: dict[str, list[str]] = defaultdict(list, {seam: [seam] for seam in stored})
    for seam in list_seams(project):
        meaning[seam.id] = [seam.id]
        if edge := seam.edge:
            meaning[edge.id].append(seam.id)
            if edge.ring:
                states = project.ring_of[edge.source.id].states
                meaning[edge.ring].append(seam.id)
                meaning[step_name(edge.ring, states, edge.source.id, edge.target.id)].append(seam.id)
    choices = []
    for text in names:
        name, pinned, token = text.partition("=")
        if inside_seam_named(project, name):
            meaning[name] = [name]
        if name not in meaning and not pinned:
            raise UsageError(
                f"{project.path} has no seam, step or ring {name!r}{did_you_mean(name, meaning)}"
            )
        choices += [Choice(seam, token if pinned else None) for seam in meaning.get(name, [name])]
    return list(dict.fromkeys(choices))
