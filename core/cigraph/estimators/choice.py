"""Whether a ranking opens on the measured graph or on the underlying network, and the sentence that says why."""

from dataclasses import replace

import numpy as np

from cigraph.estimators.underlying.estimator import (
    FEWEST_CHANNELS_FOR_A_DRIVER,
    may_have_drivers,
    rank_underlying,
)
from cigraph.evidence.cautions import NOBODY, edge_prices, noisy_neighbours
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.base import Model
from cigraph.model.drivers import DRIVERS
from cigraph.model.ranking import Ranking
from cigraph.progress import ProgressCallback
from cigraph.settings.ranking import CRITERIA
from cigraph.words import counted

DECISIVE = 10.0  # score points, at the least
# A true explanation saves about the whole price of the edges that it replaces, and a mere trade much less. Trades are
# easy among few channels, so the share that must be saved is this many channels over their number.
CHANNELS_TO_TRADE = 5
MEASURED = "This is the graph of the readings as measured"
UNDERLYING = "This is the underlying network"


def with_model_chosen(measured: Ranking, progress: ProgressCallback) -> Ranking:
    """The ranking to open on. If both kinds were searched, the other is its `rival`."""
    settings, best = measured.settings, measured.best
    if settings.model == "underlying":
        return _compared(measured, rank_underlying(measured, True, progress))
    if settings.model == "measured" or settings.search in ("exact", "exhaustive"):
        return replace(measured, reason=f"{MEASURED}; common drivers and sensor noise were not looked for.")
    if _has_a_main_link_in_a_triangle(best):
        with_drivers = may_have_drivers(best)
        if with_drivers or _noise_may_explain_a_main_link(best):
            return _compared(measured, rank_underlying(measured, with_drivers, progress))
    return replace(measured, reason=f"{MEASURED}: no main link looks like the work of a few drivers or of noise.")


def _has_a_main_link_in_a_triangle(model: Model) -> bool:
    """A driver, or noise in a sensor, links three or more channels with each other."""
    graph = model.graph
    return any(set(graph[a]) & set(graph[b]) for a, b in model.main_edges)


def _noise_may_explain_a_main_link(model: Model) -> bool:
    complete = dual_of(model.moments.shortened(model.lag)).origin()
    culprits = noisy_neighbours(complete, model.strengths.overall, edge_prices(model))
    return bool((model.space.flags(model.main_edges) & (culprits != NOBODY)).any())


def _has_slight_drivers(model: Model) -> bool:
    """Drivers that touch only a few channels and edges are in as much doubt as those of a small network."""
    assert model.drivers
    reached = {name for names in model.drivers.reached.values() for name in names}
    replaced = list(model.explained_edges.values()).count(DRIVERS)
    return max(len(reached), replaced) < FEWEST_CHANNELS_FOR_A_DRIVER


def _compared(measured: Ranking, underlying: Ranking) -> Ranking:
    best, rival = underlying.best, measured.best
    assert best.drivers
    explained = {pair: cause for pair, cause in best.explained_edges.items() if cause}
    main = [pair for pair in rival.main_edges if pair in explained]
    is_slight = _has_slight_drivers(best) and all(explained[pair] == DRIVERS for pair in main)
    price = float(edge_prices(rival) @ rival.space.flags(explained)) * rival.samples
    gain = rival.score - best.score
    is_decisive = gain > max(DECISIVE, price * np.minimum(CHANNELS_TO_TRADE / len(rival.space.names), 1))

    points = f"{abs(gain):,.0f} points {'better' if gain > 0 else 'worse'}"
    found = f"with {best.drivers.phrase}, the {CRITERIA[measured.settings.criterion]} is {points}"
    if not explained:
        found = "common drivers and sensor noise explain none of the measured links away"
    elif is_decisive and main and is_slight:
        found += ", but the drivers reach too few channels to be told from direct links"
    elif is_decisive and main:
        found += f", and that explains away {counted(len(main), 'main link')} of the measured graph"
    elif is_decisive:
        found += ", but that explains away no main link"
    elif gain > 0:
        found += ", which is not decisive"
    if is_decisive:
        measured = measured.with_each(explained_edges=explained)
    measured = replace(measured, reason=f"{MEASURED}: {found}.")
    underlying = replace(underlying, reason=f"{UNDERLYING}: {found}.")
    if (is_decisive and main and not is_slight) or measured.settings.model == "underlying":
        return replace(underlying, rival=measured)
    return replace(measured, rival=underlying, cancelled=underlying.cancelled)
