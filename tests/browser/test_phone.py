"""The dashboard under a finger."""

from playwright.sync_api import expect

from tests.browser.driver import figure

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}


def swipe_up(tab, x, y):
    touch = tab.context.new_cdp_session(tab)
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    for step in range(1, 9):
        point = {"x": x + 5 * step, "y": y - 20 * step}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_link_opens_a_lesson_whose_charts_scroll_and_keep_their_legends_clear(server, new_tab):
    tab = new_tab(f"{server.url}/classroom?lesson=bic-and-penalty", **PHONE)
    expect(tab.get_by_text("This penalty is too small")).to_be_attached(timeout=60_000)
    chart = figure(tab, "bic_curves")
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    toolbar, legend = (chart.locator(part).bounding_box() for part in (".modebar", ".legend"))
    assert toolbar["y"] + toolbar["height"] <= legend["y"] + 2
    expect(chart.locator(".modebar")).to_be_in_viewport(ratio=0.9)

    box, ranges = chart.bounding_box(), "chart => [chart._fullLayout.xaxis.range, chart._fullLayout.yaxis.range]"
    before = chart.evaluate(ranges)
    swipe_up(tab, box["x"] + box["width"] / 2, box["y"] + 0.7 * box["height"])
    moved = "([chart, top]) => chart.getBoundingClientRect().top < top - 80"
    tab.wait_for_function(moved, arg=[chart.element_handle(), box["y"]], timeout=10_000)
    assert chart.evaluate(ranges) == before
