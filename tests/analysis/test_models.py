"""What holds for the models of every estimator."""

import doctest
import inspect

import numpy as np
import pytest

import cigraph
from cigraph.evidence.evidence import Evidence
from cigraph.figures.graph import FORBIDDEN, FORCED
from cigraph.model.base import Model
from cigraph.result import Result
from cigraph.simulation import process_on, random_process
from cigraph.stability.bootstrap import Bootstrap

PROCESS = process_on("ABCD", ["AB", "BC"], lag=1)
FRAME = PROCESS.sample(4000)
ESTIMATORS = {"ranked": lambda frame: cigraph.rank_graphs(frame).best, "penalised": cigraph.fit_multiperiod}
FUNCTIONS = [getattr(cigraph, name) for name in cigraph.__all__ if name.islower()]
METHODS = [
    Result.plot,
    Model.coherence,
    Model.partial_coherence,
    Model.plot_spectra,
    Evidence.sentence,
    Bootstrap.bands,
]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_strength_is_one_quantity_and_every_tool_takes_the_model(estimator):
    model = ESTIMATORS[estimator](FRAME)
    for a, b, strength in PROCESS.graph.edges(data="strength"):
        assert model.graph.edges[a, b]["strength"] == pytest.approx(strength, rel=0.2)
        assert model.graph.edges[a, b]["strength"] == pytest.approx(model.partial_coherence()[a, b].mean(), rel=1e-3)
    verdicts = cigraph.bootstrap_graph(model, 30).table.set_index(["channel_a", "channel_b"])["verdict"]
    assert (verdicts["A", "B"], verdicts["B", "C"], verdicts["A", "D"]) == ("solid", "solid", "absent")
    assert cigraph.rolling_graphs(model).table["share"][:2].tolist() == [1, 1]
    assert not cigraph.compare_groups(model).table["differs"].any()
    assert "poor" not in cigraph.check_model(model).table["verdict"].tolist()
    assert model.plot_spectra().data and model.plot_spectra("A", "B").data


def test_a_penalised_fit_of_more_channels_than_rows_claims_nothing_that_it_cannot_test(tmp_path):
    model = cigraph.fit_multiperiod(random_process(40, lag=1).sample(36))
    assert "negligible" not in model.pairs["verdict"].tolist()
    assert "too few to test" in model.evidence.sentence(*model.absent[0])
    cigraph.report(model, tmp_path / "report.html", [cigraph.bootstrap_graph(model, 20)])


def test_what_the_user_fixed_is_marked_and_never_a_finding(tmp_path):
    frame = FRAME.copy()
    frame.loc[frame.index[:2000], "A"] = frame.loc[frame.index[2000:], "D"] = np.nan
    ranking = cigraph.rank_graphs(frame, force=[("A", "D")], forbid=[("B", "C")])
    resampled = cigraph.bootstrap_graph(ranking, 20)
    table = resampled.table.set_index(["channel_a", "channel_b"])
    assert table.loc[("A", "D"), ["linked", "inclusion", "verdict"]].tolist() == [True, 1, "forced"]
    assert table.loc[("B", "C"), "verdict"] == "forbidden"
    for result in (ranking, resampled, cigraph.rolling_graphs(ranking), cigraph.compare_groups(ranking)):
        assert "ou forced A–D and forbade B–C." in result.summary
    assert ranking.best.evidence.sentence("A", "D").startswith("(Forced by you")
    assert {FORCED, FORBIDDEN} <= {trace.name for trace in ranking.plot().data}


@pytest.mark.parametrize("function", [*FUNCTIONS, *METHODS], ids=lambda function: function.__name__)
def test_every_public_function_has_an_example_that_runs(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(function)
    named = [name for name in inspect.signature(function).parameters if name != "self"]
    assert all(name in text.partition("Parameters\n")[2] for name in named)
    test = doctest.DocTestParser().get_doctest(text, {"cigraph": cigraph}, function.__name__, None, None)
    assert test.examples and not doctest.DocTestRunner().run(test).failed
