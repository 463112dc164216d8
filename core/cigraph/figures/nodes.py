"""How sites and quantities show in a figure: as labels and as colours."""

from collections.abc import Sequence

from plotly.colors import qualitative

from cigraph.figures.style import PALETTE
from cigraph.model.levels import Nodes
from cigraph.preparation.catalogue import Catalogue


def node_labels(catalogue: Catalogue, nodes: Nodes) -> dict[str, str]:
    labels = {node: catalogue.shortened(node, channels[0]) for node, channels in nodes.items()}
    return labels if len(set(labels.values())) == len(labels) else {node: node for node in nodes}


def node_classes(catalogue: Catalogue, nodes: Nodes, colour: str) -> dict[str, list[str]]:
    """The nodes of each site, or of each quantity. "auto" takes the first of the two that few colours can show."""
    by_site: dict[str, list[str]] = {}
    by_quantity: dict[str, list[str]] = {}
    for node, (channel, *_) in nodes.items():
        if site := catalogue.site_of(channel):
            by_site.setdefault(catalogue.shortened(site, channel), []).append(node)
        by_quantity.setdefault(catalogue.quantity_of(channel), []).append(node)
    if colour != "auto":
        return by_site if colour == "site" else by_quantity
    telling = (each for each in (by_site, by_quantity) if any(names[1:] for names in each.values()))
    return next((each for each in telling if 1 < len(each) <= len(PALETTE)), {})


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    palette = PALETTE if len(classes) <= len(PALETTE) else qualitative.Dark24
    return {name: palette[place % len(palette)] for place, name in enumerate(classes)}
