"""Small series with a known graph."""

import json
from functools import cache

import pandas as pd

from cigraph import rank_graphs
from cigraph.simulation import process_on

NAMES = list("ABCDE")
CHAIN = [("A", "B"), ("B", "C"), ("C", "D")]
NEW_EDGE = ("A", "E")
PROCESS = process_on(NAMES, CHAIN, seed=1)
QUICK = {"plain": True, "lags": "1-3", "top": 1, "search": "local"}


@cache
def steady(rows=3000, seed=0):
    return rank_graphs(PROCESS.sample(rows, seed), **QUICK)


def with_new_edge(rows=3000, seed=1):
    return process_on(NAMES, [*CHAIN, NEW_EDGE], seed=1).sample(rows, seed)


def switched_on(rows=4000, seed=0):
    return pd.concat([PROCESS.sample(rows, seed)[: rows // 2], with_new_edge(rows, seed + 1)[rows // 2 :]])


def by_pair(table):
    return table.set_index(["channel_a", "channel_b"]).sort_index()


def as_json(result):
    return json.loads(json.dumps(result.to_dict(), allow_nan=False))
