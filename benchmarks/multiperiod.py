"""The penalised estimator's speed.

Every solver must come as near to the minimum as ours does, and a peer is timed at the loosest tolerance that gets it
there. The brackets say how many times slower it is than our quadratic solver. fast-ticc seldom reaches that accuracy
by itself, so we clear its near-zero entries for it. "Mild" series are simulated sparse autoregressions, and the first
six have the sizes of the paper's table 1.
"""

import contextlib
import io
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from fast_ticc.admm import admm_optimize_theta
from fast_ticc.matrix_compression import reinflate_matrix
from gglasso.solver.single_admm_solver import block_SGL
from sklearn.covariance import graphical_lasso

import cigraph
from benchmarks.measure import SAMPLES, Table, reference_file, timed
from cigraph.estimators.penalised.layout import layout_of
from cigraph.estimators.penalised.problem import GAP_PER_ROW
from cigraph.numerics import Floats
from tests.penalised.literal import literal_problem
from tests.penalised.series import sparse_autoregression, window_covariance

LAMBDA1 = 0.1
Peer = Callable[[Floats, int, float], Floats]  # covariance, periods, tolerance → precision


def scs(covariance: Floats, periods: int, tolerance: float) -> Floats:
    problem, x = literal_problem(covariance, periods, LAMBDA1)
    problem.solve(solver="SCS", eps=tolerance)
    return x.value


def ticc(covariance: Floats, periods: int, tolerance: float) -> Floats:
    """It returns a dense iterate and never stops tightly enough for that, so its near zeros are cleared for it."""
    limits = {"absolute_tolerance": tolerance / 100, "relative_tolerance": tolerance / 100, "max_iterations": 5000}
    x = reinflate_matrix(admm_optimize_theta(covariance, LAMBDA1, periods, len(covariance) // periods, **limits).theta)
    return x * (np.abs(x) > 1e-4)


def scikit_learn(covariance: Floats, periods: int, tolerance: float) -> Floats:
    return graphical_lasso(covariance, LAMBDA1, tol=10 * tolerance, enet_tol=tolerance / 10)[1]


def gglasso(covariance: Floats, periods: int, tolerance: float) -> Floats:
    with contextlib.redirect_stdout(io.StringIO()):
        return block_SGL(covariance, LAMBDA1, np.eye(len(covariance)), tol=tolerance / 100, rtol=tolerance)["Theta"]


def peer_seconds(peer: Peer, covariance: Floats, periods: int, weights: Floats | float, minimum: float) -> float:
    """The time at the loosest tolerance whose answer, made Toeplitz, is as near the minimum as ours must be."""
    layout = layout_of(len(covariance) // periods, periods, "toeplitz")
    for tolerance in 10 ** -np.arange(2, 7.5, 0.5):
        try:
            seconds, x = timed(partial(peer, covariance, periods, tolerance))
        except FloatingPointError:  # scikit-learn, at a loose tolerance
            continue
        x = layout.matrix(layout.sums(x) / layout.copies)
        roots = np.linalg.eigvalsh(x)
        objective = -np.log(np.abs(roots)).sum() + (covariance * x + weights * np.abs(x)).sum()
        if roots[0] > 0 and objective <= minimum + GAP_PER_ROW * len(x):
            return seconds if seconds > 0.3 else timed(partial(peer, covariance, periods, tolerance), 3)[0]
    return np.nan


def race(title: str, cases: list[tuple[str, Floats, int]], peers: dict[str, Peer], free_diagonal: bool) -> Table:
    rows = []
    for name, values, periods in cases:
        covariance = window_covariance(values, periods)
        weights = LAMBDA1 * (1 - np.eye(len(covariance))) if free_diagonal else LAMBDA1
        solve = partial(cigraph.solve_multiperiod, covariance, periods, weights)
        seconds, fit = timed(solve, 7 if len(covariance) < 250 else 1)
        row = [f"{name}, {values.shape[1]} × {periods}", seconds]
        if peers:
            row.append(timed(partial(solve, solver="admm"))[0])
        rivals = [peer_seconds(peer, covariance, periods, weights, fit.objective) for peer in peers.values()]
        rows.append(row + [f"{rival:.3g} ({rival / seconds:.3g}×)" if rival > 0 else "not reached" for rival in rivals])
    return Table(title, ["Channels × periods", "Quadratic", *["ADMM"] * bool(peers), *peers], rows)


def mild(channels: int) -> Floats:
    return sparse_autoregression(channels, 2000)[0]


def real(path: object) -> Floats:
    return pd.read_csv(path, index_col=0).interpolate(limit_direction="both").to_numpy()


def speed() -> Iterator[Table]:
    stations, beijing = (
        real(reference_file(f"series/beijing_2015_{name}.csv")) for name in ("pm25_12stations", "72ch")
    )
    ecb = real(SAMPLES / "ecb_fx_daily_log_returns.csv")
    for peer in (ticc, gglasso):  # they compile on first use
        peer(window_covariance(mild(5), 1), 1, 1e-3)
    cases = [("Mild", mild(channels), periods) for channels in (20, 30) for periods in (1, 2, 3)]
    cases += [("Beijing PM2.5", stations, 3), ("Exchange rates", ecb, 2)]
    title = f"Seconds to within 1e-6 · nT of the minimum, λ1 = {LAMBDA1}"
    yield race(title, cases, {"cvxpy + scs": scs, "fast-ticc": ticc}, free_diagonal=False)
    cases = [*(("Mild", mild(channels), 1) for channels in (50, 100, 200)), ("Beijing", beijing, 1)]
    peers = {"scikit-learn": scikit_learn, "gglasso": gglasso}
    yield race("The same for one period and a free diagonal", cases, peers, free_diagonal=True)
    cases = [("Beijing", beijing, 2), ("Beijing", beijing, 5), ("Mild", mild(200), 5)]
    yield race("Seconds for large problems", cases, {}, free_diagonal=False)


def tables() -> Iterator[Table]:
    with warnings.catch_warnings(action="ignore"):  # peers warn at loose tolerances
        yield from speed()
