"""Every user choice, as frozen dataclasses: one module for each stage of the work."""
