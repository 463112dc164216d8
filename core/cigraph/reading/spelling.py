"""How numbers, times and missing values are spelt. The patterns suit both `re` and Arrow, on lower-case text."""

import re
import unicodedata
from enum import IntEnum

_MISSING = (
    "|-|--|---|----|–|—|.|..|...|?|*|**|***|****|/|//|///|:|x|m|mm|t|na|n/a|n.a.|n.a|nan|-nan|nat|null|none|nil|nd|"
    "n.d.|n/e|<na>|\\n|no data|nodata|no_data|missing|unknown|unavailable|undefined|invalid|invld|error|err|inf|-inf|"
    "+inf|infinity|-infinity|#n/a|#value!|#div/0!|#ref!|#num!|#name?|#null!|#nv"
)
MISSING_WORDS = frozenset(_MISSING.split("|"))

_MONTH_PREFIXES = (
    "jan|ene|gen|jän", "feb|fév|fev", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "may|mai|mei|mag", "jun|juin|giu",
    "jul|juil|lug", "aug|aoû|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|déc|dic",
)  # fmt: skip
MONTH_NAME = f"(?:{'|'.join(_MONTH_PREFIXES)})[a-zûé]{{0,7}}"

# Hours east of Greenwich. Abbreviations with several meanings, such as IST, are left out.
ZONE_HOURS = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 1, "west": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2,
    "eest": 3, "jst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "est": -5, "edt": -4, "cst": -6, "cdt": -5,
    "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10,
}  # fmt: skip
OFFSET = r"(?:utc|gmt)? ?[+-]\d\d?(?::?\d\d)?"

_ZONE = rf"(?: ?\(?(?P<zone>{OFFSET}|[a-z]{{1,4}})\)?)?"
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h时時-]?(?P<minute>\d\d)(?:[:.分-]?(?P<second>\d\d(?:[.,:]\d+)?))?)?[h时時分秒]?"
    r"(?: ?(?P<half>[ap])\.? ?m\.?)?"
)
_UNTIL = r"(?: (?:-|–|to|bis) \d.*)?"  # an interval counts from its start
_ZONE_NAME = r"(?: ?[\[(].*[\])]| [a-z]+/[a-z_/]+)?"
_THEN_CLOCK = rf"(?:(?:t|[ ,_:]+|,? at | - |-){_CLOCK})?{_ZONE}{_ZONE_NAME}{_UNTIL}"
_WEEKDAY = r"(?:(?:mo|tu|we|th|fr|sa|su|di|mi|do|so)[a-z]*\.?,? )?"
_MONTH = rf"(?P<month>\d\d?|{MONTH_NAME})"
_YEAR = r"(?P<year>[12]\d\d\d)"
_GAP = r"(?:st|nd|rd|th)?(?:[-/ ]|[.,] ?|\., | de )"
_ANY_ORDER = rf"(?P<first>\d\d?|{MONTH_NAME}){_GAP}(?P<middle>\d\d?|{MONTH_NAME}){_GAP}(?P<last>[12]\d\d\d|\d\d)"

DATES = (
    rf"{_WEEKDAY}{_YEAR}(?:[-/ _年]|\. ?){_MONTH}(?:[-/ _月]|\. ?)(?P<day>\d\d?)[日.]?{_THEN_CLOCK}",
    rf"{_WEEKDAY}{_ANY_ORDER}{_THEN_CLOCK}",
    rf"{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?:[t :_-]?{_CLOCK})?{_ZONE}",
    rf"(?P<day>\d\d?)(?P<month>{MONTH_NAME}){_YEAR}{_THEN_CLOCK}",
    rf"{_WEEKDAY}(?P<month>{MONTH_NAME}) +(?P<day>\d\d?) {_CLOCK}{_ZONE} {_YEAR}",
    rf"{_CLOCK},? {_ANY_ORDER}",
    rf"{_YEAR}(?:[-/ 年]|[- ]?m){_MONTH}月?",
    rf"{_MONTH}[-/ ]{_YEAR}",
    rf"(?P<month>{MONTH_NAME})\.?[-/ ']*(?P<year>\d\d(?:\d\d)?)",
    rf"{_YEAR}[-/ :]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
    rf"{_YEAR}[- ]?w(?P<week>\d\d?)",
    rf"{_YEAR}-(?P<yearday>[0-3]\d\d){_THEN_CLOCK}",
)
# Dates only in a column whose name says so: elsewhere they are numbers.
DATES_LIKE_NUMBERS = (rf"{_YEAR}\.?(?P<month>0[1-9]|1[0-2])", rf"(?P<month>0?[1-9]|1[0-2])\.{_YEAR}", _YEAR)
CLOCK = rf"(?:(?P<days>\d+) days?,? )?{_CLOCK}{_ZONE}(?: ?[-–] ?\d\d?:\d\d)?"

NUMBER = (
    r"(?P<before>[<>≤≥]=? ?|\()?(?P<sign>[-+]?)[$€£¥]? ?"
    r"(?P<digits>[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?:[ed][-+]?\d+)?)"
    r"(?P<minus>-)?\)?[*#]? ?(?P<unit>[%‰°$€£a-zμ][°a-zμ/]{0,6}[23]?)?"
)

# STAMP_NAME leaves no doubt that a column holds the time; TIME_NAME only suggests it.
STAMP_NAME = r"(date ?time|time ?stamp|time|date|datum|zeit|fecha|month|year|period|日期|时间)( (utc|gmt|local))?"
TIME_NAME = re.compile(
    r"\b(date ?time|time ?stamp|(?<!run )time|dates?|datum|zeit\w*|uhrzeit|fecha|hora|heure|tijd|data|dt|ts|"
    r"epoch|unix\w*|utc|gmt|period|yy|yyyy\w*|year|month|day|quarter|week|日期|时间)\b"
)


class Kind(IntEnum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    TIME = 3
    TEXT = 4


_ANY_DATE = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(DATES)))
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+|[1-9]\d{0,2}([., ]\d{3})+([.,]\d+)?)(e[-+]?\d+)?")
LOOKS_LIKE_CLOCK = re.compile(r"(\d+ days?,? )?\d\d?([:h]\d\d.{0,20}|\.\d\d\.\d\d| ?[ap]\.?m\.?)")


def kind_of(cell: str) -> Kind:
    if cell.lstrip("-").replace(".", "", 1).isdecimal():  # most cells, so spare them the patterns
        return Kind.NUMBER
    text = unicodedata.normalize("NFKC", cell[:80]).strip().lower().replace("−", "-")
    if text in MISSING_WORDS:
        return Kind.MISSING if text else Kind.EMPTY
    if _PLAIN_NUMBER.fullmatch(text):
        return Kind.NUMBER
    if _ANY_DATE.fullmatch(text) or (LOOKS_LIKE_CLOCK.fullmatch(text) and re.fullmatch(CLOCK, text)):
        return Kind.TIME
    return Kind.NUMBER if re.fullmatch(NUMBER, text) else Kind.TEXT


def month_number(text: str) -> float:
    """1 to 12 for a month's name, the number itself for digits, and NaN for anything else."""
    if text.isdecimal():
        return float(text)
    return next((month for month, names in enumerate(_MONTH_PREFIXES, 1) if re.match(names, text)), float("nan"))


def words(name: str) -> str:
    """A column's name for matching: 'SiteID' and 'site_id' both give 'site id'."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))
