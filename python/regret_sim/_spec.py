"""From a dict, a path or TOML text to the native spec."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import polars as pl

from . import _native
from ._errors import InputError
from ._policy import class_of, is_vector, maker, reads_context

Spec = Mapping[str, Any] | str | os.PathLike[str]
Policies = Mapping[str, Callable[..., Any]]

MOST_NESTING = 32


def native(spec: Spec, policies: Policies | None = None, **overrides: float | None) -> _native.Spec:
    if isinstance(spec, Mapping):
        built = _from_keys(spec)
    elif isinstance(spec, str) and ("\n" in spec or ("=" in spec and not spec.endswith(".toml"))):
        built = _native.Spec.parse(spec)
    elif isinstance(spec, str | os.PathLike):
        built = _native.Spec.read(spec)
    else:
        raise InputError(f"a spec is a dict, a path or TOML text, not {type(spec).__name__}")
    for name, policy in (policies or {}).items():
        _add_strategy(built, {"name": name, "policy": policy})
    built.set_overrides(*(whole(key, overrides.get(key)) for key in ("seed", "trials", "horizon")))
    return built


def whole(name: str, number: Any) -> int | None:
    """Takes 1e4 as a spec does."""
    if number is None or (
        isinstance(number, numbers.Real) and 0 <= float(number) <= 2**64 and number % 1 == 0
    ):
        return None if number is None else min(int(number), 2**64 - 1)  # type: ignore[call-overload]
    raise InputError(f"`{name}` must be a whole number that is not negative, not {number!r}")


def options(**keys: Any) -> str:
    """The options of a table or a figure as JSON, with the selection's among them."""
    selection = {key: keys.pop(key, None) for key in ("environments", "strategies", "over")}
    selection = {key: [names] if isinstance(names, str) else names for key, names in selection.items()}
    selection["reduce"] = keys.pop("reduce", None)
    try:
        return json.dumps(_plain(keys | {"selection": selection}, "options"), allow_nan=False)
    except ValueError as error:
        raise InputError(str(error)) from None


def _from_keys(keys: Mapping[str, Any]) -> _native.Spec:
    built = _native.Spec()
    for key, value in keys.items():
        add = {"environment": _add_environment, "strategy": _add_strategy}.get(str(key).lower())
        entries = value if isinstance(value, list | tuple) else [value]
        if add and all(isinstance(entry, Mapping) for entry in entries):
            for entry in entries:
                add(built, dict(entry))
        elif add:
            example = (
                '{"kind": "thompson"} or {"policy": Mine}' if add is _add_strategy else '{"arms": [0.3, 0.5]}'
            )
            raise InputError(f"`{key}` must be a dict, or a list of dicts, such as {example}")
        elif value is not None:
            built.set(str(key), _plain(value, str(key)))
    return built


def _add_environment(built: _native.Spec, keys: dict[str, Any]) -> None:
    data = keys.pop("data", None)
    if data is not None and keys.get("path") is not None:
        raise InputError("`data` and `path` exclude each other: keep one")
    built.add_environment(_plain(keys, "environment"), None if data is None else _columns(data))


def _add_strategy(built: _native.Spec, keys: dict[str, Any]) -> None:
    policy = keys.pop("policy", None)
    if policy is None:
        return built.add_strategy(_plain(keys, "strategy"))
    if not callable(policy) or keys.get("kind", "custom") != "custom":
        raise InputError(
            "`policy` must be a class, and not an object of it, and it takes the place of `kind`"
        )
    name = keys.pop("name", None) or getattr(class_of(policy), "__name__", "policy")
    if is_vector(policy):
        keys.setdefault("block", class_of(policy).block)
    if reads_context(policy):
        keys["context"] = True
    built.add_policy(str(name), _plain(keys, "strategy"), maker(policy), is_vector(policy))


def _plain(value: Any, key: str, depth: int = 0) -> Any:
    """Only dicts, lists, text, flags and numbers. A key whose value is None is left out."""
    if depth > MOST_NESTING:
        raise InputError(f"`{key}` is nested more than {MOST_NESTING} deep")
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {
            str(name): _plain(item, str(name), depth + 1) for name, item in value.items() if item is not None
        }
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, pl.Series | Sequence) and not isinstance(value, bytes):
        return [_plain(item, key, depth + 1) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), key, depth + 1)
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        return float(value)  # type: ignore[arg-type]
    raise InputError(f"`{key}` cannot be {type(value).__name__}: a spec has numbers, text, lists and dicts")


def _columns(data: Any) -> list[tuple[str, bytes | list[str]]]:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        columns = data.get_columns()
    elif hasattr(data, "iloc") and data.ndim == 2:
        columns = [_from_pandas(str(name), data.iloc[:, place]) for place, name in enumerate(data.columns)]
    else:
        raise InputError(f"`data` must be a polars or pandas frame, not {type(data).__name__}")
    return [(column.name, _cells(column)) for column in columns if _is_flat(column)]


def _from_pandas(name: str, column: Any) -> pl.Series:
    """polars' own conversion would need pyarrow."""
    values = column.to_numpy()
    if values.dtype.kind in "biuf":
        return pl.Series(name, values)
    return pl.Series(name, column.astype(str).to_numpy(object, na_value="").tolist(), pl.String).set(
        pl.Series(column.isna().to_numpy()), ""
    )


def _is_flat(column: pl.Series) -> bool:
    return not (column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary))


def _cells(column: pl.Series) -> bytes | list[str]:
    # A float cannot tell large whole numbers apart, and those may be labels.
    if column.dtype.is_numeric() and not (
        column.dtype.is_integer() and (column.cast(pl.Float64).abs() >= 2**53).any()
    ):
        return column.cast(pl.Float64).to_numpy().tobytes()
    text = column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)
    return text.fill_null("").to_list()
