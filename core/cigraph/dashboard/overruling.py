"""The Data page's controls: one for each decision of reading and preparation, made from the field's type."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import Literal, get_args, get_origin

import streamlit as st

from cigraph.dashboard.controls import FIELDS, chosen, control, show_value, viewed
from cigraph.dashboard.labels import LABELS
from cigraph.dashboard.state import choose
from cigraph.dashboard.text import as_markdown
from cigraph.reading.profiles import profiles
from cigraph.reading.result import Reading
from cigraph.settings.base import Names, Pairs, alternatives
from cigraph.settings.preparation import PreparationSettings, Transform
from cigraph.settings.reading import NONE, ReadSettings

WORDS = {
    "auto": "Automatic",
    "dmy": "Day, month, year",
    "mdy": "Month, day, year",
    "ymd": "Year, month, day",
    "mixed": "Swapped up to the 12th",
    "ms": "Milliseconds",
    "s": "Seconds",
    "min": "Minutes",
    "h": "Hours",
    "d": "Days",
    "spreadsheet": "Spreadsheet days",
    "continuous": "Are gaps",
    "business": "Are gaps on working days",
    "rows": "Are never gaps",
    "difference": "Change from row to row",
}
IN_SIDEBAR = ("channels", "start", "end")


def reading_controls(reading: Reading | None, files: Sequence[str]) -> None:
    """First the decisions that the reader took, each with its outcome; the rest are folded away."""
    names = [setting.name for setting in fields(ReadSettings) if setting.type != Pairs]
    outcomes = {name: reading.decided(name) if reading else "" for name in names}
    columns = list(reading.columns) if reading else []
    offers = {
        "time_columns": [*columns, NONE],
        "split_by": [*columns, NONE],
        "keep_columns": columns,
        "missing_codes": [NONE],
    }

    def grid(shown: list[str]) -> None:
        for start in range(0, len(shown), 4):
            for column, name in zip(st.columns(4), shown[start : start + 4], strict=False):
                with column.container(gap="xxsmall"):
                    _field(name, offers.get(name, []))
                    if outcomes[name]:
                        st.caption(as_markdown(f"Now: {outcomes[name]}"))

    grid([name for name in names if outcomes[name]])
    others = [name for name in names if not outcomes[name]]
    with st.expander("Other ways to read", expanded=any(chosen(name) != FIELDS[name].default for name in others)):
        grid(others)
        _word_control()
        if len(files := reading.files if reading else files) > 1:
            _file_controls(files)
    _reset_button("reset_reading", [setting.name for setting in fields(ReadSettings)])


def preparation_controls(channels: Sequence[str]) -> None:
    settings = [setting for setting in fields(PreparationSettings) if setting.name not in IN_SIDEBAR]
    steps = [setting.name for setting in settings if setting.default is True]
    others = [setting.name for setting in settings if setting.type not in (bool, Pairs)]
    switches, *columns = st.columns(3, gap="large")
    with switches.container(gap="xsmall"):
        for name in steps:
            # The paper's procedure, too, fills gaps.
            _field(name, disabled=chosen("plain") and name != "fill_gaps")
        _field("plain")
    for place, name in enumerate(others):
        with columns[place % 2]:
            _field(name, channels)
    _reset_button("reset_preparation", [setting.name for setting in settings])


def transform_control(channel: str) -> None:
    show_value(
        st.selectbox,
        "Its transform",
        "channel_transform",
        dict(chosen("transforms")).get(channel, chosen("transform")),
        lambda kind: choose_for("transforms", channel, None if kind == chosen("transform") else kind),
        options=get_args(Transform),
        format_func=in_words,
    )


def in_words(value: str) -> str:
    return WORDS.get(value) or value.replace("_", " ").capitalize()


def _field(name: str, offers: Sequence[str] = (), disabled: bool = False) -> None:
    kind, label = FIELDS[name].type, LABELS[name]
    if kind is bool:
        control(st.toggle, name, label, disabled=disabled)
    elif get_origin(kind) is Literal:
        control(st.selectbox, name, label, options=get_args(kind), format_func=in_words)
    elif kind == Names:
        options = list(dict.fromkeys([*offers, *chosen(name)]))
        control(st.multiselect, name, label, options=options, accept_new_options=True, placeholder="Automatic")
    elif name == "file_format":
        titles = {key: profile.title for key, profile in profiles().items()} | {NONE: "None"}
        control(
            st.selectbox,
            name,
            label,
            options=[None, *titles],
            format_func=lambda key: titles.get(key, key or "Automatic"),
            placeholder="Automatic",
        )
    elif str in alternatives(kind):
        control(st.text_input, name, label, placeholder="Automatic")
    else:
        least = alternatives(kind)[0](FIELDS[name].metadata["least"])
        control(st.number_input, name, label, min_value=least, placeholder="Automatic")


def _word_control() -> None:
    def take(entries: list[str]) -> None:
        choose(word_values=[[part.strip() for part in entry.rpartition("=")[::2]] for entry in entries])

    entries = [f"{word} = {value}" for word, value in chosen("word_values")]
    more = {"options": entries, "accept_new_options": True, "placeholder": "Such as: dry = 0"}
    show_value(st.multiselect, LABELS["word_values"], "word_values", entries, take, **more)


def _file_controls(files: Sequence[str]) -> None:
    first, *columns = st.columns([2, 1, 1])
    file = viewed(first.selectbox, "For one file", "one_file", files[0], options=files)
    for column, name in zip(columns, ("file_zones", "file_shifts"), strict=True):
        value, hint = dict(chosen(name)).get(file, ""), as_markdown(FIELDS[name].metadata["help"])
        key = f"{name}_{files.index(file)}"
        show_value(column.text_input, LABELS[name], key, value, partial(choose_for, name, file), help=hint)


def choose_for(name: str, member: str, value: str | None) -> None:
    """Set, or with no value remove, one member's entry in a list of pairs."""
    choose(**{name: {key: entry for key, entry in (dict(chosen(name)) | {member: value}).items() if entry}})


def _reset_button(key: str, names: Sequence[str]) -> None:
    if changed := {name: FIELDS[name].default for name in names if chosen(name) != FIELDS[name].default}:
        st.button("Back to automatic", key=key, icon=":material/undo:", on_click=choose, kwargs=changed)
