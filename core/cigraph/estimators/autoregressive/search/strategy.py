"""Which searches run, in which order, and what their outcome proves."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from cigraph.errors import Cancelled, DataError
from cigraph.estimators.autoregressive.fitting.fit import LARGE, Fit, fit_fully, polished
from cigraph.estimators.autoregressive.lags import USUAL_LAGS, check_lag, usual_lags, wider_lags
from cigraph.estimators.autoregressive.model import Study
from cigraph.estimators.autoregressive.search.exact import prove
from cigraph.estimators.autoregressive.search.exhaustive import search_exhaustively
from cigraph.estimators.autoregressive.search.local import explore_leaders, find_best, restart
from cigraph.estimators.autoregressive.search.state import MARGIN, Candidate, SearchState
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.ranking import Ranking
from cigraph.model.space import GraphSpace
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import RankSettings, spell_lags
from cigraph.work import Work

MOST_ENUMERATED = 2**19
MOST_PAIRS_TO_PROVE = 190  # 20 channels
FEW_PAIRS = 10  # up to here the exact search is quicker alone than after a local one
WORK_ON_BEST, WORK_ON_LIST, WORK_ON_EXACT, WORK_ON_POLISH = 1.5, 3.0, 300.0, 8.0


@dataclass(eq=False)
class Search:
    """One run of `rank_graphs`."""

    prepared: Prepared
    space: GraphSpace
    settings: RankSettings
    progress: ProgressCallback
    study: Study = field(init=False)
    state: SearchState = field(init=False)
    notes: list[str] = field(default_factory=list)
    proved_below: float = -math.inf  # every model that might score less has been tried
    _stage: str = ""
    _fraction: Callable[[], float | None] = lambda: None
    _so_far: Ranking | None = None

    def run(self) -> Ranking:
        try:
            self._find_lags()
            self._search()
            self._begin("Finishing the best models")
            return self._ranking(self._finished_fits())
        except Cancelled:
            if self.state.leaders:
                return self._ranking(self._rough_fits(), cancelled=True)
            if self._so_far:
                return replace(self._so_far, cancelled=True)
            raise

    def _find_lags(self) -> None:
        """Find a good model, and under "auto" widen the lags for as long as that is called for."""
        prepared, criterion = self.prepared, self.settings.criterion
        lags = self.settings.chosen_lags or usual_lags(prepared, criterion)
        check_lag(prepared, lags[-1], criterion)
        if self.settings.lags == "auto" and lags[-1] < USUAL_LAGS:
            self.notes.append(f"The series is short for its channels, so no lag above {lags[-1]} was tried.")
        may_widen = self.settings.lags == "auto" and not prepared.settings.plain
        if may_widen and (longer := self._past_one_cycle(lags)):
            self.notes.append(f"Values one cycle back still help to predict, so lags {spell_lags(longer)} were tried.")
            lags = longer
        best: Candidate | None = None
        while True:
            self._start(lags)
            if best:  # first, so that the best so far never gets worse
                self.state.evaluate(self.state.origin(best.lag), best.absent)
            self._begin(f"Searching lags {spell_lags(lags)}")
            find_best(self.state, best.absent if best else None)
            best = self.state.leaders[0]
            wider = wider_lags(prepared, criterion, lags, 2 * lags[-1]) if may_widen and best.lag == lags[-1] else lags
            if wider == lags:
                return
            lags = wider

    def _past_one_cycle(self, lags: tuple[int, ...]) -> tuple[int, ...] | None:
        """The lags up to just past one cycle, if the complete graph scores best out there."""
        cycle = self.prepared.cycle_rows or 0
        longer = wider_lags(self.prepared, self.settings.criterion, lags, cycle + 2)
        if cycle + 2 <= lags[-1] or longer[-1] < cycle + 2:
            return None
        try:
            study = Study.of(self.prepared, self.space, self.settings, longer[-1])
        except DataError:  # a channel that repeats exactly each cycle
            return None
        complete = self.space.flags([])

        def score(lag: int) -> float:
            return study.scoring.score(dual_of(study.moments.shortened(lag)).origin().value, lag, complete)

        best = min([*lags, *longer[-3:]], key=score)
        return longer if best > lags[-1] else None

    def _start(self, lags: tuple[int, ...]) -> None:
        self.study = study = Study.of(self.prepared, self.space, self.settings, lags[-1])
        forbidden, free = self.space.constraints(study.moments)
        self.state = SearchState(
            study.moments, study.scoring, lags, forbidden, free, self.settings.top, Work(self._report)
        )
        _check_size(self.settings.search, self.state)

    def _search(self) -> None:
        state, search, pairs = self.state, self.settings.search, np.count_nonzero(self.state.free)
        if search == "exhaustive":
            self._begin("Fitting every graph", lambda: len(state.bounds) / state.candidates)
            search_exhaustively(state)
            self.proved_below = math.inf
            return
        if search == "local" or pairs > FEW_PAIRS:
            self._begin("Trying similar graphs")
            restart(state)
            explore_leaders(state)
        if search == "exact":
            self._prove(state.top, WORK_ON_EXACT)
        if search != "auto" or pairs > MOST_PAIRS_TO_PROVE:
            return
        # The best model alone is much easier to prove, and shows early whether the list is worth trying.
        if pairs <= FEW_PAIRS or state.top == 1 or self._prove(1, WORK_ON_BEST):
            self._prove(state.top, WORK_ON_LIST)

    def _prove(self, places: int, budget: float) -> bool:
        start = self.state.work.done
        self._begin("Checking that nothing is better", lambda: min((self.state.work.done - start) / budget, 1))
        proved = prove(self.state, places, budget)
        if proved:
            self.proved_below = self.state.threshold(places)
        return proved

    def _finished_fits(self) -> Iterator[Fit]:
        """Only the best model is worth seconds of cvxpy, and a large fit is only polished while that is quick."""
        limit = self.state.work.done + WORK_ON_POLISH
        for place, fit in enumerate(self._rough_fits()):
            if len(fit.point.whitener) <= LARGE:
                yield fit_fully(fit.point, fit.absent, ask_cvxpy=place == 0)
            else:
                yield polished(fit) if self.state.work.done < limit else fit

    def _rough_fits(self) -> list[Fit]:
        return [leader.fit for leader in self.state.leaders if leader.fit]

    def _begin(self, stage: str, fraction: Callable[[], float | None] = lambda: None) -> None:
        self._stage, self._fraction = stage, fraction
        self._report()

    def _report(self) -> None:
        if self.state.leaders:
            self._so_far = self._ranking(self._rough_fits())
        self.progress(Progress(self._stage, self._fraction(), self._so_far))

    def _ranking(self, fits: Iterable[Fit], cancelled: bool = False) -> Ranking:
        state, study = self.state, self.study
        models = sorted(map(study.model, fits), key=lambda model: model.score)
        certified = {(model.lag, model.estimate.absent.tobytes()) for model in models if model.certified}
        doubts = [bound + MARGIN for key, bound in state.uncertified.items() if key not in certified]
        level = min([self.proved_below, *doubts])
        unproved = (place for place, model in enumerate(models) if not model.certified or model.score > level)
        lag_scores = {lag: candidate.score for lag, candidate in sorted(state.best_by_lag.items())}
        notes = (*self.prepared.notes, *self.notes)
        return Ranking(
            models=tuple(
                replace(model, row=row, is_best=row == 1, notes=notes, lag_scores=lag_scores)
                for row, model in enumerate(models, 1)
            ),
            settings=self.settings,
            lags=state.lags,
            lag_scores=lag_scores,
            free_pairs=int(state.free.sum()),
            proved_places=next(unproved, len(models)),
            cancelled=cancelled,
            notes=notes,
        )


def _check_size(search: str, state: SearchState) -> None:
    channels = state.moments.channel_count
    if search == "exhaustive" and state.candidates > MOST_ENUMERATED:
        raise DataError(
            f"{channels} channels give too many models to fit one by one (the limit is {MOST_ENUMERATED:,}). "
            "Use the auto or exact search, which prove the same answer without that, or choose fewer channels."
        )
    if search == "exact" and np.count_nonzero(state.free) > MOST_PAIRS_TO_PROVE:
        raise DataError(
            f"The exact search takes up to 20 channels, not {channels}. Use auto, or choose fewer channels."
        )
