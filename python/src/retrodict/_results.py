"""What the functions return. Results hold everything in memory, and depend on no file."""

import html
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._tables import Table, from_records, read_csv, times

Array = NDArray[np.float64]


class Result(Mapping[str, Any]):
    """The command's JSON, as in `result["warnings"]`, and its report, which a notebook shows."""

    json: dict[str, Any]
    report: str
    """The text of report.html."""

    def __init__(self, json: dict[str, Any], folder: Path) -> None:
        report = folder / "report.html"
        self.json, self.report = json, report.read_text(encoding="utf-8") if report.exists() else ""

    def __getitem__(self, key: str) -> Any:
        return self.json[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.json)

    def __len__(self) -> int:
        return len(self.json)

    def __repr__(self) -> str:
        return f"<retrodict.{type(self).__name__}: {self._summary()}>"

    def _summary(self) -> str:
        return ", ".join(vars(self))

    def _repr_html_(self) -> str | None:
        # A frame keeps the styles of the report and of the notebook apart.
        frame = f'<iframe sandbox title="retrodict report" style="width: 100%; height: 48em; border: 0" srcdoc="{html.escape(self.report)}"></iframe>'
        return frame if self.report else None


def _interval(value: Mapping[str, Any]) -> str:
    estimate, lower, upper = (np.nan if value[key] is None else value[key] for key in ("estimate", "lower", "upper"))
    return f"{estimate:.4g}" if np.isnan(lower) else f"{estimate:.4g} ({lower:.4g} to {np.nan_to_num(upper, nan=np.inf):.4g})"


def _dataset(dimensions: list[str], coordinates: Mapping[str, Any], **variables: NDArray[Any] | None) -> Any:
    """Variables with one more axis have the draws first."""
    import xarray  # type: ignore[import-not-found, unused-ignore]

    present = {name: (["draw", *dimensions][-v.ndim :], v) for name, v in variables.items() if v is not None}
    return xarray.Dataset(present, coordinates)


class Solution(Result):
    """The result of `solve`. Arrays of the unknowns are flat, unless the matrix was an array with more than two axes: they then have the shape of its rows."""

    estimate: Array
    lower: Array | None
    upper: Array | None
    """The credible intervals, or None from a method without any. An end that is open is infinite."""
    visibility: Array
    draws: Array | None
    """One draw of the unknowns along the first axis, or None from a method that does not sample."""
    modelled: Array
    """The modelled reading of each row of the measurements, and NaN for one that was not used."""
    converged: bool
    totals: Table
    sums: dict[str, Table]
    """By "day", "height", "site" and "region", where each applies."""
    ratios: Table
    unknowns: Table
    fit: Table
    forecast: Table
    """These three are estimate.csv, fit.csv and forecast.csv."""

    def __init__(self, json: dict[str, Any], folder: Path, shape: tuple[int, ...], readings: int) -> None:
        super().__init__(json, folder)

        def values(key: str, missing: float) -> Array:
            array = np.array(json[key], dtype=float).reshape(shape)
            return np.where(np.isnan(array), missing, array)

        self.converged, self.estimate, self.visibility = json["converged"], values("estimate", np.nan), values("visibility", np.inf)
        self.lower, self.upper = (values("lower", -np.inf), values("upper", np.inf)) if json["lower"] else (None, None)
        draws = folder / "draws.npy"
        self.draws = np.load(draws).reshape(-1, *self.estimate.shape) if draws.exists() else None
        self.totals, self.ratios = from_records(json["totals"]), from_records(json["ratios"])
        self.sums = {name: from_records(sums) for name, sums in (json["sums"] or {}).items()}
        self.unknowns, self.fit, self.forecast = (read_csv(folder / f"{name}.csv") for name in ("estimate", "fit", "forecast"))
        self.modelled = np.full(max(readings, *(table["row"].max(initial=0) for table in (self.fit, self.forecast) if table)), np.nan)
        self.modelled[self.fit["row"] - 1] = self.fit["modelled"]

    def _summary(self) -> str:
        return ", ".join(f"{total['name']} {_interval(total)} {self['unit']}".strip() for total in self["totals"])

    def to_xarray(self) -> Any:
        """Returns a Dataset of the estimate, its interval, its visibility and the draws, over the axes of the unknowns."""
        axes = self["axes"]
        shape = [axis["size"] for axis in axes]
        coordinates = {axis["name"]: axis.get("values") or axis["labels"] for axis in axes if axis.keys() & {"values", "labels"}}
        if self["times"]:
            coordinates["time"] = times(self["times"])
        arrays = {name: getattr(self, name) for name in ("estimate", "lower", "upper", "visibility")}
        shaped = {name: array.reshape(shape) for name, array in arrays.items() if array is not None}
        draws = None if self.draws is None else self.draws.reshape(-1, *shape)
        return _dataset([axis["name"] for axis in axes], coordinates, **shaped, draws=draws)


class Location(Result):
    """The result of `locate`."""

    probability: Array
    """That of each cell, with one row for each latitude or y."""
    coordinates: dict[str, Array]
    """The cells' centres: "lat" and "lon", or "y" and "x"."""
    best: dict[str, float]
    region: dict[str, Any]
    total: dict[str, float]
    sites: Table

    def __init__(self, json: dict[str, Any], folder: Path) -> None:
        super().__init__(json, folder)
        self.probability = np.array(json["probability"], dtype=float)
        self.coordinates = {name: np.array(json[name], dtype=float) for name in ("lat", "lon", "y", "x") if json.get(name)}
        self.best, self.region, self.total, self.sites = json["best"], json["region"], json["total"], from_records(json.get("sites"))

    def _summary(self) -> str:
        return ", ".join([*(f"{name} {self.best[name]:.5g}" for name in self.coordinates), f"total {_interval(self.total)}"])

    def to_xarray(self) -> Any:
        """Returns a Dataset of the probability over the map."""
        return _dataset(list(self.coordinates), self.coordinates, probability=self.probability)


class Comparison(Result):
    """The result of `compare`."""

    table: Table
    """comparison.csv, with a row for each method."""
    estimates: dict[str, Array]
    """Each method's estimate, shaped as that of `solve`. One that could not take the problem has none."""

    def __init__(self, json: dict[str, Any], folder: Path, shape: tuple[int, ...]) -> None:
        super().__init__(json, folder)
        self.table = read_csv(folder / "comparison.csv")
        self.estimates = {entry["method"]: np.array(entry["estimate"], dtype=float).reshape(shape) for entry in json["methods"] if entry["estimate"]}

    def _summary(self) -> str:
        return ", ".join(self.estimates)


class Deblurred(Result):
    """The result of `deblur`."""

    image: NDArray[np.float32]
    """It has the input's shape and intensity scale, and is not clipped."""
    kernel: Array

    def __init__(self, json: dict[str, Any], folder: Path) -> None:
        super().__init__(json, folder)
        kernel = json["kernel"]
        self.image, self.kernel = np.load(folder / "image.npy"), np.array(kernel["taps"], dtype=float).reshape(kernel["height"], kernel["width"])


class Reconstruction(Result):
    """The result of `tomo`."""

    image: NDArray[np.float32]
    """The slice, or a stack of them."""
    deviation: NDArray[np.float32] | None
    """Each pixel's standard deviation, if it was asked for."""

    def __init__(self, json: dict[str, Any], folder: Path) -> None:
        super().__init__(json, folder)
        deviation = folder / "deviation.npy"
        self.image, self.deviation = np.load(folder / "image.npy"), np.load(deviation) if deviation.exists() else None
