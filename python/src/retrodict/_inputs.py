"""Writes what is in memory to files that the command reads.

SciPy, pandas and xarray are never imported: an object of theirs can only exist if the caller has done so.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._tables import spell, write_csv

Data: TypeAlias = Any
"""A path, an array, a SciPy sparse matrix, a pandas or xarray object, or a dictionary of columns."""

AXES = {name: name for name in ("species", "site", "height", "time", "lat", "lon", "y", "x")} | {
    "latitude": "lat",
    "longitude": "lon",
    "altitude": "height",
    "level": "height",
    "lev": "height",
    "z": "height",
    "nuclide": "species",
}
NUMBERED_LABELS = {"station", "site", "lon", "lat", "longitude", "latitude", "height", "time", "start", "end"}


def is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def _is(data: Data, module: str, name: str) -> bool:
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _numbers(data: Data, role: str) -> NDArray[Any]:
    """Masked and missing entries become NaN."""
    if _is(data, "pandas", "DataFrame") or _is(data, "pandas", "Series"):
        data = data.to_numpy(dtype=float, na_value=np.nan)
    if np.ma.is_masked(data):
        data = data.astype(float).filled(np.nan)
    array = np.asarray(data)
    if array.dtype.kind not in "biuf":
        try:
            if array.dtype.kind == "O":
                return array.astype(float)
        except (TypeError, ValueError):
            pass
        raise TypeError(f"{role} must be a path or an array of real numbers, and this {type(data).__name__} holds {array.dtype}")
    return array


def _axis_name(array: Data, dimension: object) -> str:
    """Returns the command's name for a dimension of an xarray array, or else its own."""
    return "time" if array[dimension].dtype.kind == "M" else AXES.get(str(dimension).lower(), str(dimension))


def _coordinates(array: Data, dimensions: Iterable[object]) -> dict[str, Any]:
    found = {_axis_name(array, d): array[d].values for d in dimensions if d in array.coords}
    return {name: np.array([spell(v) for v in values]) if values.dtype.kind in "OT" else values for name, values in found.items() if name in AXES}


def _labelled_index(table: Data) -> list[tuple[object, Any]]:
    """Returns the levels of a pandas index that describe the rows, as columns. Other numbers would pass for data."""
    levels = [table.index.get_level_values(k) for k in range(table.index.nlevels)]
    named = [(level.name or "time", level) for level in levels if level.name is not None or level.dtype.kind == "M"]
    described = [(name, level) for name, level in named if level.dtype.kind not in "iuf" or str(name).lower() in NUMBERED_LABELS]
    return [(name, level) for name, level in described if name not in getattr(table, "columns", ())]


def _columns(data: Data) -> list[tuple[object, Any]] | None:
    """Returns the columns of a table, or None for what is a bare array."""
    if _is(data, "pandas", "DataFrame"):
        if _labelled_index(data) or not all(isinstance(name, int | np.integer) for name in data.columns):
            return [*_labelled_index(data), *((" ".join(map(spell, name)) if isinstance(name, tuple) else name, column) for name, column in data.items())]
    elif _is(data, "pandas", "Series"):
        return [*_labelled_index(data), ("value", data)]
    elif _is(data, "xarray", "Dataset"):
        if len(data.sizes) != 1:
            raise TypeError(f"a Dataset serves as a table if it has one dimension, and this has {len(data.sizes)}: pass one of its variables")
        return [(name, variable.values) for name, variable in data.variables.items() if variable.ndim == 1]
    elif isinstance(data, Mapping):
        return list(data.items())
    elif isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    return None


def _readings_dimension(matrix: Data, readings: Data) -> object:
    """It is the one that the readings have too, or the only one that is no axis of the unknowns, or else the first."""
    shared = [d for d in getattr(readings, "dims", ()) if d in matrix.dims]
    others = [d for d in matrix.dims if _axis_name(matrix, d) not in AXES]
    return next(found for found in (shared, others, matrix.dims[:1]) if len(found) == 1)[0]


def _row_order(index: Data, readings: Data) -> NDArray[np.intp] | slice:
    """Puts a matrix's rows in the order of the readings, where both have the same pandas or xarray labels in different orders."""
    theirs = readings.index if _is(readings, "pandas", "DataFrame") or _is(readings, "pandas", "Series") else None
    if _is(readings, "xarray", "DataArray") or _is(readings, "xarray", "Dataset"):
        theirs = readings.indexes.get(next(iter(readings.dims), None))
    if index is None or theirs is None or index.equals(theirs) or not (index.is_unique and theirs.is_unique) or index.nlevels != theirs.nlevels:
        return slice(None)
    order: NDArray[np.intp] = index.get_indexer(theirs)
    return order if (order >= 0).all() else slice(None)


class Inputs:
    """The inputs of one call, in a folder of their own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written = False
        self.axes: list[str] = []  # of the unknowns, as the matrix named them
        self.row_shape: tuple[int, ...] = (-1,)
        self.reading_count = 0  # where it is known
        self._reading_labels: list[tuple[object, Any]] = []

    def _path(self, role: str, suffix: str) -> Path:
        self.written = True
        return self.folder / f"{role}.{suffix}"

    def array(self, role: str, data: Data) -> str:
        """Returns the command's argument for an array that has no labels."""
        if is_path(data):
            return spell(data)
        if hasattr(data, "tocsr"):
            rows, path = data.tocsr(), self._path(role, "npz")
            np.savez(path, format=b"csr", shape=rows.shape, data=rows.data, indices=rows.indices, indptr=rows.indptr)
        else:
            np.save(path := self._path(role, "npy"), _numbers(data, role))
        return str(path)

    def table(self, role: str, data: Data) -> str:
        """Is `array`, but keeps the labels of a table."""
        columns = _columns(data)
        if columns is None:
            return self.array(role, data)
        write_csv(path := self._path(role, "csv"), columns)
        return str(path)

    def _with_coordinates(self, role: str, array: Data, dimensions: Iterable[object]) -> Path:
        members: dict[str, Any] = _coordinates(array, dimensions) | {role: _numbers(array.values, role)}
        np.savez(path := self._path(role, "npz"), **members)
        return path

    def matrix(self, role: str, data: Data, readings: Data) -> str:
        """Writes an array that has a row for each reading, and notes the axes of the rest."""
        if _is(data, "xarray", "DataArray") and data.ndim > 1:
            first = _readings_dimension(data, readings)
            data = data.transpose(first, ...)
            data = data.isel({first: _row_order(data.indexes.get(first), readings)})
            names = [_axis_name(data, d) for d in data.dims[1:]]
            if self.axes and sorted(names) == sorted(self.axes):  # a member of an ensemble
                data = data.transpose(first, *(data.dims[1 + names.index(name)] for name in self.axes))
            elif len(names) > 1 or names[0] in AXES:
                self.axes = names
            self.row_shape, self._reading_labels = data.shape[1:], [(name, c.values) for name, c in data.coords.items() if c.dims == (first,)]
            return f"{self._with_coordinates(role, data, data.dims[1:])}:{role}"
        if _is(data, "pandas", "DataFrame"):
            data = data.iloc[_row_order(data.index, readings)]
        elif not is_path(data) and not isinstance(data, Mapping) and np.ndim(data) > 2:
            self.row_shape = np.shape(data)[1:]
        return self.table(role, data)

    def readings(self, data: Data) -> str:
        """Comes after `matrix`, whose coordinates along the readings describe those that are bare values."""
        if is_path(data):
            return spell(data)
        columns = _columns(data)
        if columns is None and np.ndim(data) == 1:
            labels, header = dict(self._reading_labels), "value"
            if _is(data, "xarray", "DataArray"):
                labels |= {name: c.values for name, c in data.coords.items() if c.ndim == 1}
                header, data = f"value ({data.attrs['units']})" if "units" in data.attrs else header, data.values
            self.reading_count = len(data)
            if labels or header != "value" or np.asarray(data).dtype.kind in "OSU":  # text may hold limits, as "<0.3"
                columns = [*labels.items(), (header, data)]
        if columns is None:
            return self.array("measurements", data)
        write_csv(path := self._path("measurements", "csv"), columns)
        self.reading_count = len(columns[0][1]) if columns else 0
        return str(path)

    def field(self, role: str, data: Data) -> str:
        """Writes values of the unknowns, such as a first guess."""
        if not _is(data, "xarray", "DataArray"):
            return self.table(role, data)
        rank = {name: k for k, name in enumerate(self.axes)}
        data = data.transpose(*sorted(data.dims, key=lambda d: rank.get(_axis_name(data, d), len(rank))))
        return f"{self._with_coordinates(role, data, data.dims)}:{role}"
