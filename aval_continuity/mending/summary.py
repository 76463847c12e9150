"""Which frames and seams a draft has changed."""

from collections.abc import Iterator

from aval_continuity.mending.mends import Situation
from aval_continuity.mending.pictures import Delivered, Picture, is_invented
from aval_continuity.project import Project, Seam
from aval_continuity.project.seams import WINDOW
from aval_continuity.results.fixes import ChangedSeam, ChangedUnit


def changed_units(now: Situation, project: Project) -> Iterator[ChangedUnit]:
    for cut in now.draft.changed():
        old, source = (
            now.draft.original.units[cut.unit.id],
            project.sources[project.units[cut.unit.id].source],
        )
        whole = tuple(int(place) if place in range(old.length) else None for place in cut.places)
        repainted = tuple(
            n
            for n, (picture, origin) in enumerate(zip(cut.pictures, whole, strict=True))
            if not isinstance(picture, Delivered) or origin not in (None, picture.number - old.start)
        )
        yield ChangedUnit(
            old.id,
            whole,
            repainted,
            tuple(n for n, picture in enumerate(cut.pictures) if is_invented(picture)),
            tuple(sorted(set(range(old.length)).difference(whole))),
            None if cut.delivered else project.media_path(source).relative_to(project.path.parent).as_posix(),
        )


def changed_seams(first: Situation, now: Situation) -> Iterator[ChangedSeam]:
    """Each is paired with the one that left the same body the same way, from the nearest frame."""

    def way(seam: Seam) -> tuple[object, ...]:
        edge = seam.edge
        return seam.kind, seam.origin.unit.id, edge and ((edge.ring, edge.step) if edge.ring else edge.id)

    def shown(situation: Situation, seam: Seam) -> list[Picture | None]:
        at = situation.draft.at
        return [*(at(seam.origin, -n) for n in range(WINDOW)), *(at(seam.entry, n) for n in range(WINDOW))]

    earlier: dict[object, list[Seam]] = {}
    for seam in first.seams:
        earlier.setdefault(way(seam), []).append(seam)
    for seam in (seam for seam in now.seams if seam.kind != "inside"):
        alike = earlier.get(way(seam), [])
        old = min(
            alike, key=lambda old: seam.origin.unit.apart(old.origin.index, seam.origin.index), default=None
        )
        if old is None or shown(first, old) != shown(now, seam):
            yield ChangedSeam(old.id if old else None, seam.id)
