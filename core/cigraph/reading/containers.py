"""Recognise a file by its content, and open it as text or as typed columns."""

import codecs
import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from charset_normalizer import from_bytes

from cigraph.errors import DataError, short_list, unknown_name
from cigraph.reading.limits import TooLarge, check_shape
from cigraph.reading.profiles import stated_encoding
from cigraph.reading.questions import Ambiguous, Journal, NoTable, option_names
from cigraph.reading.sources import File
from cigraph.reading.table import Table
from cigraph.reading.typed import read_netcdf, read_parquet
from cigraph.settings.reading import ReadSettings

_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|.{4}ftyp", re.DOTALL)
_BINARY = re.compile(rb"[\x04-\x08]|(\0[^\0]){4}")
_MARKUP = re.compile(rb'\s*(<[!?a-zA-Z]\w*[ >][^,;\t]*[<\n]|\[?\s*\{\s*"|%PDF)')


def contents(file: File, settings: ReadSettings) -> Iterator[tuple[bytes | Table, Journal]]:
    """Each table of the file, typed or as UTF-8 text. A sheet of a workbook becomes text with tabs."""
    journal, content = Journal(file.name), file.content
    if _PICTURE.match(content):
        raise NoTable("It is a picture, and no numbers can be read from it. Export the data behind it as CSV.")
    if content.startswith(b"PAR1") and not content[4:5].isalnum() and b"\0" in content:
        yield read_parquet(content), journal
    elif content.startswith((b"CDF\1", b"CDF\2", b"\x89HDF")):
        yield read_netcdf(content), journal
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from _workbook(file, settings)
    else:
        yield _utf8(content, settings.encoding or stated_encoding(content), journal), journal


def _utf8(content: bytes, encoding: str | None, journal: Journal) -> bytes:
    """The text in UTF-8, with one kind of line end."""
    try:
        allowed = [codecs.lookup(encoding).name] if encoding else ["utf_8", "utf_16", "cp1252"]
    except (LookupError, ValueError):
        raise DataError(f"There is no encoding '{encoding}'. Correct {option_names('encoding')}.") from None
    # Tables are not prose: judged by how natural they look, short ones come out garbled. So the sample is minimal.
    decoded = from_bytes(content, steps=1, chunk_size=1, threshold=1e9, cp_isolation=allowed).best()
    if decoded is None:
        raise NoTable(
            f"It is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. If it is a table of text, name its "
            f"encoding with {option_names('encoding')}; otherwise export the data as CSV."
        )
    text = (content if decoded.encoding == "utf_8" and not decoded.bom else str(decoded).encode()).strip(b"\0\x1a")
    if not text or text.isspace():
        raise NoTable("The file is empty. Export the data again.")
    if _BINARY.search(text[:1000]) or _MARKUP.match(text[:1000]):
        raise NoTable("It is not a table of text (JSON, XML, web pages and PDF are not read). Export the data as CSV.")
    if decoded.encoding not in ("utf_8", "ascii"):
        name = decoded.encoding.replace("_", "-").replace("cp125", "Windows-125")
        journal.decide(
            "encoding", name, f"The text was read as {name}. If names look garbled, set {option_names('encoding')}."
        )
    text = text.replace(b"\0", b"")  # loggers pad with NUL, and leave it after a power cut
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _workbook(file: File, settings: ReadSettings) -> Iterator[tuple[bytes, Journal]]:
    sheets = _sheets(file.content, settings)
    chosen = settings.sheet or (_main_sheet(sheets),)
    for name in chosen:
        journal = Journal(f"{file.name}: {name}" if len(chosen) > 1 else file.name)
        others = [other for other in sheets if other not in chosen and sheets[other]]
        journal.decide("sheet", name, f"The sheet '{name}' was read, and not {short_list(others)}." if others else "")
        rows, text = sheets[name], io.StringIO()
        if rows and len(rows[0]) == 1:  # perhaps a CSV file that was opened with the wrong separator
            text.writelines(f"{_written(cell)}\n" for (cell,) in rows)
        else:
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_written, row) for row in rows)
        yield text.getvalue().encode(errors="replace"), journal


def _sheets(content: bytes, settings: ReadSettings) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        _check_dimensions(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {}
        for name in settings.sheet or visible or book.sheet_names:
            if name not in book.sheet_names:
                raise unknown_name("sheet", name, book.sheet_names)
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            check_shape(sheet.height, sheet.width)
            sheets[name] = sheet.to_python(skip_empty_area=False)
    except BaseException as error:
        # A panic in the workbook library is no Exception, and has no class that can be imported.
        from_the_library = isinstance(error, Exception) or "Panic" in type(error).__name__
        if isinstance(error, DataError | MemoryError) or not from_the_library:
            raise
        raise NoTable(
            "It is not a workbook that can be opened: it is damaged, locked with a password, or another kind of "
            "file. Save it again as .xlsx or CSV."
        ) from None
    return sheets


def _check_dimensions(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one cell in a far corner could take all memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            with archive.open(name) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4000))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and int(corner[2]) * width > 20_000_000:
                raise TooLarge(
                    f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of 20 million "
                    "cells for a workbook. Delete the rows and columns beyond the data, or save it as CSV."
                )


def _main_sheet(sheets: dict[str, list[list[Any]]]) -> str:
    sizes = {
        name: sum(not isinstance(cell, str) or cell[:1].isdigit() for row in rows for cell in row)
        for name, rows in sheets.items()
    }
    if not any(sizes.values()):
        raise NoTable("No sheet of the workbook holds numbers. Check that the data was saved.")
    large = [name for name, size in sizes.items() if 3 * size > max(sizes.values())]
    if len(large) > 1:
        choices = {f"the sheet {name}": (name,) for name in large} | {"all of them": tuple(large)}
        raise Ambiguous("Several sheets hold data. Which should be read?", "sheet", choices)
    return large[0]


def _written(cell: Any) -> str:
    """A cell as one line of text that can be read in one way only."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could pass for a thousand
    if isinstance(cell, datetime.datetime):  # stored as a fraction of a day, so a little off
        return str((cell + datetime.timedelta(milliseconds=5)).isoformat(" ", "milliseconds"))[:-1].removesuffix(".00")
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return str(datetime.timedelta(seconds=round(cell.total_seconds(), 2)))
    return " ".join(str(cell).splitlines())
