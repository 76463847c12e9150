"""Choose the steps of a turn, and play them tick by tick. No clock and no pixels."""

from aval_continuity.turns.player import Player, Request, RingIntent, Snapshot, Tick, TurnPolicy, TurnStep
from aval_continuity.turns.routes import Duration, Plan, PlannedStep, plan

__all__ = [
    "Duration",
    "Plan",
    "PlannedStep",
    "Player",
    "Request",
    "RingIntent",
    "Snapshot",
    "Tick",
    "TurnPolicy",
    "TurnStep",
    "plan",
]
