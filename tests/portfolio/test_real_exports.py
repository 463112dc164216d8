"""Prices as they are really exported give the portfolio of clean ones."""

import numpy as np
import pandas as pd
import pytest

import cigraph
from cigraph import DataError
from cigraph.portfolio.closes import asset_columns
from tests.penalised.series import market_returns

PRICES = 60 * (1 + 0.7 * market_returns(4, 240)).cumprod().set_axis(["KO", "LOW", "A", "BRK A"], axis=1)


def build(table, **options):
    return cigraph.build_portfolio(table, penalty=0.05, training_rows=100, **options)


def assert_alike(found, expected, tolerance=1e-6):
    assert list(found.weights) == pytest.approx(list(expected.weights), abs=tolerance)
    assert list(found.table["volatility"]) == pytest.approx(list(expected.table["volatility"]), rel=tolerance)


def coins(times, count):
    changes = np.random.default_rng(1).normal(0, 0.04, (len(times), count))
    return pd.DataFrame(100 * np.exp(changes.cumsum(axis=0)), times).add_prefix("coin ")


@pytest.mark.parametrize(("shares", "count"), [(4, 2), (1, 5)])
@pytest.mark.parametrize("form", ["blank", "repeated", "numbered", "coins begin late"])
def test_shares_beside_assets_that_trade_every_day(shares, count, form):
    weekdays = PRICES.iloc[:, :shares]
    table = weekdays.asfreq("D").join(coins(weekdays.asfreq("D").index, count))
    if form == "coins begin late":
        table.iloc[:150, shares + 1 :] = np.nan
    expected = build(table.loc[weekdays.index])
    table = {"repeated": table.ffill(), "numbered": table.reset_index(drop=True)}.get(form, table)
    found = build(table)
    assert list(found.weights) == pytest.approx(list(expected.weights), abs=1e-6)
    assert found.returns.to_numpy() == pytest.approx(expected.returns.to_numpy())
    assert any("without trading in KO" in note for note in found.notes)


def test_returns_over_a_weekend_are_added_to_mondays():
    prices = PRICES.asfreq("D").join(coins(PRICES.asfreq("D").index, 2))
    returns = (np.log(prices) - np.log(prices.ffill().shift())).iloc[1:]
    assert_alike(build(returns), build(np.log(prices.dropna()).diff().iloc[1:]))


def test_shares_with_opening_hours_beside_coins():
    hours = pd.date_range("2024-01-01 09:00", periods=1200, freq="h")
    open_hours = hours[(hours.day_of_week < 5) & hours.hour.isin(range(9, 17))][: len(PRICES)]
    hours = hours[hours < open_hours[-1] + pd.Timedelta(hours=50)]  # the table ends on a Sunday
    table = PRICES.iloc[:, :2].set_axis(open_hours).reindex(hours).join(coins(hours, 4))
    assert_alike(build(table), build(table.dropna()))


def test_a_weekly_fund_a_suspension_and_stray_gaps_thin_out_nothing():
    table = PRICES.assign(fund=PRICES["KO"].iloc[::5])
    table.iloc[40:70, 1] = table.iloc[[90, 150], 2] = np.nan
    found = build(table)
    assert len(found.returns) == len(build(PRICES).returns)
    assert found.doubts == ("Gave no weight to fund: too few recent quotes, or none that move.",)


@pytest.mark.parametrize("spelling", ["{field} {asset}", "{asset}.{field}", "{asset}_{field}", "{field} ({asset})"])
@pytest.mark.parametrize(
    "fields",
    [
        ["Close", "High", "Low", "Open", "Volume"],
        ["Adj Close", "Close", "Open", "Dividends", "Stock Splits"],
        ["adjClose", "close", "adjHigh", "volume", "splitFactor"],
        ["Price", "Open", "High", "Vol.", "Change %"],
        ["Close Price", "Prev Close", "Open Price", "Last Price", "No. of Trades"],
        ["Schlusskurs", "Erster", "Hoch", "Tief"],
    ],
)
def test_each_asset_keeps_only_its_best_price(spelling, fields):
    names = [spelling.format(field=field, asset=asset) for field in reversed(fields) for asset in PRICES]
    assert asset_columns(names, []) == [spelling.format(field=fields[0], asset=asset) for asset in PRICES]


def test_assets_whose_names_hold_such_words_stay():
    names = ["High Yield", "Low Vol", "Open Text", "Close Brothers", "Beta high", "Beta low", "LOW", "OPEN", "Yield"]
    names += ["Gold price", "Silver price", "Gold miners", "Silver miners"]
    assert asset_columns(names, []) == names
    assert asset_columns(["Gold", "Gold volume", "Oil"], []) == ["Gold", "Oil"]


def test_a_table_of_fields_by_ticker_gives_the_portfolio_of_its_closes():
    volumes = pd.DataFrame(np.random.default_rng(0).integers(1e5, 1e7, PRICES.shape), PRICES.index, PRICES.columns)
    table = pd.concat({"High": PRICES * 1.01, "Close": PRICES, "Volume": volumes}, axis=1)
    assert_alike(build(table), build(PRICES))
    assert_alike(build(PRICES.assign(traded=volumes["KO"])), build(PRICES))
    assert len(build(table, channels=["High KO", "Close KO", "Close A"]).weights) == 3
    with pytest.raises(DataError, match="describe one asset"):
        build(table.xs("KO", axis=1, level=1))


@pytest.mark.parametrize(
    ("rows", "factor"),
    [
        ([200], 100),
        ([200], 0.1),
        ([200], 1.15),
        ([200], 2.65),
        ([180, 181, 182], 100),
        ([0], 10),
        ([3], 10),
        ([239], 2.65),
    ],
)
def test_a_mistyped_price_is_named_and_set_aside(rows, factor):
    table = PRICES.copy()
    table.iloc[rows, 0] *= factor
    found = build(table)
    assert_alike(found, build(PRICES), 0.04 * len(rows))  # each price that is lost costs a little
    [doubt] = found.doubts
    assert (f"mistyped: KO on {table.index[rows[0]]:%Y-%m-%d}" if rows[0] else "the first of KO") in doubt


@pytest.mark.parametrize(("factor", "words"), [(2, "2 for 1"), (1.5, "1.5 for 1"), (20, "20 for 1"), (0.1, "1 for 10")])
def test_a_split_is_named_and_taken_out(factor, words):
    table = PRICES.copy()
    table.iloc[190:, 0] /= factor
    for found in (build(table), build(table.pct_change().iloc[1:])):
        assert_alike(found, build(PRICES))
        assert f"KO on {table.index[190]:%Y-%m-%d} ({words})" in found.doubts[0]
    assert abs(build(table, mend_jumps=False).weights["KO"]) < 0.2


def test_a_crash_stays_and_is_pointed_out():
    table = PRICES.copy()
    table.iloc[190:, 0] *= 0.75
    found = build(table)
    assert_alike(found, build(table, mend_jumps=False))
    [doubt] = found.doubts
    assert "KO" in doubt and "taken as real" in doubt


def test_a_day_on_which_all_fall_and_recover_stays():
    table = PRICES.copy()
    table.iloc[190] *= 0.85
    assert_alike(build(table), build(table, mend_jumps=False))


def test_real_exchange_rates_need_no_mending(sample_data):
    returns = cigraph.read(sample_data / "ecb_fx_daily_log_returns.csv")
    for table in (returns, np.exp(returns.cumsum())):
        assert not cigraph.build_portfolio(table, penalty=0.1, holding_rows=1000).doubts


def test_the_three_exports(reference_data):
    calendars, fields, typo = (
        cigraph.build_portfolio(cigraph.read(reference_data / "small" / f"prices_{name}.csv"))
        for name in ("two_calendars", "open_high_low", "one_typo")
    )
    assert calendars.weights[["KO", "JNJ"]].sum() > 0.9
    assert calendars.table.loc["Penalised", "volatility"] == pytest.approx(0.093, abs=0.002)
    assert [name.split()[0] for name in fields.weights.index] == ["Close"] * 6
    assert typo.weights["KO"] == pytest.approx(0.56, abs=0.01) and "KO" in typo.doubts[0]
