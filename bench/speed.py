"""Times the library and the command beside the fastest peer. bench/run starts it, in a folder that holds both programs."""

import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import astra
import numpy as np
from scipy import fft, linalg, ndimage, optimize, signal
from skimage import data, restoration, transform
from sklearn import linear_model
from threadpoolctl import threadpool_limits

import peers
from peers import Array

Work = Callable[[], object]


@dataclass
class Race:
    name: str
    size: str
    library: list[str]  # arguments of bench/library
    command: list[str] | None  # arguments of retrodict
    peers: dict[str, Work]


def best_time(work: Work) -> float:
    """The best of as many runs as fit in a third of a second, and of at least two unless one takes over a second."""
    times: list[float] = []
    while sum(times) < 0.3 or (len(times) < 2 and times[0] < 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def release(rows: int, n: int) -> tuple[Array, Array]:
    """Readings that each see a few neighbouring steps of two bursts, with 20% error and a floor of noise."""
    rng = np.random.default_rng([rows, n])
    steps = np.arange(n) / n
    middle, width = rng.uniform(-0.05, 1.05, (rows, 1)), rng.uniform(1, 4, (rows, 1)) / n
    m = rng.lognormal(0, 1, (rows, 1)) * np.maximum(np.exp(-np.square((steps - middle) / width)) - 1e-6, 0)
    x = 10 * (abs(steps - 0.25) < 0.1) + 15 * np.maximum(1 - np.square((steps - 0.72) / 0.08), 0)
    return m, m @ x * rng.lognormal(0, 0.2, rows) + rng.normal(0, 1, rows)


def solves() -> Iterator[Race]:
    signed, ratio = ["--allow-negative"], ["--species", "a,b", "--ratio", "b/a=0.5:2"]
    fixed = ["--as-published", "--max-iter", "500", "--tol", "0"]
    for rows, n in (300, 12), (3000, 120), (10000, 360):
        m, y = release(rows, n)
        np.save("m", m)
        np.save("y", y)

        def fit(model: type, **options: object) -> dict[str, Work]:
            return {model.__name__: lambda: model(fit_intercept=False, **options).fit(m, y)}

        for name, flags, rivals in (
            ("auto", [], {"tuned Tikhonov, SciPy": lambda: peers.tuned_tikhonov(m, y)}),
            ("ls-apc", fixed, {"SciPy loop": lambda: peers.linked_loop(m, y, 500, None)}),
            ("ls-apci", fixed + ratio, {"SciPy loop": lambda: peers.linked_loop(m, y, 500, (0.5, 2))}),
            ("ard", signed, fit(linear_model.ARDRegression)),
            ("ridge", signed, fit(linear_model.BayesianRidge)),
            ("tikhonov", signed, fit(linear_model.RidgeCV, alphas=np.logspace(-6, 6, 40))),
            ("tikhonov with ratios", ["--alpha", "1", *ratio], {"CVXPY": lambda: peers.tikhonov_within(m, y, (0.5, 2))}),
            ("lasso", [], fit(linear_model.LassoCV, positive=True)),
            ("lp", ["--p", "1.5", "--alpha", "1"], {"L-BFGS-B": lambda: peers.lp(m, y, 1.5)}),
            ("nnls", [], {"SciPy nnls": lambda: optimize.nnls(m, y)}),
            ("ols", [], {"NumPy lstsq": lambda: np.linalg.lstsq(m, y), "SciPy gelsy": lambda: linalg.lstsq(m, y, lapack_driver="gelsy")}),
            ("gibbs", [], {}),
        ):
            if name != "gibbs" or n <= 120:
                command = ["solve", "m.npy", "y.npy", "--json", "--method", name.split()[0], *flags]
                yield Race(name, f"{rows} × {n}", ["solve", name, "m.npy", "y.npy"], command, rivals)


def deblurs() -> Iterator[Race]:
    rng = np.random.default_rng(1)
    track = np.cumsum(np.cumsum(rng.normal(size=(2, 200)), 1), 1)
    kernel = ndimage.gaussian_filter(np.histogram2d(*track, bins=15)[0], 0.6, mode="constant")
    kernel /= kernel.sum()
    np.save("kernel", kernel)
    for size in 128, 512, 1600:
        sharp = np.pad(data.camera() / 255, (0, 1200), "symmetric")[: size + 14, : size + 14] if size > 128 else data.camera()[100:242, 200:342] / 255
        blurred = (signal.fftconvolve(sharp, kernel, "valid") + rng.normal(0, 0.005, (size, size))).astype(np.float32)
        np.save("blurred", blurred)
        rival: dict[str, Work] = {"Richardson-Lucy, 50 steps": lambda: restoration.richardson_lucy(blurred, kernel, num_iter=50)}
        command = ["deblur", "blurred.npy", "--out", "sharp.npy", "--force"]
        yield Race("deblur, kernel known", f"{size}²", ["deblur", "known", "blurred.npy", "kernel.npy"], [*command, "--kernel", "kernel.npy"], rival)
        yield Race("deblur, blind", f"{size}²", ["deblur", "blind", "blurred.npy"], command, {})
        image, side = blurred, ["fft", "both", str(size)]
        if size != 1600:
            yield Race("FFT and its inverse", f"{size}²", side, None, {"SciPy": lambda: fft.irfft2(fft.rfft2(image), image.shape)})


def scans() -> Iterator[Race]:
    for size, views in (64, 45), (256, 180), (512, 450):
        volume = astra.create_vol_geom(size, size)
        geometry = astra.create_proj_geom("parallel", 1, size, np.arange(views) * np.pi / views)
        projector = astra.OpTomo(astra.create_projector("linear", geometry, volume))
        image = transform.resize(data.shepp_logan_phantom(), (size, size)).astype(np.float32)
        sinogram = projector.FP(image)
        sinogram += np.random.default_rng(2).normal(0, 0.01 * sinogram.mean(), sinogram.shape)
        np.save("sinogram", sinogram)
        label, sizes = f"{size}², {views} views", [str(size), str(views)]
        yield Race("projection", label, ["project", "forward", *sizes], None, {"ASTRA": lambda: projector.FP(image)})
        yield Race("back-projection", label, ["project", "back", *sizes], None, {"ASTRA": lambda: projector.BP(sinogram)})
        for method, rival, algorithm, steps in ("auto", "ASTRA SART, 10 sweeps", "SART", 10 * views), ("fbp", "ASTRA FBP", "FBP", 1):
            command = ["tomo", "sinogram.npy", "--out", "slice.npy", "--force", "--method", method]
            yield Race(f"tomo {method}", label, ["tomo", method, "sinogram.npy"], command, {rival: lambda: projector.reconstruct(algorithm, sinogram, steps)})


def reads() -> Iterator[Race]:
    if wanted("read CSV") or wanted("read npy"):
        m = np.random.default_rng(3).lognormal(0, 3, (20000, 200))
        np.savetxt("large.csv", m, delimiter=",")
        np.save("large", np.tile(m, (3, 1)))
        yield Race("read CSV", "100 MB", ["read", "csv", "large.csv"], ["inspect", "large.csv"], {"NumPy loadtxt": lambda: np.loadtxt("large.csv", delimiter=",")})
        yield Race("read npy", "96 MB", ["read", "npy", "large.npy"], ["inspect", "large.npy"], {"NumPy load": lambda: np.load("large.npy")})


def wanted(name: str) -> bool:
    return not sys.argv[1:] or any(word in name for word in sys.argv[1:])


def run_command(arguments: list[str]) -> None:
    not_converged = 3
    run = subprocess.run(["./retrodict", *arguments], capture_output=True, text=True)
    if run.returncode not in (0, not_converged):
        sys.exit(run.stderr)


def row(race: Race) -> str:
    times = {}
    for name, work in race.peers.items():
        for threads in 1, None:  # the peer gets the better of the two
            with threadpool_limits(threads):
                times[name, threads] = best_time(work)
    (peer, _), theirs = min(times.items(), key=lambda item: item[1], default=(("none", None), 0))
    time.sleep(0.2)  # OpenBLAS's threads spin for a while after their last task

    def cell(seconds: float) -> str:
        return milliseconds(seconds) + (f" ({theirs / seconds:.1f}×)" if theirs else "")

    library = cell(float(subprocess.run(["./library", *race.library], stdout=subprocess.PIPE, check=True).stdout))
    command = cell(best_time(lambda: run_command(race.command))) if race.command else ""
    return f"| {race.name} | {race.size} | {peer} | {milliseconds(theirs) if theirs else ''} | {library} | {command} |"


def milliseconds(seconds: float) -> str:
    return np.format_float_positional(1e3 * seconds, precision=2 if seconds < 0.1 else 3, fractional=False, trim="-")


def main() -> None:
    warnings.simplefilter("ignore")
    rows: dict[str, list[str]] = {}
    for races in solves, deblurs, scans, reads:
        for race in races():
            if wanted(race.name):
                rows.setdefault(race.name, []).append(row(race))
                print(rows[race.name][-1], file=sys.stderr)
    print("| Task | Size | Fastest peer | Peer, ms | Library, ms | Command, ms |\n|---|---|---|---|---|---|")
    print("\n".join(line for lines in rows.values() for line in lines))


if __name__ == "__main__":
    main()
