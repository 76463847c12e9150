"""Judge the seams between two units that are not a ring's cuts. They should look like any other step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from aval_continuity import remedies
from aval_continuity.project import Seam, Unit
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.casebook import Casebook
from aval_continuity.verdict.causes import mismatch
from aval_continuity.verdict.clip import Clip
from aval_continuity.verdict.diagnosis import diagnose_step
from aval_continuity.verdict.site import Site

_MOST_OTHERS = 4  # of a unit's other seams, on which a retouch is tried too


class EdgeJudge:
    def __init__(self, book: Casebook, seams: Sequence[Seam]) -> None:
        self._book, self._admitted = book, set[Unit]()
        self._clips = lru_cache(2)(partial(_on_one_grid, book))
        self._of_unit = defaultdict(list)
        for seam in seams:
            for unit in _units(seam):
                self._of_unit[unit].append(seam)

    def admit(self, *units: Unit) -> None:
        """Judge the seams that join these units to each other, and to those admitted before."""
        self._admitted.update(units)
        ready = {
            seam.id: seam for unit in units for seam in self._of_unit[unit] if _units(seam) <= self._admitted
        }
        for seam in sorted(ready.values(), key=lambda seam: sorted(unit.id for unit in _units(seam))):
            port = seam.edge and seam.edge.start.source_port
            name = seam.id, seam.origin, seam.entry, port
            self._book.once(name, [seam.origin.unit, seam.entry.unit], partial(self._judge, seam))

    def _judge(self, seam: Seam) -> None:
        figures = aval_rule.metrics(self._book.measured, seam.origin, seam.entry)
        _judge(
            self._book, replace(self._site(seam), figures=figures, others=partial(self.sites_of, but=seam))
        )

    def _site(self, seam: Seam) -> Site:
        pair = self._clips(_units(seam))
        return Site(seam, pair[seam.origin.unit], pair[seam.entry.unit])

    def sites_of(self, unit: Unit, but: Seam | None = None) -> Iterator[Site]:
        """A few of its seams, each with another unit or going another way."""
        self._book.strayed = True
        ways = {(s.origin.unit, s.entry.unit): s for s in self._of_unit[unit] if s is not but}
        return (_mended(self._book, self._site(other)) for other in list(ways.values())[:_MOST_OTHERS])


def _on_one_grid(book: Casebook, units: frozenset[Unit]) -> dict[Unit, Clip]:
    ordered = sorted(units, key=lambda unit: unit.id)
    return dict(zip(ordered, book.clips(ordered), strict=True))


def _units(seam: Seam) -> frozenset[Unit]:
    return frozenset((seam.origin.unit, seam.entry.unit))


def _mended(book: Casebook, site: Site) -> Site:
    source, target = book.mended(site.source, site.target.unit), book.mended(site.target, site.source.unit)
    return (
        site
        if (source, target) == (site.source, site.target)
        else replace(site, source=source, target=target)
    )


def _judge(book: Casebook, found: Site) -> None:
    seam, site = found.seam, _mended(book, found)
    earlier = [f for unit in (seam.origin.unit, seam.entry.unit) for f in book.about(unit) if f.remedy]
    for finding in earlier:
        assert finding.remedy
        after = found.after(finding.remedy)
        if not (after.source.frames and after.target.frames):  # that unit has no picture at all
            book.add(seam, finding)
            return
        # What is already known about either unit is the cause here too, if it changes what this seam shows.
        if (
            found.is_suspect
            and after.pair != found.pair
            and not isinstance(finding.remedy, remedies.MovePortal)
        ):
            if after.strength < max(found.strength, 1):
                book.add(seam, finding)
            site = replace(site, figures=None)
    findings = [diagnosis.finding(book.project) for diagnosis in diagnose_step(site)]
    for finding in findings or [mismatch.at_site(site, book.project) for _ in range(site.is_broken)]:
        book.add(seam, finding)
