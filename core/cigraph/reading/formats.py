"""Recognise a file by its content, and read workbooks and Parquet."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from cigraph.errors import DataError, short_list, unknown_name
from cigraph.reading.delimited import read_text
from cigraph.reading.header import HEAD_ROWS, find_header
from cigraph.reading.limits import check_bytes, check_shape
from cigraph.reading.result import Ambiguous, Record
from cigraph.reading.sources import File
from cigraph.reading.table import Column, NoTable, Table, text_columns, unique_names
from cigraph.settings.reading import ReadSettings


def tables(file: File, settings: ReadSettings) -> Iterator[tuple[Table, Record]]:
    record = Record(file.name)
    if file.content.startswith(b"PAR1") and not file.content[4:5].isalnum() and b"\0" in file.content:
        yield _parquet(file.content), record
    elif file.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from _workbook(file, settings)
    else:
        yield read_text(file.content, settings, record), record


def _parquet(content: bytes) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches, text_size = [], 0
        for batch in file.iter_batches(use_threads=False):
            # Repeated text takes almost no room in the file, so its size shows only as it is unpacked.
            text_size += sum(cells.nbytes for cells in batch.columns if not pa.types.is_primitive(cells.type))
            check_bytes(text_size)
            batches.append(batch)
        data = pa.Table.from_batches(batches, file.schema_arrow)
        columns = []
        for name, cells in zip(unique_names(data.column_names), data.columns, strict=True):
            if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
                columns.append(Column(name, cells))
            elif not pa.types.is_nested(cells.type) and not pa.types.is_binary(cells.type):
                columns.append(Column(name, cells.cast(pa.string())))
    except (pa.ArrowException, OSError, UnicodeError):
        raise NoTable("It is a damaged or incomplete Parquet file. Export it again.") from None
    return Table(columns, separator=",")


def _workbook(file: File, settings: ReadSettings) -> Iterator[tuple[Table, Record]]:
    sheets = _sheets(file.content, settings)
    chosen = settings.sheet or (_main_sheet(sheets),)
    for name in chosen:
        record = Record(f"{file.name}: {name}" if len(chosen) > 1 else file.name)
        others = [other for other in sheets if other not in chosen and sheets[other]]
        record.decide("sheet", name, f"The sheet '{name}' was read, and not {short_list(others)}." if others else "")
        rows = sheets[name]
        for place, row in enumerate(rows):
            rows[place] = [_written(cell) for cell in row]
        if rows and len(rows[0]) == 1:  # a CSV file that was opened with the wrong separator
            yield read_text("\n".join(row[0] for row in rows).encode(), settings, record), record
            continue
        head = rows[: min(HEAD_ROWS, 50_000 // len(rows[0]) + 20)] if rows else []
        header = find_header(head, range(1, HEAD_ROWS + 1), settings.header_line, record)
        footer = "\n".join(" ".join(row) for row in rows[-30:])
        yield header.table(text_columns(rows[header.start :], header.width), header.start + 1, footer=footer), record


def _sheets(content: bytes, settings: ReadSettings) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        _check_dimensions(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in settings.sheet:
            if name not in book.sheet_names:
                raise unknown_name("sheet", name, book.sheet_names)
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {}
        for name in settings.sheet or visible or book.sheet_names:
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
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                if int(corner[2]) * width > 20_000_000:
                    raise DataError(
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
    """A cell as text that can be read in one way only."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could pass for a thousand
    if isinstance(cell, datetime.datetime):  # stored as a fraction of a day, so a little off
        return str((cell + datetime.timedelta(milliseconds=5)).isoformat(" ", "milliseconds"))[:-1].removesuffix(".00")
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return str(datetime.timedelta(seconds=round(cell.total_seconds(), 2)))
    return str(cell)
