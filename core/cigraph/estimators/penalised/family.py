"""The problems that one set of lag moments poses, one for each λ1: their weights, solutions and scores."""

from dataclasses import replace
from math import lgamma

import numpy as np

from cigraph.estimators.penalised.layout import Structure, layout_of
from cigraph.estimators.penalised.problem import FORBIDDEN, NotConverged, Problem, Solution, TiedMoments
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.estimators.penalised.solvers import SOLVERS
from cigraph.model.space import GraphSpace
from cigraph.numerics import Flags, Floats, cholesky
from cigraph.preparation.moments import LagMoments
from cigraph.progress import ProgressCallback
from cigraph.settings.penalised import PenalisedSettings

GAMMA = 0.75  # of the extended BIC (Chen and Chen, 2008); at 0.5, 60 rows of 100 noise channels get several edges
NOISE_FLOOR = 1e-4  # a variance
ROUGH_GAP_PER_ROW = 1e-2
PILOT_PENALTY = 0.5  # in sampling errors
OWN_PAST_WEIGHT = 0.15  # a channel's own past must enter first, or with few rows other channels stand in for it


class ProblemFamily:
    """`uniform` gives the paper's penalty. Otherwise each link has its own weight, as in the adaptive lasso."""

    def __init__(
        self,
        moments: LagMoments,
        structure: Structure,
        uniform: bool,
        settings: PenalisedSettings,
        progress: ProgressCallback,
    ) -> None:
        self.settings, self.uniform, self.progress = settings, uniform, progress
        self.layout = layout = layout_of(moments.channel_count, moments.lag + 1, structure)
        self.moments = TiedMoments(layout, moments.matrix)
        # Few rows, or smoothed readings, leave the past block all but singular, and the links undetermined.
        past = self.moments.past
        self.floored = bool(past.size) and cholesky(past - NOISE_FLOOR / 10 * np.eye(len(past))) is None
        if self.floored:
            self.moments = TiedMoments(layout, moments.matrix + NOISE_FLOOR * np.eye(len(moments.matrix)))
        self.samples = moments.samples
        self.shares = moments.pair_share[layout.entries[:, 0], layout.entries[:, 2]]
        self.smoothing = layout.smoothing(settings.lambda2)
        self.weights = layout.copies if uniform else self._adaptive_weights()

    def solve(
        self, lambda1: float, space: GraphSpace, start: Floats | None = None, support: Flags | None = None
    ) -> PenalisedSolution:
        allowed = (self.shares > 0) | self.layout.diagonal
        if support is not None:
            allowed &= support
        solution = self._solve(Problem(self.moments, _only(allowed, lambda1 * self.weights), self.smoothing), start)
        return PenalisedSolution.of(solution, space, lambda1, self.settings.lambda2)

    def penalties(self, count: int, space: GraphSpace) -> list[float]:
        """From above the λ1 at which the first edge enters, down to where noise does."""
        free = self.layout.diagonal if self.uniform else self.layout.own
        links = ~free & (self.shares > 0)
        empty = self._solve(Problem(self.moments, _only(free, 0.0), self.smoothing), None).point
        lowest = 0.1 / np.sqrt(self.samples) if self.uniform else 1 / self.samples
        highest = 1.1 * np.max(np.abs(empty.gradient[links]) / self.weights[links], initial=10 * lowest)
        while self.solve(highest, space).values[links].any():  # a shrunken own past can let an edge in early
            highest *= 1.5
        # Three digits, so that the value shown is the value used.
        return [float(f"{value:.3g}") for value in np.geomspace(highest, lowest, count)]

    def score(self, values: Floats) -> float:
        """Extended BIC of these links, refitted without penalty: N·loss + log N a link + 2γ log C(possible, chosen).

        Toeplitz samples count each row T times. A pair that was seen for a share of the time pays 1/share.
        """
        layout = self.layout
        refit = self._solve(Problem(self.moments, _only(values != 0, 0.0)), values).point
        samples = self.samples / (layout.periods - layout.first_period)
        links = (refit.values != 0) & ~layout.diagonal
        choices = log_choices(int(np.count_nonzero(~layout.own)), int(np.count_nonzero(links & ~layout.own)))
        price = np.log(samples) * (1 / self.shares[links]).sum() + 2 * GAMMA * choices
        spare_share = 1 - (links.sum() / layout.channel_count + 3) / self.samples  # few rows flatter every link
        return float(samples * refit.loss + price / spare_share)

    def crowded(self, support: Flags) -> bool:
        """Whether some channel has so many links that a fit without penalty could not be trusted, or may not exist."""
        target, lag, source = self.layout.entries[support & ~self.layout.diagonal].T
        ends = np.concatenate([target, source[lag == 0] if self.layout.first_period else source])
        return np.bincount(ends, minlength=1).max() > self.samples / 3

    def _adaptive_weights(self) -> Floats:
        """1/|pilot|, from a lightly penalised fit: strong links are barely shrunk, so no others stand in for them."""
        layout, own = self.layout, self.layout.own
        alone = self._solve(Problem(self.moments, _only(own, 0.0)), None).point.values
        # The pilot's penalty follows the sampling error, which is small where a channel's own past predicts it well.
        errors = layout.products(alone[layout.diagonal] ** -0.5) * np.sqrt(np.log(len(layout.slots)) / self.samples)
        light = PILOT_PENALTY * errors * layout.copies * ~own
        problem = Problem(self.moments, _only((self.shares > 0) | own, light))
        try:
            pilot = self._solve(problem, alone).point.values
        except NotConverged:  # rounding stalls it on nearly determined channels, and rough weights will do
            pilot = self._solve(replace(problem, gap_per_row=ROUGH_GAP_PER_ROW), alone).point.values
        favour = np.select([layout.diagonal, own], [0, OWN_PAST_WEIGHT], 1)
        return favour * layout.copies / (np.abs(pilot) + 1 / self.samples)

    def _solve(self, problem: Problem, start: Floats | None) -> Solution:
        return SOLVERS[self.settings.solver](problem, start, self.progress)


def log_choices(possible: int, chosen: int) -> float:
    """log C(possible, chosen), held level beyond half, where more links must not cost less."""
    chosen = min(chosen, possible // 2)
    return lgamma(possible + 1) - lgamma(chosen + 1) - lgamma(possible - chosen + 1)


def _only(allowed: Flags, penalty: Floats | float) -> Floats:
    return np.where(allowed, penalty, FORBIDDEN)
