"""A body's cycle as signals in time that survive a turn, and how well two bodies' cycles agree."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import Values, blurred, quantiles, row_sums, solid
from aval_continuity.features.lazy import lazy

Signals = NDArray[np.floating]  # frames, then any number of measures
Spectrum = NDArray[np.complexfloating]  # harmonics, and the same measures

HARMONICS = 32  # of the cycle; finer detail is mostly noise
_MOST_VALUES = 1 << 20  # of all a body's pictures together; a longer body gets smaller ones
_REPEATS = 0.93  # of the energy, that must lie in multiples of a frequency for it to be the cycle's
_TURNS = 2j * np.pi * np.arange(1, HARMONICS + 1)


@dataclass(frozen=True)
class Gait:
    """The picture, its rows, the heights of the outline's quantiles, and the speed of each third.

    Seen from another side, limbs swing across the picture differently, but they rise and fall together.
    """

    signals: tuple[Signals, ...]

    @classmethod
    def of(cls, shown: Iterable[FrameFeatures], frames: int) -> "Gait":
        small, profiles = [], []
        for frame in shown:
            sigma = max(0.03 * frame.grid.height, 1.0, np.sqrt(frames * frame.image.size / _MOST_VALUES))
            small.append(
                blurred(frame.image * frame.cover[..., None] if frame.grid.backdrop else frame.image, sigma)
            )
            profiles.append(solid(frame.cover).sum(axis=1))
        pictures = np.array(small)
        totals = row_sums(pictures).sum(axis=(0, 1)) + 1e-6
        levels = np.append(0.5 / (totals[:3] / totals[3] + 0.05), 1).astype(np.float32)
        rows, ticks = pictures.reshape(*pictures.shape[:2], -1), np.arange(len(pictures))
        rows *= np.tile(levels, pictures.shape[2])  # so exposure does not count
        across = rows[(ticks + 1) % len(rows)] - rows[ticks - 1]
        change = np.vecdot(across, across)
        speed = np.sqrt(np.stack([third.sum(axis=1) for third in np.array_split(change, 3, axis=1)], axis=1))
        heights = quantiles(np.array(profiles), [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])
        return cls(tuple(s.reshape(len(s), -1) for s in (pictures, row_sums(pictures), heights, speed)))

    def first(self, frames: int) -> "Gait":
        return Gait(tuple(signal[:frames] for signal in self.signals))

    def started(self, frames: int) -> "Gait":
        """From so many frames further on."""
        return Gait(tuple(np.roll(signal, -frames, axis=0) for signal in self.signals)) if frames else self

    @lazy
    def backwards(self) -> "Gait":
        """Its spectra are this one's, conjugated and delayed by a frame, so they need no transform."""
        gait, frames = Gait(tuple(signal[::-1] for signal in self.signals)), len(self.signals[0])
        delay = np.exp(2j * np.pi * np.arange(1, frames // 2 + 1) / frames).astype(np.complex64)[:, None]
        vars(gait)["_whole_spectra"] = [spectrum.conj() * delay for spectrum in self._whole_spectra]
        return gait

    @lazy
    def motion(self) -> float:
        """How far the picture strays from its mean, as an RMS."""
        return float(np.sqrt(self.signals[0].var(axis=0).mean()))

    @lazy
    def _whole_spectra(self) -> list[Spectrum]:
        """With a `norm`, numpy keeps to single precision. That is enough for what differs from frame 0."""
        signals = (np.asarray(signal, np.float32) for signal in self.signals)
        spectra = [np.fft.rfft(signal - signal[0], axis=0, norm="ortho")[1:] for signal in signals]
        for spectrum in spectra if len(self.signals[0]) % 2 == 0 else ():
            spectrum[-1] *= math.sqrt(
                0.5
            )  # the highest harmonic has no mirror image to share its energy with
        return [*spectra]

    @lazy
    def cycles(self) -> int:
        """How many times the picture repeats within the body."""
        energy = np.vecdot(self._whole_spectra[0], self._whole_spectra[0]).real
        counts = range(len(self.signals[0]) // 3, 1, -1)
        return next((n for n in counts if energy[n - 1 :: n].sum() > _REPEATS * energy.sum()), 1)

    @property
    def period(self) -> float:
        """Frames in one cycle."""
        return len(self.signals[0]) / self.cycles

    @lazy
    def _spectra(self) -> Callable[[int], list[Spectrum]]:
        """By the number of cycles that it is taken to have."""
        whole = self._whole_spectra

        @cache
        def of(cycles: int) -> list[Spectrum]:
            spectra = [spectrum[cycles - 1 :: cycles][:HARMONICS] for spectrum in whole]
            return [each * (1 / (math.sqrt(np.vdot(each, each).real) + 1e-12)) for each in spectra]

        return of

    def against(self, other: "Gait", cycles: tuple[int, int] = (1, 1)) -> "Agreement":
        """`cycles` is how many each is taken to have."""
        ours, theirs = self._spectra(cycles[0]), other._spectra(cycles[1])
        spectrum = np.zeros((len(ours), HARMONICS), np.complex128)
        harmonics = min(len(ours[0]), len(theirs[0]))
        spectrum[:, :harmonics] = [
            np.vecdot(a[:harmonics], b[:harmonics]) for a, b in zip(ours, theirs, strict=True)
        ]
        return Agreement(spectrum)


@dataclass(frozen=True)
class Agreement:
    """The cross-spectrum of two gaits: (signals, harmonics). Its inverse transform is their correlation."""

    spectrum: NDArray[np.complexfloating]

    @classmethod
    def pooled(cls, agreements: Sequence["Agreement"], weights: Sequence[Values]) -> "Agreement":
        """The weighted mean, as one signal. Each agreement has a weight for each of its signals."""
        if not agreements:
            return cls(np.zeros((1, HARMONICS), np.complex128))
        shares, spectra = np.concatenate(weights), np.concatenate([each.spectrum for each in agreements])
        return cls(shares[None] / max(sum(shares.tolist()), 1e-9) @ spectra)

    def at(self, shifts: ArrayLike) -> Values:
        """The mean correlation when the second body plays from `shifts` cycles further on."""
        total = np.add.reduce(self.spectrum) @ np.exp(np.multiply.outer(_TURNS, shifts))
        return np.asarray(total.real / len(self.spectrum), np.float64)
