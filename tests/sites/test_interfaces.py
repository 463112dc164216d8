import html
import io
import shlex
import zipfile

import pytest

import cigraph
from cigraph.analysis.recipe import Recipe
from cigraph.experiments.network import simulate_network
from cigraph.reporting.exports import export_archive
from cigraph.reporting.report import html_report
from tests.cli.driver import run
from tests.dashboard.driver import analysis_of, drawn_links, figure_of, find, go_to, look_at, open_page, settle, text_of
from tests.sites.test_names import replicates

NETWORK = simulate_network(3, 700)
CSV = NETWORK.table.replace({"Park": "<b>Park</b>"}).to_csv(index=False)
TRUE = {frozenset(name.replace("Park", "<b>Park</b>") for name in edge) for edge in NETWORK.graph.edges}


@pytest.fixture(scope="module")
def app():
    app = open_page("graph", CSV)
    find(app.multiselect, "adjust").set_value(["ws", "wd"])
    find(settle(app).get("button_group"), "nodes").set_value("sites")
    return settle(app)


def test_the_page_draws_the_sites_on_a_map_and_tells_what_is_explained(app):
    assert drawn_links(app) == TRUE and "after adjusting for ws and wd" in text_of(app)
    labels = [note["text"] for note in figure_of(app, "graph")["layout"]["annotations"]]
    assert "&lt;b&gt;Park&lt;/b&gt;" in labels and labels[-1].endswith(" km")
    assert "Among their channels" in text_of(look_at(app, panel="One pair"))
    assert "the adjusted channels" in text_of(look_at(app, details="How much is explained"))


def test_the_command_the_report_the_export_and_a_saved_file_say_the_same(app, tmp_path, monkeypatch):
    analysis = analysis_of(app)
    summary = analysis.model.evidence.at("sites").summary
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(CSV)
    words = shlex.split(Recipe(analysis).commands()[0])[1:]
    printed = run(*words, "--json", "--explained", "--save", "work.cigraph").json
    assert printed["levels"]["sites"]["summary"] == summary and len(printed["explained"]["channels"]) == 9
    assert " ".join(run("open", "work.cigraph").out.split()).count(summary) == 1
    assert cigraph.load("work.cigraph").best.evidence.at("sites").summary == summary

    report = html_report(analysis)
    body = html.unescape(report[report.index("<body>") :])
    assert body.index(summary) < body.index('id="graph"') < body.index("Left out") and "<b>Park" not in report
    names = zipfile.ZipFile(io.BytesIO(export_archive(analysis))).namelist()
    assert {"pairs_of_sites.csv", "graph_of_sites.graphml", "explained_variance.csv"} <= set(names)


def test_replicates_are_taken_together_by_a_click_and_parted_on_the_data_page():
    app = open_page("graph", replicates()[0].to_csv(index=False))
    assert not [group for group in app.get("button_group") if group.key.startswith("nodes")]
    settle(find(app.button, "take_together").click().run())
    assert drawn_links(app) == {frozenset(["reference", "mean of o3_0, o3_1 and o3_2"])}
    look_at(settle(go_to(app, "data")), steps="Channels")
    next(button for button in app.button if button.key.startswith("undo_together")).click()
    assert analysis_of(settle(app)).choices["together"] == ()


def test_the_user_can_say_where_channels_are():
    app = open_page("data", cigraph.simulate(channels=4, rows=400)[0])
    for channels, site in ((["x1", "x2"], "Town"), (["x3", "x4"], "Hill")):
        look_at(app, steps="Channels", grouping_channels=channels, grouping_name=site)
        settle(find(app.button, "set_grouping").click().run())
    find(settle(go_to(app, "graph")).get("button_group"), "nodes").set_value("sites")
    assert "The two sites are" in text_of(settle(app))
