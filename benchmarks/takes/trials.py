"""What is asked of `init` for one scene. Each trial gives its measures, and whether they were met."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aval_continuity import UsageError, init
from aval_continuity.art.delivery import read_loops
from aval_continuity.art.embedder import Embedder
from aval_continuity.art.options import Options
from aval_continuity.art.switch import SwitchArt, Wishes, switch_of
from aval_continuity.project.switch_starter import Switch
from benchmarks.takes.cases import faults, is_right, plays
from benchmarks.takes.scenes import Random, Scene
from benchmarks.takes.shooting import ROLES, Take, hover_take, loop_take
from fixtures.character.media import write_h264

Outcomes = Iterator[tuple[str, bool]]

_NAMES = (
    ("intro", "idle", "hover-in", "hover-loop", "hover-out"),
    ("00_Intro", "01_Rest", "02_Enter", "03_Loop", "04_Leave"),
    ("logoIntro", "logoIdle", "logoMouseOver", "logoHoverLoop", "logoMouseOut"),
    ("CTA INTRO v2", "CTA IDLE v2", "CTA IN v2", "CTA HOVER v2", "CTA OUT v2"),
    ("appear", "idle_loop", "idle_to_hover", "hover_loop", "hover_to_idle"),
)


def read_rightly(scene: Scene, rng: Random, folder: Path) -> Outcomes:
    """What `init` first makes of the art, before any check."""
    take, crf, video = _shot(scene, rng, folder)
    kinds: dict[str, Switch | None] = {"with no option": None, "with `--as hover`": "hover"}
    for title, kind in kinds.items():
        art = _read(video, kind)
        ranges = {str(role): span for role, span in next(art.ranges).items()} if art else {}
        yield f"A take is split rightly, {title}", is_right(ranges, scene, take.levels)
    shuffled = tuple(f"shot {number}" for number in rng.permutation(90)[: len(ROLES)])
    for title, names in (("Named", _NAMES[rng.integers(len(_NAMES))]), ("Unnamed, shuffled", shuffled)):
        yield f"{title} clips get their parts", _is_cast(take, names, crf, folder / title)
    yield (
        "A take of one loop stays a loop",
        stays_a_loop(write_h264(folder / "loop.mp4", loop_take(scene, rng).frames, crf)),
    )


def written_rightly(scene: Scene, rng: Random, folder: Path) -> Outcomes:
    """The project that `init --as hover` writes for a take, beside the one with its true cuts."""
    take, _, video = _shot(scene, rng, folder)
    cuts = [take.cuts[role][0] for role in ROLES[1:]] + [take.cuts["leave"][1]]
    known = faults(init(video, folder / "known", cuts=cuts, jobs=1).report)
    made = init(video, folder / "made", kind="hover", jobs=1) if _read(video, "hover") else None
    works = bool(made and plays(made.path))
    is_split = bool(
        made and works and is_right({part.role: part.range for part in made.parts}, scene, take.levels)
    )
    yield "`expand` accepts it, and `Player` goes to hover and back", works
    yield "and it is split rightly", is_split
    yield (
        "and has no more findings than with the true cuts",
        bool(made and is_split and faults(made.report) <= known),
    )
    yield "and has none but `pulse`", bool(made and is_split and not faults(made.report))
    yield "The true cuts have none but `pulse`", not known


def stays_a_loop(video: Path) -> bool:
    return _read(video) is None


def _shot(scene: Scene, rng: Random, folder: Path) -> tuple[Take, int, Path]:
    take, crf = hover_take(scene, rng), int(rng.integers(16, 27))
    return take, crf, write_h264(folder / "take.mp4", take.frames, crf)


def _is_cast(take: Take, names: Sequence[str], crf: int, folder: Path) -> bool:
    """With no intro and no names, nothing tells the two states apart, so either may rest."""
    right = [
        write_h264(folder / f"{name}.mp4", take.frames[slice(*take.cuts[role])], crf)
        for role, name in zip(ROLES, names, strict=True)
        if role in take.cuts
    ]
    art = _read(folder)
    if not art or list(art.loops) != list(take.cuts):
        return False
    may_swap = "intro" not in take.cuts and names not in _NAMES
    return [Path(loop.origin) for loop in art.loops.values()] in (
        right,
        right[2:] + right[:2] if may_swap else right,
    )


def _read(art: Path, kind: Switch | None = None) -> SwitchArt | None:
    try:
        return switch_of(read_loops([art], Options(), []), Wishes(kind, None, ()), Embedder(1), [])
    except UsageError:
        return None
