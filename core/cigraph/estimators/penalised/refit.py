"""Where the two papers meet: the penalty path's graphs, scored as constrained autoregressions."""

import numpy as np
import pandas as pd

from cigraph.estimators.autoregressive.fitting.fit import fit_fully
from cigraph.estimators.autoregressive.model import Model
from cigraph.estimators.penalised.results import PenaltyPath
from cigraph.progress import Progress, ProgressCallback
from cigraph.work import Work


def refit_graphs(path: PenaltyPath, best: Model, progress: ProgressCallback) -> pd.DataFrame:
    study = best.study
    rows: list[tuple[object, ...]] = []
    work = Work(lambda: progress(Progress("Refitting the graphs", len(rows) / len(path.fits))))
    start = study.dual(best.lag, work).origin()
    scores: dict[bytes, float] = {}
    for fit in path.fits:
        graph = fit.graph
        absent = np.array([not graph.has_edge(*pair) for pair in study.pairs]) & study.shown
        if absent.tobytes() not in scores:
            scores[absent.tobytes()] = study.model(fit_fully(start, absent)).score
        score, present = scores[absent.tobytes()], ~absent & study.shown
        added, dropped = (present & best.absent_flags).sum(), (absent & ~best.absent_flags).sum()
        rows.append((fit.lambda1, present.sum(), added, dropped, score, score - best.score))
    return pd.DataFrame(rows, columns=["lambda1", "edges", "added", "dropped", "score", "delta"])
