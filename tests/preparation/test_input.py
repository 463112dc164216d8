import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from cigraph import Cancelled, DataError, prepare, read
from tests.preparation.series import chain, noise, notes

TABLE = noise()


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (pd.DataFrame(), {}, "empty"),
        ("data.csv", {}, "cigraph.read"),
        (np.zeros((3, 3, 3)), {}, "2-D array"),
        (pd.DataFrame({"a": list("abcdefghij"), "b": list("klmnopqrst")}), {}, "holds text"),
        (TABLE[["a"]], {}, "at least two channels"),
        (TABLE[:5], {}, "only 5 rows"),
        (TABLE[["a"]].assign(k=1.0), {}, "Left out k: constant"),
        (TABLE.assign(k=1.0), {"keep": ["k"]}, "k cannot be kept"),
        (TABLE, {"channels": ["a", "B"]}, "Did you mean 'b'"),
        (TABLE, {"transforms": {"a": "root"}}, "no transform named 'root'"),
        (TABLE, {"transform": "log_return"}, "only positive values"),
        (TABLE, {"start": "2030"}, "runs from 2024-01-01"),
        (TABLE, {"end": "soon"}, "cannot be understood"),
        (TABLE, {"resample": "often"}, "cannot be understood"),
        (TABLE, {"resample": "1min"}, "step is 1 hour"),
        (TABLE.to_numpy(), {"resample": "1h"}, "number of rows"),
        (pd.concat([TABLE, noise(seed=1)]), {}, "sites are stacked"),
        (TABLE.reset_index(drop=True).assign(day="01/02/2024"), {}, "day first or month first"),
        (np.ones((10, 501)), {}, "limit is 500"),
    ],
)
def test_bad_input_names_its_cause(series, options, message, plain):
    with pytest.raises(DataError, match=message):
        prepare(series, plain=plain, **options)


@pytest.mark.parametrize(
    "saved",
    [
        pd.read_csv(io.StringIO(TABLE.assign(site="north").to_csv())),
        pd.read_csv(io.StringIO(TABLE.tz_localize("+01:00").to_csv()), index_col=0),
        TABLE.reset_index().sample(frac=1, random_state=0),
        TABLE.to_period("h"),
        TABLE.astype("Float64"),
        TABLE.astype(str),
        TABLE.set_axis([1, 1, None], axis=1),
        TABLE.set_axis(TABLE.index - TABLE.index[0]),
        pd.concat([TABLE, TABLE]),
        TABLE.to_numpy(),
    ],
)
def test_every_form_of_a_table_gives_the_same_series(saved):
    np.testing.assert_allclose(prepare(saved).values, prepare(TABLE).values, atol=1e-9)


def test_infinities_are_gaps_and_the_table_is_left_alone():
    table = TABLE.copy()
    table.iloc[[7, 90], 0] = np.inf, -np.inf
    table.attrs["notes"] = ("From the reader.",)
    before = table.copy()
    prepared = prepare(table)
    pd.testing.assert_frame_equal(table, before)
    assert np.argwhere(~prepared.observed).tolist() == [[7, 0], [90, 0]]
    assert prepared.notes[0] == "From the reader."
    assert "2 values of a" in notes(prepared)


def test_plain_only_standardises():
    table = chain(500) + np.arange(500)[:, None] / 50
    prepared = prepare(table, plain=True)
    np.testing.assert_allclose(prepared.values, (table - table.mean()) / table.std(ddof=0), atol=1e-12)
    assert (prepared.weights == 1).all()
    assert prepared.notes == ()


def test_a_prepared_series_cannot_be_prepared_differently():
    prepared = prepare(TABLE, plain=True)
    assert prepare(prepared) is prepare(prepared, plain=True) is prepared
    with pytest.raises(DataError, match="already prepared"):
        prepare(prepared, plain=False)


def test_more_channels_than_rows():
    random = np.random.default_rng(0)
    prepared = prepare(np.where(random.random((40, 60)) < 0.05, np.nan, random.standard_normal((40, 60))))
    assert prepared.left_out == ()
    assert np.abs(prepared.values).max() < 6
    assert prepared.weights.mean() > 0.9


def test_progress_can_cancel():
    def cancel_while_filling(progress):
        if progress.stage.startswith("Filling"):
            raise Cancelled

    with pytest.raises(Cancelled):
        prepare(TABLE, progress=cancel_while_filling)


MESSY = (
    chain(600).mask(np.random.default_rng(1).random((600, 4)) < 0.1).add(np.sin(np.arange(600) * np.pi / 12), axis=0)
)
MESSY["b"] = MESSY.b.clip(lower=-1)
REFERENCE = prepare(MESSY)


def test_results_repeat_exactly():
    np.testing.assert_array_equal(prepare(MESSY).moments(3).matrix, REFERENCE.moments(3).matrix)


@settings(max_examples=6)
@given(st.permutations(range(4)), st.lists(st.sampled_from([1e-6, 0.37, 1, -2, 1e6]), min_size=4, max_size=4))
def test_order_and_units_do_not_matter(order, units):
    prepared, back = prepare((MESSY * units).to_period("h").iloc[:, order]), np.argsort(order)
    np.testing.assert_allclose(prepared.values[:, back] * np.sign(units), REFERENCE.values, atol=1e-6)
    np.testing.assert_allclose(prepared.draws[:, :, back] * np.sign(units), REFERENCE.draws, atol=1e-6)
    np.testing.assert_allclose(prepared.weights, REFERENCE.weights, atol=1e-6)


def test_a_table_without_times_is_noted_once():
    untimed = TABLE.reset_index(drop=True)
    for table in (untimed, read(io.BytesIO(untimed.to_csv(index=False).encode()))):
        assert notes(prepare(table)).count("evenly spaced") == 1
