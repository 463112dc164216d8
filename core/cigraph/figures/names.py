"""Long names in little room: shortened so that they stay distinct, and told in full on hover."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from os.path import commonprefix
from textwrap import wrap
from typing import Any, Literal

from rich.cells import cell_len

from cigraph.figures.style import literal

LONGEST_NAME = 24  # in letters; a Chinese character counts as two
HOVER_WIDTH = 60
# A word in capitals, a word in Latin, Greek or Cyrillic letters, a number, or any other sign.
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Za-zÀ-ɏͰ-ԯ][a-zß-ɏά-џ]*|\d+(?:\.\d+)?|[^\s_]")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_RECOGNISABLE = 3  # letters of a word's opening


def short_names(names: Iterable[str], longest: int = LONGEST_NAME) -> dict[str, str]:
    """A different label for each name. One that is too long keeps the words that tell it from the others."""
    return dict(_short_names(tuple(dict.fromkeys(names)), longest))


@lru_cache(maxsize=32)
def _short_names(names: tuple[str, ...], longest: int) -> dict[str, str]:
    uses = Counter(word for name in names for word in set(_WORD.findall(name)))
    labels = {name: name for name in names if cell_len(name) <= longest}
    for name in names:
        if name in labels:
            continue
        label, copy = _shortened(name, names, uses, longest), 1
        while label in labels.values():  # they differ in more places than there is room for
            copy += 1
            label = f"{_shortened(name, names, uses, longest - len(f' #{copy}'))} #{copy}"
        labels[name] = label
    return {name: labels[name] for name in names}


def _shortened(name: str, names: Sequence[str], uses: Counter[str], longest: int) -> str:
    kept: set[int] = set()
    label = "…"
    for places in _by_importance(name, names, uses):
        kept.update(places)
        longer = _with_only(name, kept)
        if cell_len(longer) > longest:
            break
        label = longer
    return label


def _by_importance(name: str, names: Sequence[str], uses: Counter[str]) -> Iterator[Sequence[int]]:
    """The places of the name's letters, in small groups: where it parts from other names, and then its rarest words."""
    shared = (commonprefix([name, other]) for other in names if other != name)  # noqa: RUF071 (these are no paths)
    forks = {min(len(opening), len(name) - 1) for opening in shared}
    matches = sorted(_WORD.finditer(name), key=lambda word: uses[word[0]])
    spare = _shared_brackets(name, names, forks)
    words = [range(*word.span()) for word in matches if word.start() not in spare]
    telling = [word for word in words if forks.intersection(word)]
    yield from ([fork] for fork in sorted(forks, reverse=True))
    yield from (_opening(name, word) for word in telling)
    for word in [*sorted(telling, key=len), *words]:
        if word in telling or uses[name[word.start : word.stop]] == 1:
            yield _opening(name, word)
            yield from ([place] for place in word)
        else:  # a scrap of a word that others have too would be mere clutter
            yield word


def _shared_brackets(name: str, names: Sequence[str], forks: set[int]) -> set[int]:
    """The places of brackets that other names have too. Such a unit goes as a whole, unless it tells names apart."""
    places: set[int] = set()
    for bracket in _BRACKETS.finditer(name):
        span = range(*bracket.span())
        if forks.isdisjoint(span) and any(bracket[0] in other for other in names if other != name):
            places.update(span)
    return places


def _opening(name: str, word: range) -> range:
    """A part of a number would read as another number."""
    return word if name[word.start].isdigit() and len(word) <= 8 else word[:_RECOGNISABLE]


def _with_only(name: str, kept: set[int]) -> str:
    """An ellipsis stands for each stretch that is left out, unless that stretch is no longer than it."""
    label, position = "", 0
    for place in [*sorted(kept), len(name)]:
        skipped = name[position:place]
        label += (skipped if len(skipped) <= 1 else "…") + name[place : place + 1]
        position = place + 1
    return label


def lines_of(label: str, width: int) -> list[str]:
    """The label on lines of up to `width` letters, broken between words where it can be."""
    if cell_len(label) <= width:
        return [label]
    width = max(width * len(label) // cell_len(label), 2)
    return re.findall(rf"(?s).{{1,{width}}}(?:(?<=[\s_…/-])|(?=\s)|$)|.{{{width}}}", label)


def hover_text(text: str) -> str:
    """Literal text for a hover label. plotly cuts off one that is wider than its figure, so a long one is broken."""
    if len(text) <= HOVER_WIDTH:
        return literal(text)
    phrases = re.split(r"(?<= [–→]) |(?<=[:,;]) ", text)
    return "<br>".join(literal(line) for phrase in phrases for line in wrap(phrase, HOVER_WIDTH + 10))


def tick_hovers(
    axis: dict[str, Any], names: Sequence[str], side: Literal["left", "top", "bottom"], number: str = ""
) -> list[dict[str, Any]]:
    """Annotations that tell the full names. Tick labels take no hover, so an unseen copy lies on each shortened one.

    `number` is that of the subplot's axes, as in "x2".
    """
    x, y = f"x{number}", f"y{number}"
    across = {"xref": x, "yref": f"{y} domain", "textangle": axis.get("tickangle", 0)}
    position = {
        "left": {"xref": f"{x} domain", "x": 0, "xanchor": "right", "yref": y},
        "top": across | {"y": 1, "yanchor": "bottom"},
        "bottom": across | {"y": 0, "yanchor": "top"},
    }[side]
    font = axis.get("tickfont", {}) | {"color": "rgba(0,0,0,0)"}
    look = {"showarrow": False, "borderpad": 0, "borderwidth": 0, "font": font}
    along = "y" if side == "left" else "x"
    return [
        position | look | {along: place, "text": label, "hovertext": hover_text(name)}
        for place, label, name in zip(axis["tickvals"], axis["ticktext"], names, strict=True)
        if "…" in label
    ]


def name_ticks(names: Sequence[str], longest: int = LONGEST_NAME) -> dict[str, Any]:
    """The part of an axis that puts these names at 0, 1, 2 and so on."""
    labels = short_names(names, longest)
    return {"tickvals": list(range(len(names))), "ticktext": [literal(labels[name]) for name in names]}
