"""Settings less what they say of channels that are not in use. Such choices lie dormant until the channels return."""

from dataclasses import replace
from typing import Any

from cigraph.model.space import all_channels, channels_named
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.table import catalogue_of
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
    if not isinstance(settings, PreparationSettings):
        return {"channels": tuple(name for name in settings.channels if name in reading.frame)}
    if not settings.changed().keys() & {"channels", "keep", "transforms", "sites", "quantities", "together"}:
        return {}
    table = reading.to_frame(name for name in reading.frame if name in reading.selected or name in settings.channels)
    groupings = ["sites", "quantities", "together"]  # each may name what those before it have made
    changes = {name: getattr(settings, name) for name in groupings}
    for place, name in enumerate(groupings):
        if not changes[name]:
            continue
        earlier = catalogue_of(
            table, PreparationSettings.from_options({own: changes[own] for own in groupings[:place]})
        )
        changes[name] = [pair for pair in changes[name] if earlier.columns(pair[0])]
    catalogue = catalogue_of(table, PreparationSettings.from_options(changes))
    return changes | {
        "channels": tuple(filter(catalogue.columns, settings.channels)),
        "keep": tuple(filter(catalogue.columns, settings.keep)),
        "transforms": tuple(pair for pair in settings.transforms if catalogue.columns(pair[0])),
    }


def _for_series(settings: Any, prepared: Prepared) -> dict[str, Any]:
    left_out = dict(prepared.left_out)
    adjust = tuple(name for name in settings.adjust if name in left_out or channels_named(prepared, [name]))
    changes: dict[str, Any] = {"adjust": adjust}
    drawn = set(all_channels(prepared)) - set(channels_named(prepared, adjust))
    for name in ("force", "forbid") if isinstance(settings, RankSettings) else ():
        changes[name] = tuple(pair for pair in getattr(settings, name) if drawn.issuperset(pair))
    return changes
