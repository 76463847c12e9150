"""`plan`, for a terminal."""

from aval_continuity.report.text import heading
from aval_continuity.turns import Duration, Plan
from aval_continuity.words import count


def render_plan(plan: Plan) -> str:
    if not plan.steps:
        return f"Already in {plan.to}.\n"
    lines = [heading(f"{' -> '.join([plan.from_, *plan.states])}: {count(len(plan.steps), 'step')}")]
    for step in plan.steps:
        least = "" if step.best_wait == step.worst_wait else f"{step.best_wait} to "
        then = f"plays {step.unit}" if step.unit else f"goes straight to {step.to}"
        lines.append(f"  {step.edge}: waits {least}{count(step.worst_wait, 'frame')}, then {then}")
    lines.append(f"Takes {spell_duration(plan.best)} at best, and {spell_duration(plan.worst)} at worst.")
    return "\n".join(lines) + "\n"


def spell_duration(duration: Duration) -> str:
    return f"{count(duration.frames, 'frame')} ({duration.seconds:.2f} s)"
