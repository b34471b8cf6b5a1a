import contextlib
import datetime
import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import io, sparse

import retrodict

HOURS = pd.date_range("2020-04-01", periods=60, freq="h")


def test_default_method(problem):
    m, x, y = problem
    result = retrodict.solve(m, y * np.random.default_rng(2).normal(1, 0.05, 60), unit="TBq")
    assert result.converged and result.estimate == pytest.approx(x, rel=0.3)
    assert result.totals["lower"][0] < x.sum() < result.totals["upper"][0] == result["totals"][0]["upper"]
    assert len(result.draws) >= 1000 and np.quantile(result.draws, 0.05, axis=0) == pytest.approx(result.lower, rel=0.02)
    assert result.modelled == pytest.approx(m @ result.estimate, rel=0.01)
    assert "TBq" in repr(result) and result._repr_html_().startswith("<iframe") and "<svg" in result.report
    assert pickle.loads(pickle.dumps(result)).estimate.tolist() == result.estimate.tolist()


@pytest.mark.parametrize(
    "matrix",
    [np.asfortranarray, np.ndarray.tolist, np.ma.array, sparse.csr_matrix, sparse.coo_array, sparse.lil_array, pd.DataFrame, xr.DataArray]
    + [lambda m: pd.DataFrame(m).add_prefix("step "), lambda m: pd.DataFrame(m, np.arange(60) * 7 + 3).rename_axis("sample").astype("Float64")],
)
def test_matrices(problem, matrix):
    m, x, y = problem
    result = retrodict.solve(matrix(m), y, method="nnls")
    assert result.estimate == pytest.approx(x) and result.lower is None and result.draws is None


@pytest.mark.parametrize(
    "readings",
    [
        lambda y: y,
        lambda y: [None if np.isnan(v) else v for v in y],
        lambda y: np.ma.masked_equal(np.nan_to_num(y, nan=-999), -999),
        pd.Series,
        lambda y: pd.Series(y, HOURS).astype("Float64"),
        lambda y: {"value": y, "station": ["a, b", "Öre"] * 30, "start": HOURS.to_numpy(), "duration": [datetime.timedelta(hours=1)] * 60},
        lambda y: pd.DataFrame({"value": y, "time": HOURS.tz_localize("Asia/Tokyo")}),
        lambda y: np.rec.fromarrays([y, np.full(60, 0.1)], names="value,sigma"),
        lambda y: xr.DataArray(y, {"time": HOURS}, attrs={"units": "Bq/m3"}),
        lambda y: xr.DataArray(y, {"x": ("sample", np.arange(60.0)), "y": ("sample", np.ones(60))}, "sample"),
        lambda y: xr.Dataset({"value": ("sample", y), "lon": ("sample", np.arange(60.0)), "lat": ("sample", np.zeros(60))}),
    ],
)
def test_readings_with_gaps(problem, readings):
    m, x, y = problem
    gaps = y.copy()
    gaps[[3, 59]] = np.nan
    result = retrodict.solve(m, readings(gaps), method="nnls")
    assert result.estimate == pytest.approx(x) and result.modelled == pytest.approx(gaps, nan_ok=True)


def test_tables_keep_times_and_names(problem):
    m, _, y = problem
    readings = pd.DataFrame({"value": y, "station": "007", "start": HOURS.tz_localize("Europe/Vienna")})
    fit = retrodict.solve(m, readings, method="nnls").fit
    assert fit["start"][0] == np.datetime64("2020-03-31T22:00") and fit["station"][0] == "007"
    assert fit.to_pandas()["measured"].to_numpy() == pytest.approx(y)


def test_rows_match_by_index(problem):
    m, x, y = problem
    assert retrodict.solve(pd.DataFrame(m), pd.Series(y).sort_values(), method="nnls").estimate == pytest.approx(x)
    samples = {"sample": np.arange(60)}
    matrix, readings = xr.DataArray(m.T, samples, ["step", "sample"]), xr.DataArray(y, samples)[::-1]
    assert retrodict.solve(matrix, readings, method="nnls").estimate == pytest.approx(x)


def test_dimensions_become_axes(problem):
    m, x, y = problem
    steps = pd.date_range("2020-04-01", periods=4, freq="12h")
    matrix = xr.DataArray(m.reshape(60, 3, 4), {"altitude": [50.0, 300, 900], "step": steps}, ["sample", "altitude", "step"])
    truth = xr.DataArray(x.reshape(3, 4), matrix[0].coords).T
    result = retrodict.solve(matrix.transpose("altitude", "sample", "step"), y, method="nnls", truth=truth)
    assert result.estimate == pytest.approx(x.reshape(3, 4)) and result["score"]["relative_error"] < 1e-6
    assert result.sums["height"]["estimate"] == pytest.approx(x.reshape(3, 4).sum(1))
    assert result.sums["day"]["label"].tolist() == ["2020-04-01", "2020-04-02"]
    assert result.to_xarray()["estimate"].sel(height=300, time=steps[2]) == pytest.approx(x[6])


def test_flux_map(problem):
    m, x, y = problem
    grid = {"latitude": [48.0, 49, 50], "longitude": [14.0, 15, 16, 17]}
    prior = xr.DataArray(x.reshape(3, 4) / 2, grid)
    regions = (prior > 0) * (1 + (prior.latitude > 48.5))
    footprints = xr.DataArray(m.reshape(60, 3, 4), {"time": HOURS, **grid})
    result = retrodict.solve(footprints, xr.DataArray(y, {"time": HOURS}), first_guess=prior[::-1].T, regions=regions[::-1])
    assert result.sums["region"]["estimate"] == pytest.approx([x[:4].sum(), x[4:].sum()], rel=0.05)
    assert result.to_xarray()["draws"].dims == ("draw", "lat", "lon")


def test_options(problem):
    m, _, y = problem
    options = {"species": ["a", "b"], "ratio": {"b/a": (0.1, 10)}, "start": datetime.datetime(2020, 4, 1), "step": np.timedelta64(90, "m")}
    first = retrodict.solve(m, y, level=np.float64(0.5), background=False, ensemble=[m * 1.01], **options)
    assert first["level"] == 0.5 and first.ratios["name"].tolist() == ["b/a"] and first.unknowns["start"][1] == np.datetime64("2020-04-01T01:30")
    assert retrodict.solve(m, 2 * y, previous=first, **options)["changes"]


def test_forecast(problem):
    m, _, y = problem
    readings = {"value": np.where(np.arange(60) < 55, y * np.random.default_rng(2).normal(1, 0.05, 60), np.nan)}
    forecast = retrodict.solve(m, readings, threshold=float(np.median(y[55:]))).forecast
    assert forecast["row"].tolist() == [56, 57, 58, 59, 60] and forecast["estimate"] == pytest.approx(y[55:], rel=0.15)
    assert forecast["exceeds"][y[55:].argmax()] > 0.5 > forecast["exceeds"][y[55:].argmin()]


def test_paths_and_out(problem, tmp_path, monkeypatch):
    m, x, y = problem
    monkeypatch.chdir(tmp_path)
    np.savez("-case.npz", M=m, y=y)
    retrodict.solve(Path("-case.npz"), method="nnls", out="kept")
    assert retrodict.solve("kept/problem.toml").estimate == pytest.approx(x)
    with pytest.raises(retrodict.RetrodictError, match="exists"):
        retrodict.solve(m, y, method="nnls", out="kept")
    retrodict.solve(m, y, method="nnls", out="kept", force=True)
    assert Path("kept/report.html").exists() and not Path("kept/problem.toml").exists()


def test_compare(problem):
    m, x, y = problem
    result = retrodict.compare(m, y, method=["nnls", "ols"], truth=x)
    assert result.table["method"].tolist() == ["nnls", "ols"] and result.estimates["ols"] == pytest.approx(x)


def test_errors_and_warnings(problem):
    m, _, y = problem
    with pytest.raises(retrodict.RetrodictError, match="nowhere.csv"):
        retrodict.solve("nowhere.csv", y)
    with pytest.raises(retrodict.RetrodictError, match=r"^[^/]*59"):
        retrodict.solve(m, y[1:])
    with pytest.raises(retrodict.RetrodictError, match="colour"):
        retrodict.solve(m, y, colour="red")
    with pytest.raises(TypeError, match="real numbers"):
        retrodict.solve(m * 1j, y)
    with pytest.raises(ValueError, match="differ in length"):
        retrodict.solve(m, {"value": y, "station": ["a"]})
    with pytest.warns(retrodict.RetrodictWarning) as caught:
        assert not retrodict.solve(m, y, method="ls-apc", max_iter=2).converged
    assert ("not_converged", __file__) in [(warning.message.code, warning.filename) for warning in caught]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, before[1]))
    try:
        with pytest.raises(retrodict.RetrodictError, match="set TMPDIR"):
            retrodict.solve(np.ones((300, 200)), np.ones(300))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.iterdir())


def test_interrupt_with_only_numpy(tmp_path):
    program = """
import signal, sys, numpy, retrodict
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
assert not {"scipy", "pandas", "xarray"} & set(sys.modules)
m = numpy.random.default_rng(1).random((300, 200))
retrodict.solve(m, m.sum(1), method="ls-apc", tol=0, max_iter=10**9, out="out")
"""
    process = subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE, start_new_session=True
    )
    while process.poll() is None and not list(tmp_path.glob("*/measurements.npy")):
        time.sleep(0.05)
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(timeout=30)
    with pytest.raises(ProcessLookupError):  # the program has ended, and the command too
        os.killpg(process.pid, signal.SIGKILL)
    assert b"KeyboardInterrupt" in process.communicate()[1] and not list(tmp_path.iterdir())


@pytest.mark.skipif(not os.environ.get("RETRODICT_DATA"), reason="RETRODICT_DATA names no folder of public data")
def test_etex():
    folder = Path(os.environ["RETRODICT_DATA"], "etex")
    totals = retrodict.solve(io.loadmat(folder / "etex.mat")["M"], pd.read_csv(folder / "measurements.csv", parse_dates=["start", "end"])).totals
    assert totals["lower"][0] < 339.6 < totals["upper"][0] < 3 * totals["lower"][0]
