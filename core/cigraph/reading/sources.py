"""From paths and uploads to the bytes of each table, within the limits."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from cigraph.errors import DataError
from cigraph.reading.limits import MAX_BYTES, check_bytes

_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_BY_PRODUCT = re.compile(r"(^|/)(\.|__MACOSX|~\$)|/$")  # what archivers and editors leave behind


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class File(Upload):
    archive: str = ""  # the zip that it came in
    source: str = ""  # as it was given


def load(sources: Iterable[Any]) -> list[File]:
    """The files behind the sources, unpacked, each with a name of its own."""
    files: dict[str, File] = {}
    used = 0
    for source in sources:
        given = str(source if isinstance(source, str | PathLike) else getattr(source, "name", "file"))
        try:
            unpacked = list(_unpack(fetch(source), used))
        except DataError as error:
            error.file = given
            raise
        for file in unpacked:
            used += len(file.content)
            check_bytes(used)
            # The folder tells namesakes apart: north/2024.csv and south/2024.csv.
            folder = Path(source).parent.name if isinstance(source, str | PathLike) else ""
            names = (file.name, f"{file.archive or folder}/{file.name}".lstrip("/"), f"{len(files) + 1}/{file.name}")
            name = next(name for name in names if name not in files)
            files[name] = replace(file, name=name, source=given)
    if not files:
        raise DataError("There is no file to read. Give a CSV file, a workbook or a Parquet file.")
    return list(files.values())


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/workbook") or name == "content.xml" for name in archive.namelist())


def fetch(source: Any) -> File:
    try:
        if isinstance(source, Upload):
            name, content = source.name, source.content
        elif isinstance(source, str | PathLike):
            path = Path(source).expanduser()
            check_bytes(path.stat().st_size)
            with path.open("rb") as stream:
                name, content = path.name, stream.read(MAX_BYTES + 1)
        elif hasattr(source, "read"):
            name, content = Path(str(getattr(source, "name", "file"))).name, source.read(MAX_BYTES + 1)
        else:
            raise DataError(f"Cannot read a {type(source).__name__}. Give a path, an open file or an Upload.")
    except DataError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot open {source}: {cause}. Give the path of a file that you may read.") from None
    return File(name, content.encode() if isinstance(content, str) else bytes(content))


def _take(stream: Any, used: int) -> bytes:
    """All of a stream, given up as soon as it passes the limit."""
    taken = io.BytesIO()
    while block := stream.read(2**24):
        check_bytes(used + taken.tell() + len(block))
        taken.write(block)
    return taken.getvalue()


def _unpack(file: File, used: int) -> Iterator[File]:
    try:
        file = _decompressed(file, used)
        if not file.content.startswith(b"PK\x03\x04"):
            yield file
            return
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            check_bytes(used + sum(member.file_size for member in archive.infolist()))
            if _is_workbook(archive):
                yield file
                return
            for name in sorted(archive.namelist()):
                if not _BY_PRODUCT.search(name.removeprefix("./")):
                    with archive.open(name) as stream:
                        member = File(name, _take(stream, used), file.name)
                    member = _decompressed(member, used)
                    used += len(member.content)
                    yield member
    except DataError:
        raise
    except _DAMAGED:
        raise DataError(
            f"{file.name} cannot be unpacked: it is damaged, cut short or locked with a password. "
            "Fetch it again, or unpack it yourself."
        ) from None


def _decompressed(file: File, used: int) -> File:
    if not file.content.startswith(b"\x1f\x8b"):
        return file
    with gzip.open(io.BytesIO(file.content)) as stream:
        return replace(file, content=_take(stream, used))


def stem(name: str) -> str:
    """A file's name without its extensions."""
    return re.sub(r"(\.[A-Za-z][A-Za-z0-9]{1,6})+(?=$|: )", "", str(PurePosixPath(name)))
