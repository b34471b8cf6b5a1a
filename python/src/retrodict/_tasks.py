"""One function for each of the command's tasks."""

import errno
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ._command import RetrodictError, run
from ._inputs import Data, Inputs, is_path
from ._results import Comparison, Deblurred, Location, Reconstruction, Solution

Folder: TypeAlias = str | os.PathLike[str]


@contextmanager
def _inputs() -> Iterator[Inputs]:
    with tempfile.TemporaryDirectory(prefix="retrodict-") as folder:
        try:
            yield Inputs(Path(folder))
        except OSError as error:
            # NumPy reports a short write without a number.
            if error.errno not in (None, errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise RetrodictError(f"cannot write the inputs to {Path(folder).parent}: {error}; set TMPDIR to a folder that has room") from error


def _into_folder(task: str, arguments: Sequence[str], options: dict[str, Any], inputs: Inputs, out: Folder | None) -> tuple[dict[str, Any], Path]:
    folder = inputs.folder / "out" if out is None else Path(out)
    if inputs.axes and options.get("axes") is None:
        options["axes"] = inputs.axes
    result = run(task, arguments, {**options, "out": folder}, inputs.folder)
    problem = folder / "problem.toml"
    if inputs.written and problem.exists() and inputs.folder.name in problem.read_text(encoding="utf-8"):
        problem.unlink()  # it could not be run again
    return result, folder


def _into_image(task: str, argument: str, options: dict[str, Any], inputs: Inputs, report: bool) -> tuple[dict[str, Any], Path]:
    if "out" in options:
        raise TypeError(f"{task}() has no out: save the result's image")
    files = {"out": inputs.folder / "image.npy", "report": inputs.folder / "report.html" if report else None}
    return run(task, [argument], options | files, inputs.folder), inputs.folder


def _problem(inputs: Inputs, matrix: Data, measurements: Data, options: dict[str, Any]) -> list[str]:
    """Returns the arguments of solve and compare, and puts files in place of the options that are in memory."""
    arguments = [inputs.matrix("matrix", matrix, measurements)]
    if measurements is not None:
        arguments.append(inputs.readings(measurements))
    for name in "first_guess", "truth", "regions":
        if options.get(name) is not None:
            options[name] = inputs.field(name, options[name])
    if (members := options.get("ensemble")) is not None:
        options["ensemble"] = [inputs.matrix(f"member{k}", m, measurements) for k, m in enumerate([members] if is_path(members) else members, 1)]
    if isinstance(previous := options.get("previous"), Mapping):
        options["previous"], inputs.written = inputs.folder / "previous.json", True
        options["previous"].write_text(json.dumps(dict(previous)), encoding="utf-8")
    return arguments


def solve(matrix: Data, measurements: Data = None, *, out: Folder | None = None, **options: Any) -> Solution:
    """Estimates x in y = Mx + e: a source term over species, heights, sites and time, or a map of fluxes.

    Args:
        matrix: The source-receptor matrix, with a row for each reading, or a file that holds a whole problem.
            The dimensions of an xarray array become the axes of the unknowns.
        measurements: The readings, as a vector, or as a table with a value column and any of station, lon, lat, start,
            end, sigma, limit, kind, species and unit. Rows without a value are forecast.
        out: A folder in which to keep the report and the other files. It takes force=True to replace any.
        **options: The flags of `retrodict solve`, such as method="lasso", axes={"height": 6, "time": None},
            species=["Cs-137", "I-131"], ratio={"I-131/Cs-137": (3, 10)}, start, step, unit, level, threshold,
            background=True and seed. first_guess, truth and regions take arrays, ensemble a list of matrices,
            and previous an earlier result.
    """
    with _inputs() as inputs:
        arguments = _problem(inputs, matrix, measurements, options)
        return Solution(*_into_folder("solve", arguments, options, inputs, out), inputs.row_shape, inputs.reading_count)


def compare(matrix: Data, measurements: Data = None, *, out: Folder | None = None, **options: Any) -> Comparison:
    """Runs several methods on one problem. It takes what `solve` takes, with a list for method, and sweep and leave_out."""
    with _inputs() as inputs:
        arguments = _problem(inputs, matrix, measurements, options)
        return Comparison(*_into_folder("compare", arguments, options, inputs, out), inputs.row_shape)


def locate(fields: Data, at: Data = None, *, sites: Data = None, out: Folder | None = None, **options: Any) -> Location:
    """Finds where, when and how much was released, from backward runs.

    Args:
        fields: The file or the list of files of the runs, or an array with the readings first. A NumPy array needs
            axes, such as ["time", "lat", "lon"]; an xarray array brings its own, with their coordinates.
        at: The measurements, as for `solve`.
        sites: A table of candidates to rank, with name, lon and lat.
        out: A folder in which to keep the report and the other files.
        **options: The flags of `retrodict locate`, such as background=True, level, unit and seed.
    """
    with _inputs() as inputs:
        are_files = isinstance(fields, list | tuple) and all(map(is_path, fields))
        arguments = [inputs.matrix("fields", field, at) for field in (fields if are_files else [fields])]
        options["at"] = None if at is None else inputs.readings(at)
        options["sites"] = None if sites is None else inputs.table("sites", sites)
        return Location(*_into_folder("locate", arguments, options, inputs, out))


def deblur(image: Data, *, kernel: Data = None, report: bool = True, **options: Any) -> Deblurred:
    """Recovers a sharp picture, and the blur itself unless a kernel is given.

    Args:
        image: A picture's file, or an array of (height, width) or (height, width, channels).
        kernel: The picture of one point of light, centred on its middle tap.
        report: False saves the time that the report takes.
        **options: The flags of `retrodict deblur`, such as kernel_size and method.
    """
    with _inputs() as inputs:
        options["kernel"] = None if kernel is None else inputs.array("kernel", kernel)
        return Deblurred(*_into_image("deblur", inputs.array("picture", image), options, inputs, report))


def tomo(sinogram: Data, *, deviation: bool = False, report: bool = True, **options: Any) -> Reconstruction:
    """Reconstructs slices from a sinogram, which has one row a view, or from a stack of them.

    Args:
        sinogram: A file or an array.
        deviation: Whether to work out each pixel's standard deviation too.
        report: False saves the time that the report takes.
        **options: The flags of `retrodict tomo`, such as axis="auto", fan=(400, 550), size, levels and slices=(0, 10).
            angles_deg, flat and dark take arrays.
    """
    with _inputs() as inputs:
        for name in "angles_deg", "flat", "dark":
            if np.ndim(options.get(name, 0)) > 0:
                options[name] = inputs.array(name, options[name])
        options["deviation"] = inputs.folder / "deviation.npy" if deviation else None
        return Reconstruction(*_into_image("tomo", inputs.array("sinogram", sinogram), options, inputs, report))
