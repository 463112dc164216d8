"""How numbers, times and names are spelt. The patterns suit both `re` and Arrow, on lower-case text."""

import re
import tomllib
import unicodedata
from enum import IntEnum
from functools import lru_cache
from importlib.resources import files

FORMATS = files("cigraph.reading") / "formats"
_WORD_LISTS = tomllib.loads((FORMATS / "vocabulary.toml").read_text(encoding="utf-8"))
VOCABULARY = {meaning: f"(?:{'|'.join(patterns)})" for meaning, patterns in _WORD_LISTS.items()}

_MISSING = (
    "|-|--|---|----|–|—|.|..|...|?|*|**|***|****|/|//|///|:|x|m|mm|na|n/a|n.a.|n.a|nan|-nan|nat|null|none|nil|nd|"
    "n.d.|n/e|<na>|\\n|no data|nodata|no_data|missing|unknown|unavailable|undefined|invalid|invld|error|err|inf|-inf|"
    "+inf|infinity|-infinity|#n/a|#value!|#div/0!|#ref!|#num!|#name?|#null!|#nv"
)
MISSING_WORDS = frozenset(_MISSING.split("|"))
NUMBER = (
    r"(?P<before>[<>≤≥]=? ?|\()?(?P<sign>[-+]?)[$€£¥]? ?"
    r"(?P<digits>[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?:[ed][-+]?\d+)?)"
    r"(?P<minus>-)?\)?[*#]? ?(?P<unit>[%‰°$€£a-zμ][°a-zμ/]{0,6}[23]?)?"
)
DASHES = "[−–‐]"  # that stand for a minus sign or a hyphen
EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1.234 is a little over one, or over a thousand

MONTHS = (
    "jan|ene|gen|jän", "feb|fév|fev", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "may|mai|mei|mag", "jun|juin|giu",
    "jul|juil|lug", "aug|aoû|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|déc|dic",
)  # fmt: skip
MONTH_NAME = f"(?:{'|'.join(MONTHS)})[a-zûéç]{{0,7}}"
OFFSET = r"(?:utc|gmt)? ?[+-]\d\d?(?::?\d\d)?"
_ZONE = rf"(?: ?\(?(?P<zone>{OFFSET}|[a-z]{{1,4}})\)?)?"
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h时時-]?(?P<minute>\d\d)(?:[:.分-]?(?P<second>\d\d(?:[.,:]\d+)?))?)?[h时時分秒]?"
    r"(?: ?(?P<half>[ap])(?:\.? ?m\.?|\b))?"
)
_FIELD, _GAP = rf"(?:\d\d?|{MONTH_NAME})", r"(?:st|nd|rd|th)?(?:[-/ _年月]|[.,] ?|\., | de )"
_YEAR, _WEEKDAY = r"[12]\d\d\d", r"(?:(?:mo|tu|we|th|fr|sa|su|di|mi|do|so)[a-z]*\.?,? )?"
_DATE = (
    rf"{_YEAR}{_GAP}{_FIELD}{_GAP}\d\d?[日.]?|{_FIELD}{_GAP}{_FIELD}{_GAP}(?:{_YEAR}|\d\d)|{_YEAR}[01]\d[0-3]\d|"
    rf"\d\d?{MONTH_NAME}(?:{_YEAR}|\d\d)|{_YEAR}[-/][0-3]\d\d"
)
_PERIOD = (
    rf"{_YEAR}(?:[-/ 年]{_FIELD}月?|[-/ :]?[mqw]\d\d?)|(?:{_FIELD}[-/ ]|q\d[-/ ]?){_YEAR}|"
    rf"{MONTH_NAME}\.?[-/ ']*\d\d(?:\d\d)?"
)
_ZONE_NAME = r"(?: ?[\[(].*[\])]| [a-z]+/[a-z_/]+)?"
_UNTIL = r"(?: (?:-|–|to|bis) \d.*|/[12]\d\d\d-.*)?"  # a span counts from its start
STAMPS = (
    rf"{_WEEKDAY}(?P<date>{_DATE})(?:(?:t|[ ,_:]+|,? at | - |-)?{_CLOCK})?{_ZONE}{_ZONE_NAME}{_UNTIL}",
    rf"{_WEEKDAY}(?P<date>{MONTH_NAME} \d\d?) {_CLOCK}{_ZONE} (?P<year>{_YEAR})",
    rf"{_CLOCK},? (?P<date>{_DATE})",
    rf"(?P<date>{_PERIOD})",
)
CLOCK = rf"(?:(?P<days>\d+) days?,? )?{_CLOCK}{_ZONE}(?: ?[-–] ?\d\d?:\d\d)?"
LOOKS_LIKE_CLOCK = re.compile(r"(\d+ days?,? )?\d\d?([:h]\d\d.{0,20}|\.\d\d\.\d\d| ?[ap]\.?m\.?)")
_ANY_STAMP = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(STAMPS)))
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+|[1-9]\d{0,2}([., ]\d{3})+([.,]\d+)?)(e[-+]?\d+)?")


class Kind(IntEnum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    TIME = 3
    TEXT = 4


def kind_of(cell: str) -> Kind:
    if cell.lstrip("-").replace(".", "", 1).isdecimal():  # most cells, so spare them the patterns
        return Kind.NUMBER
    text = re.sub(DASHES, "-", unicodedata.normalize("NFKC", cell[:80])).strip().lower().removeprefix("'")
    if text in MISSING_WORDS:
        return Kind.MISSING if text else Kind.EMPTY
    if _PLAIN_NUMBER.fullmatch(text):
        return Kind.NUMBER
    if _ANY_STAMP.fullmatch(" ".join(text.split())) or (LOOKS_LIKE_CLOCK.fullmatch(text) and re.fullmatch(CLOCK, text)):
        return Kind.TIME
    return Kind.NUMBER if re.fullmatch(NUMBER, text) else Kind.TEXT


def month_number(text: str) -> float:
    """1 to 12 for a month's name, the number itself for digits, and NaN for anything else."""
    if text.isdecimal():
        return float(text)
    return next((month for month, names in enumerate(MONTHS, 1) if re.match(names, text)), float("nan"))


@lru_cache(10_000)
def words(name: str) -> str:
    """A column's name for matching: 'SiteID' and 'site_id' both give 'site id'."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))


@lru_cache(50_000)
def says(text: str, meaning: str) -> bool:
    """Whether the text has a word that the vocabulary lists under `meaning`."""
    return bool(re.search(rf"\b{VOCABULARY[meaning]}\b", words(text)))
