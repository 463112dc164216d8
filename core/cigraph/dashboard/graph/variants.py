"""The same question asked of differently prepared data, to see which edges depend on the preparation."""

from typing import Any

import networkx as nx
import numpy as np
import streamlit as st

from cigraph.dashboard.asking import ask_aside, stop_asking_aside
from cigraph.dashboard.selection import Selection
from cigraph.dashboard.text import as_markdown
from cigraph.errors import short_list
from cigraph.figures.graph import edge_changes
from cigraph.model.space import pair_list
from cigraph.preparation.prepared import Prepared
from cigraph.settings.ranking import RankSettings
from cigraph.words import counted

PAPER = "Paper's procedure"
VARIANTS = (PAPER, "Log scale")


def compare_with(variant: str, selection: Selection) -> nx.Graph | None:
    """The best graph under this variant, once there is one, after a sentence on how it differs."""
    prepared = selection.model.prepared
    choices, subject = _paper(prepared) if variant == PAPER else _logs(prepared)
    if not choices:
        st.info("No channel can go on a log scale: each is on one already, or is often negative.")
        stop_comparing()
        return None
    same_kind = {
        "model": "measured" if selection.model.drivers is None or variant == PAPER else "underlying",
        "slower_steps": False,
    }
    ranking = ask_aside(selection.analysis.choose(**choices, **same_kind), RankSettings, "variant")
    if not ranking:
        return None
    graph = ranking.best.graph
    own = selection.model.graph
    changes = zip(("adds", "drops"), edge_changes(own, graph), strict=True)
    told = [f"{verb} {counted(len(pairs), 'edge')} ({pair_list(pairs, 4)})" for verb, pairs in changes if pairs]
    apart = [name for name in dict.fromkeys([*graph, *own]) if (name in graph) != (name in own)]
    note = f" Only one of the two graphs has {short_list(apart)}." if apart else ""
    st.markdown(as_markdown(f"{subject} {' and '.join(told) or 'changes no edge'}.{note}"))
    return graph


def stop_comparing() -> None:
    stop_asking_aside("variant")


def _paper(prepared: Prepared) -> tuple[dict[str, Any], str]:
    plain = not prepared.settings.plain
    subject = "The paper's procedure, which leaves cycles, drift and spikes in,"
    return {"plain": plain}, subject if plain else "You chose the paper's procedure. Ours"


def _logs(prepared: Prepared) -> tuple[dict[str, Any], str]:
    """Logs for amounts, which a stray reading may take below zero, but not for what is often negative."""
    logs = {}
    for name, kind, raw in zip(prepared.channels, prepared.transforms, prepared.raw.T, strict=True):
        if kind == "none" and np.nanquantile(raw, 0.02) >= 0:
            logs[name] = "log"
        elif kind == "difference" and np.nanmin(raw) > 0:
            logs[name] = "log_return"
    which = "all channels" if len(logs) == len(prepared.channels) else short_list(logs, 4)
    transforms = tuple((dict(prepared.settings.transforms) | logs).items())
    return {"transforms": transforms} if logs else {}, f"A log scale for {which}"
