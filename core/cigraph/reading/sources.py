"""From paths and uploads to the bytes of each table, within the limits."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    content: bytes = field(repr=False)
