import io
import json
import shlex
import zipfile
from dataclasses import dataclass, replace

import click
import networkx as nx
import pytest
from click.testing import CliRunner

import cigraph
from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import FINDINGS
from cigraph.analysis.recipe import Recipe
from cigraph.cli.options import with_choices
from cigraph.reporting.exports import export_archive
from cigraph.reporting.report import html_report
from cigraph.settings.base import Options, option
from cigraph.settings.display import RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.stability import BootstrapSettings, ComparisonSettings
from tests.analysis.example import series, source
from tests.cli.driver import run

FIRST, SECOND = source("first.csv", series(0, 600)), source("second.csv", series(1, 600))
EXTRA = series(2, 600)[["A"]].add_suffix("2").to_csv().encode()


@pytest.fixture(scope="module")
def ranked():
    return Analysis(source=FIRST, forgiving=True).choose(resamples=20).work_out(RowSettings)


def test_an_answer_is_gone_once_anything_behind_it_changes(ranked):
    resampled = ranked.work_out(BootstrapSettings)
    assert len(resampled.findings) == len(resampled.choose(window="5d", min_strength=0.1).findings) == 1
    assert not resampled.choose(resamples=30).findings
    for change in ({"lags": "1"}, {"plain": True}, {"decimal": "point"}):
        assert resampled.choose(**change).result is None and not resampled.choose(**change).findings


def test_each_row_has_its_own_findings_and_a_row_does_not_outlive_its_list(ranked):
    second = ranked.work_out(BootstrapSettings).with_row(RankSettings, 2).work_out(RowSettings)
    assert second.model is second.result[1] and not second.findings
    assert len(second.with_row(RankSettings, 1).findings) == 1
    assert second.choose(min_strength=0.1).rows and not second.choose(criterion="aic").rows


def test_choices_last_as_long_as_a_file_that_they_were_made_for(ranked):
    chosen = ranked.choose(quotes="returns", lags="1-2")
    both = chosen.with_source(FIRST.with_file("extra.csv", EXTRA)).choose(criterion="aic")
    assert both.choices.keys() == {"resamples", "quotes", "lags", "criterion"}
    assert both.with_source(FIRST).choices == both.choices
    assert both.with_source(both.source.without_file("first.csv")).choices == {"criterion": "aic"}
    assert not chosen.with_source(SECOND).choices


def test_a_forced_edge_lies_dormant_while_its_channel_is_adjusted_for(ranked):
    adjusted = ranked.choose(force=[("A", "C")]).choose(adjust=["C"]).work_out(RowSettings)
    assert adjusted.model.edges == [("A", "B")]
    assert ("A", "C") in adjusted.choose(adjust=[]).work_out(RowSettings).model.edges


def test_a_removed_second_file_leaves_the_report(ranked):
    compared = ranked.work_out(ComparisonSettings).changed(second=SECOND, compares_second=True)
    compared = compared.work_out(ComparisonSettings)
    report = html_report(compared)
    assert "first.csv against second.csv" in report and SECOND.files[0].sha256 in report
    without = compared.with_second(None)
    assert "second.csv" not in html_report(without) and len(without.findings) == 1


def test_the_span_of_the_first_series_does_not_cut_the_second():
    later = series(1, 600).shift(freq="20D")
    assert cigraph.compare_groups(series(0, 600), later, end="2024-01-22", lags=1).samples[1] == 599


def test_files_of_one_name_are_told_apart():
    names = FIRST.with_file("first.csv", EXTRA).with_file("first.csv", b"other").with_file("first.csv", EXTRA).names
    assert names[:3] == ["first.csv", "first (2).csv", "first (3).csv"] and len(names) == 3


@pytest.mark.parametrize(("estimator", "row"), [(RankSettings, None), (RankSettings, 3), (PenalisedSettings, 8)])
def test_the_copied_code_gives_every_result_again_and_all_describe_one_model(
    ranked, estimator, row, tmp_path, monkeypatch
):
    analysis = replace(ranked, estimator=estimator, topic=estimator).with_row(estimator, row).work_out(RowSettings)
    for topic in FINDINGS:
        analysis = analysis.work_out(topic)
    analysis = analysis.changed(second=SECOND, compares_second=True).work_out(ComparisonSettings)
    monkeypatch.chdir(tmp_path)
    for file in (*FIRST.files, *SECOND.files):
        (tmp_path / file.name).write_bytes(file.content)
    model, findings, recipe = analysis.model, list(analysis.findings.values()), Recipe(analysis)
    first, *others = (run(*shlex.split(command)[1:], "--json").json for command in recipe.commands())
    assert first["describes"] == model.description and first["row"] == (row or 1)
    assert others == [finding.to_dict() for finding in findings] and len(others) == 5

    scope = {}
    exec(recipe.python(), scope)
    assert scope["model"].edges == model.edges and scope["checks"].to_dict() == findings[-1].to_dict()
    archive = zipfile.ZipFile(io.BytesIO(export_archive(analysis)))
    described = {json.loads(archive.read(name))["describes"] for name in archive.namelist() if name.endswith(".json")}
    assert described == {model.description}
    assert nx.parse_graphml(archive.read("graph.graphml").decode()).graph["describes"] == model.description


def test_a_new_setting_becomes_a_keyword_and_an_option():
    @dataclass(frozen=True, kw_only=True)
    class Wider(RankSettings):
        patience: int = option(3, "How long to try.", least=1)

    @click.command()
    @with_choices(Wider)
    def command(choices):
        click.echo(Options(choices, Wider)[Wider].patience)

    assert CliRunner().invoke(command, ["--patience", "7"]).stdout == "7\n"
    with pytest.raises(cigraph.DataError, match="Did you mean 'forbid'"):
        cigraph.rank_graphs(series(), forbit=[])
