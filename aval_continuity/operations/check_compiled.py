"""Check every encoding of a bundle: alone, or against the source that it was compiled from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import groupby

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
from aval_continuity.results.tally import build_report
from aval_continuity.verdict.codecs.encoded_copy import EncodedCopy
from aval_continuity.verdict.codecs.encodings import Encoded, against_source, in_bundle
from aval_continuity.verdict.status import notes_on_cuts


def examine_compiled(project: Project, pictures: bool, jobs: int, progress: Progress | None) -> Examination:
    """Raises `StaleBundleError` if the project is a source, and a file shows other pictures."""
    assert project.bundle
    versions = [as_encoded(project, encoding) for encoding in project.bundle.encodings]
    versions = versions if project.encoding else [project, *versions]
    judged: list[Judging] = []
    finest, unlike = _finest(project.bundle), list[str]()
    losses: dict[str, dict[str, float]] = {}
    signatures = []
    with closing(ThumbnailCollector(project.width, project.height)) as collector, ExitStack() as kept:
        for number, version in enumerate(versions):
            observer = observer_for(collector, version if number else None) if pictures else None
            shown = list(frames_to_show(version)) if pictures and not number else []
            with ExitStack() as passing:  # only the source's sketches are needed later
                run = measuring(version, jobs, observer)
                judged.append(Judging((passing if version.encoding else kept).enter_context(run)))
                judged[-1].judge(shown, _share(progress, number, len(versions)))
                if version.encoding and not project.encoding:
                    copy = _copy_of(judged[0], judged[-1])
                    losses[version.encoding.name] = dict(_losses(copy, project, judged[-1]))
                    if version.encoding.name in finest:
                        file = version.encoding.file.name
                        unlike += (f"{file}: {how}" for how in copy.differences(project.units.values()))
                if project.encoding:
                    signatures.append(signatures_of(judged[-1].seams, judged[-1].measured))
                if pictures:
                    collect_mended(judged[-1])
        if unlike:
            raise StaleBundleError(project.bundle.path, project.path, unlike)
        results = _joined(project, judged, losses)
        if project.encoding:
            results = [signed_in_bundle(result, signatures) for result in results]
        else:
            results = signed(results, judged[0].seams, judged[0].measured)
        thumbnails = arrange_versions(judged, collector, jobs) if pictures else None
    notes = [*project.notes, *judged[0].measured.notes]
    notes += [] if project.encoding else notes_on_cuts(judged[0].results)
    sources = [source for version in judged for source in version.measured.sources]
    return Examination(build_report(project, results, notes, sources), thumbnails)


def _share(progress: Progress | None, number: int, versions: int) -> Progress | None:
    return progress and (lambda done, total: progress(number * total + done, versions * total))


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
