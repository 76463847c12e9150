"""Turn what an earlier release stored into today's form. No other module knows that there was one.

Each function takes decoded JSON, and leaves what it does not recognise for its reader to refuse.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from aval_continuity.results.model import Report
from aval_continuity.results.work import Work, work_of

Json = dict[str, Any]
T = TypeVar("T")

# How the `summary.md` of a batch by 0.1.0 starts, after its `# `.
EARLIER_SUMMARY_TITLE = rb"\d+ of \S+ projects? needs? a look"


def approvals(data: Any) -> Any:
    """Each format lacks only fields that are optional. Format 2 flags what it took over from format 1."""
    if not isinstance(data, dict) or data.get("approvalsVersion") not in (1, 2, 3):
        return data
    seams = data.get("seams")
    for entry in _objects(list(seams.values()) if isinstance(seams, dict) else None):
        entry.pop("anyCause", None)
    return data | {"approvalsVersion": 4}


def converted(data: Any, kind: type[T]) -> T:
    """A report, or another file of a batch's folder. Raises `msgspec.ValidationError`."""
    return msgspec.convert(_report(data) if kind is Report else data, kind)


def _report(data: Any) -> Any:
    """A problem of 0.1.0 has one finding and no id."""
    for number, problem in enumerate(_objects(data.get("problems") if isinstance(data, dict) else None)):
        if not problem.get("id"):
            problem |= {"id": f"problem-{number + 1}", "findings": [problem.get("finding")]}
    return data


def work(stored: tuple[Work, ...], read: Callable[[], Report]) -> tuple[Work, ...]:
    """Of a project that needs a look. A batch by 0.1.0 does not list it, so its report is `read`."""
    return stored or work_of(read())


def page(data: Any) -> Any:
    """The data of a review page. That of 0.1.0 has the source's takes alone."""
    for seam in _objects(data.get("seams") if isinstance(data, dict) else None):
        if "versions" not in seam:
            seam["versions"] = {"Source": seam.get("takes")}
    return data


def sarif_results(results: Iterable[Json], line_hash: Callable[[str, str, str, int], str]) -> Iterator[Json]:
    """Those of one project. Up to 0.3.0 they name their seam, and in 0.1.0 they lack what GitHub requires.

    `line_hash` takes the file, the rule, the seam and which occurrence of those it is.
    """
    seen: Counter[tuple[str, str]] = Counter()
    for result in results:
        prints, place = (
            result.setdefault("partialFingerprints", {}),
            result["locations"][0]["physicalLocation"],
        )
        seen[key := (result["ruleId"], prints.pop("seam/v1", ""))] += 1
        if "primaryLocationLineHash" not in prints:
            line = place["region"]["startLine"]
            place["region"] = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2}
            prints["primaryLocationLineHash"] = line_hash(place["artifactLocation"]["uri"], *key, seen[key])
        yield result


def _objects(items: Any) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
