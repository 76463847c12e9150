"""For `fix`: make all the mends that are found together, check the real result, and keep what does good."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, tee
from typing import NamedTuple

from aval_continuity.errors import ProjectError
from aval_continuity.mending.limits import harm_in
from aval_continuity.mending.mends import Mend, Situation
from aval_continuity.mending.outcomes import Objection, lapse, objections
from aval_continuity.mending.ways import Ways
from aval_continuity.mending.writer import Writer
from aval_continuity.operations.rechecking import Checker
from aval_continuity.results import Finding
from aval_continuity.results.fixes import Offer

ALL = "all"  # no problem has this id
_MOST_TRIALS = 8  # after which no more is looked for


class _Round(NamedTuple):
    before: Situation
    mends: Sequence[Mend]
    debts: Sequence[Objection]


@dataclass
class Bench:
    """`now` is the best so far. `accepted` has the ids of the problems whose offers are to be taken."""

    first: Situation
    writer: Writer
    check: Checker
    ways_in: Callable[[Situation], Ways]
    accepted: Collection[str]
    rounds: list[_Round] = field(default_factory=list)
    offers: dict[Finding, Offer] = field(default_factory=dict)
    refusals: dict[Finding, str] = field(default_factory=dict)
    ids: dict[Finding, str] = field(default_factory=dict)
    _failed: set[tuple[str, ...]] = field(default_factory=set)
    _spent: set[Hashable] = field(default_factory=set)
    _trials: int = 0

    def __post_init__(self) -> None:
        self.now = self.first

    @property
    def mends(self) -> list[Mend]:
        return [mend for each in self.rounds for mend in each.mends]

    def run(self) -> None:
        """One fault may hide another, so a mend that uncovers one is judged only at the end."""
        while self._round() or self._undo_debts():
            pass

    def _keep(self, mends: Sequence[Mend]) -> dict[Mend, str]:
        """Keeps them all; or none, and says what is wrong with those that are to blame."""
        before = self.now
        draft = reduce(
            lambda draft, mend: mend.apply(draft), sorted(mends, key=lambda m: m.order), before.draft
        )
        try:
            project = self.writer.write(draft)
        except ProjectError as error:
            return {mends[-1]: f"the project would not load ({error.issues[0].message})"}
        self._trials += 1
        after = Situation(draft, project, self.check(project), before.painter)
        found = list(objections(mends, before, after))
        if not (failed := {each.mend: each.reason for each in reversed(found) if not each.debt}):
            self.rounds.append(_Round(before, mends, found))
            self.now = after
        return failed

    def keep_any(self, mends: Sequence[Mend]) -> Sequence[Mend]:
        """Keeps those that do good, and returns them."""
        while mends and (failed := self._keep(mends)):
            mends = self._without(failed, mends)
        return mends

    def _without(self, failed: dict[Mend, str], mends: Sequence[Mend]) -> list[Mend]:
        """Refuses those that failed, and returns the others."""
        for mend, reason in failed.items():
            self._refuse(mend, reason)
        return [mend for mend in mends if mend not in failed]

    def _round(self) -> bool:
        self._name_findings()
        ways, problems = self.ways_in(self.now), self.now.report.problems
        # What turns up in a unit that had no fault is the check's own wavering.
        faulty = {unit.id for seam in chain(*self.first.findings.values()) for unit in seam.units}
        found = (f for problem in problems for f in problem.findings if self._case(f) not in self._spent)
        findings = [
            finding for finding in found if finding.unit in (None, *faulty) or finding.code == "pulse"
        ]
        queues = {finding: self._usable(finding, ways.of(finding)) for finding in findings}
        chosen: list[Mend] = []
        while chosen := self._filled(chosen, queues) if self._trials < _MOST_TRIALS else chosen:
            if not (failed := self._keep(chosen)):
                return True
            chosen = self._without(failed, chosen)
        return False

    def _filled(self, chosen: Sequence[Mend], queues: dict[Finding, Iterator[Mend]]) -> list[Mend]:
        """With the next way for each finding that has none. One that clashes with another waits its turn."""
        heads: list[Mend] = []
        for finding in queues:
            if not any(finding in mend.findings for mend in (*chosen, *heads)):
                queues[finding], ahead = tee(self._untried(queues[finding]))
                if mend := next(ahead, None):
                    heads.append(mend)
                else:
                    self._spent.add(self._case(finding))
        filled = list(chosen)
        for mend in sorted(heads, key=lambda mend: (bool(mend.borrows), mend.stage)):
            if not any(map(mend.clashes_with, filled)):
                filled.append(mend)
        return filled

    def _case(self, finding: Finding) -> Hashable:
        """It gets another turn once a picture at one of its seams has changed."""
        return finding, *map(self.now.draft.across, self.now.findings.get(finding, ()))

    def _untried(self, ways: Iterator[Mend]) -> Iterator[Mend]:
        return (mend for mend in ways if _deeds(mend) not in self._failed)

    def _usable(self, finding: Finding, ways: Iterator[Mend]) -> Iterator[Mend]:
        for mend in self._untried(ways):
            is_offer = mend.doubt and {ALL, self.ids[finding]}.isdisjoint(self.accepted)
            if is_offer and finding in self.offers:
                continue
            if (
                reason := mend.objection
                or harm_in(self.now.painter, mend.probes)
                or (is_offer and lapse(mend, self.now))
            ):
                self._refuse(mend, reason)
            elif is_offer:
                self.offers[finding] = Offer(self.ids[finding], mend.changes, mend.doubt)
            else:
                yield mend

    def _refuse(self, mend: Mend, reason: str) -> None:
        self._failed.add(_deeds(mend))
        for finding in mend.findings:
            self.refusals.setdefault(finding, reason)

    def _name_findings(self) -> None:
        """A problem keeps the id that it first had, though its numbering changes as others are mended."""
        for problem in self.now.report.problems:
            for finding in problem.findings:
                alike = [old for old in self.ids if (old.code, old.unit) == (finding.code, finding.unit)]
                same = min(alike, key=lambda old: old != finding, default=None)
                self.ids[finding] = self.ids[same] if same else problem.id

    def _undo_debts(self) -> bool:
        """Go back to before the first mend that has left something as bad as what it removed."""
        left = {complaint for complaint, _, _ in self.now.complaints}
        for number, each in enumerate(self.rounds):
            if unpaid := [objection for objection in each.debts if objection.debt in left]:
                for objection in unpaid:
                    self._refuse(objection.mend, objection.reason)
                self.now = each.before
                del self.rounds[number:]
                self.keep_any([mend for mend in each.mends if all(mend is not o.mend for o in unpaid)])
                return True
        return False


def _deeds(mend: Mend) -> tuple[str, ...]:
    return tuple(change.done for change in mend.changes)
