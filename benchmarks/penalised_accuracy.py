"""The penalised estimator's accuracy, and the portfolio.

The first table scores links, lag by lag, on simulated sparse autoregressions. The rival is the inverse sample
covariance of three periods, with its partial correlations cut at √(log N / N). The "careful" cut takes the number of
columns off the second N. The rival is told the true lag. The default was developed on other seeds of these simulators.

The portfolio is tested on the euro exchange rates of the sample, with new weights every 62 days. Ledoit–Wolf shrinkage
is applied to standardised returns, as the penalty is.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

import cigraph
from benchmarks.measure import SAMPLES, Table
from cigraph.numerics import Floats
from tests.penalised.series import cross_links, f1, independent_series, sparse_autoregression, window_covariance


def recovery(runs: int = 10) -> Table:
    """The peers are told the true lag, which the default must find."""
    rows = []
    for (channels, length), own in product(((20, 2000), (20, 300), (50, 500), (50, 200), (100, 400)), (0.3, 0.9)):
        scores = []
        for seed in range(100, 100 + runs):
            values, links = sparse_autoregression(channels, length, own, lag=2, seed=seed)
            prepared, covariance = cigraph.prepare(values), window_covariance(values, 3)
            found = [
                cigraph.fit_multiperiod(prepared, structure=kind).links.to_numpy() for kind in ("auto", "toeplitz")
            ]
            inverse, cut = np.linalg.inv(covariance), np.sqrt(np.log(length) / length)
            # The regression behind the inverse spends rows, and a careful user allows for that.
            careful_cut = np.sqrt(np.log(length) / (length - len(covariance)))
            found += [_links_above(inverse, channels, each) for each in (cut, careful_cut)]
            scores.append([f1(cross_links(guess), cross_links(links)) for guess in found])
        rows.append([channels, length, own, *(f"{mean:.2f}" for mean in np.mean(scores, axis=0))])
    header = ["Channels", "Rows", "Own coefficient", "Default", "Toeplitz", "Inverse, cut", "Inverse, careful cut"]
    return Table(f"Mean F1 of links at lag 2, {runs} runs", header, rows)


def _links_above(precision: Floats, n: int, cut: float) -> list[tuple[str, str, int]]:
    """The links to the newest of three periods whose partial correlation passes the cut."""
    sizes = np.abs(precision) / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    return [(str(a % n), str(b % n), 2 - a // n) for a, b in np.argwhere(np.triu(sizes > cut, 1)) if b >= 2 * n]


def known_graphs(runs: int = 20) -> Table:
    """Here the graph is sparse, and the links are not."""
    rows = []
    for channels, length in ((6, 300), (6, 3000), (6, 20_000), (20, 3000)):
        counts = []
        for seed in range(100, 100 + runs):
            frame, truth = cigraph.simulate(channels=channels, rows=length, seed=seed)
            found, true = set(cigraph.fit_multiperiod(frame).edges), set(truth.edges)
            counts.append([found == true, len(true), len(found - true), len(true - found)])
        rows.append([channels, length, *np.sum(counts, axis=0).tolist()])
    header = ["Channels", "Rows", "Exactly right", "True edges", "False", "Missed"]
    return Table(f"The default's graph on {runs} series of `cigraph.simulate`", header, rows)


def false_edges(runs: int = 5) -> Table:
    rows = []
    for channels, length, own in ((100, 2000, 0.0), (20, 2000, 0.9), (100, 60, 0.0), (100, 60, 0.8)):
        fits = (cigraph.fit_multiperiod(independent_series(channels, length, own, 100 + run)) for run in range(runs))
        rows.append([channels, length, own, ", ".join(str(fit.graph.number_of_edges()) for fit in fits)])
    return Table("Edges among independent AR(1) channels", ["Channels", "Rows", "Coefficient", "Each run"], rows)


def portfolio() -> Table:
    rates = cigraph.read(SAMPLES / "ecb_fx_daily_log_returns.csv")
    unpegged = rates.drop(columns=["DKK", "RON"])
    cases = (("All 28", rates, 250), ("Without DKK and RON", unpegged, 250), ("Without DKK and RON", unpegged, 60))
    results = [cigraph.build_portfolio(table, training_rows=rows, holding_rows=62) for _, table, rows in cases]
    rows = [
        [name, rows, *100 * result.table["volatility"]] for (name, _, rows), result in zip(cases, results, strict=True)
    ]
    return Table("Yearly volatility on unseen days, %", ["Currencies", "Training rows", *results[0].table.index], rows)


def tables() -> Iterator[Table]:
    yield recovery()
    yield known_graphs()
    yield false_edges()
    yield portfolio()
