"""Write a copy of a project with every remedy applied that is found to work."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from aval_continuity import remedies
from aval_continuity.errors import ProjectError, UsageError
from aval_continuity.files import identity
from aval_continuity.machine import usable_cores
from aval_continuity.operations.check import check
from aval_continuity.operations.suggest import broken_loops, doubtful_ranges, suggest_portals
from aval_continuity.outputs import new_folder
from aval_continuity.project import Project, ProjectLike, as_project
from aval_continuity.project.aval_notes import is_aval_note
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.expansion import refusal_notes
from aval_continuity.project.load import parse_project
from aval_continuity.results import Finding, Report
from aval_continuity.results.fixes import Change, Fixes, Refusal, objection

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress
    from aval_continuity.mending.edits import Edit


def fix(
    path: ProjectLike,
    output: str | os.PathLike[str],
    *,
    blend: int | None = None,
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> Fixes:
    """Write a whole new project into `output`, a new or empty folder. The input is never changed.

    A change is kept only if its problem is gone, no other has come, and every approved seam is as it was.
    With `blend`, a loop that nothing else closes gets a dissolve of so many frames.
    Raises what `check` does, and `UsageError` or `OutputError`.
    """
    from aval_continuity.art.record import carry_record
    from aval_continuity.mending.compilable import made_compilable

    if blend is not None and blend < 1:
        raise UsageError(f"a blend needs at least 1 frame, not {blend}")
    original = as_project(path)
    with new_folder(Path(output)) as folder:
        report = check(original, jobs=jobs, progress=progress)
        bench = _Bench(_copied(original, folder), report, jobs or usable_cores(), progress)
        while bench.apply_remedies() or bench.search_ranges() or bench.search_portals() or bench.blend(blend):
            pass
        # The first check was of the original, which may have links, and whose file may have another name.
        stills, report = bench.hold_stills(), bench.report
        if not bench.changes and (original.path.name != DEFAULT_NAME or any(map(is_aval_note, report.notes))):
            report = check(bench.project, jobs=jobs, progress=progress)
        project, prepared = made_compilable(bench.project, report.notes)
        if prepared:
            report = check(project, jobs=jobs, progress=progress)
        project.path.write_bytes(project.content)
        _remove_unused(project)
        carry_record(original, project, Path(output))
    left = {(f.code, f.unit) for problem in report.problems for f in problem.findings}
    refused = (Refusal(*key, reason) for key, reason in bench.refused.items() if key in left)
    return Fixes(tuple(bench.changes), tuple(refused), report, (*stills, *prepared))


@dataclass
class _Bench:
    """The copy as it stands. Each method returns whether it kept a change.

    Every change that is kept removes a finding and adds none, so the work comes to an end.
    """

    project: Project
    report: Report
    jobs: int
    progress: "Progress | None"
    changes: list[Change] = field(default_factory=list)
    refused: dict[tuple[str, str | None], str] = field(default_factory=dict)
    _tried: set[object] = field(default_factory=set)

    def apply_remedies(self) -> bool:
        """A problem's findings go together first: mended one by one, they may stop showing as a pattern."""
        for problem in self.report.problems:
            findings = [finding for finding in problem.findings if finding.remedy]
            for group in [findings] * (len(findings) > 1) + [[finding] for finding in findings]:
                if self._keep_first("remedy", group, self._ways(group)):
                    return True
        return False

    def _ways(self, findings: Sequence[Finding]) -> Iterator[list[tuple[Finding, "Edit"]]]:
        from aval_continuity.mending.edits import edits_for

        if len(findings) == 1:
            yield from ([(findings[0], edit)] for edit in edits_for(self.project, findings[0]))
            return
        project, steps = self.project, []
        for finding in sorted({f.remedy: f for f in findings}.values(), key=_later_frames_first):
            if not (edit := next(edits_for(project, finding), None)):
                return
            steps.append((finding, edit))
            project = edit.project
        yield steps

    def search_ranges(self) -> bool:
        from aval_continuity.mending.edits import with_range
        from aval_continuity.mending.ranges import better_ranges

        def edits(name: str) -> Iterator["Edit"]:
            unit = self.project.units[name]
            return (
                with_range(self.project, unit, *ends) for ends in better_ranges(self.project, unit, self.jobs)
            )

        return self._close_a_loop("range", doubtful_ranges(self.report), edits)

    def blend(self, frames: int | None) -> bool:
        from aval_continuity.mending.edits import blends

        if frames is None:
            return False
        return self._close_a_loop(
            "blend",
            broken_loops(self.report),
            lambda name: blends(self.project, self.project.units[name], frames),
        )

    def _close_a_loop(
        self, method: str, loops: Mapping[str, Sequence[Finding]], edits: Callable[[str], Iterable["Edit"]]
    ) -> bool:
        def ways(name: str, finding: Finding) -> Iterator[list[tuple[Finding, "Edit"]]]:
            yield from ([(finding, edit)] for edit in edits(name))

        return any(
            self._keep_first(method, findings, ways(name, findings[0])) for name, findings in loops.items()
        )

    def search_portals(self) -> bool:
        from aval_continuity.mending.edits import Edit
        from aval_continuity.project.editing import with_portals

        leaving = [s for s in self.report.seams if s.kind == "departure" and s.status == "review"]
        if not leaving or not self._is_new(("portals", *(seam.fingerprint for seam in leaving))):
            return False
        for port in suggest_portals(self.project, self.project, self.jobs, self.progress):
            findings = [finding for seam in leaving if seam.edge in port.edges for finding in seam.causes]
            if findings and port.suggested != port.current:
                project = with_portals(self.project, {(port.unit, port.port): port.suggested})
                done = (
                    f"Changed the portals of {port.unit} from {list(port.current)} to {list(port.suggested)}."
                )
                if self._keep_first("portal", findings, [[(findings[0], Edit(project, done))]]):
                    return True
        return False

    def hold_stills(self) -> list[str]:
        """AVAL refuses most units of one frame. Returns what was done to those that it does."""
        from aval_continuity.mending.edits import held

        done = []
        for name in [unit.id for unit in self.project.units.values() if unit.length == 1]:
            edit = held(self.project, self.project.units[name])
            if set(refusal_notes(self.project)) - set(refusal_notes(edit.project)):
                report = check(edit.project, jobs=self.jobs, progress=self.progress)
                if not objection(self.report, report, []):
                    self.project, self.report = edit.project, report
                    done.append(edit.done)
        return done

    def _is_new(self, attempt: object) -> bool:
        is_new = attempt not in self._tried
        self._tried.add(attempt)
        return is_new

    def _keep_first(
        self, method: str, findings: Sequence[Finding], ways: Iterable[list[tuple[Finding, "Edit"]]]
    ) -> bool:
        if not self._is_new((method, *findings)):
            return False
        reasons = []
        try:
            for steps in ways:
                report = check(project := steps[-1][1].project, jobs=self.jobs, progress=self.progress)
                if reason := objection(self.report, report, findings):
                    reasons.append(reason)
                    continue
                self.changes += [
                    Change(
                        f.code,
                        f.unit,
                        f.remedy if method == "remedy" else None,
                        e.done,
                        e.invented or None,
                        e.cropped or None,
                    )
                    for f, e in steps
                ]
                self.project, self.report = project, report
                self._tried.clear()  # what failed may work now
                return True
        except ProjectError as error:
            reasons.append(f"the project would not load ({error.issues[0].message})")
        for finding in findings if reasons else ():
            self.refused.setdefault((finding.code, finding.unit), reasons[0])
        return False


def _later_frames_first(finding: Finding) -> int:
    """So that no edit renumbers the frames of one that is still to come."""
    match finding.remedy:
        case (
            remedies.DropFrames(first=first)
            | remedies.ReplaceFrames(first=first)
            | remedies.AddFrames(before=first)
        ):
            return -first
        case remedies.Trim(start=start):
            return 1 if start else -(1 << 30)
    return 0


def _copied(project: Project, folder: Path) -> Project:
    copy = parse_project(folder / DEFAULT_NAME, project.content)
    files = dict(zip(project.media_files(), copy.media_files(), strict=True))
    for source, target in {**files, project.approvals_path: copy.approvals_path}.items():
        if source.exists():  # a source that no unit uses need not be there
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    return copy


def _remove_unused(project: Project) -> None:
    """Frames of changes that were not kept, and sources that have been replaced."""
    # A disk may ignore letter case, or spell accents its own way.
    used = set(map(identity, (project.path, project.approvals_path, *project.media_files())))
    for path in sorted(project.path.parent.rglob("*"), reverse=True):
        if path.is_file() and identity(path) not in used:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()
