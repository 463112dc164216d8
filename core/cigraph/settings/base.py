"""What all settings share. A field is declared once, and becomes a Python keyword and a command-line option."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, Self, TypeVar, Union, get_args, get_origin

from cigraph.errors import DataError, check_names

Names = tuple[str, ...]  # a repeatable option; Python callers may pass any list
Pairs = tuple[tuple[str, str], ...]  # a repeatable option with two values; Python callers may pass a dict


def option(
    default: Any,
    help: str,
    *,
    flag: str | None = None,
    metavar: str | None = None,
    least: float = -math.inf,
    most: float = math.inf,
) -> Any:
    """Declare a setting. `flag` replaces the option name that the field's name would give."""
    metadata = {"help": help, "flag": flag, "metavar": metavar, "least": least, "most": most}
    return field(default=default, metadata=metadata)


def flag_of(setting: Field[Any]) -> str:
    """The command-line option for a field. A switch that is on by default is turned off by `--no-…`."""
    prefix = "--no-" if setting.default is True else "--"
    return setting.metadata["flag"] or prefix + setting.name.replace("_", "-")


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union type, or the type alone."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Fields may be bool, int, float, str, a Literal, None, unions of those, `Names` or `Pairs`.

    Values are checked and put in one canonical form, so equal choices give equal, hashable, JSON-ready objects.
    """

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Build from a user's keywords; a misspelt one is a `DataError`."""
        return Options(options, cls)[cls]

    @classmethod
    def names(cls) -> list[str]:
        return [setting.name for setting in fields(cls)]

    def changed(self) -> dict[str, Any]:
        """The keywords that rebuild this object: the fields that differ from their defaults."""
        return {s.name: getattr(self, s.name) for s in fields(self) if getattr(self, s.name) != s.default}


Kind = TypeVar("Kind", bound=Settings)


class Options:
    """A user's keywords, shared out among the settings classes that a function takes."""

    def __init__(self, keywords: Mapping[str, Any], *kinds: type[Settings]) -> None:
        known = dict.fromkeys(name for kind in kinds for name in kind.names())
        check_names("option", keywords, known)
        self.keywords = dict(keywords)
        self._settings: dict[type[Settings], Any] = {kind: kind(**self.given(kind)) for kind in kinds}

    def __getitem__(self, kind: type[Kind]) -> Kind:
        return self._settings[kind]

    def given(self, *kinds: type[Settings]) -> dict[str, Any]:
        """The keywords that belong to these classes."""
        return {name: value for name, value in self.keywords.items() if any(name in kind.names() for kind in kinds)}


def _checked(setting: Field[Any], value: Any) -> Any:
    least, most = setting.metadata["least"], setting.metadata["most"]
    if type(value).__module__ == "numpy":
        value = value.tolist()
    for kind in alternatives(setting.type):
        try:
            converted = _convert(kind, value)
        except (TypeError, ValueError):
            continue
        if kind not in (int, float) or (math.isfinite(converted) and least <= converted <= most):
            return converted
    raise DataError(f"The option {setting.name} cannot be {value!r}. Give {accepted_by(setting)}.")


def accepted_by(setting: Field[Any]) -> str:
    """The values that a field takes, in words."""
    least, most = setting.metadata["least"], setting.metadata["most"]
    return " or ".join(_describe(kind, least, most) for kind in alternatives(setting.type) if kind is not NoneType)


def _convert(kind: Any, value: Any) -> Any:
    if kind == Names:
        return (value,) if isinstance(value, str) else tuple(map(str, () if value is None else value))
    if kind == Pairs:
        return () if value is None else tuple(map(_pair, value.items() if isinstance(value, dict) else value))
    if get_origin(kind) is Literal and isinstance(value, str) and value.lower() in get_args(kind):
        return value.lower()
    if kind in (int, float) and isinstance(value, (str, Integral if kind is int else Real)) and value is not True:
        return kind(value)
    if kind is str and value is not None and (isinstance(value, str | PathLike) or not isinstance(value, Iterable)):
        return str(value)
    if kind in (bool, NoneType) and isinstance(value, kind):
        return value
    raise TypeError


def _pair(item: Any) -> tuple[str, str]:
    if isinstance(item, str):  # "NO" would unpack to two letters
        raise TypeError
    first, second = item
    return str(first), str(second)


def _describe(kind: Any, least: float, most: float) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(map(repr, get_args(kind)))
    if kind in (int, float):
        limits = (f" from {least:g}" if least > -math.inf else "") + (f" up to {most:g}" if most < math.inf else "")
        return ("a whole number" if kind is int else "a number") + limits
    words = {bool: "True or False", str: "text", Names: "a list of names", Pairs: "a list of pairs, as [('a', 'b')]"}
    return words[kind]
