"""Check every encoding of a bundle: alone, or against the source that it was compiled from."""

from collections.abc import Iterator, Sequence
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
from aval_continuity.project import Project
from aval_continuity.project.compiled.load import as_encoded
from aval_continuity.project.seams import inside_seam
from aval_continuity.results import SeamResult
from aval_continuity.results.examination import Examination
from aval_continuity.results.tally import build_report
from aval_continuity.verdict.encodings import Encoded, against_source, in_bundle
from aval_continuity.verdict.likeness import unlike_frames
from aval_continuity.verdict.status import notes_on_cuts
from aval_continuity.words import count


def examine_compiled(project: Project, pictures: bool, jobs: int, progress: Progress | None) -> Examination:
    """Raises `StaleBundleError` if the project is a source, and a file shows other pictures."""
    assert project.bundle
    versions = [as_encoded(project, encoding) for encoding in project.bundle.encodings]
    versions = versions if project.encoding else [project, *versions]
    judged: list[Judging] = []
    unlike: dict[str, list[str]] = {}
    with closing(ThumbnailCollector(project.width, project.height)) as collector, ExitStack() as kept:
        for number, version in enumerate(versions):
            observer = observer_for(collector, version if number else None) if pictures else None
            shown = list(frames_to_show(version.units.values())) if pictures and not number else []
            with ExitStack() as passing:  # only the source's sketches are needed later
                run = measuring(version, jobs, observer)
                judged.append(Judging((passing if version.encoding else kept).enter_context(run)))
                judged[-1].judge(shown, _share(progress, number, len(versions)))
                if version.encoding and not project.encoding:
                    unlike[version.encoding.name] = list(_other_pictures(judged[0], judged[-1]))
                if pictures:
                    collect_mended(judged[-1])
        _refuse_stale(project, unlike)
        results = _joined(project, judged)
        thumbnails = arrange_versions(judged, collector.compress(jobs)) if pictures else None
    notes = [*project.notes, *judged[0].measured.notes]
    notes += [] if project.encoding else notes_on_cuts(judged[0].results)
    sources = [source for version in judged for source in version.measured.sources]
    return Examination(build_report(project, results, notes, sources), thumbnails)


def _share(progress: Progress | None, number: int, versions: int) -> Progress | None:
    return progress and (lambda done, total: progress(number * total + done, versions * total))


def _other_pictures(source: Judging, encoded: Judging) -> Iterator[str]:
    encoding = encoded.project.encoding
    assert encoding
    scale = encoding.rendition.alpha_layout.color_rect.width / source.project.width
    for unit in source.project.units.values():
        if frames := list(unlike_frames(source.measured, unit, encoded.measured, scale)):
            yield (
                f"{encoding.file.name}: unit {unit.id} has other pictures than the source in "
                f"{len(frames)} of {count(unit.length, 'frame')}, starting at frame {frames[0]}"
            )


def _refuse_stale(project: Project, unlike: dict[str, list[str]]) -> None:
    """One compile made all of a file's renditions, so a fine one vouches for one too coarse to tell."""
    assert project.bundle
    files = groupby(project.bundle.encodings, lambda encoding: encoding.file)
    found = [line for _, group in files for line in min((unlike.get(e.name, []) for e in group), key=len)]
    if found:
        raise StaleBundleError(project.bundle.path, project.path, found)


def _joined(project: Project, judged: Sequence[Judging]) -> list[SeamResult]:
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
            Encoded(version.project.encoding, found[seam.id])
            for version, found in zip(judged, by_id, strict=True)
            if version.project.encoding
        ]
        result = in_bundle(encoded) if project.encoding else against_source(by_id[0][seam.id], encoded)
        if result.findings or seam.kind != "inside":
            results.append(result)
    return results
