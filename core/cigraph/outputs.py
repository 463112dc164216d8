"""Writing files: whole or not at all, and never over anything but an earlier output of the same kind."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cigraph.errors import DataError

_ZIP_WITH = rb"(?s)PK\x03\x04.{26}"  # followed by the name of its first member
_OPENING_BYTES = 2**16
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class OutputKind:
    name: str
    opening: bytes  # a pattern that every file of this kind begins with, and that no data file does


_POLICY = rb"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_FIVE_DIGITS = rb"(,-?(0\.0*)?(\d\.?){1,5}(e[-+]\d+)?)+\r?\n"

REPORT = OutputKind("report", rb'(?s)\s*<!DOCTYPE html>.*content="' + _POLICY + rb'">\s*<title>')
EXPORT = OutputKind("export", _ZIP_WITH + rb"(about_this_export\.txt|ranking\.csv.*PK\x03\x04.{26}pairs\.csv)")
SAVED = OutputKind("saved analysis", _ZIP_WITH + rb"cigraph\.json")
TABLE = OutputKind(
    "table of results",
    _BYTE_ORDER_MARK + rb"(channel_a,channel_b|first,second),(linked|share|strength)"
    rb"|" + _BYTE_ORDER_MARK + rb"(check,verdict,finding|source,channels,samples)",
)
# Measured data may well have the columns x1 and x2. They do not also have these times, and exactly this precision.
SIMULATION = OutputKind(
    "simulated series",
    rb"time,x1(,x\d+)+\r?\n2024-01-01 00:00:00(?=.*\d\.\d{4}|.*\.\d{5})" + _FIVE_DIGITS + rb"2024-01-01 01:00:00,",
)


def check_output(path: str | os.PathLike[str], kind: OutputKind, inputs: Iterable[str | Path] = ()) -> Path:
    """Refuse a path whose file must not be replaced, or that cannot be written. Call this before long work."""
    path = Path(path).expanduser()
    try:
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise DataError(f"Cannot write '{path}'. Give the name of a file in a folder that exists.")
        if not path.is_file() or not path.stat().st_size:
            return path
        given = (Path(name).expanduser() for name in inputs)
        if any(file.exists() and path.samefile(file) for file in given):
            raise DataError(f"'{path}' is one of the input files. Choose another name for the output.")
        with path.open("rb") as file:
            earlier_output = re.match(kind.opening, file.read(_OPENING_BYTES))
        if not earlier_output:
            raise DataError(
                f"'{path}' exists and is not an earlier {kind.name}, so it was left alone. "
                "Choose another name for the output, or delete that file first."
            )
        if not os.access(path, os.W_OK):
            raise DataError(f"'{path}' is write-protected. Choose another name for the output.")
    except OSError as error:
        raise _unwritable(path, error) from None
    return path


def write_output(path: str | os.PathLike[str], content: str | bytes, kind: OutputKind) -> Path:
    path = check_output(path, kind)
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
            path.write_bytes(encoded)
        else:
            _replace(path.resolve(), encoded)
    except OSError as error:
        raise _unwritable(path, error) from None
    return path


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _unwritable(path: Path, error: OSError) -> DataError:
    return DataError(f"Cannot write '{path}': {error.strerror}. Choose a folder that is writable and has room.")
