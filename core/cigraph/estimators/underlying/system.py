"""The parameters of S(f) = K(f)⁻¹ + Λ(f) diag(1/a(f)) Λ(f)ᴴ + diag(σ²): a network, drivers and sensor noise.

K and a are trigonometric polynomials. So is Λ for drivers that are added to the readings, and K Λ for drivers that are
fed into the network, which passes them on. docs/methods/underlying.md has the derivations.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from cigraph.numerics import Complexes, Flags, Floats, Integers

DRIVER_ORDER = 2  # of a driver's own memory


class TermGroup(NamedTuple):
    """Parameters of one kind. Each moves S by sign · (z^shift u vᴴ + its conjugate transpose), with z = e^(−2πif).

    u and v are the columns `left` and `right` of U = [K⁻¹, I, Λ/a]. With fed drivers U also holds K⁻¹/2 + C, where C
    is the drivers' spectrum: K then shapes C too, so that each of its parameters has a second such term.
    """

    left: Integers  # (terms,)
    right: Integers  # (terms,)
    shifts: Integers  # (width,): every term has a parameter for each
    sign: int
    second: int = 0  # with two terms, the first of U's columns that each has in place of one of K⁻¹

    @property
    def terms(self) -> list["TermGroup"]:
        if not self.second:
            return [self]
        return [
            self._replace(right=self.right + self.second, second=0),
            self._replace(left=self.left + self.second, second=0),
        ]

    @property
    def size(self) -> int:
        return len(self.left) * len(self.shifts)


@dataclass(frozen=True, eq=False)
class System:
    own: Floats  # (n, q+1): K_ii = 2 Σ_h own[i, h] cos(2πfh)
    noise: Floats  # (n,): σ²/2
    noisy: Flags  # (n,): the channels whose noise is a parameter; that of the others is held as it is
    loadings: Floats  # (n, r, l+1): Λ's coefficients, for the shifts 0 … l. A driver's own timing is arbitrary.
    memory: Floats  # (r, DRIVER_ORDER): a = 1 + 2 Σ_h memory[m, h−1] cos(2πfh)
    edges: Integers  # (edges,): places among all pairs
    links: Floats  # (edges, 2p+1): K_ij's coefficients, for the shifts −p … p
    is_fed: bool = False  # then `loadings` are the coefficients of K Λ

    @property
    def channel_count(self) -> int:
        return len(self.own)

    @property
    def driver_count(self) -> int:
        return len(self.memory)

    @property
    def lag(self) -> int:
        return self.links.shape[1] // 2

    @property
    def own_lag(self) -> int:
        return self.own.shape[1] - 1

    @property
    def driver_lag(self) -> int:
        return self.loadings.shape[2] - 1

    @property
    def absent(self) -> Flags:
        absent = np.ones(self.channel_count * (self.channel_count - 1) // 2, bool)
        absent[self.edges] = False
        return absent

    def vector(self) -> Floats:
        """All parameters, in the order of `groups`."""
        parts = (self.links, self.own, self.loadings, self.memory, self.noise[self.noisy])
        return np.concatenate([part.ravel() for part in parts])

    def with_vector(self, vector: Floats) -> Self:
        sizes = [self.links.size, self.own.size, self.loadings.size, self.memory.size]
        links, own, loadings, memory, variances = np.split(vector, np.cumsum(sizes))
        noise = self.noise.copy()
        noise[self.noisy] = np.maximum(variances, 0)
        return replace(
            self,
            own=own.reshape(self.own.shape),
            loadings=loadings.reshape(self.loadings.shape),
            memory=memory.reshape(self.memory.shape),
            noise=noise,
            links=links.reshape(self.links.shape),
        )

    @property
    def noise_count(self) -> int:
        """So many entries at the vector's end are noise variances."""
        return int(np.count_nonzero(self.noisy))

    def groups(self) -> list[TermGroup]:
        n, r = self.channel_count, self.driver_count
        channels, drivers, noisy = np.arange(n), 2 * n + np.arange(r), n + np.flatnonzero(self.noisy)
        return [
            self.edge_group(self.edges),
            TermGroup(channels, channels, np.arange(self.own_lag + 1), -1, self._second),
            TermGroup(
                np.repeat(channels if self.is_fed else n + channels, r),
                np.tile(drivers, n),
                np.arange(self.driver_lag + 1),
                1,
            ),
            TermGroup(drivers, drivers, np.arange(1, DRIVER_ORDER + 1), -1),
            TermGroup(noisy, noisy, both_ways(0), 1),
        ]

    def edge_group(self, pairs: Integers) -> TermGroup:
        first, second = np.triu_indices(self.channel_count, 1)
        return TermGroup(first[pairs], second[pairs], both_ways(self.lag), -1, self._second)

    @property
    def _second(self) -> int:
        return 2 * self.channel_count + self.driver_count if self.is_fed else 0

    def network(self, frequencies: Floats) -> Complexes:
        """K: (F, n, n)."""
        n, edges = self.channel_count, self.edge_group(self.edges)
        matrices = np.zeros((len(frequencies), n, n), complex)
        values = phases(frequencies, edges.shifts) @ self.links.T
        matrices[:, edges.left, edges.right], matrices[:, edges.right, edges.left] = values, values.conj()
        matrices[:, range(n), range(n)] = 2 * phases(frequencies, np.arange(self.own_lag + 1)).real @ self.own.T
        return matrices

    def driver_gains(self, frequencies: Floats, signal: Complexes | None = None) -> Complexes:
        """Λ: (F, n, r). `signal` is K⁻¹, if that is at hand."""
        gains = np.moveaxis(self.loadings @ phases(frequencies, np.arange(self.driver_lag + 1)).T, -1, 0)
        if not self.is_fed:
            return gains
        inverse: Complexes = np.linalg.inv(self.network(frequencies)).astype(complex) if signal is None else signal
        return inverse @ gains

    def driver_precisions(self, frequencies: Floats) -> Floats:
        """a, the inverse of each driver's own spectrum: (F, r)."""
        return 1 + 2 * phases(frequencies, np.arange(1, DRIVER_ORDER + 1)).real @ self.memory.T

    def spectrum(self, frequencies: Floats) -> Complexes:
        gains = self.driver_gains(frequencies)
        common = (gains / self.driver_precisions(frequencies)[:, None]) @ gains.conj().mT
        return np.linalg.inv(self.network(frequencies)) + common + np.diag(2 * self.noise)

    def with_edges(self, pairs: Integers) -> Self:
        """With these pairs too, as edges that do nothing yet."""
        links = np.vstack([self.links, np.zeros((len(pairs), self.links.shape[1]))])
        return replace(self, edges=np.concatenate([self.edges, pairs]), links=links)

    def without_edges(self, pairs: Integers) -> Self:
        kept = ~np.isin(self.edges, pairs)
        return replace(self, edges=self.edges[kept], links=self.links[kept])

    def with_lags(self, lag: int | None = None, own_lag: int | None = None) -> Self:
        """Coefficients are padded with zeros, or cut off. A channel's own lag is at least that of its edges."""
        lag = self.lag if lag is None else lag
        own_lag = max(self.own_lag if own_lag is None else own_lag, lag)
        own = np.pad(self.own, ((0, 0), (0, max(own_lag - self.own_lag, 0))))[:, : own_lag + 1]
        further = lag - self.lag
        links = self.links[:, -further:further] if further < 0 else np.pad(self.links, ((0, 0), (further, further)))
        return replace(self, own=own, links=links)

    def with_longer_drivers(self, earlier: bool) -> Self:
        """With room for the drivers to act one step earlier, or one later."""
        return replace(self, loadings=np.pad(self.loadings, ((0, 0), (0, 0), (1, 0) if earlier else (0, 1))))

    def with_shorter_drivers(self) -> Self:
        sizes = self.sizes_by_shift
        return replace(self, loadings=self.loadings[:, :, 1:] if sizes[0] < sizes[-1] else self.loadings[:, :, :-1])

    @property
    def sizes_by_shift(self) -> Floats:
        return np.square(self.loadings).sum(axis=(0, 1))

    def with_noise_in(self, noisy: Flags) -> Self:
        return replace(self, noisy=noisy, noise=self.noise * noisy)

    def without_driver(self, driver: int) -> Self:
        loadings = np.delete(self.loadings, driver, 1)
        return replace(
            self, loadings=loadings if loadings.size else loadings[:, :, :1], memory=np.delete(self.memory, driver, 0)
        )


def both_ways(lag: int) -> Integers:
    return np.arange(-lag, lag + 1)


def phases(frequencies: Floats, shifts: Integers) -> Complexes:
    """z^shift: (F, shifts)."""
    return np.exp(-2j * np.pi * np.outer(frequencies, shifts))
