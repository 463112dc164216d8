"""The ways into this estimator: fit one graph, or score given ones beside a model. `search` ranks them."""

from collections.abc import Iterable, Iterator

from cigraph.estimators.autoregressive.fitting.fit import fit_fully
from cigraph.estimators.autoregressive.lags import check_lag
from cigraph.estimators.autoregressive.model import AutoregressiveModel, Study
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.space import GraphSpace, check_pairs, never_together
from cigraph.numerics import Flags, one_blas_thread
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import FitSettings
from cigraph.work import Work


@one_blas_thread()
def fit(prepared: Prepared, settings: FitSettings, progress: ProgressCallback) -> AutoregressiveModel:
    space = GraphSpace.of(prepared, settings.adjust).at_own_step(prepared)
    check_pairs(prepared, settings.absent, space.adjusted)
    absent = [pair for pair in settings.absent if set(pair) <= set(space.names)]
    check_lag(prepared, settings.lag, settings.criterion)
    study = Study.of(prepared, space, settings, settings.lag)
    start = dual_of(study.moments, Work(lambda: progress(Progress("Fitting the model")))).origin()
    return study.model(fit_fully(start, space.flags(absent) | never_together(study.moments)))


def scores_beside(model: AutoregressiveModel, graphs: Iterable[Flags], work: Work) -> Iterator[float]:
    """The score of each graph, given by its absent pairs, at the model's lag and on its samples."""
    start = dual_of(model.moments.shortened(model.lag), work).origin()
    known: dict[bytes, float] = {}
    for absent in graphs:
        if absent.tobytes() not in known:
            misfit = fit_fully(start, absent, ask_cvxpy=False).misfit
            known[absent.tobytes()] = model.scoring.score(misfit, model.lag, absent)
        yield known[absent.tobytes()]
