"""A count of the work done. Budgets are in work, not time, so that results repeat on any machine."""

from collections.abc import Callable
from dataclasses import dataclass

FLOPS_PER_UNIT = 2.5e10  # so that a unit is roughly a second on one core
CALL_OVERHEAD = 4e-5  # the NumPy calls around a small matrix operation, in units
TICK = 0.1


@dataclass
class Work:
    """`on_tick` runs about every tenth of a unit: the place to report progress and to cancel."""

    on_tick: Callable[[], None] | None = None
    done: float = 0.0
    _last_tick: float = 0.0

    def spend(self, flops: float, calls: int = 1) -> None:
        self.done += flops / FLOPS_PER_UNIT + calls * CALL_OVERHEAD
        if self.done - self._last_tick >= TICK:
            self.tick()

    def tick(self) -> None:
        self._last_tick = self.done
        if self.on_tick:
            self.on_tick()
