"""What a page works on: the open files and the chosen settings, read, prepared and ranked in the background."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from cigraph.api.preparation import prepare
from cigraph.api.ranking import rank_graphs
from cigraph.api.reading import Ambiguous, Reading, inspect
from cigraph.dashboard.choices import choose, chosen, chosen_settings, remembered
from cigraph.dashboard.jobs import Task
from cigraph.dashboard.running import Outcome, run_job, stop_all_jobs
from cigraph.dashboard.sources import Source
from cigraph.dashboard.widgets import as_markdown
from cigraph.estimators.autoregressive.ranking import Ranking
from cigraph.preparation.prepared import Prepared
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.stability.result import Result


@dataclass(frozen=True, eq=False)
class Context:
    source: Source
    read_settings: ReadSettings
    preparation_settings: PreparationSettings
    reading: Reading

    @property
    def key(self) -> Hashable:
        """Identifies `frame` and `prepared()`. Add your own settings to it for the key of a job."""
        return self.source.checksums, self.read_settings, self.preparation_settings

    @property
    def frame(self) -> pd.DataFrame:
        """The table before preparation, with the chosen channels and those adjusted for."""
        frame = self.reading.frame[list(self.preparation_settings.channels or self.reading.selected)]
        frame.attrs["notes"] = self.reading.notes
        return frame

    def prepared(self) -> Prepared:
        """The prepared series. The page ends here until there is one."""
        return self.preparing().or_stop()

    def preparing(self, slot: str = "preparation") -> Outcome[Prepared]:
        options = self.preparation_settings.changed()
        return run_job(slot, self.key, lambda progress: prepare(self.frame, progress=progress, **options))

    def ranking(self, prepared: Prepared, slot: str = "ranking", **changes: Any) -> Outcome[Ranking]:
        """The ranking under the sidebar's settings, but for `changes`; while it runs, the best so far."""
        settings = replace(rank_settings(prepared), **changes)
        return run_job(
            slot,
            (self.key, settings),
            lambda progress: rank_graphs(prepared, progress=progress, **settings.changed()),
        )


def current() -> Context:
    """The open data. The page ends here until it has been read."""
    return opened().or_stop()


def opened() -> Outcome[Context]:
    """Like `current`, for a page that goes on without data."""
    source, settings = st.session_state["source"], chosen_settings(ReadSettings)
    outcome = run_job(*reading_job(source), show_error=False)
    if isinstance(outcome.error, Ambiguous):
        _ask(outcome.error)
    elif outcome.error:
        st.error(as_markdown(str(outcome.error)), icon=":material/error:")
    if outcome.value is None:
        return outcome
    if st.session_state.pop("sidebar_waits", False):  # the reading has ended since the sidebar was drawn
        st.rerun()
    context = Context(source, settings, _preparation_settings(outcome.value), outcome.value)
    if remembered().setdefault("data", context.key) != context.key:  # other pages' jobs, too, are now out of date
        remembered()["data"] = context.key
        stop_all_jobs(but="reading")
    return Outcome(context, final=True)


def reading_job(source: Source) -> tuple[str, Hashable, Task]:
    settings = chosen_settings(ReadSettings)
    return "reading", (source.checksums, settings), lambda _: inspect(*source.files, **settings.changed())


def findings_on(context: Context, ranking: Ranking) -> dict[Hashable, Result]:
    """The Stability page's latest answer to each question about this ranking. They go into the report."""
    subject = context.key, ranking.settings
    if remembered().get("findings_subject") != subject:
        remembered().update(findings_subject=subject, findings={})
    return remembered()["findings"]


def rank_settings(prepared: Prepared) -> RankSettings:
    """The chosen settings, less the forced and forbidden edges of channels that are no longer drawn."""
    settings = chosen_settings(RankSettings)
    known = {*prepared.channels, *dict(prepared.left_out)}
    drawn = set(prepared.channels) - set(settings.adjust)
    return replace(
        settings,
        adjust=tuple(name for name in settings.adjust if name in known),
        force=tuple(pair for pair in settings.force if drawn.issuperset(pair)),
        forbid=tuple(pair for pair in settings.forbid if drawn.issuperset(pair)),
    )


def _preparation_settings(reading: Reading) -> PreparationSettings:
    """The chosen settings, less what they say of channels that are not in use."""
    settings = chosen_settings(PreparationSettings)
    wanted = {*([name for name in settings.channels if name in reading.frame] or reading.selected), *chosen("adjust")}
    names = tuple(name for name in reading.frame if name in wanted)
    return replace(
        settings,
        channels=() if names == reading.selected else names,
        keep=tuple(name for name in settings.keep if name in names),
        transforms=tuple(pair for pair in settings.transforms if pair[0] in names),
    )


def _ask(doubt: Ambiguous) -> None:
    with st.container(border=True):
        st.subheader("One question about your data", anchor=False)
        st.markdown(as_markdown(doubt.question))
        with st.container(horizontal=True):
            for place, (answer, value) in enumerate(doubt.choices.items()):
                st.button(as_markdown(answer), key=f"answer_{place}", on_click=choose, kwargs={doubt.option: value})
