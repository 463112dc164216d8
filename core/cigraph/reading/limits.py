"""How much the reader accepts."""

from cigraph.errors import DataError

MAX_BYTES = 250 * 2**20  # all files together, unpacked
MAX_ROWS = 6_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 80_000_000
_REMEDY = "Export a shorter span, a coarser step or fewer channels."


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(f"The data is larger than the limit of {MAX_BYTES >> 20} MB, unpacked. {_REMEDY}")


def check_shape(rows: int, columns: int) -> None:
    sizes = (("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS))
    for what, size, limit in sizes:
        if size > limit:
            raise DataError(f"The table has {size:,} {what}, and the limit is {limit:,}. {_REMEDY}")
