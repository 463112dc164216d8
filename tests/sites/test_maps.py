import math

import pytest

from cigraph.dashboard.graph.places import read_places
from cigraph.errors import DataError
from cigraph.figures.maps import map_of, places_by_name
from cigraph.figures.style import new_figure
from cigraph.settings.display import DisplaySettings

CSV = "site,latitude,longitude\nZürich,60,10\nEast,60,12\nNorth,61,10\n"


def mapped(content, names):
    display = DisplaySettings(**read_places(content, names))
    return map_of(places_by_name(display.places, names), names, display.plan)


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode(),
        CSV.encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.replace(",", ";").replace("60", "60,0").encode("cp1252"),
    ],
)
def test_distances_are_true_however_the_table_is_saved(content):
    at = mapped(content, ["Zürich", "East", "North"]).positions
    assert at["East"][0] > at["Zürich"][0] and at["North"][1] > at["Zürich"][1]
    # At 60° north, two degrees east are as far as one degree north.
    assert math.dist(at["Zürich"], at["East"]) == pytest.approx(math.dist(at["Zürich"], at["North"]), rel=0.02)


def test_the_scale_bar_is_as_long_as_it_says():
    places = mapped(CSV.encode(), ["Zürich", "East", "North", "wind"])
    layout, at = places.add_scale_bar(new_figure(300)).layout, places.positions
    kilometres = float(layout.annotations[0].text.removesuffix(" km"))
    bar = layout.shapes[0].x1 - layout.shapes[0].x0
    assert math.dist(at["Zürich"], at["North"]) / bar * kilometres == pytest.approx(111.2, rel=0.01)
    assert places.unplaced == ("wind",) and at["wind"][1] > at["North"][1]


def test_channels_gather_at_the_station_whose_whole_name_they_hold():
    at = mapped(b"name,x,y\nS1,0,0\nS10,5,0\n", ["S1_NO2", "S1_O3", "NO2 (s10)"]).positions
    assert 0 < math.dist(at["S1_NO2"], at["S1_O3"]) < 0.2 < math.dist(at["S1_NO2"], at["NO2 (s10)"])


@pytest.mark.parametrize(
    "content", [b"", b"\x00\xff\x81", b"name,a,b\nA,1,2\n", b"name,x,y\nA,1,\n", b"x,y\n1,2\n", b"name,x,y\nB,1,2\n"]
)
def test_an_unusable_table_gets_a_message(content):
    with pytest.raises(DataError, match="coordinates"):
        read_places(content, ["A"])


@pytest.mark.parametrize("text", ["north", "1", "1,2,3", "nan,1"])
def test_coordinates_are_two_numbers(text):
    with pytest.raises(DataError, match="two numbers"):
        DisplaySettings(coordinates={"A": text})
