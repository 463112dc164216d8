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
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class OutputKind:
    name: str
    opening: bytes  # a pattern that every file of this kind begins with, and that no data file does


REPORT = OutputKind("report", rb"(?s)\s*<!DOCTYPE html>.*default-src 'none'")
EXPORT = OutputKind("export", _ZIP_WITH + rb"(about_this_export\.txt|ranking\.csv)")
SAVED = OutputKind("saved analysis", _ZIP_WITH + rb"cigraph\.json")
TABLE = OutputKind(
    "table of results",
    _BYTE_ORDER_MARK + rb"(channel_a,channel_b|first,second),(linked|share|strength)"
    rb"|" + _BYTE_ORDER_MARK + rb"(check,verdict,finding|source,channels,samples)",
)
SIMULATION = OutputKind("simulated series", rb"time,x1(,x\d+)+\r?\n2024-01-01")


def check_output(path: str | os.PathLike[str], kind: OutputKind, inputs: Iterable[str | Path] = ()) -> Path:
    """Refuse a path whose file must not be replaced, or that cannot be written. Call this before long work."""
    path = Path(path).expanduser()
    try:
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise DataError(f"Cannot write '{path}'. Give the name of a file in a folder that exists.")
        if not path.is_file() or not path.stat().st_size:
            return path
        if any(Path(name).exists() and path.samefile(name) for name in inputs):
            raise DataError(f"'{path}' is one of the input files. Choose another name for the output.")
        with path.open("rb") as file:
            earlier_output = re.match(kind.opening, file.read(4096))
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
