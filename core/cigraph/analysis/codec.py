"""Values to JSON and back, with arrays, tables and bytes beside it. Nothing in a file is ever run as code.

A plain value is itself. Any other is `{kind: content}`. Objects and tables are listed once, and referred to by number.
"""

import io
import math
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa

from cigraph.analysis.stored import HOMES, stored_class

_CONTAINERS: dict[str, Any] = {"tuple": tuple, "list": list}
_PLAIN_TYPES: dict[Any, Any] = {int: int, float: int | float, bool: bool, str: str}
_OUR_ATTRS = ("notes", "channels", "runs", "stamps", "judged")  # users' own may hold anything


class Encoder:
    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.blobs: dict[bytes, int] = {}  # each content once, with its number
        self._numbers: dict[int, tuple[int, Any]] = {}  # holding the value keeps its id from being used again

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | str):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value)}
        if type(value) in _CONTAINERS.values():
            return {type(value).__name__: [self.encode(item) for item in value]}
        if isinstance(value, dict):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if isinstance(value, type):
            return {"class": _name_of(value)}
        if isinstance(value, pd.Timedelta | pd.Timestamp):
            return {type(value).__name__.lower(): value.isoformat()}
        if id(value) not in self._numbers:
            self.objects.append(self._content_of(value))
            self._numbers[id(value)] = len(self.objects) - 1, value
        return {"object": self._numbers[id(value)][0]}

    def _content_of(self, value: Any) -> dict[str, Any]:
        if isinstance(value, bytes):
            return {"bytes": self._blob(value)}
        if isinstance(value, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            return {"array": self._blob(buffer.getvalue())}
        if isinstance(value, pd.Index):
            return {"index": self._table(pd.DataFrame(index=value))}
        if isinstance(value, pd.DataFrame):
            return {"table": self._table(value)}
        if isinstance(value, nx.Graph):
            return {"graph": self.encode((list(value), list(value.edges(data=True))))}
        content = {name: self.encode(getattr(value, name)) for name in _stored_fields(type(value))}
        return {"instance": [_name_of(type(value)), content]}

    def _table(self, frame: pd.DataFrame) -> list[Any]:
        columns = {str(place): _storable(frame.iloc[:, place]) for place in range(frame.shape[1])}
        numbered = pd.DataFrame(columns, index=pd.RangeIndex(len(frame))).set_axis(_storable_index(frame.index))
        table = pa.Table.from_pandas(numbered, preserve_index=True)
        sink = io.BytesIO()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        names = [name if isinstance(name, tuple | int) else str(name) for name in frame.columns]
        attrs = {name: frame.attrs[name] for name in _OUR_ATTRS if name in frame.attrs}
        return [self._blob(sink.getvalue()), self.encode(names), self.encode(attrs)]

    def _blob(self, content: bytes) -> int:
        return self.blobs.setdefault(content, len(self.blobs))


class Decoder:
    """Raises some exception on whatever an `Encoder` did not write."""

    def __init__(self, objects: list[Any], blob: Callable[[int], bytes]) -> None:
        self._blob = blob
        self._objects: list[Any] = []
        for content in objects:  # each refers only to those before it
            self._objects.append(self.decode(content))

    def decode(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | float | str):
            return value
        [(kind, content)] = value.items()
        if kind in _CONTAINERS:
            return _CONTAINERS[kind](map(self.decode, content))
        readers: dict[str, Callable[[Any], Any]] = {
            "float": float,
            "timedelta": pd.Timedelta,
            "timestamp": pd.Timestamp,
            "class": stored_class,
            "object": self._objects.__getitem__,
            "bytes": self._blob,
            "dict": lambda items: {self.decode(key): self.decode(item) for key, item in items},
            "array": lambda number: np.lib.format.read_array(io.BytesIO(self._blob(number)), allow_pickle=False),
            "index": lambda parts: self._table(parts).index,
            "table": self._table,
            "graph": self._graph,
            "instance": self._instance,
        }
        return readers[kind](content)

    def _table(self, parts: list[Any]) -> pd.DataFrame:
        number, names, attrs = parts
        table = pa.ipc.open_stream(self._blob(number)).read_all()
        table.validate(full=True)
        frame = table.to_pandas()
        for name in frame:
            if pa.types.is_list(table[name].type):
                frame[name] = pd.Series(map(tuple, table[name].to_pylist()), frame.index, object)
        frame = frame.set_axis(self.decode(names), axis="columns")
        frame.attrs = self.decode(attrs)
        return frame

    def _graph(self, content: Any) -> nx.Graph:
        nodes, edges = self.decode(content)
        graph = nx.Graph()
        graph.add_nodes_from(nodes)
        graph.add_edges_from(edges)
        return graph

    def _instance(self, content: list[Any]) -> Any:
        kind = stored_class(content[0])
        values = {name: self.decode(value) for name, value in content[1].items()}
        for field in fields(kind) if is_dataclass(kind) else ():
            if field.name in values and not isinstance(values[field.name], _PLAIN_TYPES.get(field.type, object)):
                raise TypeError(field.name)
        return kind(**values)


def _name_of(kind: type) -> str:
    if HOMES.get(kind.__name__) != kind.__module__:
        raise TypeError(f"{kind.__name__} is not listed in analysis/stored.py")
    return kind.__name__


def _stored_fields(kind: Any) -> list[str]:
    if not is_dataclass(kind):
        return list(getattr(kind, "_fields", ()))
    return [field.name for field in fields(kind) if field.init and field.metadata.get("stored", True)]


def _storable(column: pd.Series) -> pd.Series:
    """A user's column may mix text with numbers, which Arrow cannot hold. Preparation reads it as text anyway."""
    column = column.reset_index(drop=True)
    try:
        pa.array(column.head(None if column.dtype == object else 1), from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        return column.astype(object).astype("str")
    return column


def _storable_index(index: pd.Index) -> pd.Index:
    return pd.Index(_storable(index.to_series()), name=index.name) if index.nlevels == 1 else index
