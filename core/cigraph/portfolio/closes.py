"""Which columns are assets, where an export has several for each: open, high, low, close, volume and more."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from cigraph.errors import short_list

_ADJUSTED = r"adj(?:usted|\.)?[ _]?"
_CLOSE = r"close/last|clos(?:e|ing)|settle(?:ment)?|px_last|schluss(?:kurs)?|cl[oô]ture|cierre|chiusura|收盘价?|終値"
# The columns that can stand for an asset come first, and the best of them first of all.
_FIELDS = {
    "adjusted": rf"{_ADJUSTED}(?:{_CLOSE})|close[ _]?adj(?:usted)?|adjusted",
    "close": _CLOSE,
    "price": r"last|price|mid|nav",
    "volume": rf"(?:{_ADJUSTED})?volume|vol\.|turnover|dividends?|(?:stock )?splits?|capital gains|market[ _]?cap",
    "other": rf"(?:{_ADJUSTED}|px_)?(?:open|high|low)|prev(?:ious|\.)?[ _]?close|vwap|bid|ask|change(?: ?%)?|vol",
}
_STANDS_FOR_ASSET = ("adjusted", "close", "price")
_GAP = r"[\s_.:|,()\[\]-]+"
_ANY_FIELD = "|".join(rf"(?P<{kind}>(?:{words})(?:[ _]price)?)" for kind, words in _FIELDS.items())
_FIELD_FIRST = re.compile(rf"(?:\d\. )?(?:{_ANY_FIELD})(?:{_GAP}(?P<asset>.+?)[)\]]?)?", re.IGNORECASE)
_FIELD_LAST = re.compile(rf"(?P<asset>.+?){_GAP}(?:\d\. )?(?:{_ANY_FIELD})[)\]]?", re.IGNORECASE)


def asset_columns(names: Sequence[str], notes: list[str]) -> list[str]:
    """A column is left out only if its asset has a better one, so "High Yield" and "Open Text" stay."""
    # One order for the whole table, or the ticker LOW would be taken for a field.
    spare = max((_spare_columns(names, order) for order in (_FIELD_FIRST, _FIELD_LAST)), key=len)
    kept = [name for name in names if name not in spare]
    if spare:
        others = short_list(name for name in names if name in spare)
        notes.append(f"Used one closing price for each asset, such as {kept[0]}, and left out {others}.")
    return kept


def _spare_columns(names: Sequence[str], order: re.Pattern[str]) -> set[str]:
    by_asset: dict[str, dict[str, str]] = defaultdict(dict)  # each column's kind
    unnamed = []
    for name in names:
        if match := order.fullmatch(name.strip()):
            by_asset[match["asset"] or ""][name] = next(kind for kind in _FIELDS if match[kind])
        else:
            unnamed.append(name)
    spare: set[str] = set()
    for asset, kinds in by_asset.items():
        prices = [name for wanted in _STANDS_FOR_ASSET for name, kind in kinds.items() if kind == wanted]
        if prices:
            spare |= kinds.keys() - {prices[0]}
        elif asset in unnamed:  # "Gold" beside "Gold volume"
            spare |= {name for name, kind in kinds.items() if kind == "volume"}
    closed = [asset for asset, kinds in by_asset.items() if asset and {"adjusted", "close"} & {*kinds.values()}]
    return spare | _unknown_fields(unnamed, closed, field_first=order is _FIELD_FIRST)


def _unknown_fields(names: Sequence[str], assets: Sequence[str], field_first: bool) -> set[str]:
    """Whatever every asset has beside its close is another field, in any language."""
    strip = str.removesuffix if field_first else str.removeprefix
    fields = []
    for name in names:
        bare = name.rstrip(")]")
        fields += [(name, strip(bare, asset)) for asset in assets if strip(bare, asset) != bare]
    uses = Counter(field for _, field in fields)
    return {name for name, field in fields if uses[field] >= max(len(assets), 2)}
