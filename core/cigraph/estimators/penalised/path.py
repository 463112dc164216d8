"""From a prepared series to penalised fits: the structure, the weights of the links, and the path of penalties."""

from dataclasses import replace
from math import lgamma

import numpy as np

from cigraph.errors import Cancelled
from cigraph.estimators.penalised.layout import Structure, layout_of
from cigraph.estimators.penalised.problem import FORBIDDEN, Moments, NotConverged, Point, Problem, Solution
from cigraph.estimators.penalised.results import MultiperiodFit, PenaltyPath
from cigraph.estimators.penalised.solvers import SOLVERS
from cigraph.numerics import Flags, Floats, cholesky
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.multiperiod import MultiperiodSettings
from cigraph.words import counted

PATH_LENGTH = 20
GAMMA = 0.75  # of the extended BIC (Chen and Chen, 2008); at 0.5, 60 rows of 100 noise channels get several edges
NOISE_FLOOR = 1e-4  # a variance
PILOT_PENALTY = 0.5  # in sampling errors
OWN_PAST_WEIGHT = 0.15  # a channel's own past must enter first, or with few rows other channels stand in for it
IDLE_LAMBDA2 = "λ2 has no effect here: it needs the Toeplitz structure and at least 3 periods."


class Estimator:
    """The problems that one series poses, one for each λ1."""

    def __init__(
        self, prepared: Prepared, periods: int, settings: MultiperiodSettings, progress: ProgressCallback
    ) -> None:
        self.channels, self.settings, self.progress = prepared.channels, settings, progress
        self.report = Progress("Weighing the links")
        self.notes = list(prepared.notes)
        if settings.periods == "auto":
            reach = f"links go up to lag {periods - 1}" if periods > 1 else "earlier rows add too little"
            self.notes.append(f"Chose {counted(periods, 'period')}: {reach}.")
        structure = self._structure(periods, prepared.settings.plain)
        self.layout = layout = layout_of(len(self.channels), periods, structure)

        lagged = prepared.moments(periods - 1)
        self.moments = self._with_noise_floor(Moments(layout, lagged.matrix))
        self.samples = lagged.samples
        self.shares = lagged.pair_share[layout.entries[:, 0], layout.entries[:, 2]]
        self.smoothing = layout.smoothing(settings.lambda2)
        if settings.lambda2 and self.smoothing is None:
            self.notes.append(IDLE_LAMBDA2)
        if unseen := np.count_nonzero(np.triu(lagged.pair_share == 0)):
            self.notes.append(f"Pairs of channels never recorded together cannot be linked; there are {unseen}.")
        self.plain = prepared.settings.plain
        self.weights = layout.copies if self.plain else self._adaptive_weights()

    def _structure(self, periods: int, plain: bool) -> Structure:
        if self.settings.structure != "auto":
            return self.settings.structure
        tied = plain or (self.settings.lambda2 > 0 and periods > 2)
        if periods > 1:
            self.notes.append(
                "Used the paper's Toeplitz structure, which can add false links to persistent series."
                if tied
                else "Used the conditional structure: links explain the newest row, given the rows before it."
            )
        return "toeplitz" if tied else "conditional"

    def _with_noise_floor(self, moments: Moments) -> Moments:
        """Few rows, or smoothed readings, leave the past block all but singular, and the links undetermined."""
        if not moments.past.size or cholesky(moments.past - NOISE_FLOOR / 10 * np.eye(len(moments.past))) is not None:
            return moments
        self.notes.append(
            f"Earlier rows almost determine each other, so allowed for noise of {NOISE_FLOOR**0.5:.0%} in each channel."
        )
        return replace(moments, matrix=moments.matrix + NOISE_FLOOR * np.eye(len(moments.matrix)))

    def _adaptive_weights(self) -> Floats:
        """1/|pilot|, from a lightly penalised fit: strong links are barely shrunk, so no others stand in for them."""
        layout, own = self.layout, self.layout.own
        alone = self._solve(Problem(self.moments, self._where(own, 0.0)), None).point.values
        # The pilot's penalty follows the sampling error, which is small where a channel's own past predicts it well.
        errors = layout.products(alone[layout.diagonal] ** -0.5) * np.sqrt(np.log(len(layout.slots)) / self.samples)
        light = PILOT_PENALTY * errors * layout.copies * ~own
        pilot = self._solve(Problem(self.moments, self._where(self.shares > 0, light)), alone).point.values
        favour = np.select([layout.diagonal, own], [0, OWN_PAST_WEIGHT], 1)
        return favour * layout.copies / (np.abs(pilot) + 1 / self.samples)

    @staticmethod
    def _where(allowed: Flags, penalty: Floats | float) -> Floats:
        return np.where(allowed, penalty, FORBIDDEN)

    def _solve(self, problem: Problem, start: Floats | None) -> Solution:
        return SOLVERS[self.settings.solver](problem, start, lambda _: self.progress(self.report))

    def fit(self, lambda1: float, start: Floats | None = None) -> MultiperiodFit:
        problem = Problem(self.moments, self._where(self.shares > 0, lambda1 * self.weights), self.smoothing)
        solution = self._solve(problem, start)
        return MultiperiodFit(
            self.channels,
            lambda1,
            self.settings.lambda2,
            solution.history,
            tuple(self.notes),
            self.moments,
            solution.point.values,
            self.settings.adjust,
        )

    def _penalties(self) -> Floats:
        """From above the λ1 at which the first edge enters, down to where noise does."""
        free = self.layout.diagonal if self.plain else self.layout.own
        links = ~free & (self.shares > 0)
        empty = self._solve(Problem(self.moments, self._where(free, 0.0), self.smoothing), None).point
        lowest = 0.1 / np.sqrt(self.samples) if self.plain else 1 / self.samples
        highest = 1.1 * np.max(np.abs(empty.gradient[links]) / self.weights[links], initial=10 * lowest)
        while self.fit(highest).values[links].any():  # a shrunken own past can let an edge in early
            highest *= 1.5
        # Three digits, so that the value shown is the value used.
        return np.array([float(f"{value:.3g}") for value in np.geomspace(highest, lowest, PATH_LENGTH)])

    def _score(self, refit: Point) -> float:
        """Extended BIC: N·loss + log N a link + 2γ log C(possible, chosen), of the links between channels.

        Toeplitz samples count each row T times. A pair that was seen for a share of the time pays 1/share.
        """
        layout = self.layout
        samples = self.samples / (layout.periods - layout.first_period)
        links = (refit.values != 0) & ~layout.diagonal
        possible = np.count_nonzero(~layout.own)
        chosen = min(np.count_nonzero(links & ~layout.own), possible // 2)  # beyond half, more links must not cost less
        log_choices = lgamma(possible + 1) - lgamma(chosen + 1) - lgamma(possible - chosen + 1)
        price = np.log(samples) * (1 / self.shares[links]).sum() + 2 * GAMMA * log_choices
        spare_share = 1 - (links.sum() / layout.channel_count + 3) / self.samples  # few rows flatter every link
        return float(samples * refit.loss + price / spare_share)

    def _crowded(self, support: Flags) -> bool:
        """Whether some channel has so many links that a fit without penalty could not be trusted, or may not exist."""
        target, lag, source = self.layout.entries[support & ~self.layout.diagonal].T
        ends = np.concatenate([target, source[lag == 0] if self.layout.first_period else source])
        return np.bincount(ends, minlength=1).max() > self.samples / 3

    def path(self) -> PenaltyPath:
        fits: list[MultiperiodFit] = []
        scores: list[float] = []
        known: dict[bytes, float] = {}
        ending = []
        for lambda1 in self._penalties():
            so_far = PenaltyPath(tuple(fits), tuple(scores), tuple(self.notes)) if fits else None
            self.report = Progress("Trying penalties", len(fits) / PATH_LENGTH, so_far)
            try:
                self.progress(self.report)
                fit = self.fit(float(lambda1), fits[-1].values if fits else None)
                support = fit.values != 0
                if fits and self._crowded(support):
                    break
                if (key := support.tobytes()) not in known:
                    refit = self._solve(Problem(self.moments, self._where(support, 0.0)), fit.values)
                    known[key] = self._score(refit.point)
            except (Cancelled, NotConverged) as stop:
                if not fits:
                    raise
                cause = "was cancelled" if isinstance(stop, Cancelled) else "did not converge"
                ending = [f"The search {cause} at λ1 = {lambda1:g}, so smaller penalties were not tried."]
                break
            fits.append(fit)
            scores.append(known[key])
        notes = (*self.notes, *ending)
        best = int(np.argmin(scores))
        chosen = f"Chose λ1 = {fits[best].lambda1:g}, the best of {len(fits)} by extended BIC."
        fits[best] = replace(fits[best], notes=(*notes, chosen))
        return PenaltyPath(tuple(fits), tuple(scores), fits[best].notes)
