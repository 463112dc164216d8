"""The settings of a session. One dictionary holds them across page switches; widgets only show and change it."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import streamlit as st

from cigraph.dashboard.widgets import as_markdown
from cigraph.errors import DataError
from cigraph.settings.base import Settings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings

Kind = TypeVar("Kind", bound=Settings)

KINDS = {setting.name: kind for kind in (ReadSettings, PreparationSettings, RankSettings) for setting in fields(kind)}
FIELDS = {setting.name: setting for kind in KINDS.values() for setting in fields(kind)}


def remembered() -> dict[str, Any]:
    """Whatever belongs to the data that is open. It is emptied when other data is opened."""
    return st.session_state.setdefault("remembered", {})


def chosen(name: str) -> Any:
    return remembered().get(name, FIELDS[name].default)


def choose(**choices: Any) -> None:
    """Change settings. A value that cannot be is refused with its message."""
    for name, value in choices.items():
        try:
            remembered()[name] = getattr(KINDS[name].from_options({name: value}), name)
        except DataError as error:
            st.toast(as_markdown(str(error)), icon=":material/error:", duration="long")


def chosen_settings(kind: type[Kind]) -> Kind:
    return kind(**{setting.name: chosen(setting.name) for setting in fields(kind)})


def show_value(
    widget: Callable[..., Any], label: Any, key: str, value: Any, store: Callable[[Any], Any], /, **more: Any
) -> Any:
    """Draw a widget that shows `value`, and hands each change to `store`. No two pages may use the same `key`."""
    # Setting an unchanged value would wipe what the user is typing whenever a running job redraws the page.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return widget(label, key=key, on_change=lambda: store(st.session_state[key]), **more)


def kept(widget: Callable[..., Any], label: Any, key: str, default: Any, /, **more: Any) -> Any:
    """Draw a widget whose value lasts, as `remembered()[key]`, until other data is opened."""
    memory = remembered()
    value = memory.get(key, default)
    if "options" in more and not isinstance(value, list) and value not in more["options"]:
        value = default
    return show_value(widget, label, key, value, lambda new: memory.update({key: new}), **more)


def help_of(kind: type[Settings], name: str) -> str:
    """The setting's description, as a tooltip."""
    text = next(setting.metadata["help"] for setting in fields(kind) if setting.name == name)
    return as_markdown(text.replace(" (repeat for each)", ""))


def control(widget: Callable[..., Any], name: str, label: str, **more: Any) -> Any:
    """Draw a widget for the setting with this name. Of a list, it shows the members that are among its `options`."""
    value = chosen(name)
    if isinstance(value, tuple):
        value = [item for item in value if item in more["options"]]
    more.setdefault("help", help_of(KINDS[name], name))
    return show_value(widget, label, name, value, lambda new: choose(**{name: None if new == "" else new}), **more)
