"""What was read, and what was done to it."""

from cigraph.dashboard.context import current
from cigraph.dashboard.widgets import bullets

bullets(current().prepared().notes)
