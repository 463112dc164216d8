"""Reading the open files, and what stands in the way: a question, or a file that cannot be read."""

import streamlit as st

from cigraph.analysis.source import Source
from cigraph.dashboard.asking import ask
from cigraph.dashboard.running import JobStatus
from cigraph.dashboard.state import choose, current
from cigraph.dashboard.text import as_markdown, as_message
from cigraph.dashboard.uploads import remove_file
from cigraph.errors import DataError
from cigraph.reading.questions import Ambiguous
from cigraph.reading.result import Reading
from cigraph.settings.reading import ReadSettings


def read_source() -> JobStatus[Reading]:
    """The reading. Without one, this draws its progress, its question or its error."""
    status = ask(ReadSettings, show_error=False)
    if status.error:
        if isinstance(status.error, Ambiguous):
            _draw_question(status.error)
        else:
            st.error(as_message(status.error), icon=":material/error:")
        _offer_ways_out(status.error)
    elif status.value and st.session_state.pop("sidebar_waits", False):  # it has ended since the sidebar was drawn
        st.rerun()
    return status


def _draw_question(doubt: Ambiguous) -> None:
    with st.container(border=True):
        st.subheader("One question about your data", anchor=False)
        st.markdown(as_message(doubt.question))
        if doubt.lines:
            st.code("\n".join(f"{number:>5}  {text}" for number, text in doubt.lines.items()), language=None)
        with st.container(horizontal=True):
            for place, (answer, value) in enumerate(doubt.choices.items()):
                st.button(as_markdown(answer), key=f"answer_{place}", on_click=choose, kwargs={doubt.option: value})


def _offer_ways_out(error: DataError) -> None:
    source, changed = current().source, current().settings(ReadSettings).changed()
    culprit = _culprit(error, source)
    with st.container(horizontal=True):
        if culprit and len(source.files) > 1:
            label = as_markdown(f"Go on without {culprit}")
            st.button(label, key="drop_culprit", type="primary", on_click=remove_file, args=(culprit,))
        if changed and not isinstance(error, Ambiguous):
            defaults = {name: getattr(ReadSettings, name) for name in changed}
            st.button("Read it automatically again", key="reread", on_click=choose, kwargs=defaults)


def _culprit(error: DataError, source: Source) -> str | None:
    """The file that an error is about, if it is about one."""
    names = {upload.name: file.name for file, upload in zip(source.files, source.uploads, strict=True)}
    return names.get(error.file or "")
