"""A benchmark's page in the docs: its docstring, which gives the method, and its tables."""

import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path

from benchmarks.measure import Table

PAGES = Path(__file__).parents[1] / "docs" / "measured"


def write_page(name: str, description: str, tables: Iterable[Table]) -> None:
    title, _, method = description.strip().partition("\n")
    origin = f"Written by `python -m benchmarks {name}` on {_machine()}. See [how we measure](../performance.md)."
    parts = [f"# {title.removesuffix('.')}", method, *map(str, tables), origin]
    text = "\n\n".join(part.strip() for part in parts if part.strip())
    (PAGES / f"{name}.md").write_text(f"{text}\n", encoding="utf-8")


def _machine() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = named[1] if named else platform.processor()
    return f"{os.cpu_count()} cores ({processor}) with Python {platform.python_version()}"
