"""A block bootstrap of the choice of lag and graph, with the preparation held fixed."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import Cancelled, DataError, unknown_name
from cigraph.estimators.autoregressive.model import Model
from cigraph.estimators.autoregressive.ranking import Ranking, pair_list
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.spectra import edge_strengths, inverse_spectrum, midpoint_frequencies, squared_coherence
from cigraph.numerics import Floats, Integers, one_blas_thread, upper
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.stability import FEWEST_RESAMPLES, BootstrapSettings, ParallelSettings
from cigraph.stability.blocks import Blocks, samples_needed
from cigraph.stability.choice import Choice, Chooser, Subject, ranking_of
from cigraph.stability.result import Result, pair_table, pairs_in, records
from cigraph.stability.tasks import cluster_of, run_tasks

SOLID, RARE = 0.9, 0.3  # inclusion shares
INTERVAL = (0.05, 0.95)
LAG_DOUBT = 5  # standard deviations


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """`table` has each pair's `inclusion`, the share of resamples with its edge, and a 90% interval of strength."""

    model: Model  # the best one on the real series
    choices: tuple[Choice, ...]  # one a resample
    bias: float  # what noise adds to a resample's squared coherence, for each coefficient of a pair
    cancelled: bool

    @property
    def lag_sentence(self) -> str:
        shares = ", ".join(f"{lag} in {share:.0%}" for lag, share in self.lag_shares.items() if share > 0.005)
        return f"The lag was {shares} of the resamples."

    @property
    def lag_shares(self) -> dict[int, float]:
        counts = Counter(choice.lag for choice in self.choices)
        return {lag: counts[lag] / len(self.choices) for lag in sorted(counts)}

    def bands(self, first: str, second: str, frequencies: Floats | None = None) -> pd.DataFrame:
        """One pair's spectra under the best model, each with `…_low` and `…_high`: a 90% band at each frequency."""
        prepared = self.model.study.prepared
        frequencies = midpoint_frequencies(64) if frequencies is None else np.atleast_1d(frequencies)
        for name in {first, second} - set(prepared.channels):
            raise unknown_name("channel", name, self.model.channels)
        places = [prepared.channels.index(first), prepared.channels.index(second)]

        def curves(whitening: Floats, bias: float) -> Floats:
            inverse = inverse_spectrum(whitening, frequencies)
            spectrum: np.ndarray = np.linalg.solve(inverse, np.eye(len(whitening))[:, places])[:, places]
            coherences = [squared_coherence(matrix)[:, 0, 1] for matrix in (inverse[:, places][:, :, places], spectrum)]
            power = spectrum.diagonal(axis1=1, axis2=2).real * prepared.scales[places] ** 2
            return np.vstack([_debiased(np.array(coherences), bias), power.T])

        with one_blas_thread():
            resampled = [curves(choice.whitening, self.bias * (2 * choice.lag + 1)) for choice in self.choices]
            versions = [curves(self.model.whitening, 0.0), *np.quantile(resampled, INTERVAL, axis=0)]
        columns = {
            name + suffix: version[place]
            for place, name in enumerate(["partial_coherence", "coherence", "first_power", "second_power"])
            for suffix, version in zip(["", "_low", "_high"], versions, strict=True)
        }
        return pd.DataFrame(columns, pd.Index(frequencies, name="frequency"))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "channels": list(self.model.channels),
            "resamples": len(self.choices),
            "lag": self.model.lag,
            "lags": [{"lag": lag, "share": share} for lag, share in self.lag_shares.items()],
            "pairs": records(self.table),
        }


def bootstrap_graph(
    series: Subject,
    resamples: int = 200,
    seed: int = 0,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Bootstrap:
    """How often each edge is chosen again when blocks of the series are drawn with replacement.

    `series` may be a `Ranking`; otherwise further keywords go to `rank_graphs`. If `progress` cancels after 20 or more
    resamples, those are returned.
    """
    settings, parallel = (
        BootstrapSettings(resamples=resamples, seed=seed),
        ParallelSettings(jobs=jobs, scheduler=scheduler),
    )
    choices: list[Choice] = []
    with cluster_of(parallel), one_blas_thread():
        ranking = ranking_of(series, progress, options)
        prepared, lags = ranking.best.study.prepared, _rival_lags(ranking)
        blocks = Blocks.cut(prepared, lags[-1], prepared.sample_rows(ranking.lags[-1]))
        shares = np.full(len(blocks), 1 / len(blocks))
        counts = np.random.default_rng(settings.seed).multinomial(len(blocks), shares, settings.resamples)
        chooser = replace(Chooser.of(ranking, lags), optimism=_optimism(blocks, counts, ranking.best.lag))
        tasks = (partial(chooser.choose, blocks.pooled(row)) for row in counts)
        with suppress(Cancelled):
            for choice in run_tasks(tasks, len(counts), parallel, "Resampling", progress):
                choices.append(choice)
    if len(choices) < FEWEST_RESAMPLES:
        raise Cancelled
    cancelled = len(choices) < settings.resamples
    notes = [
        f"Drew {len(choices):,} resamples of {len(blocks)} blocks, each of about {blocks.samples.mean():,.0f} rows."
    ]
    notes += ["The resampling was cancelled early, so the shares are rougher."] * cancelled
    bias = 2 * chooser.optimism / ranking.samples  # once for the series' own noise, and once for the resample's
    table = _table(ranking.best, choices, bias)
    return Bootstrap(_summary(table), table, (*ranking.notes, *notes), ranking.best, tuple(choices), bias, cancelled)


def _rival_lags(ranking: Ranking) -> tuple[int, ...]:
    """The lags that might win in a resample, and that it can support with two thirds of the distinct samples."""
    best, prepared = ranking.best, ranking.best.study.prepared
    if ranking.samples < 2 / 3 * samples_needed(prepared, best.lag):
        raise DataError(
            f"Too few rows to resample {len(prepared.channels)} channels at lag {best.lag}. "
            "Give a longer series, or choose fewer channels or a lower lag."
        )

    def might_win(lag: int, score: float) -> bool:
        # A likelihood ratio of L varies by about 2√L, and L is at most the deficit plus the change in penalty.
        penalties = [best.study.scoring.score(0.0, either, best.absent_flags) for either in (lag, best.lag)]
        deficit = max(score - best.score, 0)
        supported = lag < best.lag or samples_needed(prepared, lag) <= ranking.samples
        return supported and deficit <= LAG_DOUBT * 2 * np.sqrt(deficit + np.ptp(penalties))

    return tuple(sorted({best.lag, *(lag for lag, score in ranking.lag_scores.items() if might_win(lag, score))}))


def _optimism(blocks: Blocks, counts: Integers, lag: int) -> float:
    """How much better a resample fits its own complete model than the series' one, in score points a parameter.

    It is 1 for Gaussian noise and more for heavy tails. Unless it is charged, a resample counts the noise twice.
    """
    original = dual_of(blocks.pooled().shortened(lag)).origin().coefficients
    duals = (dual_of(blocks.pooled(row).shortened(lag)) for row in counts[:FEWEST_RESAMPLES])
    gain = np.mean([dual.misfit(original) - dual.origin().value for dual in duals]) * blocks.samples.sum()
    n = len(original)
    return float(gain / (n * (n + 1) / 2 + lag * n * n))


def _debiased(squared: Floats, bias: Floats | float) -> Floats:
    """Noise lifts a squared coherence c by about bias · (1 − c)²."""
    return np.maximum(squared - bias * (1 - squared) ** 2, 0)


def _table(model: Model, choices: list[Choice], bias: float) -> pd.DataFrame:
    inclusion, linked = np.mean([choice.linked for choice in choices], axis=0), ~model.absent_flags
    strengths = [_debiased(np.nan_to_num(choice.strengths), bias * (2 * choice.lag + 1)) for choice in choices]
    low, high = np.quantile(strengths, INTERVAL, axis=0)
    verdicts = {
        "unknown": model.study.never_together,
        "solid": linked & (inclusion >= SOLID),
        "uncertain": linked | (inclusion > RARE),
    }
    table = pair_table(
        model.study,
        linked=linked,
        inclusion=inclusion,
        verdict=np.select(list(verdicts.values()), list(verdicts), "absent"),
        strength=upper(edge_strengths(model.whitening)) * linked,
        low=low,
        high=high,
    )
    return table.sort_values(["inclusion", "strength"], ascending=False, ignore_index=True)


def _summary(table: pd.DataFrame) -> str:
    edges, solid = int(table["linked"].sum()), int((table["verdict"] == "solid").sum())
    uncertain = pairs_in(table[table["verdict"] == "uncertain"])
    found = f"Solid edges, found in at least 90% of the resamples: {solid} of {edges}."
    doubts = f"Could go either way: {pair_list(uncertain)}." if uncertain else "No other pair comes close."
    doubts += " Some pairs were never recorded together." * bool((table["verdict"] == "unknown").any())
    return f"{found if edges else 'The graph has no edges.'} {doubts}"
