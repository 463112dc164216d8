"""Which columns hold the time, and the time of each row."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from cigraph.errors import DataError, unknown_name
from cigraph.numerics import Floats
from cigraph.reading.dates import EPOCH, Stamps, after, assemble, read_clock, read_dates, read_formatted, zone_hours
from cigraph.reading.result import Ambiguous, option_names
from cigraph.reading.spelling import DATES, DATES_LIKE_NUMBERS, LOOKS_LIKE_CLOCK, TIME_NAME, Kind, month_number
from cigraph.reading.table import Column, Table
from cigraph.settings.reading import NONE, ReadSettings

# Each part's names, its range, and the parts of which one must come before it.
_PARTS = {
    "year": (r"year|yr|yy|yyyy|jahr|a[nñ]o|anno|ann[ée]e|jaar|年", 0, 2999, ()),
    "month": (r"month|mon|mo|mm|mn|monat|mes|mese|mois|maand|月", 1, 12, ("year",)),
    "quarter": (r"quarter|qtr", 1, 4, ("year",)),
    "day": (r"day|dy|dd|da|day of month|tag|d[ií]a|giorno|jour|dag|日", 1, 31, ("month",)),
    "yearday": (r"doy|day|jday|yday|day of year|julian day", 1, 366, ("year",)),
    "week": (r"week|wk|kw", 1, 53, ("year",)),
    "hour": (r"hour|hr|hh|he|hhmm|hr mn|time|stunde|uhrzeit|zeit|hora|ora|heure|uur|时", 0, 240000, ("day", "yearday")),
    "minute": (r"minutes?|min|mi|mn|mm|分", 0, 59, ("hour",)),
    "second": (r"seconds?|sec|ss|秒", 0, 60, ("minute",)),
}
_QUALIFIER = r"(?:(?:start|begin\w*|end\w*|local|obs|utc|gmt|lst|est|of day) ?)*"
# Counts that are times: the range of their values, their unit in seconds, and the second at which they start.
_COUNTS = (
    *((1e8 * per_second, 4e9 * per_second, 1 / per_second, 0, "Unix time") for per_second in (1, 1e3, 1e6, 1e9)),
    (1e4, 7e4, 86400, -25569, "spreadsheet days"),
    (7e5, 7.6e5, 86400, -719529, "MATLAB days"),
    (2.4e6, 2.5e6, 86400, -2440587.5, "Julian days"),
)
_UNITS = {
    "ms|msec|millis|milliseconds": 1e-3,
    "s|secs?|seconds?": 1,
    "min|mins|minutes?": 60,
    "h|hrs?|hours?": 3600,
    "d|days?": 86400,
}
_ELAPSED = re.compile(
    rf"((elapsed|relative|rel|run|test) )?(time|t|zeit|timestamp|elapsed|x value)( in)?( ({'|'.join(_UNITS)}))?|"
    r"seconds?|secs|millis|minutes?|hours?|days?"
)
_STAMP_NAME = re.compile(r"(date ?time|time ?stamp|time|date|datum|zeit|fecha|month|year|period)( (utc|gmt|local))?")
UTC_NAME = re.compile(r"\b(utc|gmt)\b(?! \d)")


def find_time(table: Table, settings: ReadSettings) -> tuple[Stamps | None, list[Stamps]]:
    """The time of each row, and the other sets of columns that also give a time."""
    if settings.time_columns == (NONE,):
        return None, []
    by_name = {column.name: column for column in table.columns}
    chosen = [by_name[name] for name in settings.time_columns if name in by_name]
    if settings.time_columns and not chosen:
        raise unknown_name("column", settings.time_columns[0], by_name)
    columns = chosen or table.columns
    for column in columns:
        _restore_digits(column)
    if settings.time_format:
        likely = [column for column in columns if column.kind is Kind.TIME or TIME_NAME.search(column.words)]
        found = [read_formatted(chosen or likely[:1] or columns[:1], settings.time_format)]
    else:
        found = list(_calendar_times(columns, settings.date_order, bool(chosen), table.named))
    found = [stamps for stamps in found if not np.isnat(stamps.times).all()]
    if not found:
        relative = None if settings.time_format else _relative_time(columns, bool(chosen))
        if relative is None:
            _refuse_unread_time(columns, bool(chosen or settings.time_format))
        return relative, []
    best = _best(found)
    if best.offsets is None:
        _offsets_from_column(best, table.columns)
    return best, [stamps for stamps in found if stamps is not best]


def _restore_digits(column: Column) -> None:
    """A spreadsheet takes the date 2021081400 for a number, and may save it as 2,021,081,400 or 2.0210814E+09."""
    if column.numeric and 1e7 < column.values[0] < 1e14 and column.whole and not "".join(column.sample).isdecimal():
        digits = pa.array(column.values, from_pandas=True).cast(pa.int64(), safe=False)
        column.cells = pa.chunked_array([digits.cast(pa.string())])
        del column.sample


def _calendar_times(columns: list[Column], order: str, chosen: bool, named: bool) -> Iterator[Stamps]:
    clocks = [column for column in columns if _is_clock(column)]
    dates = [
        column
        for column in columns
        if column not in clocks
        and (column.kind is Kind.TIME or _is_compact_date(column, chosen or column is columns[0]))
    ]
    # 10.03.04 could be either: it is the date if nothing else is.
    if (
        not dates
        and clocks
        and all(cell.count(".") == 2 for cell in clocks[0].sample[:3])
        and not re.fullmatch(_PARTS["hour"][0], clocks[0].words)
    ):
        dates.append(clocks.pop(0))
    parts = _parts(columns, {}, named)
    found, questions = 0, []
    for column in dates:
        try:
            yield _dated(column, columns, clocks, order)
            found += 1
        except Ambiguous as question:
            questions.append(question)
    if questions and (not found or questions[0].question.endswith(f" {dates[0].name}?")):
        raise questions[0]
    if "year" in parts and (len(parts) > 1 or not dates) and (len(parts) > 1 or np.nanmin(parts["year"].values) > 1000):
        yield _from_parts(parts, clocks)
    for column in columns:
        if column.numeric and column not in dates and column not in parts.values():
            counted = _counted(column, order, chosen or bool(TIME_NAME.search(column.words)), column is columns[0])
            if (
                counted
                and not dates
                and (clock := _time_of_day(column, columns, clocks))
                and (counted.times == counted.times.astype("M8[D]"))[~np.isnat(counted.times)].all()
            ):
                counted.times = after(counted.times, clock[0])
                counted.columns += clock[2]
            if counted:
                yield counted


def _is_clock(column: Column) -> bool:
    clocks = [
        cell
        for cell in column.sample
        if LOOKS_LIKE_CLOCK.fullmatch(cell) and not re.search(r"\d[-/.]\d+[-/.]\d{4}|/", cell)
    ]
    if column.kind is not Kind.TIME or 2 * len(clocks) <= len(column.sample):
        return False
    return not all("." in cell and ":" not in cell for cell in clocks) or not re.search(r"\bdat", column.words)


def _is_compact_date(column: Column, expected: bool) -> bool:
    """2021081400 is a date if nearly every cell is one."""
    cells = [cell for cell in column.sample if cell[:1].isdigit()]
    fitting = [
        cell
        for cell in cells
        if re.fullmatch(
            r"(1[89]|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(([01]\d|2[0-4])([0-5]\d){0,2})?(\.0+)?", cell
        )
    ]
    return len(fitting) > 0.9 * len(cells) and (
        expected or len(set(fitting)) > 3 or bool(TIME_NAME.search(column.words))
    )


def _dated(column: Column, columns: list[Column], clocks: list[Column], order: str) -> Stamps:
    timed = any(
        re.search(r"\d:\d\d|\d{10}", cell) and not re.search(r"[ t](00?:00|12:00(:00)? am)", cell)
        for cell in column.sample
    )
    clock = None if timed else _time_of_day(column, columns, clocks)
    if clock is None:
        return read_dates(column, order)
    seconds, offsets, used = clock
    stamps = read_dates(column, order, clock=seconds)
    stamps.columns += used
    stamps.offsets = stamps.offsets if offsets is None else offsets
    stamps.ends_at_24 = _ends_at_24(seconds)
    return stamps


def _ends_at_24(seconds: Floats) -> bool:
    return bool((seconds == 86400).any() and not (seconds == 0).any())


def _time_of_day(
    date: Column, columns: list[Column], clocks: list[Column]
) -> tuple[Floats, Floats | None, list[Column]] | None:
    """The time of day that goes with a date: seconds, offsets and the columns that hold it."""
    place = columns.index(date)
    # Sunrise and the time of the day's maximum are readings, not stamps.
    stamped = [
        clock for clock in clocks if not re.search(r"sun|max|min\b|gust|peak|offset|duration|length", clock.words)
    ]
    near = [clock for clock in stamped if abs(columns.index(clock) - place) == 1 or TIME_NAME.search(clock.words)]
    parts = _parts(columns, {"day": date}, named=True)
    if near:
        clock = min(
            near,
            key=lambda clock: (
                -len(set(clock.words.split()) & set(date.words.split())),
                abs(columns.index(clock) - place - 0.5),
            ),
        )
        seconds, offsets = read_clock(clock)
        for half in columns[columns.index(clock) + 1 :][:1]:
            if {"am", "pm"} >= set(half.sample) and half.sample:
                return (
                    seconds % 43200 + 43200 * np.asarray(half.labels().map(str.lower) == "pm"),
                    offsets,
                    [clock, half],
                )
        return seconds, offsets, [clock]
    if "hour" in parts:
        return _seconds(parts), None, [parts[name] for name in ("hour", "minute", "second") if name in parts]
    return None


def _parts(columns: list[Column], known: dict[str, Column], named: bool) -> dict[str, Column]:
    """The columns for year, month and so on: by name or, where there are no names, by their order and range."""
    parts = dict(known)
    for part, (names, least, most, follows) in _PARTS.items():
        superseded = (
            part in ("quarter", "yearday", "week")
            and ("month" in parts or "yearday" in parts)
            and not (part == "yearday" and "day" not in parts)
        )
        if (
            superseded
            or (known and part not in ("hour", "minute", "second"))
            or (follows and not parts.keys() & follows)
        ):
            continue
        if named:
            candidates = [
                column for column in columns if re.fullmatch(f"{_QUALIFIER}({names}) ?{_QUALIFIER}", column.words)
            ]
        elif part in ("year", "month", "day", "hour", "minute") and (not parts or _repeats(parts)):
            candidates, least, most = (
                columns[len(parts) :][:1],
                1800 if part == "year" else least,
                {"hour": 24, "year": 2100}.get(part, most),
            )
        else:
            continue
        for column in candidates:
            values = _part_values(column, part)
            values = values[~np.isnan(values)]
            whole = (named and part in ("hour", "second")) or not (values % 1).any()
            if (
                column not in parts.values()
                and len(values)
                and whole
                and np.mean((values >= least) & (values <= most)) > 0.9
            ):
                parts[part] = column
                break
    return parts


def _repeats(parts: dict[str, Column]) -> bool:
    return bool(
        pd.DataFrame({name: column.values for name, column in parts.items()}).dropna().duplicated().mean() > 0.3
    )


def _part_values(column: Column, part: str) -> Floats:
    if column.numeric or part not in ("month", "quarter"):
        return column.values
    places, texts = column.distinct()
    return np.array(
        [
            month_number(text.lower().removeprefix("q").removeprefix("m"))
            if re.match(r"[qm]\d", text.lower())
            else month_number(text.lower())
            for text in texts.to_pylist()
        ],
        float,
    )[places]


def _seconds(parts: dict[str, Column]) -> Floats:
    """Seconds since midnight from hours, HHMM, HHMMSS, HH.MM or a fraction of the day."""
    hour = parts["hour"].values
    top = np.nanquantile(hour, 0.99)
    hundredths = set(np.unique(np.round(hour[~np.isnan(hour)] % 1 * 100)))
    if top > 2400:
        return hour // 10000 * 3600 + hour // 100 % 100 * 60 + hour % 100
    if top > 24:
        return np.where(hour % 100 < 60, hour // 100 * 3600 + hour % 100 * 60, np.nan)
    if top < 1:
        return np.round(hour * 86400)
    if max(hundredths) < 60 and not hundredths <= {0, 25, 50}:
        return hour // 1 * 3600 + np.round(hour % 1 * 100) * 60
    return np.round(hour * 3600) + sum(
        parts[name].values * size for name, size in (("minute", 60), ("second", 1)) if name in parts
    )


def _from_parts(parts: dict[str, Column], clocks: list[Column]) -> Stamps:
    fields = {
        name: _part_values(column, name) for name, column in parts.items() if name not in ("hour", "minute", "second")
    }
    seconds = np.where(np.isnan(list(fields.values())).any(axis=0), np.nan, 0)
    used = list(parts.values())
    if "hour" in parts:
        seconds += _seconds(parts)
    elif clocks and parts.keys() & {"day", "yearday"}:
        seconds += read_clock(clocks[0])[0]
        used.append(clocks[0])
    return Stamps(after(assemble(fields), seconds), used, ends_at_24=_ends_at_24(seconds))


def _counted(column: Column, order: str, named: bool, first: bool) -> Stamps | None:
    """A number that counts days or seconds from a well-known start, or a year with a month or a fraction."""
    if not (named or first) or np.isnan(column.values).all():
        return None
    values = column.values
    low, high = (
        np.nanquantile(values[:: len(values) // 5000 + 1], [0.02, 0.98])
        if len(values) < 5000
        else np.nanquantile(values, [0.02, 0.98])
    )
    steps = np.diff(values[~np.isnan(values)])
    steady = (
        len(steps) > 0
        and steps[0] != 0
        and np.mean(np.isclose(steps, np.median(steps), rtol=0.1)) > 0.9
        and np.median(steps) != 0
    )
    # "Residence time" is a measurement: a time runs one way, unless the name leaves no doubt.
    one_way = max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.9 and low < high if len(steps) else False
    if not ((named and (one_way or _STAMP_NAME.fullmatch(column.words) or low > 1e8)) or steady) or (
        low < 1e8 and re.search(rf"\b({'|'.join(list(_UNITS)[:4])}|elapsed)$", column.words)
    ):
        return None
    digits = [cell for cell in column.sample if cell[:1].isdigit()]
    for pattern in DATES_LIKE_NUMBERS:
        if all(re.fullmatch(pattern, cell) for cell in digits) and (named or 1800 < low < high < 2100):
            return read_dates(column, order, [*DATES, pattern])
    if named and 1700 < low <= high < 2100 and re.search("year|date|time", column.words):
        start = assemble({"year": values // 1})
        length = (assemble({"year": values // 1 + 1}) - start) / np.timedelta64(1, "s")
        return Stamps(after(start, np.round(values % 1 * length)), [column], note="years with decimals")
    for least, most, unit, start, name in _COUNTS:
        if (
            least <= low
            and high < most
            and (
                named
                or (name == "Unix time" and low * unit > 9e8)
                or (name == "spreadsheet days" and 3e4 < low < 5e4 and not column.whole)
            )
        ):
            seconds = (values + start) * unit
            if unit > 1:  # days are saved with too few decimals to hit the second
                minutes = np.round(seconds / 60) * 60
                seconds = minutes if np.nanmax(np.abs(seconds - minutes)) < 5 else np.round(seconds)
            return Stamps(after(EPOCH, seconds), [column], np.zeros(len(values)) if unit <= 1 else None, note=name)
    return None


def _relative_time(columns: list[Column], chosen: bool) -> Stamps | None:
    """A stopwatch, or a clock without a date, placed on the first day of 1970."""
    for column in columns:
        if _is_clock(column) and (chosen or column is columns[0] or TIME_NAME.search(column.words)):
            seconds = read_clock(column)[0]
            known = ~np.isnan(seconds)
            steps = np.diff(seconds[known], prepend=seconds[known][:1])
            if re.fullmatch(r"\d+:\d\d\.\d+", column.sample[0]) or (
                np.nanmax(seconds, initial=0) > 86400
                and not any("day" in cell or cell.count(":") > 1 for cell in column.sample)
                and np.nanmax(seconds) < 60 * 3600
                and (steps < 0).any()
            ):
                continue  # minutes and seconds, all that a spreadsheet left of the time
            seconds[known] += 86400 * ((steps < -43200).cumsum() - (steps > 80000).cumsum())
            return Stamps(after(EPOCH, seconds), [column], note="a clock without a date, placed in January 1970")
        if column.numeric and (chosen or _ELAPSED.fullmatch(column.words)):
            steps = np.diff(column.values[~np.isnan(column.values)])
            sure = chosen or (column is columns[0] and column.words.startswith(("time", "elapsed")))
            if len(steps) and steps.any() and (sure or (steps >= 0).all()):
                unit = next((size for names, size in _UNITS.items() if re.search(rf"\b({names})$", column.words)), None)
                if unit is None and not chosen and column.whole and (steps == 1).all():
                    return None  # it only numbers the rows
                note = "elapsed time" + ("" if unit else ", taken as seconds") + " and placed in January 1970"
                return Stamps(after(EPOCH, column.values * (unit or 1)), [column], note=note)
    return None


def _refuse_unread_time(columns: list[Column], chosen: bool) -> None:
    """Without its time, a table's order and gaps would be lost unnoticed."""
    for column in columns:
        if column.sample and (
            chosen or (not column.numeric and (column.kind is Kind.TIME or _STAMP_NAME.fullmatch(column.words)))
        ):
            raise DataError(
                f"The column {column.name} holds times such as '{column.sample[0][:40]}', which cannot be read. Give "
                f"their format with {option_names('time_format')}, or set {option_names('time_columns')} to "
                "another column, or to 'none' to take the rows as evenly spaced."
            )


def _best(found: list[Stamps]) -> Stamps:
    """The finest time. Local time comes before UTC, unless their difference shows that it has clock changes."""
    if len(found) == 1:
        return found[0]
    sizes = [len(pd.unique(stamps.times)) for stamps in found]
    fine = [stamps for stamps, size in zip(found, sizes, strict=True) if size >= 0.98 * max(sizes)]
    universal = [
        stamps
        for stamps in fine
        if stamps.note == "Unix time" or any(UTC_NAME.search(column.words) for column in stamps.columns)
    ]
    local = next((stamps for stamps in fine if stamps not in universal), None)
    if local is None or not universal or local.offsets is not None:
        return local or fine[0]
    hours = np.unique(np.round((local.times - universal[0].times) / np.timedelta64(15, "m"))) / 4
    hours = hours[~np.isnan(hours)]
    if len(hours) != 1 or abs(hours[0]) > 14:
        return universal[0]
    local.stated_offset = float(hours[0])
    return local


def _offsets_from_column(stamps: Stamps, columns: list[Column]) -> None:
    if any(UTC_NAME.search(column.words) for column in stamps.columns):
        return
    for column in columns:
        if re.fullmatch(r"tz( cd)?|time ?zone|(utc|gmt) offset|offset (lst|utc)", column.words):
            places, texts = column.distinct()
            signed = [f"+{text}" if text[:1].isdigit() else text.lower() for text in texts.to_pylist()]
            hours = np.array([zone_hours(text) for text in signed], float)
            known = np.unique(hours[~np.isnan(hours)])
            if len(known) == 1:
                stamps.stated_offset = float(known[0])
            elif len(known):
                stamps.offsets = hours[places]
            stamps.columns.append(column)
            return
