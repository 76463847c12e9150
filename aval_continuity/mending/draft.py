"""A project as `fix` means to write it. Nothing here touches a pixel or a file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from aval_continuity.mending.pictures import Delivered, Picture
from aval_continuity.project import Point, Project, Seam, Unit
from aval_continuity.project.editing import portals_after, trimmed

Place = tuple[str, float]  # a unit, and which of its first frames this stands for; a new one lies between two


@dataclass(frozen=True)
class Cut:
    """A unit's frames. `places` has the frame of the first version that each stands for."""

    unit: Unit
    pictures: tuple[Picture, ...]
    places: tuple[float, ...]

    @classmethod
    def of(cls, unit: Unit) -> "Cut":
        pictures = tuple(Delivered(unit.source, number) for number in range(unit.start, unit.end))
        return cls(unit, pictures, tuple(range(unit.length)))

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, frame: int) -> Picture:
        """A loop goes on round, and any other holds its ends."""
        return self.pictures[frame % len(self) if self.unit.loops else min(max(frame, 0), len(self) - 1)]

    def has(self, *frames: int) -> bool:
        return self.unit.loops or all(0 <= frame < len(self) for frame in frames)

    @property
    def delivered(self) -> range | None:
        """Its range in its source, if that is all that it is."""
        first = self.pictures[0]
        if not isinstance(first, Delivered):
            return None
        numbers = range(first.number, first.number + len(self))
        return numbers if self.pictures == tuple(Delivered(self.unit.source, n) for n in numbers) else None

    def repainted(self, pictures: Mapping[int, Picture]) -> "Cut":
        return replace(self, pictures=tuple(pictures.get(at, old) for at, old in enumerate(self.pictures)))

    def redone(self, changes: Mapping[int, Callable[[Picture], Picture]]) -> "Cut":
        """Each of these frames is made from what it is now."""
        return self.repainted({at: change(self.pictures[at]) for at, change in changes.items()})

    def reordered(self, order: Sequence[int]) -> "Cut":
        """The portals keep their numbers."""
        return Cut(self.unit, tuple(self.pictures[n] for n in order), tuple(self.places[n] for n in order))

    def showing(self, other: "Cut") -> "Cut":
        """With all of another's frames, and its portals, in place of its own."""
        return replace(self.spliced(0, len(self), other.pictures), unit=self.unit.showing(other.unit))

    def with_portal_moved(self, port: str, portal: int, to: int) -> "Cut":
        return replace(self, unit=portals_after(self.unit, port, {portal: to}))

    def spliced(self, first: int, frames: int, new: Sequence[Picture] = ()) -> "Cut":
        """With `new` in place of so many frames. The portals keep their pictures."""
        unit, end = self.unit, first + frames
        after = self.places[first - 1] if first else self.places[0] - 1
        places = (after + (at + 1) / (len(new) + 1) for at in range(len(new)))
        return Cut(
            trimmed(unit, unit.start, unit.end + len(new) - frames, first),
            (*self.pictures[:first], *new, *self.pictures[end:]),
            (*self.places[:first], *places, *self.places[end:]),
        )

    def ranged(self, start: int, end: int) -> "Cut":
        """Its frames from `start` to `end`. Only one that is as it was delivered can reach beyond its own."""
        unit = trimmed(self.unit, self.unit.start + start, self.unit.start + end)
        numbers, frames = self.delivered, range(start, end)
        pictures = (
            Delivered(unit.source, numbers.start + n) if numbers else self.pictures[n] for n in frames
        )
        nearest = (min(max(n, 0), len(self) - 1) for n in frames)
        places = (self.places[own] + n - own for n, own in zip(frames, nearest, strict=True))
        return Cut(unit, tuple(pictures), tuple(places))


@dataclass(frozen=True)
class Draft:
    """`orders` has the states of each ring that is put in another order."""

    original: Project
    cuts: Mapping[str, Cut]
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, project: Project) -> "Draft":
        return cls(project, {name: Cut.of(unit) for name, unit in project.units.items()})

    def with_cut(self, cut: Cut) -> "Draft":
        return replace(self, cuts={**self.cuts, cut.unit.id: cut})

    def edited(self, unit: str, change: Callable[[Cut], Cut]) -> "Draft":
        return self.with_cut(change(self.cuts[unit]))

    def with_cut_moved(self, first: str, second: str, frames: int) -> "Draft":
        """The one between two units that play on through one source, by so many frames."""
        a, b = self.cuts[first], self.cuts[second]
        if frames > 0:
            a, b = a.spliced(len(a), 0, b.pictures[:frames]), b.ranged(frames, len(b))
        else:
            a, b = a.ranged(0, len(a) + frames), b.spliced(0, 0, a.pictures[frames:])
        return self.with_cut(a).with_cut(b)

    def at(self, point: Point, ticks: int = 0) -> Picture | None:
        """What plays so long after this point, if its unit has that."""
        cut, frame = (
            self.cuts[point.unit.id],
            point.index + (ticks if point.direction == "forward" else -ticks),
        )
        return cut[frame] if cut.has(frame) else None

    def across(self, seam: Seam) -> tuple[Picture, Picture]:
        """The pictures on its two sides."""
        origin, entry = seam.origin, seam.entry
        return self.cuts[origin.unit.id][origin.index], self.cuts[entry.unit.id][entry.index]

    def place(self, point: Point) -> Place:
        return point.unit.id, self.cuts[point.unit.id].places[point.index]

    def changed(self) -> Iterator[Cut]:
        """Those whose frames are not the ones that they had."""
        for name, cut in self.cuts.items():
            if cut.pictures != Cut.of(self.original.units[name]).pictures:
                yield cut
