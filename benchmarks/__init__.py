"""Speed and accuracy beside peers. A module's docstring and its `tables()` make its page in docs/measured."""
