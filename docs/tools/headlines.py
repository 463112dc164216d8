"""`python -m docs.tools.headlines` copies the README's figures from the benchmarks' pages."""

import re
from pathlib import Path

from benchmarks.measure import Table
from benchmarks.page import PAGES

README = Path(__file__).parents[2] / "README.md"
NETWORKS = {
    "rivers": "The Danube's gauges (real)",
    "brain": "Brain scans (simulated)",
    "stocks": "Share prices (simulated)",
    "servers": "Server metrics (real)",
}


def readme() -> str:
    text = README.read_text(encoding="utf-8")
    for name, grid in (("known", _known().grid), ("simulated", _simulated())):
        start, end = text.index(f"<!-- {name} -->"), text.index(f"<!-- end of {name} -->")
        text = f"{text[:start]}<!-- {name} -->\n{grid}{text[end:]}"
    return text


def _sections(name: str) -> dict[str, str]:
    parts = re.split(r"^## (.*)\n", (PAGES / f"{name}.md").read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _cell(section: str, row: str, column: int) -> str:
    return re.search(rf"^\| {row} \|.*", section, re.MULTILINE)[0].split("|")[column + 1].strip()


def _known() -> Table:
    ours, peers = _sections("known")["cigraph's main links"], _sections("known_peers")
    rows = [
        (
            words,
            _cell(ours, row, 1),
            *(f"{_cell(peer, row, 1)} ({_cell(peer, row, 2)})" for peer in peers.values()),
        )
        for row, words in NETWORKS.items()
    ]
    return Table("", ("F1, where 1 is perfect", "cigraph", *peers), rows)


def _simulated() -> str:
    lines = _sections("peers")["Wrong pairs in all"].splitlines(keepends=True)
    return "".join(line for line in lines if line.startswith("|")).replace("| Series |", "| Wrong pairs |")


if __name__ == "__main__":
    README.write_text(readme(), encoding="utf-8")
