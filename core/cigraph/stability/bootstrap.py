"""A block bootstrap of the choice of lag and graph, with the preparation held fixed."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Final

import numpy as np
import pandas as pd

from cigraph.errors import Cancelled, check_names
from cigraph.evidence.wording import rules_in_words
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.base import Model
from cigraph.model.estimate import Estimate
from cigraph.model.scores import samples_needed
from cigraph.model.space import never_together, pair_list
from cigraph.model.spectra import midpoint_frequencies, squared_coherence
from cigraph.numerics import Floats, Integers, one_blas_thread
from cigraph.progress import ProgressCallback
from cigraph.result import pairs_in, records
from cigraph.settings.stability import FEWEST_RESAMPLES, BootstrapSettings, ParallelSettings
from cigraph.stability.blocks import Blocks
from cigraph.stability.dispatch import WorkersLost
from cigraph.stability.result import Finding
from cigraph.stability.tasks import run_tasks

SOLID, RARE = 0.9, 0.3  # inclusion shares
INTERVAL = (0.05, 0.95)
QUANTILES: Final = "weibull"  # numpy's default gives a narrower interval than it should, unless resamples are many
GROWTH = 1.2  # the result so far is summed up again whenever the resamples have grown by this factor


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Bootstrap(Finding):
    """`table` has each pair's `inclusion`, the share of resamples with its edge, and a 90% interval of strength."""

    estimates: tuple[Estimate, ...]  # one a resample
    bias: float  # what noise adds to a resample's squared coherence, for each coefficient of a pair
    cancelled: bool

    @property
    def heading(self) -> str:
        return "Which edges are solid?"

    @property
    def lag_sentence(self) -> str:
        shares = ", ".join(f"{lag} in {share:.0%}" for lag, share in self.lag_shares.items() if share > 0.005)
        return f"The lag was {shares} of the resamples."

    @property
    def lag_shares(self) -> dict[int, float]:
        counts = Counter(estimate.lag for estimate in self.estimates)
        return {lag: counts[lag] / len(self.estimates) for lag in sorted(counts)}

    @one_blas_thread()
    def bands(self, first: str, second: str, frequencies: Floats | None = None) -> pd.DataFrame:
        """One pair's spectra under the model, with bands that hold 90% of the resampled models.

        Parameters
        ----------
        first, second : str
            The two channels.
        frequencies : array of float, optional
            In cycles per step. By default, 64 evenly spaced ones.

        Returns
        -------
        DataFrame
            By frequency: `partial_coherence`, `coherence`, `first_power` and `second_power`, each also with the
            endings `_low` and `_high`. A band holds at each frequency alone.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=500)
        >>> cigraph.bootstrap_graph(frame, resamples=20).bands("x1", "x2").shape
        (64, 12)
        """
        names = self.model.space.names
        frequencies = midpoint_frequencies(64) if frequencies is None else np.atleast_1d(frequencies)
        check_names("channel", (first, second), names)
        places = [names.index(first), names.index(second)]

        def curves(estimate: Estimate, bias: float) -> Floats:
            inverse = estimate.inverse_spectrum(frequencies)[:, places][:, :, places]
            spectrum = estimate.spectrum(frequencies)[:, places][:, :, places]
            coherences = np.array([squared_coherence(matrix)[:, 0, 1] for matrix in (inverse, spectrum)])
            power = spectrum.diagonal(axis1=1, axis2=2).real * self.model.filtered.scales(frequencies)[:, places] ** 2
            return np.vstack([_debiased(coherences, bias * (2 * estimate.lag + 1)), power.T])

        resampled = [curves(estimate, self.bias) for estimate in self.estimates]
        versions = [curves(self.model.estimate, 0.0), *np.quantile(resampled, INTERVAL, axis=0, method=QUANTILES)]
        columns = {
            name + suffix: version[place]
            for place, name in enumerate(["partial_coherence", "coherence", "first_power", "second_power"])
            for suffix, version in zip(["", "_low", "_high"], versions, strict=True)
        }
        return pd.DataFrame(columns, pd.Index(frequencies, name="frequency"))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "resamples": len(self.estimates),
            "lag": self.model.lag,
            "lags": [{"lag": lag, "share": share} for lag, share in self.lag_shares.items()],
            "pairs": records(self.table),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"resampled_pairs": self.table}


@one_blas_thread()
def bootstrap(
    model: Model, settings: BootstrapSettings, parallel: ParallelSettings, progress: ProgressCallback
) -> Bootstrap:
    refitter = model.refitter("lag")
    blocks = Blocks.cut(model.series, refitter.lag, model.samples_used)
    shares = np.full(len(blocks), 1 / len(blocks))
    counts = np.random.default_rng(settings.seed).multinomial(len(blocks), shares, settings.resamples)
    refitter = replace(refitter, optimism=_optimism(blocks, counts, model.lag))
    bias = 2 * refitter.optimism / model.samples  # once for the series' own noise, and once for the resample's
    estimates: list[Estimate] = []
    strengths: list[Floats] = []
    so_far: Bootstrap | None = None

    def result(ending: str = "The resampling was cancelled early.") -> Bootstrap:
        cancelled = len(estimates) < settings.resamples
        table = _table(model, estimates, strengths)
        size = f"{len(blocks)} blocks, each of about {blocks.samples.mean():,.0f} rows"
        notes = [f"Drew {len(estimates):,} resamples of {size}."]
        if cancelled:
            notes.append(f"{ending} With fewer resamples, the shares are rougher.")
        return Bootstrap(
            model=model,
            settings=settings,
            summary=_summary(table),
            table=table,
            own_notes=tuple(notes),
            estimates=tuple(estimates),
            bias=bias,
            cancelled=cancelled,
        )

    tasks = (partial(refitter.refit, blocks.pooled(row)) for row in counts)
    finished = run_tasks(tasks, len(counts), parallel, "Resampling", lambda step: progress(replace(step, best=so_far)))
    try:
        for estimate in finished:
            strengths.append(_debiased(estimate.strengths(), bias * (2 * estimate.lag + 1)))
            estimates.append(estimate)
            if len(estimates) >= (GROWTH * len(so_far.estimates) if so_far else FEWEST_RESAMPLES):
                so_far = result()
    except (Cancelled, WorkersLost) as stop:
        if so_far is None:
            raise
        if isinstance(stop, WorkersLost):
            return result(str(stop))
    return result()


def _optimism(blocks: Blocks, counts: Integers, lag: int) -> float:
    """How much better a resample fits its own complete model than the series' one, in score points a parameter.

    It is 1 for Gaussian noise and more for heavy tails. Unless it is charged, a resample counts the noise twice.
    """
    moments = blocks.pooled().shortened(lag)
    n = moments.channel_count
    if moments.samples < 2 / 3 * samples_needed(n, lag):  # too few to fit the complete model
        return 1.0
    original = dual_of(moments).origin().polynomial
    duals = (dual_of(blocks.pooled(row).shortened(lag)) for row in counts[:FEWEST_RESAMPLES])
    gain = np.mean([dual.misfit(original) - dual.origin().value for dual in duals]) * moments.samples
    return float(gain / (n * (n + 1) / 2 + lag * n * n))


def _debiased(squared: Floats, bias: float) -> Floats:
    """Noise lifts a squared coherence c by about bias · (1 − c)²."""
    return np.maximum(squared - bias * (1 - squared) ** 2, 0)


def _table(model: Model, estimates: list[Estimate], strengths: list[Floats]) -> pd.DataFrame:
    linked, space = ~model.estimate.absent, model.space
    inclusion = np.mean([~estimate.absent for estimate in estimates], axis=0)
    low, high = np.quantile(strengths, INTERVAL, axis=0, method=QUANTILES)
    verdicts = {
        "forced": space.flags(space.force),
        "forbidden": space.flags(space.forbid),
        "unknown": never_together(model.moments),
        "solid": linked & (inclusion >= SOLID),
        "uncertain": linked | (inclusion > RARE),
    }
    table = space.table(
        linked=linked,
        main=model.main,
        inclusion=inclusion,
        verdict=np.select(list(verdicts.values()), list(verdicts), "absent"),
        strength=model.estimate.strengths(),
        low=low,
        high=high,
    )
    return table.sort_values(["inclusion", "strength"], ascending=False, ignore_index=True)


def _summary(table: pd.DataFrame) -> str:
    verdicts, rules = table["verdict"], rules_in_words(table)
    chosen = int((table["linked"] & (verdicts != "forced")).sum())
    sentences = [f"Solid edges, found in at least 90% of the resamples: {(verdicts == 'solid').sum()} of {chosen}."]
    if not chosen:
        sentences = [
            "The data chose no edge." if table["linked"].any() else "The graph has no edges at the series' own step."
        ]
    uncertain = pairs_in(table[verdicts == "uncertain"])
    sentences.append(f"Could go either way: {pair_list(uncertain)}." if uncertain else "No other pair comes close.")
    if (verdicts == "unknown").any():
        sentences.append("Some pairs were never recorded together.")
    if rules:
        sentences.append(f"{rules} Resampling cannot test that.")
    return " ".join(sentences)
