"""Tables, to and from the command's CSV and JSON."""

import csv
import datetime
import html
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TIMES = {"start", "end"}
TEXTS = {"station", "species", "site", "kind", "unit", "status", "label", "name", "method"}


class Table(dict[str, NDArray[Any]]):
    """Columns by name, each an array. `pandas.DataFrame(table)` takes it as it is."""

    def to_pandas(self) -> Any:
        """Returns the table as a DataFrame."""
        import pandas  # type: ignore[import-untyped, import-not-found, unused-ignore]

        return pandas.DataFrame(dict(self))

    def _repr_html_(self) -> str:
        shown = 20
        rows = [list(self), *zip(*(column[:shown] for column in self.values()), strict=True)]
        cells = ("".join(f"<td>{html.escape(f'{v:.4g}' if isinstance(v, float) else str(v))}</td>" for v in row) for row in rows)
        count = max(map(len, self.values()), default=0)
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table><p>{count} rows</p>"


def spell(value: Any) -> str:
    """Returns a value as the command reads it, or "" for a missing one. Times without a zone are UTC."""
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if value is None or value is np.ma.masked or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, np.datetime64):
        value = value.astype("M8[us]").item()
    elif isinstance(value, np.timedelta64):
        value = value.astype("m8[us]").item()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return np.format_float_positional(value.total_seconds(), trim="-") + "s"
    return str(value)


def write_csv(path: Path, columns: Sequence[tuple[object, Iterable[object]]]) -> None:
    cells = [[spell(name), *map(spell, column)] for name, column in columns]
    if len({len(column) for column in cells}) > 1:
        raise ValueError(f"the columns of {path.stem} differ in length: " + ", ".join(f"{column[0]} has {len(column) - 1}" for column in cells))
    with path.open("w", encoding="utf-8", newline="") as file:
        # An empty row would be skipped, and move those below it.
        csv.writer(file).writerows(row if any(row) else ["NaN"] * len(row) for row in zip(*cells, strict=True))


def read_csv(path: Path) -> Table:
    """Returns an empty table if there is no such file."""
    if not path.exists():
        return Table()
    with path.open(encoding="utf-8-sig", newline="") as file:
        return Table({name: _column(name, [cell or None for cell in cells]) for name, *cells in zip(*csv.reader(file), strict=True)})


def from_records(records: Iterable[Mapping[str, Any]] | None) -> Table:
    """Takes a list of JSON objects. An interval within one gives columns such as `total_lower`. Lists are left out."""
    flat = [_flatten(record) for record in records or []]
    names = dict.fromkeys(name for record in flat for name, value in record.items() if value is not None or name in ("lower", "upper"))
    return Table({name: _column(name, [record.get(name) for record in flat]) for name in names})


def _flatten(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{name}_")
        elif not isinstance(value, list):
            flat[prefix + name] = value
    return flat


def _column(name: str, cells: list[Any]) -> NDArray[Any]:
    if name not in TEXTS:
        if all(isinstance(cell, bool) or cell in ("true", "false") for cell in cells):
            return np.array([cell in (True, "true") for cell in cells], dtype=bool)
        if name.rpartition("_")[2] in TIMES and all(cell is None or str(cell).endswith("Z") for cell in cells):
            return times(cells)
        try:
            numbers = np.array(cells, dtype=float)
        except ValueError:
            pass
        else:
            return numbers.astype(int) if name.rpartition("_")[2] in ("row", "step") and None not in cells else numbers
    return np.array([cell or "" for cell in cells], dtype=str)


def times(stamps: Iterable[str | None]) -> NDArray[np.datetime64]:
    """Takes the command's times, which are UTC."""
    return np.array([stamp.removesuffix("Z") if stamp else "NaT" for stamp in stamps], dtype="M8[ms]")
