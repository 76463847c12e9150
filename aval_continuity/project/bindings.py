"""What a web page sends to the player."""

import json

from aval_continuity.project.model import Project


def bindings_of(project: Project) -> dict[str, str]:
    """The event for each source. They affect no seam, so an entry that AVAL would refuse is passed over."""
    entries = json.loads(project.content).get("bindings")
    pairs = (
        (entry.get("source"), entry.get("event"))
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict)
    )
    return {source: event for source, event in pairs if isinstance(source, str) and isinstance(event, str)}
