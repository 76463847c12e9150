"""`suggest`, for a terminal."""

from collections.abc import Iterator, Sequence

from aval_continuity.report.text import explain, heading, join_sections, paragraph
from aval_continuity.report.waits_text import render_waits
from aval_continuity.results.suggestions import PortSuggestion, Suggestions
from aval_continuity.words import count

_MOST_LISTED = 12  # frames of a ranking; the JSON has them all


def render_suggestions(suggestions: Suggestions, width: int | None = None) -> str:
    changes = len(suggestions.ranges) + sum(port.current != port.suggested for port in suggestions.ports)
    changes = changes or len(suggestions.waits)
    sections = [
        [
            heading(
                f"{count(changes, 'change')} to the project file"
                if changes
                else "Nothing to change in the file"
            )
        ],
        list(_ranges(suggestions, width)),
        [line for port in suggestions.ports for line in _port(port, width)],
        [f"{wait.edge}: maxWaitFrames {wait.current} -> {wait.suggested}" for wait in suggestions.waits],
        list(render_waits(suggestions.events, width)),
        [paragraph(sentence, 0, width, 2) for sentence in suggestions.unmet],
        list(_remaining(suggestions, width)),
    ]
    return join_sections(sections)


def _ranges(suggestions: Suggestions, width: int | None) -> Iterator[str]:
    for change in suggestions.ranges:
        yield heading(f"{change.unit}: range {list(change.current)} -> {list(change.suggested)}")
        yield paragraph(change.reason, 4, width)


def _port(port: PortSuggestion, width: int | None) -> Iterator[str]:
    title = f"{port.unit}, port {port.port}: "
    if port.current == port.suggested:
        yield f"{title}keep portalFrames {list(port.current)}"
    else:
        yield heading(f"{title}portalFrames {list(port.current)} -> {list(port.suggested)}")
    sound = [candidate.frame for candidate in port.ranking if candidate.sound]
    ranking = f"best frames to leave from: {_frames(sound)}" if sound else "no frame is sound"
    if not sound and port.ranking[0].gap is not None:
        ranking += f"; the nearest in picture and motion are {_frames([c.frame for c in port.ranking[:3]])}"
    yield paragraph(f"{ranking}; needs maxWaitFrames {port.max_wait_frames}", 4, width)


def _frames(frames: Sequence[int]) -> str:
    more = f" and {len(frames) - _MOST_LISTED} more" if len(frames) > _MOST_LISTED else ""
    return ", ".join(map(str, frames[:_MOST_LISTED])) + more


def _remaining(suggestions: Suggestions, width: int | None) -> Iterator[str]:
    if suggestions.remaining:
        yield heading("No range or portal will mend these")
    for problem in suggestions.remaining:
        yield from explain(problem, problem.seams, width)
