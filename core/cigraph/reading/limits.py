"""How much the reader accepts."""

import re
from contextlib import suppress
from pathlib import Path

from cigraph.errors import DataError

MAX_BYTES = 250 * 2**20  # all files together, unpacked
MAX_ROWS = 6_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 80_000_000
_REMEDY = "Export a shorter span, a coarser step or fewer channels."


class TooLarge(DataError):
    """No other way to read the file would help."""


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"The data is larger than the limit of {MAX_BYTES >> 20} MB, unpacked. {_REMEDY}")


def check_shape(rows: int, columns: int) -> None:
    sizes = (("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS))
    for what, size, limit in sizes:
        if size > limit:
            raise TooLarge(f"The table has {size:,} {what}, and the limit is {limit:,}. {_REMEDY}")


def check_room(needed: int) -> None:
    """Arrow may abort the process when it meets a cap on the address space, so stop short of one."""
    with suppress(OSError, IndexError):  # there is no cap, or this is not Linux
        cap = int(re.findall(r"Max address space +(\d+)", Path("/proc/self/limits").read_text())[0])
        used = 1024 * int(re.findall(r"VmSize:\s+(\d+)", Path("/proc/self/status").read_text())[0])
        if used + needed > cap:
            raise TooLarge(f"There is not enough memory: reading this needs about {needed >> 20:,} MB more. {_REMEDY}")
