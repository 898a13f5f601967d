"""Checks and converts what callers pass: counts, candidates, and a number for each candidate."""

import math
import operator
import os
import reprlib
import sys
from array import array
from collections.abc import Iterable, KeysView, Mapping, Sequence, Set, Sized
from contextlib import suppress
from itertools import islice
from numbers import Complex, Number, Real
from typing import Any, TypeVar

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT, TooLargeError, check_explicit
from costsearch._core.model import Column, Constant, length

_Word = TypeVar("_Word", bound=str)
_USE_A_RANGE = "only a range, at its default cost, one cost for all or a range of costs, may be longer"
_LONGEST_RANGE = 2**63 - 1
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def show(value: object) -> str:
    """`value` for a message: short, on one line, with control characters escaped."""
    if isinstance(value, int) and value.bit_length() > 1000:  # repr() refuses very long integers
        sign = "-" if value < 0 else ""
        return f"{sign}about 10**{int(math.log10(abs(value)))}"
    return " ".join(_SHORT.repr(value).splitlines())


def counted(count: int, noun: str) -> str:
    """Such as "1 probe" or "1,200 probes"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def read_count(name: str, value: Any, least: int = 1) -> int:
    if type(value) is not int:
        try:
            value = operator.index(None if _is_bool(value) else value)  # type: ignore[arg-type]
        except TypeError:
            raise TypeError(f"{name} must be an integer, not {_typed(value)}") from None
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {show(value)}")
    return int(value)


def read_flag(name: str, value: Any) -> bool:
    if not _is_bool(value):
        raise TypeError(f"{name} must be True or False, not {_typed(value)}")
    return bool(value)


def read_choice(name: str, value: Any, choices: Sequence[_Word]) -> _Word:
    if isinstance(value, str) and value in choices:
        return choices[choices.index(value)]
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, choices))}, not {show(value)}")


def read_number(name: str, value: Any) -> float:
    """An exact `int` for any integer type, and otherwise a `float`. A timedelta is read as seconds."""
    value = _seconds_in(value) if _is_timedelta(value) else _plain(value)
    if _is_bool(value) or not isinstance(value, Number) or _is_complex(value) or _is_time(value):
        raise TypeError(f"{name} must be a number, not {_typed(value)}")
    try:
        number = operator.index(value) if hasattr(value, "__index__") else float(value)  # type: ignore[arg-type]
    except (OverflowError, ValueError):
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"{name} must be finite and not negative, not {show(value)}")
    return number + 0  # a plain int or float, and never -0.0


def read_paths(name: str, given: Any, wanted: str) -> tuple[str, ...]:
    """One path or several, as text. `wanted` says what they should be, in a refusal."""
    listed = [given] if isinstance(given, str | os.PathLike) else given
    try:
        return tuple(map(os.fsdecode, listed))
    except TypeError:
        raise TypeError(f"{name} must be {wanted}, not {show(given)}") from None


def is_one_number(given: Any) -> bool:
    """Whether `given` is for `read_number`, as opposed to a sequence, a mapping or a function."""
    return isinstance(_plain(given), Number) or _is_timedelta(given)


def read_candidates(given: Any) -> Sequence[Any]:
    """A range, or a tuple of distinct labels."""
    given = _plain(given)
    if isinstance(given, Number):
        given = range(1, read_count("candidates", given) + 1)
    candidates: Sequence[Any]
    if isinstance(given, range):
        if length(given) > _LONGEST_RANGE:
            raise TooLargeError(f"candidates: a range holds at most {_LONGEST_RANGE:,}; use a shorter one")
        candidates = given
    else:
        if isinstance(given, Mapping | bytes) or not _is_ordered(given):
            raise TypeError(f"candidates must be an integer or an ordered iterable, not {_typed(given)}")
        if isinstance(given, Sized):
            check_explicit(len(given), "a list of candidates", _USE_A_RANGE)
        labels = _listed("candidates", given, MOST_EXPLICIT + 1)
        check_explicit(len(labels), "a list of candidates", _USE_A_RANGE)
        if not set(map(type, labels)) <= {str, int}:
            labels = list(map(_read_label, labels))
        candidates = tuple(labels)
        _check_distinct(candidates)
    if not candidates:
        raise ValueError("candidates must not be empty")
    return candidates


def read_column(name: str, given: Any, candidates: Sequence[Any], source: Any = None) -> Column:
    """One number for each candidate, in any form that costs take. `source` is the candidates as given."""
    n = length(candidates)
    if is_one_number(given):
        return Constant(read_number(name, given), n)
    if isinstance(given, range) and length(given) == n and min(given[0], given[-1]) >= 0:
        return given
    if not (isinstance(given, Mapping) or callable(given) or _is_ordered(given)):
        raise TypeError(
            f"{name} must be a number, a sequence of numbers, a mapping or a function, not {_typed(given)}"
        )
    check_explicit(n, f"{name} for each candidate", _USE_A_RANGE)
    values: Sequence[Any]
    if isinstance(given, Mapping):
        values = [look_up(name, given, candidate) for candidate in candidates]
    elif callable(given):
        values = list(map(given, candidates))
    else:
        values = _copied(given, n) or _listed(name, given, n + 1)
        if len(values) != n:
            count = len(values) if len(values) < n else "more"
            raise ValueError(f"{name} must have one number for each of the {n:,} candidates, but has {count}")
        if _is_series(given):
            _check_series_index(name, given.index, candidates, source)
    column = _pack(values)
    if column is None:
        checked = [
            read_number(f"{name} of candidate {show(candidate)}", value) if not _is_ready(value) else value
            for candidate, value in zip(candidates, values, strict=True)
        ]
        column = as_floats(name, checked) if float in map(type, checked) else _pack(checked) or tuple(checked)
    return column


def as_floats(name: str, column: Column) -> Column:
    try:
        if isinstance(column, Constant):
            return Constant(float(column.value), length(column))
        check_explicit(length(column), f"{name} for each candidate", _USE_A_RANGE)
        return array("d", column)
    except OverflowError:
        raise ValueError(f"{name} mixes floats with an integer that overflows a float") from None


def _copied(given: Any, n: int) -> Column | None:
    """A buffer of n 64-bit numbers, copied whole. A masked array's buffer would hide its gaps."""
    with suppress(TypeError, ValueError), memoryview(given) as view:
        typecode = {"l": "q", "q": "q", "d": "d"}.get(view.format)
        if typecode and (view.shape, view.itemsize) == ((n,), 8) and not hasattr(given, "mask"):
            return array(typecode, view.tobytes())
    return None


def _pack(values: Sequence[Any]) -> Column | None:
    """The usual case at C speed: None unless the values are all good floats, or all good 64-bit ints."""
    kinds = {type(values[0])} if isinstance(values, array) else set(map(type, values))
    smallest = _kernels.twins.columns.smallest
    with suppress(OverflowError):
        if kinds == {int} and smallest(ints := array("q", values)) >= 0:
            return ints
    if kinds == {float}:
        # As integers, the bits of -0.0 and of negatives are below 0, and those of inf and nan above the rest.
        bits = memoryview(floats := array("d", values)).cast("B").cast("q")
        if smallest(bits) >= 0 and _kernels.twins.columns.largest(bits) < 0x7FF << 52:
            return floats
    return None


def _is_ready(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < math.inf


def _plain(value: Any) -> Any:
    """A NumPy scalar as the built-in value that it equals."""
    return value.item() if getattr(value, "ndim", None) == 0 and _has_plain_items(value) else value


def _has_plain_items(value: Any) -> bool:
    return hasattr(value, "tolist") and not _is_time(value)


def _is_time(value: Any) -> bool:
    """NumPy's dates and durations pass for integers, in units that are easy to misread."""
    return getattr(getattr(value, "dtype", None), "kind", None) in ("m", "M")


def _is_timedelta(value: Any) -> bool:
    if _is_time(value) and value.ndim == 0:
        # NumPy's years and months have no fixed length, and with no unit it is a bare count.
        return value.dtype.kind == "m" and not value.dtype.name.endswith(("64", "Y]", "M]"))
    return isinstance(value, getattr(sys.modules.get("datetime"), "timedelta", ()))


def _seconds_in(duration: Any) -> float:
    """Divides by a second, since pandas' total_seconds() drops nanoseconds."""
    if _is_time(duration):
        second = sys.modules["numpy"].timedelta64(1, "s")
    else:
        second = sys.modules["datetime"].timedelta(seconds=1)
    seconds = float(duration / second)
    return int(seconds) if seconds.is_integer() else seconds


def _is_series(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def _is_bool(value: Any) -> bool:
    return isinstance(_plain(value), bool)


def _is_complex(value: Any) -> bool:
    return isinstance(value, Complex) and not isinstance(value, Real)


def _is_ordered(given: Any) -> bool:
    is_set = isinstance(given, Set) and not isinstance(given, KeysView)
    by_index = isinstance(given, Sized) and hasattr(given, "__getitem__")
    return (by_index or isinstance(given, Iterable)) and not isinstance(given, str) and not is_set


def _typed(value: Any) -> str:
    return f"{type(value).__name__} {show(value)}" if value is not None else "None"


def _listed(name: str, given: Any, most: int) -> list[Any]:
    if getattr(given, "ndim", 1) != 1:
        raise ValueError(f"{name} must be one-dimensional, but has {given.ndim} dimensions")
    if _has_plain_items(given) and len(given) < most:
        try:
            return list(given.tolist())
        except NotImplementedError:  # a memoryview cannot read byte orders or half floats, but struct can
            import struct

            return [value for (value,) in struct.iter_unpack(given.format, given.tobytes())]
    return list(islice(given, most))


def look_up(name: str, mapping: Mapping[Any, Any], candidate: Any) -> Any:
    try:
        return mapping[candidate]
    except KeyError:
        raise ValueError(f"{name} has no entry for candidate {show(candidate)}") from None


def _check_series_index(name: str, index: Any, candidates: Sequence[Any], source: Any) -> None:
    """A Series is matched by position, so its index must not say otherwise."""
    if index.tolist() == list(candidates):
        return
    if _is_series(source) and index.equals(source.index):
        return  # two columns of one DataFrame, however it was sorted or filtered
    if _is_series(source) and set(index) == set(source.index):
        raise ValueError(
            f"{name} and the candidates are Series with the same rows in different orders; "
            "take both from one DataFrame, or pass .to_numpy() to match by position"
        )
    if index.tolist() != list(range(len(index))):
        raise ValueError(
            f"{name} is a Series whose index is neither the candidates in order nor 0..n-1; "
            "pass .to_dict() to match by label, or .to_numpy() to match by position"
        )


def _read_label(label: Any) -> Any:
    label = _plain(label)
    try:
        hash(label)
    except TypeError:
        raise TypeError(f"candidates must be hashable, not {_typed(label)}") from None
    if _is_missing(label):
        raise ValueError(f"candidates must not include {label}")
    return label


def _is_missing(label: Any) -> bool:
    """Whether it is None, or does not equal itself, as NaN and NaT do not."""
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas' NA is neither equal nor unequal
        return True


def _check_distinct(candidates: Sequence[Any]) -> None:
    if len(set(candidates)) < len(candidates):
        seen: dict[Any, int] = {}
        for position, label in enumerate(candidates):
            if seen.setdefault(label, position) != position:
                raise ValueError(
                    f"candidates must be distinct, but {show(label)} is at positions {seen[label]} "
                    f"and {position}"
                )
