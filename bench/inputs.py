"""The benchmark's simulated problems. Each depends on its size alone."""

import datetime
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal, sparse
from skimage import data

Array = NDArray[np.float64]
Table = dict[str, NDArray[np.generic]]

FIRST_HOUR = np.datetime64("2020-04-01T00:00")
HOUR = np.timedelta64(1, "h")


def two_bursts(n: int) -> Array:
    steps = np.arange(n) / n
    return 10 * (abs(steps - 0.25) < 0.1) + 15 * np.maximum(1 - np.square((steps - 0.72) / 0.08), 0)


def release(rows: int, n: int, full: bool = False) -> tuple[Array, Array]:
    """Readings of two bursts, with 20% error and a floor of noise. Each sees a few neighbouring steps and, if the matrix is full, a little of all."""
    rng = np.random.default_rng([rows, n])
    middle, width = rng.uniform(-0.05, 1.05, (rows, 1)), rng.uniform(1, 4, (rows, 1)) / n
    distance = np.square((np.arange(n) / n - middle) / width)
    m = rng.lognormal(0, 1, (rows, 1)) * (1 / (1 + distance) if full else np.maximum(np.exp(-distance) - 1e-6, 0))
    return m, m @ two_bursts(n) * rng.lognormal(0, 0.2, rows) + rng.normal(0, 1, rows)


def network(stations: int, samples: int, n: int) -> tuple[Array, Table]:
    """Stations under hourly puffs whose true wind is a little off the modelled one. Every third station has no readings."""
    rng = np.random.default_rng([stations, samples, n])
    place = np.repeat(rng.uniform(20, 400, stations) * np.exp(1j * rng.normal(0, 0.5, stations)), samples)  # km east and north
    hour = np.tile(np.linspace(0, n + 20, samples).round(), stations)
    age = np.maximum(hour[:, None] - np.arange(n), 0)

    def puffs(turn: float, speed: float) -> Array:
        spread = 10 + 3 * age
        centre = speed * age * np.exp(1j * (turn + 0.5 * np.sin(np.arange(n) / 15)))
        return (age > 0) * 1e3 * np.exp(-np.minimum(np.square(abs(place[:, None] - centre) / spread) / 2, 50)) / spread**2

    value = puffs(0.08, 21) @ two_bursts(n) * rng.lognormal(0, 0.3, len(hour)) + rng.normal(0, 0.05, len(hour))
    station = np.repeat(np.arange(stations), samples)
    value[station % 3 == 2] = np.nan
    start = FIRST_HOUR + hour.astype(int) * HOUR
    return puffs(0, 20), {"station": station, "lon": 15 + place.real / 72, "lat": 50 + place.imag / 111, "start": start, "end": start + HOUR, "value": value}


def flux_map(rows: int, side: int) -> tuple[sparse.csr_array, Table, Array]:
    """Hourly footprints of eight towers in a wind that turns, their readings, and the prior map."""
    towers, winds = 8, 90
    rng = np.random.default_rng([rows, side])
    cells = (np.arange(side) + 1j * np.arange(side)[:, None]).ravel()
    place = side * (rng.uniform(0.2, 0.8, towers) + 1j * rng.uniform(0.2, 0.8, towers))

    def footprint(tower: int, wind: int) -> sparse.csr_array:
        upwind = (cells - place[tower]) * np.exp(-2j * np.pi * wind / winds)
        along = np.maximum(upwind.real, 0)
        return sparse.csr_array([(along > 0) * np.maximum(np.exp(-np.square(upwind.imag / (1 + 0.15 * along))) - 1e-3, 0) / (3 + along)])

    def smooth(length: float) -> Array:
        field = ndimage.gaussian_filter(rng.normal(size=(side, side)), length)
        return field / field.std()

    tower, hour = np.arange(rows) % towers, np.arange(rows) // towers
    wind = np.cumsum(rng.integers(-15, 16, rows))[hour] % winds
    m = sparse.vstack([footprint(t, w) for t in range(towers) for w in range(winds)], format="csr")[tower * winds + wind]
    prior = np.exp(0.8 * smooth(2))
    exact = m @ (prior * np.exp(0.2 + 0.4 * smooth(side / 12) + 0.2 * smooth(side / 50))).ravel()
    value = exact * rng.normal(1, 0.1, rows) + rng.normal(0, 0.03 * exact.mean(), rows)
    return m, {"station": tower, "lon": place.real[tower] / 50, "lat": place.imag[tower] / 50, "time": FIRST_HOUR + hour * HOUR, "value": value}, prior


@dataclass
class BackwardRuns:
    files: list[str]
    readings: Table
    steps: int
    matrix: sparse.csc_array  # a row for each reading; the columns are each cell's steps


def backward_runs(values: int) -> BackwardRuns:
    """Writes forty SRM files on a hemisphere of 0.5°, with 112 steps of 3 hours and about so many values in all. Eight stations sample five days."""
    stations, days, steps, columns, rows, mass = 8, 5, 112, 720, 180, 1e15
    rng = np.random.default_rng(values)
    widest = np.sqrt(3 * values / (stations * days * steps * np.pi))  # radius of the oldest puff, in cells of latitude
    stretch = max(1, widest / 45)  # puffs too large for the hemisphere grow along the wind
    all_steps = steps + 8 * (days - 1)
    files, fields, samples = [], [], []
    for station in range(stations):
        lon, lat = 20 + 6 * station, 45 + widest / stretch / 9 * np.sin(2.4 * station)
        for day in range(days):
            parts = []
            for back in range(steps):
                radius, step = 1.5 + widest * back / steps, steps - 1 + 8 * day - back
                north, east = np.ogrid[-int(radius / stretch) : int(radius / stretch) + 1, -int(radius * stretch) : int(radius * stretch) + 1]
                inside = 1 - (np.square(north * stretch) + np.square(east / stretch)) / radius**2
                j, i = np.nonzero(inside > 0)
                row = north[j, 0] + round(2 * lat + 3 * (np.sin(step / 9) - np.sin((step + back) / 9)))
                column = (east[0, i] + round(2 * (lon + 180) - 1.5 * back)) % columns
                parts.append(np.c_[row, column, np.full(len(j), back), inside[j, i] ** 3 / radius**2][(row >= 0) & (row < rows)])
            row, column, back, value = np.concatenate(parts).T
            start = FIRST_HOUR + 24 * day * HOUR
            period = " ".join(f"{t.astype(datetime.datetime):%Y%m%d %H}" for t in (start, start + 24 * HOUR))
            lines = "%.2f %.2f %d %.4E\n" * len(row) % tuple(np.c_[row / 2, column / 2 - 180, back, value].ravel().tolist())
            files.append(f"ST{station}_{day}.srm")
            Path(files[-1]).write_text(f'{lat:.2f} {lon:.2f} {period} {mass:.2E} {3 * steps} 3 3 0.50 0.50 "ST{station}"\n{lines}')
            at = ((row * columns + column) * all_steps + steps - 1 + 8 * day - back).astype(int)
            fields.append(sparse.coo_array((value / mass, (np.zeros_like(at), at)), shape=(1, rows * columns * all_steps)))
            samples.append((f"ST{station}", lon, lat, start, start + 24 * HOUR))
    matrix = sparse.vstack(fields, format="csc")
    source = (90 * columns + 2 * 180) * all_steps + 70  # at 45° N 0° E, for a day
    value = 1e17 * matrix[:, source : source + 8].sum(1) * rng.lognormal(0, 0.4, len(files))
    limit = value.max() / 100
    readings = {name: np.array(column) for name, column in zip(("station", "lon", "lat", "start", "end"), zip(*samples, strict=True), strict=True)}
    return BackwardRuns(files, readings | {"value": value * (value > limit), "limit": np.full(len(files), limit)}, all_steps, matrix)


def shaken(size: int) -> tuple[NDArray[np.float32], Array]:
    """A blurred picture and its kernel."""
    rng = np.random.default_rng(1)
    track = np.cumsum(np.cumsum(rng.normal(size=(2, 200)), 1), 1)
    kernel = ndimage.gaussian_filter(np.histogram2d(*track, bins=15)[0], 0.6, mode="constant")
    kernel /= kernel.sum()
    sharp = np.pad(data.camera(), (0, 1200), "symmetric")[: size + 14, : size + 14] if size > 128 else data.camera()[100:242, 200:342]
    return (signal.fftconvolve(sharp / 255, kernel, "valid") + rng.normal(0, 0.005, (size, size))).astype(np.float32), kernel


def save_table(path: str, table: Table) -> None:
    np.savetxt(path, np.column_stack([column.astype(str) for column in table.values()]), "%s", ",", header=",".join(table), comments="")
