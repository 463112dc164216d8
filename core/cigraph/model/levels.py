"""The nodes of a graph at each level: channels, sites or quantities."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from cigraph.errors import DataError
from cigraph.preparation.catalogue import Catalogue

Nodes = dict[str, tuple[str, ...]]  # each node's channels


def nodes_at_each_level(catalogue: Catalogue, channels: Sequence[str]) -> dict[str, Nodes]:
    """Only the levels that these channels have. A channel of no site stands for itself among the sites."""
    levels = {"channels": _gathered(channels, catalogue.node_of)}
    sites = {catalogue.site_of(name) for name in channels} - {None}
    if len(sites) > 1:
        levels["sites"] = _gathered(channels, lambda name: catalogue.site_of(name) or catalogue.node_of(name))
    quantities = _gathered(channels, catalogue.quantity_of)
    if 1 < len(quantities) < len(levels["channels"]):
        levels["quantities"] = quantities
    return levels


def node_by_channel(nodes: Nodes) -> dict[str, str]:
    return {channel: node for node, channels in nodes.items() for channel in channels}


def no_such_level(level: str) -> DataError:
    remedies = {
        "sites": "The channels are not known to come from several sites. Say where each is with the option sites.",
        "quantities": "The channels do not fall into several quantities. Name them with the option quantities.",
    }
    return DataError(remedies.get(level, f"There is no level '{level}'. Choose channels, sites or quantities."))


def _gathered(channels: Sequence[str], node_of: Callable[[str], str]) -> Nodes:
    nodes = defaultdict[str, tuple[str, ...]](tuple)
    for name in channels:
        nodes[node_of(name)] += (name,)
    return dict(nodes)
