"""Whittle's likelihood of a system, with its slope and Fisher's information."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd

import numpy as np
from scipy.linalg import lapack

from cigraph.estimators.underlying.system import System, TermGroup, phases
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.spectra import model_spectrum, shift_mixer
from cigraph.numerics import Complexes, Floats, Integers
from cigraph.preparation.moments import LagMoments
from cigraph.work import Work

POINTS_PER_LAG, FEWEST_POINTS = 4, 24
CHUNK_CELLS = 60_000  # products that are formed at once, so that they stay in the cache


@dataclass(frozen=True, eq=False)
class Whittle:
    """The misfit is the mean over frequency of log det S + tr(S⁻¹P) − n. P is the spectrum that the moments imply."""

    frequencies: Floats  # (F,), from 0 to ½
    weights: Floats  # (F,), which sum to one
    measured: Complexes  # P: (F, n, n)
    work: Work

    @classmethod
    def of(cls, moments: LagMoments, work: Work, points: int | None = None) -> "Whittle":
        """P is the spectrum of the complete autoregression. The grid crowds toward zero as far as P peaks there."""
        n, matrix = moments.channel_count, moments.matrix
        persistence = float(np.clip(np.mean(matrix.diagonal(n)), 0, 0.97)) if moments.lag else 0.0
        squeeze = ((1 - persistence) / (1 + persistence)) ** 0.4
        points = points or 2 * int(max(FEWEST_POINTS, POINTS_PER_LAG * moments.lag) / squeeze**0.5 / 2) + 1
        angles = np.linspace(0, np.pi / 2, points)
        weights = squeeze / (np.cos(angles) ** 2 + (squeeze * np.sin(angles)) ** 2)
        weights[[0, -1]] /= 2
        frequencies = np.arctan2(squeeze * np.sin(angles), np.cos(angles)) / np.pi
        measured = model_spectrum(dual_of(moments).origin().polynomial, frequencies)
        return cls(frequencies, weights / weights.sum(), measured, work)

    def at(self, system: System) -> "WhittlePoint | None":
        """None if the network or a driver has no valid spectrum."""
        frequencies, n = self.frequencies, system.channel_count
        self.work.spend(self.measured.size * (60 * n + 3000), calls=6)
        network, precisions = system.network(frequencies), system.driver_precisions(frequencies)
        if (precisions <= 0).any():
            return None
        try:
            signal, log_dets = _inverted(network)
            gains = system.driver_gains(frequencies, signal)
            scaled_gains = gains / precisions[:, None]
            common = scaled_gains @ gains.conj().mT
            if system.noise.any():
                inverse, log_dets = _inverted(signal + common + np.diag(2 * system.noise))
            else:  # Woodbury's identity needs only an inverse as small as the number of drivers
                felt = network @ gains
                small, more = _inverted(gains.conj().mT @ felt + precisions[:, None] * np.eye(system.driver_count))
                inverse = network - felt @ small @ felt.conj().mT
                log_dets = more - log_dets - np.log(precisions).sum(axis=1)
        except np.linalg.LinAlgError:
            return None
        traces = np.vecdot(inverse.reshape(len(inverse), -1), self.measured.reshape(len(inverse), -1)).real
        blocks: list[np.ndarray] = [signal, np.broadcast_to(np.eye(n), signal.shape), scaled_gains]
        columns = np.concatenate([*blocks, signal / 2 + common] if system.is_fed else blocks, axis=2)
        return WhittlePoint(self, system, float(self.weights @ (log_dets + traces)) - n, inverse, columns)


@dataclass(frozen=True, eq=False)
class WhittlePoint:
    whittle: Whittle
    system: System
    misfit: float
    inverse: Complexes  # S⁻¹: (F, n, n)
    columns: Complexes  # U, as `TermGroup` describes it: (F, n, columns)

    def _between_columns(self, matrices: Complexes) -> Complexes:
        """Uᴴ A U for a Hermitian A. A third of U is the identity, and needs no product."""
        n, columns = self.system.channel_count, self.columns
        self.whittle.work.spend(8 * columns.size * (columns.shape[2] + n))
        network, own, drivers = slice(0, n), slice(n, 2 * n), slice(2 * n, None)
        result = np.empty((len(columns), columns.shape[2], columns.shape[2]), complex)
        result[:, own, own] = matrices
        for part in (network, drivers):
            np.matmul(matrices, columns[:, :, part], out=result[:, own, part])
        np.conjugate(result[:, own, network].mT, out=result[:, network, own])
        np.matmul(columns[:, :, network], result[:, own, network], out=result[:, network, network])  # K⁻¹ is Hermitian
        np.matmul(columns[:, :, network], result[:, own, drivers], out=result[:, network, drivers])
        np.matmul(columns[:, :, drivers].conj().mT, result[:, own, drivers], out=result[:, drivers, drivers])
        np.conjugate(result[:, : 2 * n, drivers].mT, out=result[:, drivers, : 2 * n])
        return result

    @cached_property
    def _gram(self) -> Complexes:
        """M = Uᴴ S⁻¹ U."""
        return self._between_columns(self.inverse)

    @cached_property
    def _residual(self) -> Complexes:
        """Uᴴ (S⁻¹ − S⁻¹ P S⁻¹) U."""
        return self._between_columns(self.inverse - self.inverse @ self.whittle.measured @ self.inverse)

    def slope(self, groups: Sequence[TermGroup]) -> Floats:
        """The misfit's derivative in each parameter of these groups."""
        parts = []
        for group in groups:
            waves = phases(self.whittle.frequencies, group.shifts) * self.whittle.weights[:, None]
            residuals = np.sum([self._residual[:, term.right, term.left] for term in group.terms], axis=0)
            parts.append(2 * group.sign * (residuals.T @ waves).real.ravel())
        return np.concatenate(parts)

    def information(self, rows: Sequence[TermGroup], columns: Sequence[TermGroup] | None = None) -> Floats:
        """The misfit's expected curvature, the mean of tr(S⁻¹ dS S⁻¹ dS′), between the parameters of these groups."""
        if columns is not None:
            return np.block([[self._block(row, column) for column in columns] for row in rows])
        blocks = [[self._block(row, column) for column in rows[place:]] for place, row in enumerate(rows)]
        below = [[blocks[earlier][place - earlier].T for earlier in range(place)] for place in range(len(rows))]
        return np.block([left + right for left, right in zip(below, blocks, strict=True)])

    def own_information(self, group: TermGroup) -> Floats:
        """Each term's information by itself: (terms, width, width)."""
        gram, ends = self._by_column, [(term.left, term.right) for term in group.terms]
        each = [np.hstack([gram[b, c] * gram[d, a], gram[b, d] * gram[c, a]]) for a, b in ends for c, d in ends]
        products = np.sum(each, axis=0)
        return (products.view(float) @ self._mixer(group, group)).reshape(len(products), len(group.shifts), -1)

    @cached_property
    def _by_column(self) -> Complexes:
        """M with frequency as its last axis, so that gathering entries copies whole rows."""
        return np.ascontiguousarray(self._gram.transpose(1, 2, 0))

    def _mixer(self, row: TermGroup, column: TermGroup) -> Floats:
        """Takes the interleaved real and imaginary parts of `_block`'s products to the mean for each two shifts."""
        frequencies, weights = self.whittle.frequencies, 2 * row.sign * column.sign * self.whittle.weights
        return shift_mixer(phases(frequencies, row.shifts) * weights[:, None], phases(frequencies, column.shifts))

    def _block(self, row: TermGroup, column: TermGroup) -> Floats:
        """For terms (a, b) and (c, d), the mean of 2 Re[z^(h+k) M_bc M_da + z^(h−k) M_bd M_ca]."""
        block = np.empty((len(row.left), len(row.shifts), len(column.left), len(column.shifts)))
        if not block.size:
            return block.reshape(row.size, column.size)
        gram, mixer = self._by_column, self._mixer(row, column)
        pairs = [(one, np.stack([other.left, other.right], axis=1)) for one in row.terms for other in column.terms]
        chunk = max(1, CHUNK_CELLS // (len(column.left) * len(mixer)))
        for start in range(0, len(row.left), chunk):
            part = slice(start, start + chunk)
            products = reduce(
                iadd,
                (
                    _take(gram[term.right[part]], ends) * _take(gram[term.left[part]].conj(), ends[:, ::-1])
                    for term, ends in pairs
                ),
            )
            means = products.reshape(-1, len(mixer) // 2).view(float) @ mixer
            block[part] = means.reshape(-1, len(column.left), len(row.shifts), len(column.shifts)).transpose(0, 2, 1, 3)
        cost = 2 * mixer.size + 40 * len(mixer) * len(pairs)
        self.whittle.work.spend(len(row.left) * len(column.left) * cost, calls=2)
        return block.reshape(row.size, column.size)


def _inverted(matrices: Complexes) -> tuple[Complexes, Floats]:
    """The inverses and log determinants of Hermitian matrices. Raises LinAlgError unless all are positive definite."""
    factors = np.linalg.cholesky(matrices)
    log_dets = 2 * np.log(factors.diagonal(axis1=1, axis2=2).real).sum(axis=1)
    if not factors.size:
        return matrices, log_dets
    # NumPy's inverse would factor each matrix again, and as a general one.
    roots = np.array([lapack.ztrtri(factor.T, overwrite_c=True)[0].T for factor in factors])
    return roots.conj().mT @ roots, log_dets


def _take(rows: Complexes, ends: Integers) -> Complexes:
    return rows.take(ends, axis=1)
