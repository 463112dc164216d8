"""Choices about how files become a table. Each overrules a decision that the reader otherwise takes itself."""

from dataclasses import dataclass
from typing import Literal

from cigraph.errors import DataError, check_names
from cigraph.settings.base import Names, Pairs, Settings, option

NONE = "none"  # as the only name in a list: do without, where an empty list would mean "decide for me"
LINE_ROLES = ("header", "data", "left out")
COLUMN_ROLES = ("time", "channel", "site", "parameter", "flag", "left out")


@dataclass(frozen=True, kw_only=True)
class ReadSettings(Settings):
    sheet: Names = option((), "A sheet of the workbook to read (repeat for each).", metavar="NAME")
    encoding: str | None = option(None, "The encoding of the text, such as gbk or shift_jis.", metavar="NAME")
    file_format: str | None = option(None, "A named format, such as epw, or 'none' to use none.", metavar="NAME")
    separator: str | None = option(None, "What separates the columns: a character, 'tab' or 'space'.", metavar="CHAR")
    header_line: int | None = option(
        None, "The line that holds the column names, counted from 1; 0 if there is none.", metavar="N", least=0
    )
    line_roles: Pairs = option(
        (), "Take a line as 'header', 'data' or 'left out'.", flag="--line-role", metavar="N ROLE"
    )
    column_roles: Pairs = option(
        (),
        "Take a column as 'time', 'channel', 'site', 'parameter', 'flag' or 'left out'.",
        flag="--column-role",
        metavar="NAME ROLE",
    )
    decimal: Literal["auto", "point", "comma"] = option("auto", "The decimal mark: 1.5 or 1,5.")
    time_columns: Names = option(
        (), "A column that holds the time or a part of it, or 'none'.", flag="--time-column", metavar="NAME"
    )
    date_order: Literal["auto", "dmy", "mdy", "ymd", "mixed"] = option(
        "auto", "The order of day, month and year in dates; mixed if a spreadsheet swapped them where it could."
    )
    time_unit: Literal["auto", "ms", "s", "min", "h", "d", "spreadsheet"] = option(
        "auto", "What a time that is a plain number counts."
    )
    time_format: str | None = option(None, "How unusual times are written, such as '%Y/%j %Hh'.", metavar="FORMAT")
    time_zone: str | None = option(
        None, "The zone of times that state none, such as Europe/Berlin or UTC-5.", metavar="ZONE"
    )
    file_zones: Pairs = option((), "The time zone of one file.", flag="--file-zone", metavar="FILE ZONE")
    file_shifts: Pairs = option(
        (), "Move one file's times, by an amount such as 1h or -30min.", flag="--file-shift", metavar="FILE AMOUNT"
    )
    check_clocks: bool = option(True, "Stop and ask when joined files seem to keep different clocks.")
    split_by: Names = option(
        (), "In a long table, a column that says which channel or site a row is for, or 'none'.", metavar="NAME"
    )
    repeated_times: Literal["auto", "mean", "first", "last"] = option(
        "auto", "What to keep of several readings with the same time."
    )
    missing_codes: Names = option(
        (), "A number that stands for a missing reading, or 'none'.", flag="--missing-code", metavar="NUMBER"
    )
    word_values: Pairs = option(
        (), "The number that a word among the readings stands for, or 'none'.", flag="--word", metavar="WORD NUMBER"
    )
    invalid_flags: Names = option((), "A flag that marks a reading as invalid.", flag="--invalid-flag", metavar="CODE")
    quality_flags: bool = option(True, "Treat a reading as missing when the flag beside it says that it is invalid.")
    keep_columns: Names = option(
        (), "Read this column as a channel, though it does not look like one.", flag="--keep-column", metavar="NAME"
    )
    combine_files: Literal["auto", "join", "append"] = option(
        "auto", "Put files with the same columns side by side (join) or one after another (append)."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_names("role", (role for _, role in self.line_roles), LINE_ROLES)
        check_names("role", (role for _, role in self.column_roles), COLUMN_ROLES)
        for line, _ in self.line_roles:
            if not line.isdecimal():
                raise DataError(f"The option line_roles needs a line's number, and not '{line}'.")
