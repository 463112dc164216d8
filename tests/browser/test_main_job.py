"""The dashboard as a user meets it."""

from itertools import pairwise

import numpy as np
from playwright.sync_api import expect

from cigraph.simulation import process_on, random_process
from tests.browser.driver import click_point, click_row, download, figure, go_to, pick, settle, upload, widget
from tests.dashboard.driver import AWKWARD_NAMES

LINKS = "chart => chart.data.filter(trace => trace.name === 'links').flatMap(trace => trace.customdata)"
PLACES = "chart => { const nodes = chart._fullData.at(-1); return [[...nodes.x], [...nodes.y]] }"


def links(tab):
    return set(map(frozenset, figure(tab, "graph").evaluate(LINKS)))


def names(tab, key="graph"):
    return figure(tab, key).locator(".annotation-text").all_text_contents()


def ticks(tab, key, axis="y"):
    return figure(tab, key).locator(f".{axis}tick text").all_text_contents()


def assert_only_text(main):
    assert not main.locator("img, script:not(.st-key-preload *), .katex, h2 a, h2 em, p a[href=y]").count()


def uploaded(tab, table, name):
    upload(tab, table, name)
    tab.get_by_role("heading", name=name).wait_for()
    return settle(tab)


def test_from_the_sample_to_an_edge_of_ones_own(server, new_tab):
    tab = new_tab(server.url)
    assert "PM2.5" in names(tab) and frozenset(["NO", "NO2"]) in links(tab)

    uploaded(tab, process_on("ABCD", ["AB", "BC", "CD"], lag=1).sample(1500), "chain.csv")
    assert links(tab) == set(map(frozenset, ["AB", "BC", "CD"]))
    box = figure(tab, "graph").bounding_box()
    assert box["y"] + box["height"] <= 768

    pick(tab, "lags", "1-2")
    tab.get_by_text("Proved best of 128 models").first.wait_for()
    best, places = links(settle(tab)), figure(tab, "graph").evaluate(PLACES)

    click_row(tab, "ranked", 1)
    tab.get_by_text("Graph 2 of the ranking").first.wait_for()
    assert links(settle(tab)) != best and figure(tab, "graph").evaluate(PLACES) == places

    click_point(tab, "graph", ["B", "C"])
    tab.get_by_text("B and C have a").first.wait_for()
    expect(figure(settle(tab), "pair_spectra")).to_contain_text("24 h")

    for image_format, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        widget(tab, "image_format").get_by_text(image_format).click()
        figure(settle(tab), "graph").hover()
        with tab.expect_download() as saved:
            figure(tab, "graph").locator(".modebar-btn[data-title*=Download]").click()
        assert saved.value.path().read_bytes().startswith(start)

    go_to(tab, "Spectra")
    assert [widget(tab, f"spectra_{box}").locator("input").input_value() for box in ("first", "second")] == ["B", "C"]


def test_a_cold_deep_link_opens_spectra_with_the_sidebar(server, new_tab):
    tab = new_tab(f"{server.url}/spectra")
    expect(figure(tab, "spectra_grid")).to_contain_text("wind_speed")
    expect(tab.get_by_test_id("stSidebar")).to_contain_text("Your data")


def test_large_uploads_that_differ_in_one_cell_share_no_result(server, new_tab):
    table = random_process(2, edges=1).sample(60_000).round(2)
    other = table.copy()
    other.iloc[31_234, 0] = np.nan
    notes = []
    for version in (table, other):
        tab = uploaded(new_tab(f"{server.url}/data"), version, "same.csv")
        notes.append(tab.get_by_test_id("stMain").inner_text())
    assert ["Filled in the missing" in text for text in notes] == [False, True]


def test_channel_names_stay_text(server, new_tab, tmp_path):
    edges = pairwise(AWKWARD_NAMES)
    table = process_on(AWKWARD_NAMES, edges, lag=1).sample(1500)
    tab = uploaded(new_tab(server.url), table.assign(**{"![y](z) <b>x</b>": 1.0}), "[a](b) *c*.csv")
    main, requested = tab.get_by_test_id("stMain"), []
    tab.on("request", lambda request: requested.append(request.url.rpartition("/")[2]))
    assert names(tab) == AWKWARD_NAMES
    for pair in zip(AWKWARD_NAMES[::2], AWKWARD_NAMES[1::2], strict=True):
        click_point(tab, "graph", list(pair))
        assert f"{pair[0]} and {pair[1]} have" in settle(tab).inner_text("body").replace("\u2060", "")
    assert ticks(go_to(tab, "Spectra"), "spectra_grid") == AWKWARD_NAMES
    go_to(tab, "Data").get_by_text("Coverage", exact=True).click()
    assert ticks(tab, "coverage") == AWKWARD_NAMES
    assert_only_text(main)

    go_to(tab, "Penalty")
    assert sorted(names(tab, "links")) == sorted(AWKWARD_NAMES)
    assert_only_text(main)
    go_to(tab, "Portfolio")
    assert sorted(ticks(tab, "weights")) == sorted(AWKWARD_NAMES)
    assert_only_text(main)
    go_to(tab, "Stability")
    for view, key in (("Solid edges", "intervals"), ("Over time", "over_time"), ("Compare groups", "differences")):
        main.get_by_text(view, exact=True).click()
        assert {"<script> – ![x](y)", "=1+1 – %{x}", 'a"b – $(ls)'} <= set(ticks(tab, key))
        assert_only_text(main)
    main.get_by_text("Model checks").click()
    tab.get_by_role("radio", name="Does it forecast?").click()
    assert ticks(settle(tab), "check", "x")[:7] == AWKWARD_NAMES[:7]
    assert_only_text(main)
    assert not {"y", "z"} & set(requested)

    report = new_tab(download(go_to(tab, "Graph"), "report", tmp_path / "report.html").as_uri())
    expect(report.locator("#finding4 .main-svg").first).to_be_visible()
    assert report.locator("#graph .annotation-text").all_text_contents() == AWKWARD_NAMES
    assert "<script> and ![x](y) have" in report.inner_text("body")
    expect(report.get_by_role("heading", name="Do the links differ")).to_be_visible()
    assert not report.locator("img, a:not(.modebar-btn)").count()
