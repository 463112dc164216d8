"""Widgets that show a part of the analysis, and propose a new one when they are changed. They hold no state."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import streamlit as st

from cigraph.analysis.analysis import SETTINGS
from cigraph.dashboard.state import choose, current, look_at
from cigraph.dashboard.text import as_markdown

FIELDS = {setting.name: setting for kind in reversed(SETTINGS) for setting in fields(kind)}


def chosen(name: str) -> Any:
    return current().choices.get(name, FIELDS[name].default)


def show_value(
    widget: Callable[..., Any], label: Any, key: str, value: Any, propose: Callable[[Any], Any], /, **more: Any
) -> Any:
    """Draw a widget that shows `value`, and hands each change to `propose`. No two pages may use the same `key`.

    A browser that draws a widget afresh, as after an error, gives it its default and reports that as a change. So the
    value is always the default, and a value that has changed elsewhere gets a new widget, under a new key.
    """
    shown: dict[str, tuple[int, Any]] = st.session_state.setdefault("shown_values", {})
    revision, in_widget = shown.get(key, (0, value))
    if in_widget != value:
        revision += 1
    shown[key] = revision, value
    full_key, source = revised_key(key, revision), current().source

    def changed() -> None:
        if full_key not in st.session_state or shown[key][0] != revision:
            return
        new = st.session_state[full_key]
        if new != shown[key][1]:
            shown[key] = revision, new
            if current().source == source:  # or the change was meant for data that are no longer open
                propose(new)

    return widget(label, key=full_key, on_change=changed, **_showing(widget, value, more))


def revised_key(key: str, revision: int) -> str:
    return f"{key}--{revision}" if revision else key


def viewed(widget: Callable[..., Any], label: Any, key: str, default: Any, /, **more: Any) -> Any:
    """Draw a widget for the entry `key` of the analysis's view."""
    value = current().view.get(key, default)
    options = label if widget.__name__ == "tabs" else more.get("options")
    if options is not None and isinstance(value, list):
        value = [item for item in value if item in options]
    elif options is not None and value not in options:
        value = default
    return show_value(widget, label, key, value, lambda new: look_at(**{key: new}), **more)


def choose_view(label: str, views: Sequence[str], key: str) -> str:
    """A row of buttons of which one is always down, at first the first."""
    return viewed(
        st.segmented_control, label, key, views[0], options=views, required=True, label_visibility="collapsed"
    )


def control(widget: Callable[..., Any], name: str, label: str, **more: Any) -> Any:
    """Draw a widget for the setting with this name. Of a list, it shows the members that are among its `options`."""
    value = chosen(name)
    if isinstance(value, tuple):
        value = [item for item in value if item in more["options"]]
    elif value is None and widget.__name__ == "text_input":
        value = ""
    elif "options" in more and value not in more["options"]:  # as from a saved analysis
        more["options"] = [*more["options"], value]
    more.setdefault("help", help_of(name))
    return show_value(widget, label, name, value, lambda new: choose(**{name: _typed(new)}), **more)


def help_of(name: str) -> str:
    """The setting's description, as a tooltip."""
    return as_markdown(FIELDS[name].metadata["help"].replace(" (repeat for each)", ""))


def _typed(value: Any) -> Any:
    """An empty box means automatic. A lone space stays, since it can be a separator."""
    return None if value == "" else value


def _showing(widget: Callable[..., Any], value: Any, more: dict[str, Any]) -> dict[str, Any]:
    """The widget's arguments, with the value under whichever name it has for that."""
    if widget.__name__ in ("selectbox", "radio"):
        return more | {"index": None if value is None else list(more["options"]).index(value)}
    if widget.__name__ in ("multiselect", "pills", "segmented_control", "tabs"):
        return more | {"default": value}
    return more | {"value": value}
