"""Settings less what they say of channels that are not in use. Such choices lie dormant until the channels return."""

from dataclasses import replace
from typing import Any

from cigraph.model.space import all_channels
from cigraph.preparation.prepared import Prepared
from cigraph.reading.result import Reading
from cigraph.settings.base import Kind
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings


def applicable(settings: Kind, basis: Reading | Prepared | None) -> Kind:
    """`basis` is what the settings act on, if it is known yet. Settings that are valid for it stay as they are."""
    if basis is None:
        return settings
    changes = _for_table(settings, basis) if isinstance(basis, Reading) else _for_series(settings, basis)
    return replace(settings, **changes)


def _for_table(settings: Any, reading: Reading) -> dict[str, Any]:
    channels = tuple(name for name in settings.channels if name in reading.frame)
    if not isinstance(settings, PreparationSettings):
        return {"channels": channels}
    offered = {*reading.selected, *channels}
    return {
        "channels": channels,
        "keep": tuple(name for name in settings.keep if name in offered),
        "transforms": tuple(pair for pair in settings.transforms if pair[0] in offered),
    }


def _for_series(settings: Any, prepared: Prepared) -> dict[str, Any]:
    known = {*all_channels(prepared), *dict(prepared.left_out)}
    changes: dict[str, Any] = {"adjust": tuple(name for name in settings.adjust if name in known)}
    drawn = set(all_channels(prepared)) - set(settings.adjust)
    for name in ("force", "forbid") if isinstance(settings, RankSettings) else ():
        changes[name] = tuple(pair for pair in getattr(settings, name) if drawn.issuperset(pair))
    return changes
