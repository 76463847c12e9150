"""Compare a report with what was done to the ring."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aval_continuity import SeamResult, check
from benchmarks.accuracy.cases import MEDIA, Case, write_cases
from benchmarks.accuracy.damage import DAMAGES
from benchmarks.accuracy.subjects import Clip


class Score(NamedTuple):
    shape: str
    media: str
    damage: str | None
    named: bool  # the right code, at a seam that shows the fault
    aval_noticed: bool  # AVAL's rule flags such a seam, and passed it before the damage
    untouched: int  # seams between bodies that were left alone
    accused: tuple[str, ...]  # the cause that we gave, for each of those that has one
    aval_accused: int  # how many of those AVAL's rule flags


def score_subject(
    folder: Path, name: str, clips: list[Clip], shape: str, repeats: int, seed: int = 0
) -> Iterator[Score]:
    for media in MEDIA:
        flagged_anyway: set[str] = set()
        for case in write_cases(folder, name, clips, shape, media, repeats=repeats, seed=seed):
            seams = check(case.path, jobs=1).seams
            untouched = [seam for seam in seams if not {seam.from_.unit, seam.to.unit} & set(case.changed)]
            showing = [seam for seam in seams if _shows(case, seam)]
            codes = {finding.code for seam in showing for finding in seam.findings}
            if not case.damage:
                flagged_anyway = _flagged(untouched)
            yield Score(
                shape=shape,
                media=media,
                damage=case.damage,
                named=case.damage is not None and DAMAGES[case.damage].code in codes,
                aval_noticed=bool(_flagged(showing) - flagged_anyway),
                untouched=len(untouched),
                accused=tuple(causes[0] for seam in untouched if (causes := _own_causes(seam))),
                aval_accused=len(_flagged(untouched)),
            )


def _shows(case: Case, seam: SeamResult) -> bool:
    if case.damage is None:
        return False
    where = DAMAGES[case.damage].shows_at
    ends = {seam.from_.unit, seam.to.unit} if where == "steps" else {seam.from_.unit}
    return (seam.kind == "loop") == (where == "loop") and bool(ends & set(case.changed))


def _flagged(seams: list[SeamResult]) -> set[str]:
    return {seam.edge or seam.id for seam in seams if seam.aval.status == "review"}


def _own_causes(seam: SeamResult) -> list[str]:
    """Findings that AVAL's rule does not force on us."""
    forced = (
        ["jump", "stall"] if seam.aval.metrics and seam.aval.metrics.repeated_endpoint_pause else ["jump"]
    )
    return [finding.code for finding in seam.findings if finding.code not in forced]
