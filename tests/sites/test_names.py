import numpy as np
import pandas as pd
import pytest

import cigraph
from benchmarks.site_cases import as_read
from cigraph.analysis.analysis import SETTINGS
from cigraph.experiments.network import simulate_network
from cigraph.preparation.quantities import is_total_and_part, sites_and_quantities


@pytest.fixture(scope="module")
def network():
    return as_read(simulate_network(3, 600))


@pytest.fixture(scope="module")
def prepared(network):
    return cigraph.prepare(network)


@pytest.mark.parametrize("spelling", ["{site}_{what}", "{what} {site}", "{site}.{what} (µg/m³)", "{what}-{site}"])
def test_names_tell_sites_and_quantities(spelling):
    wanted = {
        spelling.format(site=site, what=what): (site, what)
        for site in ("Old_Town", "S 2")
        for what in ("PM2.5", "no2", "wind_speed")
    }
    assert sites_and_quantities([*wanted, "holiday"]) == wanted


@pytest.mark.parametrize(
    "names",
    [
        ["XMEAS_1", "XMEAS_2", "XMV_1", "XMV_2"],
        ["temp_min", "temp_max", "rh_min", "rh_max"],
        ["NO2", "O3", "PM10", "wind_speed"],
        ["A_no2", "B_o3", "C_co", "D_so2"],
    ],
)
def test_other_names_tell_no_sites(names):
    assert sites_and_quantities(names) == {}


@pytest.mark.parametrize(
    ("a", "b", "is_part"),
    [
        ("NOx(GT)", "NO2(GT)", True),
        ("pm25 Hill", "PM10 Hill", True),
        ("Nitric oxide", "Nitrogen oxides as nitrogen dioxide", True),
        ("Dongsi_PM2.5", "Dongsi_PM10", True),
        ("Dongsi_PM2.5", "Tiantan_PM10", False),
        ("NO", "NO2", False),
        ("PT08.S3(NOx)", "NO2(GT)", False),
        ("noise", "nox", False),
    ],
)
def test_a_total_and_its_part(a, b, is_part):
    assert is_total_and_part(a, b) == is_total_and_part(b, a) == is_part


@pytest.mark.parametrize(
    ("name", "adjusted"),
    [
        ("ws*", ["ws Park"]),
        ("WS", ["ws Park"]),
        ("ws Harbour", ["ws Park"]),
        ("wd", ["wd Park (east)", "wd Park (north)"]),
        ("wd Park", ["wd Park (east)", "wd Park (north)"]),
        ("Park", ["nox Park", "no2 Park", "pm2.5 Park"]),
        ("no? H*r", ["nox Harbour", "no2 Harbour"]),
    ],
)
def test_adjusting_by_site_quantity_direction_or_pattern(prepared, name, adjusted):
    assert list(cigraph.fit_graph(prepared, 1, adjust=name).space.adjusted) == adjusted


def test_choosing_by_site_and_quantity(network):
    assert cigraph.prepare(network, channels="pm2.5").channels == ("pm2.5 High Street", "pm2.5 Park", "pm2.5 Harbour")
    model = cigraph.fit_graph(network, 1, channels="Harbour", adjust="w?")
    assert model.channels == ("nox Harbour", "no2 Harbour", "pm2.5 Harbour")
    assert model.prepared.settings.channels == ("Harbour", "w?")


@pytest.mark.parametrize("option", [{"adjust": "rain*"}, {"channels": ["nox", "rain*"]}, {"sites": {"rain*": "Park"}}])
def test_a_pattern_that_matches_nothing_is_an_error(network, option):
    with pytest.raises(cigraph.DataError, match=r"no channel named 'rain\*'"):
        cigraph.fit_graph(network, 1, **option)


def test_a_condition_can_be_named_by_its_quantity(prepared):
    model = cigraph.fit_graph(prepared, 1, adjust="wd")
    assert cigraph.compare_groups(model, by="wd").samples == cigraph.compare_groups(model, by="wd Park").samples


def test_weather_that_every_site_repeats_belongs_to_none_and_raises_no_warning(prepared):
    assert prepared.catalogue.site_of("ws Park") is None and prepared.catalogue.node_of("wd Park (east)") == "wd"
    assert len(prepared.left_out) == 4 and prepared.missing_channels == ""


def replicates(seed=0, rows=2000):
    random = np.random.default_rng(seed)
    ozone, other = random.standard_normal((2, rows))
    sensors = {
        f"o3_{n}": gain * (ozone + 0.08 * random.standard_normal(rows)) + n for n, gain in enumerate((1, 40, -3))
    }
    return pd.DataFrame({"reference": ozone + 0.6 * random.standard_normal(rows), **sensors, "other": other}), ozone


def test_replicates_are_pointed_out_and_their_average_shows_the_link_that_they_hid():
    frame, _ = replicates()
    apart = cigraph.rank_graphs(frame, model="measured").best.evidence
    assert apart.replicates == (("o3_0", "o3_1", "o3_2"),) and "almost the same" in apart.on_replicates
    assert max(apart.row("reference", name).strength for name in apart.replicates[0]) < 0.05

    together = cigraph.rank_graphs(frame, together={"o3_*": "ozone"}).best.evidence
    assert together.row("reference", "ozone").strength == pytest.approx(1 / 1.36, abs=0.03)
    assert not together.replicates
    in_units = frame.rename(columns={"o3_0": "load [%]", "o3_1": "current [A]"}).drop(columns="o3_2")
    assert not cigraph.fit_graph(in_units, 1).evidence.replicates


def test_an_average_does_not_jump_when_a_sensor_drops_out():
    frame, ozone = replicates()
    frame.loc[1000:, "o3_0"] = np.nan
    prepared = cigraph.prepare(frame, together={"o3_*": "ozone"}, channels=["ozone", "reference"])
    assert np.abs(prepared.frame(prepared.raw)["ozone"] - ozone).max() < 0.3


def test_directions_have_no_average_and_an_average_needs_its_own_name(network):
    with pytest.raises(cigraph.DataError, match="compass direction"):
        cigraph.prepare(network, together={"wd": "wind"})
    with pytest.raises(cigraph.DataError, match="already a channel"):
        cigraph.prepare(network, together={"nox": "no2 Park"})


def test_no_two_settings_mean_different_things_by_one_name():
    fields = {}
    for kind in SETTINGS:
        for name, field in kind.__dataclass_fields__.items():
            assert fields.setdefault(name, field.type) == field.type, name
