"""The drop zone, when the browser and the server are out of step."""

from types import SimpleNamespace

from streamlit.runtime.uploaded_file_manager import DeletedFile

from cigraph.dashboard import uploads


def test_a_file_that_was_already_taken_is_passed_over(monkeypatch):
    state, taken = {}, []

    def file_uploader(label, key, on_change, **more):
        state[key] = [DeletedFile("released")]
        on_change()

    monkeypatch.setattr(uploads, "st", SimpleNamespace(session_state=state, file_uploader=file_uploader))
    monkeypatch.setattr(uploads, "current", lambda: SimpleNamespace(source=object()))
    uploads.drop_zone("Your data", "uploads", taken.append, several=True)
    assert not taken and not state["drop_zones"]
