"""Taking files in. An upload goes straight into the analysis, which is why it survives a reload."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import DeletedFile

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.saved import is_saved_analysis, read_analysis
from cigraph.analysis.source import Source
from cigraph.dashboard.controls import revised_key
from cigraph.dashboard.sources import first_analysis, for_dashboard, is_offered
from cigraph.dashboard.state import current, update
from cigraph.dashboard.text import as_markdown
from cigraph.errors import DataError
from cigraph.reading.limits import check_bytes
from cigraph.reading.sources import Upload


def drop_zone(label: str, key: str, take: Callable[[list[Upload]], Any], several: bool = False, **more: Any) -> None:
    """An uploader that hands its files to `take` and is then empty again. A `DataError` is shown below it."""
    revisions = st.session_state.setdefault("drop_zones", {})
    full_key = revised_key(key, revisions.get(key, 0))

    def dropped() -> None:
        value = st.session_state.get(full_key)
        named = value if isinstance(value, list) else [value]
        # The browser may name a file again after it was taken and released.
        files = [file for file in named if file is not None and not isinstance(file, DeletedFile)]
        if not files:
            return
        revisions[key] = revisions.get(key, 0) + 1
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        _release([file.file_id for file in files])
        try:
            take(uploads)
        except DataError as error:
            st.session_state[f"{key}_refusal"] = str(error), current().source

    st.file_uploader(label, key=full_key, on_change=dropped, accept_multiple_files=several, **more)
    message, source = st.session_state.get(f"{key}_refusal", ("", None))
    if source is current().source:
        st.error(as_markdown(message), icon=":material/error:")


def open_uploads(uploads: Sequence[Upload]) -> None:
    """Add data files to the visitor's own, or open a saved analysis in their place."""
    saved = [upload for upload in uploads if is_saved_analysis(upload.name, upload.content)]
    if saved and len(uploads) > 1:
        raise DataError(f"{saved[0].name} is a saved analysis, and holds its own data. Open it alone.")
    if saved:
        opened = for_dashboard(read_analysis(io.BytesIO(saved[0].content), saved[0].name))
        update(lambda _: opened)
        st.session_state["just_opened"] = True
        return
    source = current().source
    if is_offered(source) or source.tables:
        source = Source()
    for upload in uploads:
        source = source.with_file(upload.name, upload.content)
    check_bytes(sum(len(file.content) for file in source.files))
    update(lambda analysis: analysis.with_source(source))


def remove_file(name: str) -> None:
    def without(analysis: Analysis) -> Analysis:
        rest = analysis.source.without_file(name)
        return analysis.with_source(rest) if rest.files else first_analysis()

    update(without)


def remove_all_files() -> None:
    update(lambda _: first_analysis())


def _release(file_ids: list[str]) -> None:
    """Streamlit would keep every upload until the tab is closed."""
    context = get_script_run_ctx()
    remove = getattr(context.uploaded_file_mgr, "remove_file", None) if context else None
    for file_id in file_ids if context and remove else ():
        remove(context.session_id, file_id)  # type: ignore[union-attr, misc]
