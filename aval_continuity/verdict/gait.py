"""A body's cycle as signals in time that survive a turn, and how well two bodies' cycles agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aval_continuity.verdict.lazy import lazy

Signals = NDArray[np.floating]  # frames, then any number of measures

_HARMONICS = 8  # of the cycle; finer detail is mostly noise
_MOST_CYCLES = 8


@dataclass(frozen=True)
class Gait:
    """The picture, its rows, the heights of the outline's quantiles, and the speed of each third.

    Seen from another side, limbs swing across the picture differently, but they rise and fall together.
    """

    signals: tuple[Signals, ...]

    @classmethod
    def of(cls, pictures: Signals, heights: Signals) -> "Gait":
        rows = pictures.reshape(*pictures.shape[:2], -1)
        change = np.square(np.roll(rows, -1, axis=0) - np.roll(rows, 1, axis=0)).sum(axis=2)
        profile = np.ones(pictures.shape[2], np.float32) @ pictures
        speed = np.sqrt(np.stack([third.sum(axis=1) for third in np.array_split(change, 3, axis=1)], axis=1))
        return cls(tuple(s.reshape(len(s), -1) for s in (pictures, profile, heights, speed)))

    def first(self, frames: int) -> "Gait":
        return Gait(tuple(signal[:frames] for signal in self.signals))

    @lazy
    def motion(self) -> float:
        """How far the picture strays from its mean, as an RMS."""
        return float(np.sqrt(self.signals[0].var(axis=0).mean()))

    @lazy
    def _whole_spectra(self) -> list[NDArray[np.complex64]]:
        frames = len(self.signals[0])
        waves = np.exp(-2j * np.pi * np.outer(np.arange(1, frames // 2 + 1), np.arange(frames)) / frames)
        if frames % 2 == 0:
            waves[-1] /= np.sqrt(2)  # the highest harmonic has no mirror image to share its energy with
        real, imaginary = waves.real.astype(np.float32), waves.imag.astype(np.float32)
        centred = [(signal - signal.mean(axis=0)).astype(np.float32) for signal in self.signals]
        return [real @ signal + np.complex64(1j) * (imaginary @ signal) for signal in centred]

    @lazy
    def cycles(self) -> int:
        """How many times the picture repeats within the body."""
        energy = np.square(np.abs(self._whole_spectra[0])).sum(axis=1)
        counts = range(min(_MOST_CYCLES, len(energy)), 1, -1)
        return next((n for n in counts if energy[n - 1 :: n].sum() > 0.98 * energy.sum()), 1)

    @lazy
    def _spectra(self) -> list[NDArray[np.complex64]]:
        spectra = [spectrum[self.cycles - 1 :: self.cycles][:_HARMONICS] for spectrum in self._whole_spectra]
        return [spectrum / (np.linalg.norm(spectrum) + 1e-12) for spectrum in spectra]

    def against(self, other: "Gait") -> "Agreement":
        harmonics = min(len(self._spectra[0]), len(other._spectra[0]))
        pairs = zip(self._spectra, other._spectra, strict=True)
        return Agreement(np.array([np.vecdot(a[:harmonics], b[:harmonics]) for a, b in pairs]))


@dataclass(frozen=True)
class Agreement:
    """The cross-spectrum of two gaits: (signals, harmonics)."""

    spectrum: NDArray[np.complexfloating]

    @classmethod
    def pooled(cls, agreements: Sequence["Agreement"], weights: Sequence[NDArray[np.float64]]) -> "Agreement":
        """The weighted mean, as one signal. Each agreement has a weight for each of its signals."""
        total = np.zeros((1, _HARMONICS), np.complex128)
        for agreement, weight in zip(agreements, weights, strict=True):
            total[0, : agreement.spectrum.shape[1]] += weight @ agreement.spectrum
        return cls(total / max(sum(weight.sum() for weight in weights), 1e-9))

    def advanced(self, cycles: float) -> "Agreement":
        """With the first body started `cycles` further on."""
        return Agreement(self.spectrum * self._waves(-cycles))

    def at(self, shifts: ArrayLike) -> NDArray[np.float64]:
        """The mean correlation when the second body plays from `shifts` cycles further on."""
        return np.asarray((self.spectrum @ self._waves(shifts)).real.mean(axis=0), np.float64)

    def _waves(self, shifts: ArrayLike) -> NDArray[np.complex128]:
        harmonics = np.arange(1, self.spectrum.shape[1] + 1)
        return np.asarray(np.exp(2j * np.pi * np.multiply.outer(harmonics, shifts)), np.complex128)
