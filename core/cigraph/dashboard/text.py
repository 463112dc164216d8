"""Users' text, shown as text."""

import re
from collections.abc import Iterable

import streamlit as st

from cigraph.dashboard.labels import LABELS
from cigraph.reading.questions import with_labels

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes emoji, icons, links and arrows of these even when they are escaped. An unseen joiner breaks them up.
_SHORTCUTS = re.compile(r":(?=[\w+/-]+:|//)|www(?=\.)|@|[<>~-](?=[=>-])", re.IGNORECASE)


def as_markdown(text: str) -> str:
    """Markdown that shows `text` as it is. Use it on all that may hold a channel's or a file's name."""
    return _PUNCTUATION.sub(r"\\\g<0>", _SHORTCUTS.sub("\\g<0>\u2060", " ".join(text.split())))


def as_message(message: object) -> str:
    """Like `as_markdown`, for an error or a note, with each option under the label that it has on screen."""
    return as_markdown(with_labels(str(message), LABELS))


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {as_message(line)}" for line in lines))
