"""Which searches run, in which order, and what their outcome proves."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from cigraph.autoregressive.fitting.fit import LARGE, Fit, fit_fully, polished
from cigraph.autoregressive.fitting.work import Work
from cigraph.autoregressive.lags import USUAL_LAGS, check_lag, regular_moments, usual_lags, wider_lags
from cigraph.autoregressive.model import Study
from cigraph.autoregressive.ranking import Ranking
from cigraph.autoregressive.scores import Scoring
from cigraph.autoregressive.search.board import MARGIN, Board, Visit
from cigraph.autoregressive.search.exact import prove
from cigraph.autoregressive.search.exhaustive import search_exhaustively
from cigraph.autoregressive.search.local import explore_leaders, find_best, restart
from cigraph.errors import Cancelled, DataError
from cigraph.numerics import Flags
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import RankSettings, ScoreSettings, spell_lags

MOST_ENUMERATED = 2**19
MOST_PAIRS_TO_PROVE = 190  # 20 channels
FEW_PAIRS = 10  # up to here the exact search is quicker alone than after a local one
WORK_ON_BEST, WORK_ON_LIST, WORK_ON_EXACT, WORK_ON_POLISH = 1.5, 3.0, 300.0, 8.0


@dataclass(eq=False)
class Search:
    """One run of `rank_graphs`."""

    prepared: Prepared
    settings: RankSettings
    forced: Flags
    forbidden: Flags
    progress: ProgressCallback
    study: Study = field(init=False)
    board: Board = field(init=False)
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
            if self.board.leaders:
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
        best: Visit | None = None
        while True:
            self._open_board(lags)
            if best:  # first, so that the best so far never gets worse
                self.board.visit(self.board.origin(best.lag), best.absent)
            self._begin(f"Searching lags {spell_lags(lags)}")
            find_best(self.board, best.absent if best else None)
            best = self.board.leaders[0]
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
            study = study_of(self.prepared, longer[-1], self.settings)
        except DataError:  # a channel that repeats exactly each cycle
            return None
        complete = np.zeros_like(self.forced)
        tried = [*lags, *longer[-3:]]
        best = min(tried, key=lambda lag: study.scoring.score(study.dual(lag).origin().value, lag, complete))
        return longer if best > lags[-1] else None

    def _open_board(self, lags: tuple[int, ...]) -> None:
        self.study = study = study_of(self.prepared, lags[-1], self.settings)
        forced = self.forced | (~study.shown & ~study.never_together)
        forbidden = self.forbidden | (study.never_together & ~forced)
        free = ~(forced | forbidden)
        self.board = Board(study.moments, study.scoring, lags, forbidden, free, self.settings.top, Work(self._report))
        _check_size(self.settings.search, self.board)

    def _search(self) -> None:
        board, search, pairs = self.board, self.settings.search, np.count_nonzero(self.board.free)
        if search == "exhaustive":
            self._begin("Fitting every graph", lambda: len(board.bounds) / board.candidates)
            search_exhaustively(board)
            self.proved_below = math.inf
            return
        if search == "local" or pairs > FEW_PAIRS:
            self._begin("Trying similar graphs")
            restart(board)
            explore_leaders(board)
        if search == "exact":
            self._prove(board.top, WORK_ON_EXACT)
        if search != "auto" or pairs > MOST_PAIRS_TO_PROVE:
            return
        # The best model alone is much easier to prove, and shows early whether the list is worth trying.
        if pairs <= FEW_PAIRS or board.top == 1 or self._prove(1, WORK_ON_BEST):
            self._prove(board.top, WORK_ON_LIST)

    def _prove(self, places: int, budget: float) -> bool:
        start = self.board.work.done
        self._begin("Checking that nothing is better", lambda: min((self.board.work.done - start) / budget, 1))
        proved = prove(self.board, places, budget)
        if proved:
            self.proved_below = self.board.threshold(places)
        return proved

    def _finished_fits(self) -> Iterator[Fit]:
        """Only the best model is worth seconds of cvxpy, and a large fit is only polished while that is quick."""
        limit = self.board.work.done + WORK_ON_POLISH
        for place, fit in enumerate(self._rough_fits()):
            if len(fit.point.whitener) <= LARGE:
                yield fit_fully(fit.point, fit.absent, ask_cvxpy=place == 0)
            else:
                yield polished(fit) if self.board.work.done < limit else fit

    def _rough_fits(self) -> list[Fit]:
        return [leader.fit for leader in self.board.leaders if leader.fit]

    def _begin(self, stage: str, fraction: Callable[[], float | None] = lambda: None) -> None:
        self._stage, self._fraction = stage, fraction
        self._report()

    def _report(self) -> None:
        if self.board.leaders:
            self._so_far = self._ranking(self._rough_fits())
        self.progress(Progress(self._stage, self._fraction(), self._so_far))

    def _ranking(self, fits: Iterable[Fit], cancelled: bool = False) -> Ranking:
        board, study = self.board, self.study
        models = sorted(map(study.model, fits), key=lambda model: model.score)
        certified = {(model.lag, model.absent_flags.tobytes()) for model in models if model.certified}
        doubts = [bound + MARGIN for key, bound in board.uncertified.items() if key not in certified]
        level = min([self.proved_below, *doubts])
        unproved = (place for place, model in enumerate(models) if not model.certified or model.score > level)
        return Ranking(
            models=tuple(models),
            settings=self.settings,
            lags=board.lags,
            lag_scores={lag: visit.score for lag, visit in sorted(board.best_by_lag.items())},
            candidates=board.candidates,
            proved_places=next(unproved, len(models)),
            cancelled=cancelled,
            notes=(*self.prepared.notes, *self.notes),
        )


def study_of(prepared: Prepared, largest_lag: int, settings: ScoreSettings) -> Study:
    moments = regular_moments(prepared, largest_lag)
    return Study(prepared, moments, Scoring.of(settings.criterion, moments, prepared.scales), settings.adjust)


def _check_size(search: str, board: Board) -> None:
    channels = board.moments.channel_count
    if search == "exhaustive" and board.candidates > MOST_ENUMERATED:
        raise DataError(
            f"{channels} channels give too many models to fit one by one (the limit is {MOST_ENUMERATED:,}). "
            "Use the auto or exact search, which prove the same answer without that, or choose fewer channels."
        )
    if search == "exact" and np.count_nonzero(board.free) > MOST_PAIRS_TO_PROVE:
        raise DataError(
            f"The exact search takes up to 20 channels, not {channels}. Use auto, or choose fewer channels."
        )
