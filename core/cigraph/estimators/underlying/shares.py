"""What a system says of each channel and driver: where variance comes from, and what the drivers did."""

import numpy as np
import pandas as pd
from scipy import fft

from cigraph.estimators.underlying.system import System, phases
from cigraph.model.drivers import DRIVERS, NOISE_IN, SHARES, Drivers
from cigraph.model.space import Pair
from cigraph.model.spectra import midpoint_frequencies, squared_coherence
from cigraph.numerics import Flags, Floats
from cigraph.preparation.prepared import Prepared

REACHED = 0.05  # of the driver and the channel's own part together, frequency by frequency
EXPLAINED = 0.1  # of a measured edge's strength, that drivers and noise must bring about
RESTING = 0.6  # the share of what is a channel's alone, from which on a driver rests on it
ELSEWHERE = 0.1  # the least share of the links that drivers explain, which must join other channels than those
SMOOTHING = 64  # steps either way that the estimate of a driver's value draws on
SHIFTS = np.arange(-8, 16)  # within which a driver acts most


def driver_power(system: System, frequencies: Floats) -> Floats:
    """What each driver adds to each channel's spectrum: (F, n, r)."""
    return np.abs(system.driver_gains(frequencies)) ** 2 / system.driver_precisions(frequencies)[:, None]


def driver_reaches(system: System, frequencies: Floats, weights: Floats) -> Flags:
    """Which channels each driver reaches: (n, r). A weak driver still counts beside a much stronger one."""
    own = 1 / system.network(frequencies).diagonal(axis1=1, axis2=2).real + 2 * system.noise
    power = driver_power(system, frequencies)
    return np.tensordot(weights, power / (power + own[:, :, None]), 1) >= REACHED


def leverages(system: System, frequencies: Floats, weights: Floats) -> Floats:
    """How far the drivers rest on each channel alone, from 0 to 1. The values add up to the number of drivers."""
    own = np.linalg.inv(system.network(frequencies)).diagonal(axis1=1, axis2=2).real + 2 * system.noise
    directions = np.linalg.qr(system.driver_gains(frequencies) / np.sqrt(own)[:, :, None]).Q
    return weights @ np.square(np.abs(directions)).sum(axis=2)


def describe(system: System, series: Prepared, frequencies: Floats, weights: Floats) -> Drivers:
    """The drivers come in the order of their size, each with the sign that makes most channels rise with it."""
    network, channels = system.network(frequencies), pd.Index(series.channels, name="channel")
    by_driver = np.tensordot(weights, driver_power(system, frequencies), 1)
    signal = weights @ np.linalg.inv(network).diagonal(axis1=1, axis2=2).real
    own = weights @ (1 / network.diagonal(axis1=1, axis2=2).real)
    parts = np.column_stack([by_driver.sum(axis=1), np.maximum(signal - own, 0), own, 2 * system.noise])
    variances = parts.sum(axis=1, keepdims=True)

    order = np.argsort(-(by_driver / variances).sum(axis=0), kind="stable")
    responses = _responses(system)
    strongest_lag = np.abs(responses).argmax(axis=0)[None]
    reach = np.sign(np.take_along_axis(responses, strongest_lag, 0)[0]) * by_driver / variances
    signs = np.where(reach.sum(axis=0) < 0, -1, 1)
    reach, courses = (reach * signs)[:, order], (_courses(system, series.values) * signs)[:, order]
    reached = driver_reaches(system, frequencies, weights)[:, order]
    names = [f"Driver {number}" for number in range(1, len(order) + 1)]
    while not set(names).isdisjoint(series.channels):
        names = [f"{name}′" for name in names]

    correlations = np.corrcoef(np.hstack([courses, series.values]).T)[: len(names), len(names) :]
    closest = np.abs(correlations).argmax(axis=1)
    return Drivers(
        shares=pd.DataFrame(parts / variances, channels, list(SHARES)),
        reach=pd.DataFrame(reach, channels, names),
        courses=pd.DataFrame(courses / courses.std(axis=0), series.index.rename("time"), names),
        resembles={name: (channels[closest[m]], float(correlations[m, closest[m]])) for m, name in enumerate(names)},
        reached={name: tuple(channels[reached[:, m]]) for m, name in enumerate(names)},
    )


def explanations(system: System, names: tuple[str, ...], measured: Floats) -> dict[Pair, str]:
    """For each pair that has a `measured` strength but no edge, what brings that about, if the system can tell."""
    frequencies = midpoint_frequencies(32)
    network = system.network(frequencies)
    without_noise = np.linalg.inv(system.spectrum(frequencies) - np.diag(2 * system.noise))
    by_drivers = squared_coherence(without_noise.astype(complex)).mean(axis=0)
    # Noise σ² in channel k alone takes K_ik K_kj / (1/σ² + K_kk) from the entry (i, j).
    damped = 2 * system.noise / (1 + 2 * system.noise * network.diagonal(axis1=1, axis2=2).real)
    taken = np.abs(network) ** 2 * damped[:, None]
    shares = taken / np.maximum(network.diagonal(axis1=1, axis2=2).real[:, :, None] - taken, 1e-300)
    found, gone = {}, (measured > 0) & system.absent
    for i, j, strength in zip(*(each[gone] for each in (*np.triu_indices(len(names), 1), measured)), strict=True):
        by_noise = (shares[:, i] * shares[:, j]).mean(axis=0)
        cause = DRIVERS if by_drivers[i, j] >= by_noise.max() else NOISE_IN + names[by_noise.argmax()]
        found[names[i], names[j]] = cause if by_drivers[i, j] + by_noise.sum() >= EXPLAINED * strength else ""
    # Drivers that only a few channels tell of, and that explain only those channels' links, are those channels.
    resting = {name for name, rests in zip(names, _rests_on(system, frequencies), strict=True) if rests}
    driven = [pair for pair, cause in found.items() if cause == DRIVERS]
    if sum(map(resting.isdisjoint, driven)) <= ELSEWHERE * len(driven):
        found |= dict.fromkeys(driven, "")
    return found


def _rests_on(system: System, frequencies: Floats) -> Flags:
    """The channels in which the drivers make up most of what no other channel can tell."""
    without_drivers = np.linalg.inv(system.network(frequencies)) + np.diag(2 * system.noise)
    own, whole = (
        (1 / np.linalg.inv(spectrum).diagonal(axis1=1, axis2=2).real).sum(axis=0)
        for spectrum in (without_drivers, system.spectrum(frequencies))
    )
    return own < (1 - RESTING) * whole


def _responses(system: System) -> Floats:
    """What one unit of each driver does to each reading, after each of `SHIFTS`: (shifts, n, r)."""
    frequencies = midpoint_frequencies(len(SHIFTS))
    waves = phases(frequencies, SHIFTS).conj().T / len(frequencies)
    return np.tensordot(waves, system.driver_gains(frequencies), 1).real


def _courses(system: System, values: Floats) -> Floats:
    """Each driver's expected value given all readings, by Wiener's filter (Λ/a)ᴴ S⁻¹: (rows, r)."""
    if not system.driver_count:
        return np.zeros((len(values), 0))
    frequencies, shifts = midpoint_frequencies(2 * SMOOTHING), np.arange(-SMOOTHING, SMOOTHING + 1)
    gains = system.driver_gains(frequencies) / system.driver_precisions(frequencies)[:, None]
    response = np.linalg.solve(system.spectrum(frequencies), gains).conj()
    # Each driver is timed by when it acts most.
    response *= phases(frequencies, SHIFTS[np.square(_responses(system)).sum(axis=1).argmax(axis=0)])[:, None]
    taps = np.tensordot(np.exp(2j * np.pi * np.outer(shifts, frequencies)), response, 1).real / len(frequencies)
    size = fft.next_fast_len(len(values) + len(shifts), real=True)
    total = np.zeros((size // 2 + 1, system.driver_count), complex)
    for channel, column in enumerate(values.T):
        total += fft.rfft(column, size)[:, None] * fft.rfft(taps[:, channel], size, axis=0)
    return fft.irfft(total, size, axis=0)[SMOOTHING : SMOOTHING + len(values)]
