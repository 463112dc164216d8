"""Systems to start a fit from."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh, solve_toeplitz

from cigraph.estimators.underlying.likelihood import Whittle, WhittlePoint
from cigraph.estimators.underlying.system import DRIVER_ORDER, System, phases
from cigraph.numerics import Complexes, Floats

FIRST_NOISE = 0.4  # of the most white noise that a channel could hold
STANDING_OUT, DOMINANT = 3.0, 7.0  # times the median eigenvalue
WIDE = 0.4  # the share of the channels that a dominant component rests on


def unlinked_system(whittle: Whittle, drivers: int, lag: int, noisy: bool) -> System:
    """No edges, and the leading components as drivers. Any noise is held fixed, or it would swallow the leaves."""
    measured = whittle.measured
    n, unshared = measured.shape[1], _unshared_power(whittle)
    noise = first_noise(whittle) if noisy else np.zeros(n)
    scales, (_, directions) = _scales(whittle), _components(whittle)
    loadings = directions[:, :drivers] * scales[:, None]
    weights = directions[:, :drivers] / scales[:, None]
    power = 0.8 * np.einsum("im,fij,jm->fm", weights, measured, weights).real
    rest = np.maximum(measured.diagonal(axis1=1, axis2=2).real - power @ loadings.T**2, unshared) - noise
    system = System(
        own=_inverse_power(whittle, rest, lag),
        noise=noise / 2,
        noisy=np.zeros(n, bool),
        loadings=np.zeros((n, 0, 1)),
        memory=np.zeros((0, DRIVER_ORDER)),
        edges=np.zeros(0, np.intp),
        links=np.zeros((0, 2 * lag + 1)),
    )
    return _with_drivers(whittle, system, loadings, power)


def first_noise(whittle: Whittle) -> Floats:
    return FIRST_NOISE * _unshared_power(whittle).min(axis=0)


def likely_drivers(whittle: Whittle) -> int:
    """How many principal components stand out, and spread over many channels as a network's seldom do."""
    sizes, directions = _components(whittle)
    spread = 1 / (directions**4).sum(axis=0)  # the number of channels that a direction rests on
    return int(np.count_nonzero((sizes > STANDING_OUT * np.median(sizes)) & (spread >= len(sizes) / 5)))


def dominant_drivers(whittle: Whittle) -> int:
    """How many components dominate at each frequency, where a delayed driver is one. None if the first is narrow."""
    scales = np.sqrt(_unshared_power(whittle))
    sizes, directions = np.linalg.eigh(whittle.measured / scales[:, :, None] / scales[:, None])
    ratios = sizes.clip(1e-300) / np.median(sizes, axis=1, keepdims=True)
    is_dominant = whittle.weights @ np.log(ratios) > np.log(DOMINANT)
    spread = whittle.weights @ (1 / (np.abs(directions) ** 4).sum(axis=1)) / sizes.shape[1]
    return int(is_dominant.sum()) if spread[-1] >= WIDE else 0


def with_one_more_driver(point: WhittlePoint) -> System:
    """Along the direction in which the data vary most beyond what the system allows."""
    whittle, inverse = point.whittle, point.inverse
    excess = inverse @ whittle.measured @ inverse
    direction = eigh(*(np.tensordot(whittle.weights, matrices.real, 1) for matrices in (excess, inverse)))[1][:, -1]
    seen, expected = ((matrices.real @ direction) @ direction for matrices in (excess, inverse))
    power = np.maximum(seen - expected, 0.2 * expected) / expected**2
    if not point.system.is_fed:
        return _with_drivers(whittle, point.system, direction[:, None], power[:, None])
    return _with_fed_drivers(whittle, point.system, np.sqrt(power)[:, None, None] * direction[:, None])


def as_fed(whittle: Whittle, added: System) -> System:
    """The same network, with drivers that are fed into it and do about the same to the readings."""
    gains = added.driver_gains(whittle.frequencies) / np.sqrt(added.driver_precisions(whittle.frequencies))[:, None]
    room = np.zeros((added.channel_count, 0, 2))  # K Λ also reaches one step ahead
    return _with_fed_drivers(whittle, replace(added, loadings=room, memory=added.memory[:0], is_fed=True), gains)


def _with_fed_drivers(whittle: Whittle, system: System, gains: Complexes) -> System:
    """Drivers that act at once, and come as near as those can to adding gains · gainsᴴ to the spectrum."""
    scales = np.sqrt(system.own[:, :1])
    inputs = system.network(whittle.frequencies) @ gains / scales
    spectra = (inputs @ inputs.conj().mT).real
    shape = np.tensordot(whittle.weights / np.linalg.trace(spectra), spectra, 1)
    directions = np.linalg.eigh(shape)[1][:, -gains.shape[2] :]
    power = np.einsum("im,fij,jm->fm", directions, spectra, directions)
    return _with_drivers(whittle, system, directions * scales, power)


def _with_drivers(whittle: Whittle, system: System, loadings: Floats, power: Floats) -> System:
    inverse = _inverse_power(whittle, power, DRIVER_ORDER)
    added = np.zeros((*loadings.shape, system.loadings.shape[2]))
    added[:, :, system.sizes_by_shift.argmax() if system.driver_count else -1] = loadings / np.sqrt(2 * inverse[:, 0])
    memory = np.vstack([system.memory, inverse[:, 1:] / (2 * inverse[:, :1])])
    return replace(system, loadings=np.concatenate([system.loadings, added], axis=1), memory=memory)


def _unshared_power(whittle: Whittle) -> Floats:
    """What is left of each channel, given all others: (F, n)."""
    return 1 / np.linalg.inv(whittle.measured).diagonal(axis1=1, axis2=2).real


def _scales(whittle: Whittle) -> Floats:
    return np.exp(whittle.weights @ np.log(_unshared_power(whittle)) / 2)


def _components(whittle: Whittle) -> tuple[Floats, Floats]:
    """Eigenvalues and directions, largest first, of the spectrum's mean shape. Every frequency counts alike."""
    scales = _scales(whittle)
    shapes = whittle.measured.real / np.outer(scales, scales)
    sizes, directions = np.linalg.eigh(np.tensordot(whittle.weights / np.linalg.trace(shapes), shapes, 1))
    return sizes[::-1], directions[:, ::-1]


def _inverse_power(whittle: Whittle, power: Floats, lag: int) -> Floats:
    """For each column, the c with 1/power ≈ 2 Σ c_h cos(2πfh), from its autoregression. That is always positive."""
    cosines = phases(whittle.frequencies, np.arange(lag + 1)).real
    coefficients = np.zeros((power.shape[1], lag + 1))
    for row, covariances in zip(coefficients, (power.T * whittle.weights) @ cosines, strict=True):
        errors = np.append(1, -solve_toeplitz(covariances[:-1], covariances[1:]) if lag else [])
        row[:] = np.correlate(errors, errors, "full")[lag:] / (errors @ covariances)
    coefficients[:, 0] /= 2
    return coefficients
