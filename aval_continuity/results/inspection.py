"""What `inspect` finds."""

from msgspec import Struct, field

from aval_continuity.results.model import Status
from aval_continuity.turns.routes import Plan


class EdgeInfo(Struct, frozen=True, rename="camel"):
    id: str
    from_: str = field(name="from")
    to: str
    derived: bool
    ring: str | None
    step: int | None
    mode: str
    start: str
    max_wait_frames: int
    unit: str | None
    status: Status | None


class RingInfo(Struct, frozen=True, rename="camel"):
    id: str
    states: tuple[str, ...]
    length: int
    cyclic: bool
    tie_break: str
    max_chained_steps: int
    derived_steps: int
    overrides: int
    shadowed: tuple[str, ...]
    slowest_turn: Plan


class LimitInfo(Struct, frozen=True):
    name: str
    used: int
    limit: int


class EncodingInfo(Struct, frozen=True, rename="camel"):
    codec: str
    rendition: str
    width: int
    height: int
    bit_depth: int
    alpha: bool
    crf: int | None


class Inspection(Struct, frozen=True):
    rings: tuple[RingInfo, ...]
    edges: tuple[EdgeInfo, ...]
    limits: tuple[LimitInfo, ...]
    notes: tuple[str, ...]
    encodings: tuple[EncodingInfo, ...]
