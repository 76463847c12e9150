"""The report, as Python objects. Its JSON has the same fields in camel case."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

from aval_continuity.remedies import Remedy

Status = Literal["review", "cut-review", "approved", "pass"]
FailOn = Literal["review", "cut-review"]
Code = str  # the name of a module in `verdict.causes`

WORST_FIRST: tuple[Status, ...] = ("review", "cut-review", "approved", "pass")


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index)


def is_failing(status: Status, fail_on: FailOn | None) -> bool:
    return fail_on is not None and WORST_FIRST.index(status) <= WORST_FIRST.index(fail_on)


class _Result(Struct, frozen=True, rename="camel"):
    pass


class Summary(_Result, frozen=True):
    """How many seams have each status."""

    passed: int = field(name="pass")
    review: int
    cut_review: int = field(name="cut-review")
    approved: int

    @classmethod
    def of(cls, statuses: Iterable[Status]) -> "Summary":
        found = list(statuses)
        return cls(
            found.count("pass"), found.count("review"), found.count("cut-review"), found.count("approved")
        )

    @property
    def status(self) -> Status:
        """The worst that any seam has."""
        counts = self.review, self.cut_review, self.approved, 1
        return next(status for status, number in zip(WORST_FIRST, counts, strict=True) if number)

    def fails(self, fail_on: FailOn | None) -> bool:
        """Whether `--fail-on` would exit 1."""
        return is_failing(self.status, fail_on)


class Size(_Result, frozen=True):
    """How large a fault is, in the author's units."""

    value: float
    unit: Literal["frames", "pixels", "stops", "deltaE", "percent", "steps", "ratio", "levels"]


class Region(_Result, frozen=True):
    """A rectangle in canvas pixels."""

    x: int
    y: int
    width: int
    height: int


class Finding(_Result, frozen=True):
    """What is wrong at a seam. `unit` is the unit at fault, and `remedy` what was found to mend it.

    `encodings` names those that show it, as `codec/rendition`. It is empty for a finding in the source.
    """

    code: Code
    message: str
    fix: str
    unit: str | None = None
    size: Size | None = None
    region: Region | None = None
    remedy: Remedy | None = None
    harm: int = 0  # ranks the codes; more is worse
    encodings: tuple[str, ...] = ()


class Metrics(_Result, frozen=True):
    """The figures of AVAL's rule."""

    boundary_rms: float
    alpha_boundary_rms: float
    neighbor_p95: float
    alpha_neighbor_p95: float
    identical_boundary: bool
    repeated_endpoint_pause: bool


class AvalVerdict(_Result, frozen=True):
    """What `avl compile` would say. It does not measure a hard cut."""

    status: Literal["pass", "review", "cut"]
    metrics: Metrics | None


class Side(_Result, frozen=True):
    """One side of a seam. `frame` counts from the start of the source."""

    unit: str
    frame: int | None
    direction: Literal["forward", "reverse", "runtime"]


class Exit(_Result, frozen=True):
    """A hard cut, taken from one source frame. Above a `ratio` of 1.5, AVAL's rule would fail it."""

    frame: int
    ratio: float
    metrics: Metrics


class HardCut(_Result, frozen=True):
    """The best and the worst frame to leave from."""

    best: Exit
    worst: Exit


class Disturbance(_Result, frozen=True):
    """How much the picture changes at a seam, whatever the cause.

    `excess` is the pixels that change across the seam beyond the motion beside it. `largest` and `ordinary`
    are those that change in the largest step within five frames, and in the median one. A pixel that changes
    by half its range counts as half. `tone` is the step in mean colour across the seam, in levels of 255.
    """

    excess: float
    largest: float
    ordinary: float
    tone: float


class ApprovalResult(_Result, frozen=True):
    """A stored approval of this seam. If it has lapsed, `reason` says why."""

    lapsed: bool
    reason: str | None
    note: str | None


class EncodingResult(_Result, frozen=True):
    """A seam in one encoding: the codes of its `findings`, their `sizes`, and the figures of AVAL's rule.

    With findings it has a `disturbance` and, against a project, a `loss`: levels RMS from the source.
    """

    codec: str
    rendition: str
    crf: int | None
    findings: tuple[Code, ...]
    sizes: dict[Code, Size]
    metrics: Metrics | None
    disturbance: Disturbance | None = None
    loss: float | None = None

    @property
    def name(self) -> str:
        return f"{self.codec}/{self.rendition}"


class SeamResult(_Result, frozen=True):
    """One seam. `fingerprint` identifies the visible pixels around it.

    With findings it has a `disturbance`. Unless it passes, its `signature` says how those pixels look.
    """

    id: str
    kind: Literal["loop", "intro", "departure", "arrival", "cut", "inside"]
    edge: str | None
    ring: str | None
    cut: bool
    from_: Side = field(name="from")
    to: Side
    status: Status
    findings: tuple[Finding, ...]
    aval: AvalVerdict
    hard_cut: HardCut | None
    fingerprint: str
    approval: ApprovalResult | None = None
    encodings: tuple[EncodingResult, ...] = ()
    disturbance: Disturbance | None = None
    signature: str | None = None

    @property
    def causes(self) -> tuple[Finding, ...]:
        """The findings worth reading first: `jump` only where nothing names a cause."""
        return tuple(finding for finding in self.findings if finding.code != "jump") or self.findings


class Problem(_Result, frozen=True):
    """One mistake, and every seam to review that shows it.

    Where it was made more than once, `findings` has each case, and `finding` is the first of them.
    """

    finding: Finding
    seams: tuple[str, ...]
    id: str
    findings: tuple[Finding, ...]


class StepResult(_Result, frozen=True):
    """One step of a ring, with the worst status of its seams."""

    edge: str
    from_: str = field(name="from")
    to: str
    step: Literal[1, -1]
    mode: Literal["cut", "hard-cut", "unit"]
    derived: bool
    status: Status


class RingResult(_Result, frozen=True):
    """A ring and its steps."""

    id: str
    states: tuple[str, ...]
    cyclic: bool
    steps: tuple[StepResult, ...]


class SourceInfo(_Result, frozen=True):
    """A source as it was decoded. `matrix` took its YUV to RGB, and is null for an RGB source."""

    id: str
    codec: str
    width: int
    height: int
    matrix: str | None


class Changes(_Result, frozen=True):
    """A report against a baseline. `new`, `worse` and `unchanged` have the ids of its problems.

    `worse` says how, for each. `fixed` and `approved` have the baseline's problems that are gone.
    `seams` has those at which a problem is new or worse, and `cuts` the other cuts that newly need a look.
    """

    new: tuple[str, ...]
    worse: dict[str, str]
    unchanged: tuple[str, ...]
    fixed: tuple[Problem, ...]
    approved: tuple[Problem, ...]
    seams: tuple[str, ...]
    cuts: tuple[str, ...]


class Report(_Result, frozen=True, kw_only=True, omit_defaults=True):
    """The result of checking one project. It has `changes` only if it was given a baseline."""

    report_version: Literal["1.0"]
    summary: Summary
    changes: Changes | None = None
    problems: tuple[Problem, ...]
    rings: tuple[RingResult, ...]
    seams: tuple[SeamResult, ...]
    notes: tuple[str, ...]
    sources: tuple[SourceInfo, ...]

    def gated_status(self, seam: SeamResult) -> Status:
        """As `--fail-on` sees it: what the baseline had too counts as a pass."""
        if self.changes is None or seam.id in self.changes.seams:
            return seam.status
        return "cut-review" if seam.id in self.changes.cuts else "pass"

    def fails(self, fail_on: FailOn | None) -> bool:
        """Whether `--fail-on` would exit 1."""
        return any(is_failing(self.gated_status(seam), fail_on) for seam in self.seams)
