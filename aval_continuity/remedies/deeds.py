"""What `fix` says that it has done."""

from aval_continuity.project import Unit
from aval_continuity.remedies import kinds
from aval_continuity.remedies.sentences import instruction


def frames_of(unit: Unit, first: int, frames: int) -> str:
    if frames == unit.length:
        return unit.id
    last = (first + frames - 1) % unit.length
    return f"frame {first} of {unit.id}" if frames == 1 else f"frames {first} to {last} of {unit.id}"


def reordered(remedy: kinds.Reorder) -> str:
    return f"Put ring {remedy.ring} in the order {', '.join(remedy.states)}."


def portal_moved(remedy: kinds.MovePortal) -> str:
    return f"Moved a portal of {remedy.unit} from frame {remedy.portal} to frame {remedy.to}."


def restarted(remedy: kinds.StartAt, unit: Unit) -> str:
    sentence = f"Started {unit.id} at what was its frame {remedy.frames % unit.length}."
    if remedy.otherwise is not None:
        sentence += (
            f" If the wrong foot now leads, frame {remedy.otherwise % unit.length} was the right start."
        )
    return sentence


def retouched(remedy: kinds.Retouch, unit: Unit) -> str:
    first, end = remedy.range
    frames = "the subject of " * remedy.subject_only + frames_of(unit, first, end - first)
    match remedy:
        case kinds.Unpremultiply():
            return f"Divided the colour of {frames} by its alpha."
        case kinds.Grade():
            return f"Regraded {frames}: {instruction(remedy, 'each frame').removeprefix('In each frame, ')}"
    return (
        instruction(remedy, frames)
        .replace("Move ", "Moved ", 1)
        .replace("Scale ", "Scaled ", 1)
        .replace("then move", "then moved")
    )
