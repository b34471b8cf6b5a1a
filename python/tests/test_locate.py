import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import retrodict


def test_the_demo(tmp_path):
    printed = subprocess.check_output([sys.executable, "-m", "retrodict", "demo", "locate", "--out", tmp_path, "--json"])
    demo, found = json.loads(printed), retrodict.locate(tmp_path / "problem.toml")
    assert found.best == demo["best"] and found.probability.sum() == pytest.approx(1) and len(found.sites["name"]) > 1
    assert "<svg" in found.report


def test_a_steady_source_from_xarray():
    rng = np.random.default_rng(1)
    cells = xr.Dataset(coords={"y": np.arange(0.0, 120, 10), "x": np.arange(0.0, 150, 10)})
    east, north = (xr.DataArray(rng.uniform(0, size, 80), dims="sample") for size in (140, 110))
    fields = np.exp(-np.hypot(cells.x - east, cells.y - north) / 25).transpose("y", "sample", "x")
    readings = 5 * fields.sel(x=90, y=40).values * rng.lognormal(0, 0.1, 80)
    found = retrodict.locate(fields, pd.DataFrame({"value": readings}))
    assert np.hypot(found.best["x"] - 90, found.best["y"] - 40) < 10 and found.total["lower"] < 5 < found.total["upper"]
    assert found.to_xarray()["probability"].sel(x=slice(80, 100), y=slice(30, 50)).sum() > 0.9
