"""Check every encoding of a bundle: alone, or against the source that it was compiled from."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import chain, groupby
from typing import NamedTuple

from aval_continuity.errors import StaleBundleError
from aval_continuity.measure.run import Progress, measuring
from aval_continuity.measure.thumbnails import ThumbnailCollector
from aval_continuity.operations.judging import Judging, in_order
from aval_continuity.operations.seam_thumbnails import (
    arrange_versions,
    collect_mended,
    frames_to_show,
    observer_for,
)
from aval_continuity.operations.signing import signatures_of, signed, signed_in_bundle
from aval_continuity.project import Project
from aval_continuity.project.compiled.bundle import Bundle, Encoding
from aval_continuity.project.compiled.load import as_encoded
from aval_continuity.project.seams import inside_seam
from aval_continuity.results import SeamResult
from aval_continuity.results.examination import Examination
from aval_continuity.results.signature import Signature
from aval_continuity.results.tally import build_report
from aval_continuity.verdict.codecs.encoded_copy import EncodedCopy
from aval_continuity.verdict.codecs.encodings import Encoded, against_source, in_bundle
from aval_continuity.verdict.status import notes_on_cuts

_TOGETHER = 2  # versions at work; half of it holds the GIL, so more would gain nothing
_HELD = 4  # versions whose reduced frames are kept at once


class _Taken(NamedTuple):
    """From an encoding's sketches: `signatures` if it stands alone, or how it is unlike the source."""

    name: str
    signatures: dict[str, Signature]
    losses: dict[str, float]
    unlike: list[str]


def examine_compiled(project: Project, pictures: bool, jobs: int, progress: Progress | None) -> Examination:
    """Raises `StaleBundleError` if the project is a source, and a file shows other pictures."""
    assert project.bundle
    versions = [as_encoded(project, encoding) for encoding in project.bundle.encodings]
    versions = versions if project.encoding else [project, *versions]
    together = min(jobs, len(project.bundle.encodings), _TOGETHER)
    with closing(ThumbnailCollector(project.width, project.height)) as collector, ExitStack() as stack:
        judged: list[Judging] = []
        for number, version in enumerate(versions):
            observer = observer_for(collector, version if number else None) if pictures else None
            run = measuring(version, jobs // together if version.encoding else jobs, observer)
            judged.append(Judging(stack.enter_context(run)))
        taken = _side_by_side(project, judged, together, _Shares(progress, len(judged)), pictures)
        if unlike := [how for each in taken for how in each.unlike]:
            raise StaleBundleError(project.bundle.path, project.path, unlike)
        results = _joined(project, judged, {each.name: each.losses for each in taken})
        if project.encoding:
            results = [signed_in_bundle(result, [each.signatures for each in taken]) for result in results]
        else:
            results = signed(results, judged[0].seams, judged[0].measured)
        thumbnails = arrange_versions(judged, collector, jobs) if pictures else None
    notes = [*project.notes, *judged[0].notes]
    notes += [] if project.encoding else notes_on_cuts(judged[0].results)
    sources = [source for version in judged for source in version.measured.sources]
    return Examination(build_report(project, results, notes, sources), thumbnails)


class _Shares:
    """One count of progress, for versions that are read at the same time and have as many frames each."""

    def __init__(self, progress: Progress | None, versions: int) -> None:
        self._progress, self._done, self._lock = progress, [0] * versions, threading.Lock()

    def of(self, number: int) -> Progress | None:
        def advance(done: int, total: int) -> None:
            assert self._progress
            with self._lock:
                self._done[number] = done
                self._progress(sum(self._done), len(self._done) * total)

        return advance if self._progress else None


def _side_by_side(
    project: Project, versions: Sequence[Judging], together: int, shares: _Shares, pictures: bool
) -> list[_Taken]:
    """The first version is judged while others are decoded, and they then follow it.

    Raises the error of the first that has one. After an error or Ctrl-C, the others stop early.
    """
    leader, turn = versions[0], threading.Semaphore(together)

    def taken_from(version: Judging) -> list[_Taken]:
        if pictures:
            collect_mended(version)
        return [_taken(project, leader, version)] if version.project.encoding else []

    def lead() -> list[_Taken]:
        with turn:
            leader.judge(list(frames_to_show(leader.project)) if pictures else [], shares.of(0))
            return taken_from(leader)

    def follow(number: int) -> list[_Taken]:
        version = versions[number]
        with closing(version.measurer):  # only the leader's sketches are needed later
            with turn:
                version.decode(shares.of(number))
            led.result()
            with turn:
                version.follow(leader)
                return taken_from(version)

    with ThreadPoolExecutor(_HELD) as pool:
        try:
            led = pool.submit(lead)
            following = pool.map(follow, range(1, len(versions)))
            return [*led.result(), *chain.from_iterable(following)]
        except BaseException:
            for version in versions:
                version.measured.arrivals.abandon()
            raise


def _taken(project: Project, first: Judging, encoded: Judging) -> _Taken:
    encoding = encoded.project.encoding
    assert project.bundle and encoding
    if project.encoding:
        return _Taken(encoding.name, signatures_of(encoded.seams, encoded.measured), {}, [])
    copy = _copy_of(first, encoded)
    losses = dict(_losses(copy, project, encoded))
    differences = copy.differences(project.units.values()) if encoding.name in _finest(project.bundle) else ()
    return _Taken(encoding.name, {}, losses, [f"{encoding.file.name}: {how}" for how in differences])


def _finest(bundle: Bundle) -> set[str]:
    """One compile made all of a file's renditions, so the one with the most bytes speaks for the rest."""

    def size(encoding: Encoding) -> int:
        return sum(chunk.length for track in encoding.tracks.values() for chunk in track.chunks)

    return {max(group, key=size).name for _, group in groupby(bundle.encodings, lambda one: one.file)}


def _copy_of(source: Judging, encoded: Judging) -> EncodedCopy:
    assert encoded.project.encoding
    width = encoded.project.encoding.rendition.alpha_layout.color_rect.width
    return EncodedCopy(source.measured, encoded.measured, width / source.project.width)


def _losses(copy: EncodedCopy, project: Project, encoded: Judging) -> Iterator[tuple[str, float]]:
    """Of each seam that has a finding in this encoding, where a unit's frames are a source of their own."""
    for seam, result in zip(encoded.seams, encoded.results, strict=True):
        if result.findings:
            frames = [(project.units[unit], index) for unit, index in seam.window]
            yield seam.id, copy.loss([(unit.source, unit.start + at) for unit, at in frames], seam.window)


def _joined(
    project: Project, judged: Sequence[Judging], losses: Mapping[str, Mapping[str, float]]
) -> list[SeamResult]:
    """Each seam once. Every version is first given the steps within units that any other one lists."""
    places = {
        (s.entry.unit.id, s.entry.index) for version in judged for s in version.seams if s.kind == "inside"
    }
    for version in judged:
        inside = in_order(inside_seam(version.project.units[unit], index) for unit, index in places)
        version.include([seam for seam in inside if seam not in version.seams])
    by_id = [{result.id: result for result in version.results} for version in judged]
    ordinary = [seam for seam in judged[0].seams if seam.kind != "inside"]
    results = []
    for seam in ordinary + in_order(seam for seam in judged[0].seams if seam.kind == "inside"):
        encoded = [
            Encoded(encoding, found[seam.id], losses.get(encoding.name, {}).get(seam.id))
            for version, found in zip(judged, by_id, strict=True)
            if (encoding := version.project.encoding)
        ]
        result = in_bundle(encoded) if project.encoding else against_source(by_id[0][seam.id], encoded)
        if result.findings or seam.kind != "inside":
            results.append(result)
    return results
