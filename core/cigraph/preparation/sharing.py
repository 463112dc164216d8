"""What channels had in common before it was taken out. Such a pair may have no edge, but it is not unrelated."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from cigraph.preparation.prepared import Prepared

_LEAST_SIZE = 0.2  # standard deviations of what is left of a channel; less is not worth a mention
_ALIKE = 0.7  # the correlation at which two slow curves are the same one
_SAMPLE_ROWS = 2000


def shared_components(prepared: Prepared) -> dict[tuple[str, str], tuple[str, ...]]:
    """The cycles, drift and steps that were taken out of both channels of a pair.

    Parameters
    ----------
    prepared : Prepared

    Returns
    -------
    dict
        For each pair, in the order of the channels, that clearly shares anything: short noun phrases, such as
        "the daily cycle", "a 37.3-row cycle", "slow drift" and "a step on 2005-03-17".

    Examples
    --------
    >>> from cigraph.preparation.sharing import shared_components
    >>> frame, _ = cigraph.simulate(channels=3, rows=2400)
    >>> frame.loc[frame.index.hour < 8, ["x1", "x3"]] += 5
    >>> shared_components(cigraph.prepare(frame))
    {('x1', 'x3'): ('the daily cycle',)}
    """
    if prepared.parts:
        return {pair: phrases for part in prepared.parts for pair, phrases in shared_components(part).items()}
    shared = defaultdict[tuple[int, int], list[str]](list)
    names, rows = prepared.channels, slice(None, None, max(1, len(prepared.values) // _SAMPLE_ROWS))
    for component in prepared.components:
        large = component.values.std(axis=0) >= _LEAST_SIZE * prepared.scales
        alike = np.ones((len(names), len(names)), bool)
        if component.kind in ("drift", "runs"):  # any two channels may drift, each in its own way
            curves = component.values[rows] - component.values[rows].mean(axis=0)
            curves /= np.linalg.norm(curves, axis=0).clip(1e-300)
            alike = np.abs(curves.T @ curves) > _ALIKE
        for phrase, channels in component.found:
            for pair in combinations(np.flatnonzero(np.isin(names, channels) & large).tolist(), 2):
                if alike[pair]:
                    shared[pair].append(phrase)
    return {(names[first], names[second]): tuple(shared[first, second]) for first, second in sorted(shared)}
