"""Which searches run, in which order, and what their outcome proves."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from cigraph.errors import Cancelled, DataError
from cigraph.estimators.autoregressive.fitting.fit import LARGE, Fit, fit_fully, polished
from cigraph.estimators.autoregressive.lags import USUAL_LAGS, check_lag, usual_lags, wider_lags
from cigraph.estimators.autoregressive.model import AutoregressiveModel, Study
from cigraph.estimators.autoregressive.search.exact import prove
from cigraph.estimators.autoregressive.search.exhaustive import search_exhaustively
from cigraph.estimators.autoregressive.search.local import (
    explore_leaders,
    find_best,
    first_guess,
    improve,
    refine,
    restart,
)
from cigraph.estimators.autoregressive.search.state import MARGIN, Candidate, SearchState
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.filters import Filtered
from cigraph.model.ranking import Ranking
from cigraph.model.space import GraphSpace
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import RankSettings, spell_lags
from cigraph.work import Work

MOST_ENUMERATED = 2**19
MOST_PAIRS_TO_PROVE = 190  # 20 channels
USUAL_PLACES = 10  # the local search keeps so many models, however many are listed
MOST_PAIRS_TO_SEARCH_TWICE = 105  # 15 channels
FEW_PAIRS = 10  # up to here the exact search is quicker alone than after a local one
WORK_ON_BEST, WORK_ON_LIST, WORK_ON_EXACT, WORK_ON_POLISH = 1.5, 3.0, 300.0, 2.0
QUICK_ROUGHNESS = 0.02


@dataclass(eq=False)
class Search:
    """One ranking of one series at one step.

    Up to the proof of the list it does the same work whatever `top` is, so the best model does not depend on that.
    """

    prepared: Prepared
    forms: tuple[Filtered, ...]  # of the series, for the criterion to choose from; they share their rows and weights
    space: GraphSpace
    settings: RankSettings
    progress: ProgressCallback
    as_in_the_paper: bool = False  # lags from 1, and never widened
    study: Study = field(init=False)
    state: SearchState = field(init=False)
    notes: list[str] = field(default_factory=list)
    proved_below: float = -math.inf  # every model that might score less has been tried
    _places: int = USUAL_PLACES
    _roughness: float = 0.0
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
            self._note_best()
            if self._so_far:
                return replace(self._so_far, cancelled=True)
            raise

    def quick_best(self) -> AutoregressiveModel:
        """One good model, with neither a list nor a proof."""
        self._places, self._roughness = 1, QUICK_ROUGHNESS
        self._find_lags()
        restart(self.state)
        return self.study.model(self._rough_fits()[0])

    def _find_lags(self) -> None:
        """Find a good model, and under "auto" widen the lags for as long as that is called for."""
        series, criterion = self.forms[0].series, self.settings.criterion
        lags = self.settings.chosen_lags or usual_lags(series, criterion)
        check_lag(series, lags[-1], criterion)
        if self.settings.lags == "auto" and lags[-1] < USUAL_LAGS:
            self.notes.append(f"The series is short for its channels, so no lag above {lags[-1]} was tried.")
        may_widen = self.settings.lags == "auto" and not self.as_in_the_paper
        self._choose_form((0, *lags) if may_widen else lags)
        if may_widen and not self.study.filtered.is_whitened and (longer := self._past_one_cycle()):
            self.notes.append(f"Values one cycle back still help to predict, so lags {spell_lags(longer)} were tried.")
            self._search_again(longer)
        while may_widen and self.state.leaders[0].lag == self.state.lags[-1]:
            wider = wider_lags(series, criterion, self.state.lags, 2 * self.state.lags[-1])
            if wider == self.state.lags:
                return
            self._search_again(wider)

    def _choose_form(self, lags: tuple[int, ...]) -> None:
        """Search each form of the series, and go on with the best. A costly one is judged by its first guess."""
        tried: list[tuple[Study, SearchState, Candidate, bool]] = []
        for form in self.forms:
            try:
                self._start(lags, form)
            except DataError:
                if form is self.forms[-1] and not tried:
                    raise
                continue
            is_small = len(self.state.free) <= MOST_PAIRS_TO_SEARCH_TWICE
            # Whitening pays by shortening the lag, and long lags are what a large search spends its time on.
            guess = first_guess(self.state, None, tried[0][2].lag + 1 if tried and not is_small else math.inf)
            is_cheap = is_small or bool(np.count_nonzero(~guess.absent) <= len(self.space.names) / 2)
            if is_cheap:
                improve(self.state, guess)
            self._note_best()
            tried.append((self.study, self.state, guess, is_cheap))
        self.study, self.state, guess, is_improved = min(tried, key=lambda each: each[1].leaders[0].score)
        if not is_improved:
            improve(self.state, guess)

    def _search_again(self, lags: tuple[int, ...]) -> None:
        best = self.state.leaders[0]
        self._start(lags, self.study.filtered)
        self.state.evaluate(self.state.origin(best.lag), best.absent)  # first, so that the best never gets worse
        find_best(self.state, best.absent)

    def _past_one_cycle(self) -> tuple[int, ...] | None:
        """The lags up to just past one cycle, if the complete graph scores best out there."""
        lags, form = self.state.lags, self.study.filtered
        cycle = form.series.cycle_rows or 0
        longer = wider_lags(form.series, self.settings.criterion, lags, cycle + 2)
        if cycle + 2 <= lags[-1] or longer[-1] < cycle + 2:
            return None
        try:
            study = Study.of(self.prepared, self.space, self.settings, longer[-1], form)
        except DataError:  # a channel that repeats exactly each cycle
            return None
        complete = self.space.flags([])

        def score(lag: int) -> float:
            return study.scoring.score(dual_of(study.moments.shortened(lag)).origin().value, lag, complete)

        best = min([*lags, *longer[-3:]], key=score)
        return longer if best > lags[-1] else None

    def _start(self, lags: tuple[int, ...], form: Filtered) -> None:
        self.study = study = Study.of(self.prepared, self.space, self.settings, lags[-1], form)
        forbidden, free = self.space.constraints(study.moments)
        work = Work(self._report)
        self.state = SearchState(
            study.moments, study.scoring, lags, forbidden, free, self._places, work, self._roughness
        )
        _check_size(self.settings.search, self.state)
        self._begin(f"Searching lags {spell_lags(lags)}")

    def _search(self) -> None:
        state, search, top = self.state, self.settings.search, self.settings.top
        pairs = np.count_nonzero(state.free)
        if search == "exhaustive":
            state.list_up_to(top)
            self._begin("Fitting every graph", lambda: len(state.bounds) / state.candidates)
            search_exhaustively(state)
            self.proved_below = math.inf
            return
        is_local = search == "local" or pairs > FEW_PAIRS
        if is_local:
            self._begin("Trying similar graphs")
            restart(state)
            refine(state)
            explore_leaders(state)
        # The best model alone is much easier to prove, and shows early whether the list is worth trying.
        is_exact = search == "exact"
        may_prove = is_exact or (search == "auto" and pairs <= MOST_PAIRS_TO_PROVE)
        best_is_proved = may_prove and self._prove(1, WORK_ON_EXACT if is_exact else WORK_ON_BEST)
        if top > state.top:
            state.list_up_to(top)
            explore_leaders(state)
        if best_is_proved and top > 1:
            self._prove(top, WORK_ON_EXACT if is_exact else WORK_ON_LIST)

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
                yield polished(fit, self.state.preconditioners) if self.state.work.done < limit else fit

    def _rough_fits(self) -> list[Fit]:
        return [leader.fit for leader in self.state.leaders if leader.fit]

    def _begin(self, stage: str, fraction: Callable[[], float | None] = lambda: None) -> None:
        self._stage, self._fraction = stage, fraction
        self._report()

    def _report(self) -> None:
        self._note_best()
        self.progress(Progress(self._stage, self._fraction(), self._so_far))

    def _note_best(self) -> None:
        leaders, earlier = self.state.leaders, self._so_far
        if not leaders:
            return
        is_other_form = earlier is not None and earlier.best.filtered is not self.study.filtered
        if not (earlier and is_other_form and earlier.best.score < leaders[0].score):
            self._so_far = self._ranking(self._rough_fits())

    def _ranking(self, fits: Iterable[Fit]) -> Ranking:
        state, study = self.state, self.study
        models = sorted(map(study.model, fits), key=lambda model: model.score)[: self.settings.top]
        certified = {(model.lag, model.estimate.absent.tobytes()) for model in models if model.certified}
        doubts = [bound + MARGIN for key, bound in state.uncertified.items() if key not in certified]
        level = min([self.proved_below, *doubts])
        unproved = (place for place, model in enumerate(models) if not model.certified or model.score > level)
        lag_scores = {lag: candidate.score for lag, candidate in sorted(state.best_by_lag.items())}
        notes = (*self.prepared.notes, *study.filtered.notes, *self.notes)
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
            cancelled=False,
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
