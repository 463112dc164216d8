"""Each tab's work. It outlives the tab for a while, so that a reload loses nothing."""

import threading
import time
from collections.abc import Callable

from cigraph.analysis.analysis import Analysis
from cigraph.dashboard.jobs import Watch, bytes_in
from cigraph.dashboard.visitors import Connection

RELOAD_SECONDS = 5.0  # a tab that has been gone for longer was closed, and its jobs stop
KEPT_SECONDS = 12 * 3600
MOST_CLOSED = 200


class Workspace:
    """The analysis that a tab shows, and the jobs that it waits for."""

    def __init__(self, analysis: Analysis, connection: Connection) -> None:
        self.analysis, self.connection = analysis, connection
        self.watches: dict[str, Watch] = {}
        self.changed_at = time.monotonic()
        self._lock = threading.RLock()  # a page that is still being drawn can overlap with the next

    def is_open(self) -> bool:
        return self.connection.seconds_closed < RELOAD_SECONDS

    def update(self, change: Callable[[Analysis], Analysis]) -> Analysis:
        """Put a new analysis in the place of the old, and stop the jobs that only the old one needed."""
        with self._lock:
            analysis = self.analysis = change(self.analysis)
            self.changed_at = time.monotonic()
            asked = analysis.asked
            for slot, watch in list(self.watches.items()):
                if watch.needed_for is not None and watch.needed_for not in asked:
                    self.stop(slot)
            return analysis

    def watch(self, slot: str, key: object, start: Callable[[], Watch]) -> tuple[Watch, bool]:
        """The slot's watch, and whether it is new. A slot has one job: another key stops the old one."""
        with self._lock:
            watch = self.watches.get(slot)
            if watch and watch.key == key and not watch.abandoned:
                return watch, False
            self.stop(slot)
            watch = self.watches[slot] = start()
            return watch, True

    def stop(self, slot: str) -> None:
        with self._lock:
            if watch := self.watches.pop(slot, None):
                watch.cancel()


class Workspaces:
    """The workspaces of all tabs. Those of closed tabs are kept up to `capacity` bytes, the latest first."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._all: list[Workspace] = []
        self._lock = threading.Lock()

    def enter(self, connection: Connection, first_analysis: Callable[[], Analysis]) -> Workspace:
        """The workspace of a tab that has just opened. It goes on from the same browser's last one, if any."""
        with self._lock:
            own = [each for each in self._all if connection.visitor and each.connection.visitor == connection.visitor]
            last = max(own, key=_recency, default=None)
            if last and last.connection.closed_at is not None:
                workspace, last.connection = last, connection
            else:
                workspace = Workspace(last.analysis if last else first_analysis(), connection)
                if connection.visitor:
                    self._all.append(workspace)
            self._forget_oldest()
            return workspace

    def _forget_oldest(self) -> None:
        closed = sorted((each for each in self._all if not each.is_open()), key=_recency, reverse=True)
        size = 0
        for place, workspace in enumerate(closed):
            size += bytes_in(workspace.analysis)
            if size > self.capacity or place >= MOST_CLOSED or workspace.connection.seconds_closed > KEPT_SECONDS:
                self._all.remove(workspace)


def _recency(workspace: Workspace) -> tuple[bool, float]:
    """A tab that has only just closed comes first: it is being reloaded."""
    closed_at = workspace.connection.closed_at
    if closed_at is None:
        return False, workspace.changed_at
    return workspace.connection.seconds_closed < 6 * RELOAD_SECONDS, closed_at
