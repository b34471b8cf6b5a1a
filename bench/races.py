"""The rows of the benchmark: what is timed, on which input, and beside whom."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import astra
import numpy as np
import retrodict
from scipy import fft, linalg, optimize, sparse
from skimage import data, restoration, transform
from sklearn import linear_model

import inputs
import peers

Work = Callable[[], object]


@dataclass
class Entrants:
    """Those who run in one race."""

    library: list[str]  # arguments of bench/library
    command: list[str] | None = None  # arguments of retrodict
    python: Work | None = None
    peers: dict[str, Work] = field(default_factory=dict)
    # A peer that times itself returns its seconds, and whether it finished in them.
    self_timed: dict[str, Callable[[], tuple[float, bool]]] = field(default_factory=dict)


@dataclass
class Race:
    task: str
    size: str
    prepare: Callable[[], Entrants]  # writes the input's files
    slow: bool = False


SIGNED, RATIO = {"allow_negative": True}, {"species": "a,b", "ratio": "b/a=0.5:2"}
FIXED = {"as_published": True, "max_iter": 500, "tol": 0}
METHODS: dict[str, dict[str, object]] = {
    "auto": {},
    "ls-apc": FIXED,
    "ls-apci": FIXED | RATIO,
    "ard": SIGNED,
    "ridge": SIGNED,
    "tikhonov": SIGNED,
    "tikhonov with ratios": {"alpha": 1} | RATIO,
    "lasso": {},
    "lp": {"p": 1.5, "alpha": 1},
    "nnls": {},
    "ols": {},
    "gibbs": {},
}


def solve(name: str, rows: int, n: int, full: bool) -> Entrants:
    m, y = inputs.release(rows, n, full)
    np.save("m", m)
    np.save("y", y)

    def fit(model: type, **options: object) -> dict[str, Work]:
        return {model.__name__: lambda: model(fit_intercept=False, **options).fit(m, y)}

    rivals: dict[str, dict[str, Work]] = {
        "auto": {"tuned Tikhonov, SciPy": lambda: peers.tuned_tikhonov(m, y)},
        "ls-apc": {"SciPy loop": lambda: peers.linked_loop(m, y, 500, None)},
        "ls-apci": {"SciPy loop": lambda: peers.linked_loop(m, y, 500, (0.5, 2))},
        "ard": fit(linear_model.ARDRegression),
        "ridge": fit(linear_model.BayesianRidge),
        "tikhonov": fit(linear_model.RidgeCV, alphas=np.logspace(-6, 6, 40)),
        "tikhonov with ratios": {"CVXPY": lambda: peers.tikhonov_within(m, y, (0.5, 2))},
        "lasso": fit(linear_model.LassoCV, positive=True),
        "lp": {"L-BFGS-B": lambda: peers.lp(m, y, 1.5)},
        "nnls": {"SciPy nnls": lambda: optimize.nnls(m, y)},
        "ols": {"NumPy lstsq": lambda: np.linalg.lstsq(m, y), "SciPy gelsy": lambda: linalg.lstsq(m, y, lapack_driver="gelsy")},
    }
    options = {"method": name.split()[0], **METHODS[name]}
    command = ["solve", "m.npy", "y.npy", "--json", *(f"--{key.replace('_', '-')}={value}" for key, value in options.items())]
    python = partial(retrodict.solve, m, y, **options) if name == "auto" else None
    return Entrants(["solve", name, "m.npy", "y.npy"], command, python, rivals.get(name, {}))


def sampling(rows: int, n: int, full: bool) -> Entrants:
    import sampler  # JAX starts threads of its own, which the other rows do without

    ours, (m, y) = solve("auto", rows, n, full), inputs.release(rows, n, full)
    ours.peers, ours.self_timed = {}, {"NumPyro NUTS": lambda: sampler.seconds_to_match(m, y, retrodict.solve(m, y).draws, inputs.two_bursts(n) > 0)}
    return ours


def forecast(stations: int, samples: int, n: int) -> Entrants:
    m, table = inputs.network(stations, samples, n)
    np.save("m", m)
    inputs.save_table("y.csv", table)
    rival: dict[str, Work] = {"tuned Tikhonov and kriging, SciPy": lambda: peers.kriged_forecast(m, table)}
    return Entrants(["forecast", "auto", "m.npy", "y.csv"], ["solve", "m.npy", "y.csv", "--json"], lambda: retrodict.solve(m, table), rival)


def flux_map(rows: int, side: int) -> Entrants:
    m, table, prior = inputs.flux_map(rows, side)
    sparse.save_npz("m", m, compressed=False)
    np.save("prior", prior)
    inputs.save_table("y.csv", table)
    axes, fits_in_memory = f"y={side},x={side}", rows * side**2 < 10**8
    return Entrants(
        ["map", axes, "m.npz", "y.csv", "prior.npy"],
        ["solve", "m.npz", "y.csv", "--axes", axes, "--first-guess", "prior.npy", "--json"],
        lambda: retrodict.solve(m, table, axes=axes, first_guess=prior),
        {"Gaussian inversion, SciPy": lambda: peers.gaussian_inversion(m, table["value"], prior)} if fits_in_memory else {},
    )


def locate(values: int) -> Entrants:
    runs = inputs.backward_runs(values)
    inputs.save_table("y.csv", runs.readings)
    return Entrants(
        ["locate", "auto", "y.csv", *runs.files],
        ["locate", *runs.files, "--at", "y.csv", "--json"],
        lambda: retrodict.locate(runs.files, runs.readings),
        {"cost map, SciPy nnls": lambda: peers.cost_map(runs.matrix, runs.readings["value"], runs.steps)},
    )


def deblur(size: int, known: bool) -> Entrants:
    blurred, kernel = inputs.shaken(size)
    np.save("blurred", blurred)
    np.save("kernel", kernel)
    command = ["deblur", "blurred.npy", "--out", "sharp.npy", "--force"]
    python = partial(retrodict.deblur, blurred, kernel=kernel if known else None, report=False)
    if not known:
        return Entrants(["deblur", "blind", "blurred.npy"], command, python)
    rival: dict[str, Work] = {"Richardson-Lucy, 50 steps": lambda: restoration.richardson_lucy(blurred, kernel, num_iter=50)}
    return Entrants(["deblur", "known", "blurred.npy", "kernel.npy"], [*command, "--kernel", "kernel.npy"], python, rival)


def transform_and_back(size: int) -> Entrants:
    image = inputs.shaken(size)[0]
    return Entrants(["fft", "both", str(size)], peers={"SciPy": lambda: fft.irfft2(fft.rfft2(image), image.shape)})


def scan(task: str, size: int, views: int) -> Entrants:
    geometry = astra.create_proj_geom("parallel", 1, size, np.arange(views) * np.pi / views)
    projector = astra.OpTomo(astra.create_projector("linear", geometry, astra.create_vol_geom(size, size)))
    image = transform.resize(data.shepp_logan_phantom(), (size, size)).astype(np.float32)
    sinogram = projector.FP(image)
    sinogram += np.random.default_rng(2).normal(0, 0.01 * sinogram.mean(), sinogram.shape)
    np.save("sinogram", sinogram)
    if task == "projection":
        return Entrants(["project", "forward", str(size), str(views)], peers={"ASTRA": lambda: projector.FP(image)})
    if task == "back-projection":
        return Entrants(["project", "back", str(size), str(views)], peers={"ASTRA": lambda: projector.BP(sinogram)})
    method = task.split()[1]
    rival, algorithm, steps = {"auto": ("ASTRA SART, 10 sweeps", "SART", 10 * views), "fbp": ("ASTRA FBP", "FBP", 1)}[method]
    return Entrants(
        ["tomo", method, "sinogram.npy"],
        ["tomo", "sinogram.npy", "--out", "slice.npy", "--force", "--method", method],
        lambda: retrodict.tomo(sinogram, method=method, report=False),
        {rival: lambda: projector.reconstruct(algorithm, sinogram, steps)},
    )


def read(kind: str) -> Entrants:
    m, name = np.random.default_rng(3).lognormal(0, 3, (20000, 200)), f"large.{kind}"
    if kind == "csv":
        np.savetxt(name, m, delimiter=",")
    else:
        np.save(name, np.tile(m, (3, 1)))
    rival: dict[str, Work] = {"NumPy loadtxt": lambda: np.loadtxt(name, delimiter=",")} if kind == "csv" else {"NumPy load": lambda: np.load(name)}
    return Entrants(["read", kind, name], ["inspect", name], peers=rival)


def all_races() -> Iterator[Race]:
    shapes = [(300, 12, False), (3000, 120, False), (3000, 120, True), (10000, 360, False), (10000, 360, True)]
    for name in METHODS:
        for rows, n, full in shapes:
            size = f"{rows} × {n}, {'full' if full else 'banded'}"
            if name != "gibbs" or n <= 120 and not full:
                yield Race(name, size, partial(solve, name, rows, n, full))
            if name == "auto" and n <= 120:
                yield Race("auto, as a sampler", size, partial(sampling, rows, n, full))
    for stations, samples, n in (24, 15, 24), (150, 30, 120):
        yield Race("forecast", f"{stations * samples} × {n}", partial(forecast, stations, samples, n))
    for rows, side in (200, 50), (1000, 100), (5000, 317):
        yield Race("flux map", f"{rows} × {side}²", partial(flux_map, rows, side))
    for values in 10**5, 10**7, 10**8:
        yield Race("locate", f"40 SRM files, {values:,} values", partial(locate, values), slow=values > 10**7)
    for size in 128, 512, 1600:
        yield Race("deblur, kernel known", f"{size}²", partial(deblur, size, True))
        yield Race("deblur, blind", f"{size}²", partial(deblur, size, False))
    for size in 128, 512:
        yield Race("FFT and its inverse", f"{size}²", partial(transform_and_back, size))
    for task in "projection", "back-projection", "tomo auto", "tomo fbp":
        for size, views in (64, 45), (256, 180), (512, 450):
            yield Race(task, f"{size}², {views} views", partial(scan, task, size, views))
    yield Race("read CSV", "100 MB", partial(read, "csv"))
    yield Race("read npy", "96 MB", partial(read, "npy"))
