"""Speed and accuracy beside peers. Each module's `tables()` yields tables of docs/performance.md."""
