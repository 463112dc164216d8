"""The whole default analysis of a series: the measured graph, slower steps, and the underlying network."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf

from cigraph.errors import Cancelled, DataError
from cigraph.estimators.alignment import find_shifts
from cigraph.estimators.autoregressive.joined import joined_ranking
from cigraph.estimators.autoregressive.search.strategy import Search
from cigraph.estimators.choice import with_model_chosen
from cigraph.estimators.underlying.estimator import rank_underlying
from cigraph.model.base import Model
from cigraph.model.filters import Filtered
from cigraph.model.ranking import Ranking
from cigraph.model.scales import scale_of
from cigraph.model.space import GraphSpace
from cigraph.numerics import Floats, one_blas_thread
from cigraph.preparation.derived import NothingLeft, slower_versions
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import RankSettings, spell_lags


@one_blas_thread()
def rank(prepared: Prepared, settings: RankSettings, progress: ProgressCallback) -> Ranking:
    space = GraphSpace.of(prepared, settings.adjust, settings.force, settings.forbid)
    if prepared.settings.plain:
        settings = settings.as_in_the_paper()
    if prepared.parts:
        return _rank_apart(prepared, space, settings, progress)
    measured = _search(prepared, space, settings, progress).run()
    measured = measured.with_each(finds_delays=_finds_delays(settings))
    if measured.cancelled:
        return measured

    def report(step: Progress) -> None:
        progress(replace(step, best=measured))

    try:
        for model in _slower_models(measured.best, space, settings, report):
            measured = measured.with_each(slower=(*measured.best.slower, model))
        return with_model_chosen(measured, report)
    except Cancelled:
        return replace(measured, cancelled=True)


@one_blas_thread()
def price_of_rules(ranking: Ranking, progress: ProgressCallback) -> float:
    """What the forced and forbidden edges cost: the same search without them, on the very same samples."""
    measured, model = ranking.measured, ranking.measured.best
    settings = replace(ranking.settings, force=(), forbid=(), top=1)
    same_lags, space = replace(settings, lags=spell_lags(measured.lags)), replace(model.space, force=(), forbid=())
    free = Search(model.prepared, (model.filtered,), space, same_lags, progress).run()
    if ranking.kind == "underlying":
        free = rank_underlying(replace(free, settings=settings), True, progress)
    if free.cancelled:
        raise Cancelled
    return max(ranking.best.score - free.best.score, 0.0)


def _finds_delays(settings: RankSettings) -> bool:
    return settings.long_delays and settings.lags == "auto"


def _search(prepared: Prepared, space: GraphSpace, settings: RankSettings, progress: ProgressCallback) -> Search:
    forms = _forms(prepared, settings, progress)
    return Search(prepared, forms, space.among(prepared.channels), settings, progress, prepared.settings.plain)


def _forms(prepared: Prepared, settings: RankSettings, progress: ProgressCallback) -> tuple[Filtered, ...]:
    """The series with its channels lined up in time: as it is, whitened, or both for the criterion to choose from."""
    form = Filtered.plain(prepared)
    may_whiten = settings.whiten == "always" or (settings.whiten == "auto" and settings.lags == "auto")
    if not (may_whiten or _finds_delays(settings)):
        return (form,)
    whitened = form.guarded().whitened()
    if _finds_delays(settings) and (shifts := find_shifts(whitened)).any():
        with suppress(NothingLeft):
            form = Filtered.shifted(prepared, shifts, progress)
            whitened = form.guarded().whitened()
    if not (may_whiten and whitened.is_whitened):
        return (form,)
    return (whitened,) if settings.whiten == "always" else (whitened.unfiltered(), whitened)


def _slower_models(
    finest: Model, space: GraphSpace, settings: RankSettings, progress: ProgressCallback
) -> Iterator[Model]:
    """The best graph found at each step at which channels join, and at others between and beyond those."""
    # The lags that a user gave count steps of the series itself.
    quick = replace(settings, lags="auto", search="local", long_delays=_finds_delays(settings))

    def best_of(series: Prepared, inherited: Floats | float = 0.0) -> Model | None:
        stage = Progress(f"Looking at a step of {scale_of(series, finest.prepared).words}")
        try:
            model = _search(series, space, quick, lambda _: progress(stage)).quick_best()
        except DataError:  # too few rows for a model, or so smooth that a channel follows from the others
            return None
        return replace(model, filtered=replace(model.filtered, inherited=inherited))

    own = (finest.prepared, *finest.prepared.slower)
    for series, following in zip(own, [*own[1:], None], strict=True):
        source = finest if series is finest.prepared else best_of(series)
        if source is None:
            continue
        if source is not finest:
            yield source
        longest = scale_of(following, series).steps / 2 if following else inf
        for factor, slower in slower_versions(
            source.filtered.aligned, longest if settings.slower_steps else 0, progress
        ):
            yield from filter(None, [best_of(slower, source.filtered.shifts / factor)])


def _rank_apart(prepared: Prepared, space: GraphSpace, settings: RankSettings, progress: ProgressCallback) -> Ranking:
    """Groups of channels that share no time are ranked one by one."""
    if settings.model == "underlying":
        raise DataError("The underlying network needs channels that share time. Choose the channels of one group.")
    spaces = [space.among(GraphSpace.of(part, ()).names) for part in prepared.parts]
    if sum(len(own.force) for own in spaces) < len(space.force) or any(len(own.channels) < 2 for own in spaces):
        return Search(prepared, (Filtered.plain(prepared),), space.among(prepared.channels), settings, progress).run()
    rankings = []
    for part, own in zip(prepared.parts, spaces, strict=True):
        rules = replace(settings, adjust=own.adjusted, force=own.force, forbid=own.forbid, model="measured")
        rankings.append(rank(part, rules, lambda step: progress(replace(step, best=None))))
    return joined_ranking(rankings, prepared, space.among(prepared.channels), settings)
