"""What Python callers pass for a column: lists, arrays, masked arrays, and pandas' labelled Series."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import narwhals

from ..errors import field_error, listed, quoted
from ..numerics.arrays import Array


def is_absent(value: Any) -> bool:
    """None, NaN, NaT and pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:
        # pandas' NA is neither true nor false.
        return True
    except ValueError:
        return False


def is_frame(value: object) -> bool:
    """Without importing anything that could tell."""
    return not callable(getattr(type(value), "columns", len))


def as_columns(columns: Any, field: str) -> dict[Any, Any]:
    """From a mapping or a data frame."""
    if is_frame(columns) and not hasattr(columns, "items"):
        return {
            series.name: series.to_native()
            for series in narwhals.from_native(columns, eager_only=True).iter_columns()
        }
    if columns is not None and not (hasattr(columns, "items") and getattr(columns, "ndim", 2) == 2):
        raise field_error(
            field, f"must map names to columns, or be a data frame, not {type(columns).__name__}"
        )
    found = {} if columns is None else dict(columns.items())
    return {name: as_sized(values, f"{field}, {name}") for name, values in found.items()}


def as_sized(values: Any, field: str) -> Any:
    """A column that may hold text."""
    if isinstance(values, Iterator):
        return list(values)
    if not isinstance(values, Sized) or isinstance(values, Mapping | Set) or getattr(values, "ndim", 1) != 1:
        raise field_error(field, f"must be a flat list, not {type(values).__name__}")
    return values


def categories_of(values: Any) -> list[str] | None:
    """The levels in order, of pandas' Categorical or polars' Enum."""
    levels = getattr(getattr(values, "dtype", None), "categories", None)
    return None if levels is None or not hasattr(levels, "to_list") else list(map(str, levels.to_list()))


def vector(values: ArrayLike, field: str, length: int | None = None) -> Array:
    """A list of floats, copied, with NaN for what is absent. Given a length, a lone number is repeated."""
    try:
        array = np.asarray(values)
        if array.dtype == object:
            present = [np.nan if is_absent(item) else item for item in array.flat]
            array = np.array([_real(np.asarray(item)) for item in present]).reshape(array.shape)
        array = _real(array)
    except (TypeError, ValueError, OverflowError) as error:
        raise field_error(field, f"must be numbers ({error})") from None
    # np.asarray brings a masked array's hidden values back.
    if isinstance(mask := getattr(values, "mask", None), np.ndarray):
        array[mask] = np.nan
    if array.ndim == 0:
        return np.full(1 if length is None else length, array)
    if array.ndim > 1:
        raise field_error(field, f"must be a flat list, not of shape {array.shape}")
    if length is not None and array.size != length:
        raise field_error(field, f"the list has length {array.size}, but {length} values are needed")
    return array


def _real(array: Array) -> Array:
    # NumPy would count ticks of some hidden unit, or drop the imaginary part.
    if array.dtype.kind in "mMc":
        raise TypeError("dates, durations and complex numbers must be converted first")
    return array.astype(float)


def _is_labelled(values: object) -> bool:
    return hasattr(values, "reindex") and getattr(values, "ndim", None) == 1


def in_one_order(
    columns: Mapping[str, Any], order: Sequence[str] | None = None
) -> tuple[dict[str, Any], list[str] | None]:
    """Pair Series by label, in `order` or else that of the first, and give any labels that name the rows."""
    paired = dict(columns)
    labelled = {name: values for name, values in columns.items() if _is_labelled(values)}
    if not labelled:
        return paired, None
    (first, leader), *_ = labelled.items()
    labels = _labels(leader)
    # pandas numbers rows from 0 when nobody has named them.
    numbered = leader.index.name is None and labels == list(map(str, range(len(labels))))
    if order is not None and not numbered:
        first, labels = "the table", list(order)
    for name, values in labelled.items():
        if (own := _labels(values)) != labels:
            position = {label: row for row, label in enumerate(own)}
            if len(position) != len(own) or sorted(own) != sorted(labels):
                odd = listed([quoted(label) for label in sorted(set(own) ^ set(labels))], 4) or "repeats"
                raise field_error(name, f"its labels cannot be paired with those of {first} ({odd})")
            paired[name] = values.iloc[[position[label] for label in labels]]
    return paired, None if numbered or len(set(labels)) < len(labels) else labels


def _labels(series: Any) -> list[str]:
    return list(map(str, series.index))


def as_list(names: object) -> list[Any]:
    """One name, several, or none."""
    if names is None:
        return []
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
