"""Small analyses with every kind of result. Run as a module, this writes the files that later releases must open."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.from_results import analysis_of
from cigraph.analysis.question import FINDINGS
from cigraph.analysis.saved import to_bytes
from cigraph.analysis.source import InputFile, Source
from cigraph.analysis.stored import FORMAT
from cigraph.api.ranking import fit_graph, rank_graphs
from cigraph.api.simulation import simulate
from cigraph.api.stability import check_model
from cigraph.settings.display import RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.stability import BatchSettings, ComparisonSettings
from cigraph.simulation import process_on

FOLDER = Path(__file__).parent / "saved"


def series(seed=0, rows=240):
    frame = process_on("ABC", ["AB", "BC"], lag=1).sample(rows, seed).round(2)
    frame["A"] += np.round(3 * np.sin(2 * np.pi * np.arange(rows) / 24), 2)
    frame.iloc[20:23, 1] = np.nan
    return frame


def source(name, frame):
    return Source((InputFile(name, frame.to_csv().encode()),))


def examples():
    analysis = Analysis(source=source("site.csv", series().assign(remark="fine")))
    analysis = analysis.choose(top=3, resamples=20, forbid=[("A", "C")], window="100", quotes="returns", periods=2)
    analysis = analysis.work_out(PenalisedSettings).work_out(PortfolioSettings).work_out(BatchSettings)
    analysis = analysis.with_row(RankSettings, 2).with_view(pair=("B", "C")).work_out(RowSettings)
    for topic in FINDINGS:
        analysis = analysis.work_out(topic)
    analysis = analysis.changed(second=source("other.csv", series(1)), compares_second=True)
    too_few_lags = fit_graph(series(rows=100), 0, [("A", "C")], plain=True)  # so its checks have next steps
    return {
        "files": analysis.work_out(ComparisonSettings),
        "table": analysis_of(too_few_lags, [check_model(too_few_lags)]),
        "hidden": _explained(
            simulate(channels=8, rows=250, lag=1, drivers=1, noise=0.2)[0].round(1), model="underlying"
        ),
        "apart": _explained(
            pd.concat([series(rows=60), series(1, 60).add_prefix("later ").shift(9, freq="D")]).round(1)
        ),
    }


def _explained(frame, **options):
    ranking = rank_graphs(frame, top=1, **options)
    ranking.best.explain()
    return analysis_of(ranking)


def contents(analysis):
    """The JSON of every result in an analysis."""
    results = [found.to_dict() for found in analysis.answers.values() if hasattr(found, "tables")]
    return json.loads(json.dumps([analysis.to_dict(), *results]))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, analysis in examples().items():
        (FOLDER / f"format{FORMAT}_{name}.cigraph").write_bytes(to_bytes(analysis))
        (FOLDER / f"format{FORMAT}_{name}.json").write_text(json.dumps(contents(analysis)) + "\n")
