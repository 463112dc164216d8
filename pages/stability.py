"""Can the graph be trusted? Solid edges, change over time, groups compared, and model checks."""

from cigraph.dashboard.context import current
from cigraph.dashboard.stability_views import VIEWS, Subject
from cigraph.dashboard.widgets import choose_view

context = current()
view = choose_view("Question", list(VIEWS), "stability_view")
ranked = context.ranking(context.prepared())
if ranked.final:
    VIEWS[view](Subject(context, ranked.or_stop()))
