"""What channels' names tell of the quantities that they measure."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

# Longer names first, since one may hold another: "nitrogen oxides as nitrogen dioxide".
_SUBSTANCES = {
    "nox": r"nox|nitrogen[ _]oxides(?:[ _]as[ _]nitrogen[ _]dioxide)?|oxides[ _]of[ _]nitrogen",
    "noy": r"noy",
    "no2": r"no[2₂]|nitrogen[ _]dioxide",
    "no": r"no|nitric[ _]oxide|nitrogen[ _]monoxide",
    "pm10": r"pm[ _]?10",
    "pm2.5": r"pm[ _]?2[._,]?5",
    "pm1": r"pm[ _]?1(?:[._,]0)?",
    "tsp": r"tsp",
    "thc": r"thc",
    "ch4": r"ch4|methane",
    "nmhc": r"nmhc",
}
_PARTS = {
    "noy": {"nox", "no2", "no"},
    "nox": {"no2", "no"},
    "tsp": {"pm10", "pm2.5", "pm1"},
    "pm10": {"pm2.5", "pm1"},
    "pm2.5": {"pm1"},
    "thc": {"ch4", "nmhc"},
}
_OTHERS = (
    r"o3|ozone|so2|co2?|nh3|h2s|voc|bc|benzene|t|rh|ws|wd|(?:air[ _]?)?temp(?:erature)?|humidity|pres(?:sure)?"
    r"|dew[ _]?p(?:oint)?|wind[ _]?(?:speed|dir(?:ection)?)?|rain|precip(?:itation)?|radiation|light|noise"
    r"|flow|discharge|level|ph|turbidity|conductivity|oxygen|voltage|current|power|speed|vibration"
)
_KNOWN = re.compile("|".join([*_SUBSTANCES.values(), _OTHERS]), re.I)
_AS_WORD = {name: re.compile(rf"(?<![a-z0-9])(?:{words})(?![a-z0-9])", re.I) for name, words in _SUBSTANCES.items()}
_BRACKETS = re.compile(r"\s*(\(.*?\)|\[.*?\])")
_UNIT = re.compile(r"\[(\D.*?)\]")
_SEPARATOR = re.compile(r"[\s_:/|-]+|\.(?!\d)")


def is_total_and_part(first: str, second: str) -> bool:
    """Whether one holds the other by definition, as NOx does NO2. Units aside, the names must otherwise agree."""
    (one, rest), (other, other_rest) = _substance(first), _substance(second)
    return rest == other_rest and (other in _PARTS.get(one, ()) or one in _PARTS.get(other, ()))


def have_other_units(first: str, second: str) -> bool:
    """Whether both names hold a unit in square brackets, as "Load [%]" does, and the two differ."""
    one, other = (_UNIT.findall(name) for name in (first, second))
    return bool(one and other and one != other)


@lru_cache(maxsize=1024)
def _substance(name: str) -> tuple[str, str]:
    """The substance that a name holds, if any, and the rest of the name."""
    bare = _BRACKETS.sub("", name)
    for substance, pattern in _AS_WORD.items():
        if pattern.search(bare):
            return substance, pattern.sub("", bare, count=1).casefold()
    return "", bare


def sites_and_quantities(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """From names such as "Dongsi_PM10", if several sites have several quantities in common. Otherwise, nothing."""
    splits = {name: split for name in names if (split := _split(name))}
    sites = Counter(site for site, _ in splits.values())
    quantities = Counter(quantity for _, quantity in splits.values())
    found = {name: (site, what) for name, (site, what) in splits.items() if sites[site] > 1 and quantities[what] > 1}
    # "temp_min", "temp_max", "rh_min" and "rh_max" are of one site.
    if len(found) < max(4, len(names) / 2) or any(_is_statistic(site) for site, _ in found.values()):
        return {}
    return found


def _split(name: str) -> tuple[str, str] | None:
    """At the separator that leaves the longest known quantity on one side."""
    bare, splits = _BRACKETS.sub("", name), []
    for gap in _SEPARATOR.finditer(bare):
        before, after = bare[: gap.start()], bare[gap.end() :]
        splits += [(site, what) for site, what in ((before, after), (after, before)) if site and _KNOWN.fullmatch(what)]
    return max(splits, key=lambda split: len(split[1]), default=None)


def _is_statistic(word: str) -> bool:
    return bool(re.fullmatch(r"min|max|mean|avg|average|median|sd|std|sum|total|raw|cal|ref|aqi", word, re.I))
