"""The way into this estimator: from a prepared series to one penalised fit, or to a path of them."""

from dataclasses import replace

import numpy as np

from cigraph.errors import Cancelled, DataError
from cigraph.estimators.penalised.family import NOISE_FLOOR, ProblemFamily
from cigraph.estimators.penalised.layout import Structure, check_size
from cigraph.estimators.penalised.model import PenalisedModel, PenaltyPath
from cigraph.estimators.penalised.periods import choose_periods
from cigraph.estimators.penalised.problem import NotConverged
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.estimators.penalised.whole_edges import GraphScorer
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.filters import Filtered
from cigraph.model.scores import Scoring
from cigraph.model.space import GraphSpace, never_together
from cigraph.numerics import one_blas_thread
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.penalised import PenalisedSettings
from cigraph.words import counted

PATH_LENGTH = 20
SMALL_STEPS = 4  # into which the step to the best fit is divided
FEWEST_SAMPLES = 10
IDLE_LAMBDA2 = "λ2 has no effect here: it needs the Toeplitz structure and at least 3 periods."
STRUCTURE_NOTES = {
    "toeplitz": "Used the paper's Toeplitz structure, which can add false links to persistent series.",
    "conditional": "Used the conditional structure: links explain the newest row, given the rows before it.",
}


@one_blas_thread()
def penalise(
    prepared: Prepared, settings: PenalisedSettings, progress: ProgressCallback
) -> PenalisedModel | PenaltyPath:
    """The fit at the settings' λ1 or, if that is "auto", the path."""
    run = _PenalisedRun(prepared, settings, progress)
    if settings.lambda1 == "auto":
        return run.path()
    return run.model(run.family.solve(settings.lambda1, run.space))


class _PenalisedRun:
    def __init__(self, prepared: Prepared, settings: PenalisedSettings, progress: ProgressCallback) -> None:
        self.prepared, self.settings, self.progress = prepared, settings, progress
        self.space = GraphSpace.of(prepared, settings.adjust).at_own_step(prepared)
        self.notes = list(prepared.notes)
        self.report = Progress("Weighing the links")
        periods = self._periods()
        self.moments = prepared.moments(periods - 1)
        structure, uniform = self._structure(periods), prepared.settings.plain
        self.family = ProblemFamily(self.moments, structure, uniform, settings, lambda _: progress(self.report))
        if self.family.floored:
            noise = f"{NOISE_FLOOR**0.5:.0%}"
            self.notes.append(
                f"Earlier rows almost determine each other, so allowed for noise of {noise} in each channel."
            )
        if settings.lambda2 and self.family.smoothing is None:
            self.notes.append(IDLE_LAMBDA2)
        if apart := np.count_nonzero(never_together(self.moments)):
            self.notes.append(f"Pairs of channels never recorded together cannot be linked; there are {apart}.")

    def model(self, solution: PenalisedSolution, score: float = np.nan, row: int = 1) -> PenalisedModel:
        estimate = solution.estimate
        misfit = dual_of(self.moments).misfit(estimate.polynomial)
        return PenalisedModel(
            prepared=self.prepared,
            filtered=Filtered.plain(self.prepared),
            space=self.space,
            moments=self.moments,
            estimate=estimate,
            parameters=int(np.count_nonzero(solution.values)),
            log_likelihood=Scoring.of("bic", self.moments, self.prepared.scales).log_likelihood(misfit),
            score=score,
            settings=self.settings,
            notes=tuple(self.notes),
            row=row,
            is_best=bool(np.isnan(score)),
            solution=solution,
        )

    def path(self) -> PenaltyPath:
        fits: list[PenalisedModel] = []
        scores: dict[bytes, float] = {}
        cancelled = False
        for lambda1 in self.family.penalties(PATH_LENGTH, self.space):
            so_far = PenaltyPath(models=tuple(fits), notes=tuple(self.notes)) if fits else None
            self.report = Progress("Trying penalties", len(fits) / PATH_LENGTH, so_far)
            try:
                self.progress(self.report)
                solution = self.family.solve(lambda1, self.space, fits[-1].solution.values if fits else None)
                support = solution.values != 0
                if fits and self.family.crowded(support):
                    break
                if support.tobytes() not in scores:
                    scores[support.tobytes()] = self.family.score(solution.values)
            except (Cancelled, NotConverged) as stop:
                if not fits:
                    raise
                cancelled = isinstance(stop, Cancelled)
                cause = "was cancelled" if cancelled else "did not converge"
                self.notes.append(f"The search {cause} at λ1 = {lambda1:g}, so smaller penalties were not tried.")
                break
            fits.append(self.model(solution, scores[support.tobytes()], row=len(fits) + 1))
        if not cancelled:
            self.report = Progress("Choosing the best", None, PenaltyPath(models=tuple(fits), notes=tuple(self.notes)))
            try:
                fits = self._with_graph_scores(self._refined(fits))
            except (Cancelled, NotConverged) as stop:
                cancelled = isinstance(stop, Cancelled)
        best = min(fits, key=lambda fit: fit.score)
        notes = (*self.notes, f"Chose λ1 = {best.lambda1:g}, the best of {len(fits)} by extended BIC.")
        fits[best.row - 1] = replace(best, notes=notes, is_best=True)
        return PenaltyPath(models=tuple(fits), notes=notes, cancelled=cancelled)

    def _refined(self, fits: list[PenalisedModel]) -> list[PenalisedModel]:
        """One step of the path can bring a needed link and a false edge at once. So try smaller steps to the best."""
        best = min(fits, key=lambda fit: fit.score)
        before = fits[max(best.row - 2, 0)]
        if self.family.uniform or before.edges == best.edges:
            return fits
        for lambda1 in np.geomspace(best.lambda1, before.lambda1, SMALL_STEPS + 1)[1:-1]:
            solution = self.family.solve(float(f"{lambda1:.3g}"), self.space, best.solution.values)
            if (solution.linked != best.solution.linked).any():
                between = self.model(solution, self.family.score(solution.values), best.row)
                best = min(best, between, key=lambda fit: fit.score)
        return [best if fit.row == best.row else fit for fit in fits]

    def _with_graph_scores(self, fits: list[PenalisedModel]) -> list[PenalisedModel]:
        """If whole edges score better than any set of links, their graph's least shrunk fit gets that score."""
        if not GraphScorer.applies(self.family):
            return fits
        scorer = GraphScorer(self.family, self.moments, lambda: self.progress(self.report))
        to_beat, rescored = min(fit.score for fit in fits), list(fits)
        for fit in {fit.solution.linked.tobytes(): fit for fit in fits}.values():
            score = scorer.score(fit.solution.linked, to_beat)
            rescored[fit.row - 1] = replace(fit, score=min(fit.score, float(score)))
        return rescored

    def _periods(self) -> int:
        prepared, periods = self.prepared, self.settings.periods
        if periods == "auto":
            periods = choose_periods(prepared)
            reach = f"links go up to lag {periods - 1}" if periods > 1 else "earlier rows add too little"
            self.notes.append(f"Chose {counted(periods, 'period')}: {reach}.")
        check_size(len(prepared.channels), periods)
        needed = max(FEWEST_SAMPLES, 2 * periods)
        if len(prepared.sample_rows(periods - 1)) < needed:
            remedy = "Give more rows, or fewer periods." if periods > 1 else "Give more rows."
            raise DataError(
                f"Too few rows for {counted(periods, 'period')}: that needs {needed + periods - 1} without a break, "
                f"and the series has {len(prepared.sample_rows(0))} in all. {remedy}"
            )
        return periods

    def _structure(self, periods: int) -> Structure:
        if self.settings.structure != "auto":
            return self.settings.structure
        tied = self.prepared.settings.plain or (self.settings.lambda2 > 0 and periods > 2)
        structure: Structure = "toeplitz" if tied else "conditional"
        if periods > 1:
            self.notes.append(STRUCTURE_NOTES[structure])
        return structure
