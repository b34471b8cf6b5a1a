"""What a user could run instead of retrodict, written to be as fast as its library allows."""

import cvxpy
import numpy as np
from numpy.typing import NDArray
from scipy import fft, linalg, optimize, sparse, special
from scipy.spatial import distance

from inputs import HOUR, Array, Table


def truncated_moments(mean: Array, deviation: Array, low: float, high: float) -> tuple[Array, Array]:
    """Mean and variance of a normal distribution truncated to [low, high], in the textbook form with its tails scaled."""
    if high == np.inf:
        a = (low - mean) / deviation
        shift = np.sqrt(2 / np.pi) / special.erfcx(a / np.sqrt(2))
        share = 1 - shift * (shift - a)
    else:
        a, b = np.clip((low - mean) / deviation, -30, 5), np.clip((high - mean) / deviation, -5, 30)
        mass = np.maximum(special.ndtr(b) - special.ndtr(a), 1e-300) * np.sqrt(2 * np.pi)
        at_a, at_b = np.exp(-a * a / 2) / mass, np.exp(-b * b / 2) / mass
        shift = at_a - at_b
        share = 1 + a * at_a - b * at_b - shift * shift
    return np.clip(mean + deviation * shift, low, high), deviation**2 * np.clip(share, 1e-12, 1)


def linked_loop(m: Array, y: Array, iterations: int, ratio: tuple[float, float] | None) -> Array:
    """LS-APC on LAPACK, or with a ratio LS-APCi for two species."""
    rows, n = m.shape
    gram, rhs = np.asfortranarray(m.T @ m), m.T @ y
    halved = np.asfortranarray(np.tril(gram) - np.diag(gram.diagonal()) / 2)
    child, parent = (np.arange(n // 2, n), np.arange(n // 2)) if ratio else (np.arange(n - 1), np.arange(1, n))
    lower, centre, vague = (np.maximum(child, parent), np.minimum(child, parent)), (0 if ratio else -1), (1e-10 if ratio else 1e-2)
    tie = np.where(np.arange(n) < n // 2, 1, 10)
    noise, precision, link_precision = 1 / gram.max(), np.ones(n), np.ones(len(child))
    link = link_square = np.zeros(len(child))
    for _ in range(iterations):
        matrix, diagonal = noise * gram, precision.copy()
        diagonal[parent] += precision[child] * link_square
        matrix.ravel("K")[:: n + 1] += diagonal
        matrix[lower] += precision[child] * link
        factor = linalg.lapack.dpotrf(matrix, lower=1, overwrite_a=1, clean=0)[0]
        mean = linalg.lapack.dpotrs(factor, noise * rhs, lower=1)[0]
        covariance = linalg.lapack.dpotri(factor, lower=1, overwrite_c=1)[0]
        x, variance = truncated_moments(mean, np.sqrt(covariance.diagonal()), 0, np.inf)
        shrink, own = np.sqrt(variance / covariance.diagonal()), x * x + variance
        joint = x[child] * x[parent] + shrink[child] * shrink[parent] * covariance[lower]
        spread = own.copy()
        spread[child] += 2 * link * joint + link_square * own[parent]
        precision = tie * n / (tie @ spread) if ratio else 1 / (2e-10 + spread)
        link_variance = 1 / (precision[child] * own[parent] + link_precision)
        link = link_variance * (link_precision * centre - precision[child] * joint)
        if ratio:
            link, link_variance = truncated_moments(link, np.sqrt(link_variance), -ratio[1], -ratio[0])
        link_square = link * link + link_variance
        link_precision = (2 * vague + 1) / (2 * vague + (link - centre) ** 2 + link_variance)
        covariance *= halved
        noise = rows / (y @ y + x @ (gram @ x - 2 * rhs) + 2 * shrink @ covariance @ shrink)
    return x


def tuned_tikhonov(m: Array, y: Array) -> Array:
    """Non-negative Tikhonov, with the best of 20 weights by five-fold cross-validation."""
    weights = np.logspace(-8, 1, 20) * np.square(m).sum()

    def path(rows: NDArray[np.bool_], chosen: Array) -> Array:
        gram, rhs = m[rows].T @ m[rows], m[rows].T @ y[rows]
        factors = (linalg.cholesky(gram + weight * np.eye(len(gram)), check_finite=False) for weight in chosen)
        return np.array([optimize.nnls(u, linalg.solve_triangular(u, rhs, trans="T"))[0] for u in factors])

    folds = [np.arange(len(y)) % 5 == k for k in range(5)]
    loss = sum(np.square(path(~out, weights) @ m[out].T - y[out]).sum(1) for out in folds)
    return path(np.full(len(y), True), weights[[np.argmin(loss)]])[0]


def tikhonov_within(m: Array, y: Array, ratio: tuple[float, float]) -> Array:
    """Tikhonov at a weight of 1 for two species whose ratio has a range, as the LS-APCi paper did with CVX."""
    n = m.shape[1]
    x = cvxpy.Variable(n, nonneg=True)
    first, second = x[: n // 2], x[n // 2 :]
    cost = cvxpy.quad_form(x, cvxpy.psd_wrap(m.T @ m + np.eye(n))) - 2 * (m.T @ y) @ x
    cvxpy.Problem(cvxpy.Minimize(cost), [second >= ratio[0] * first, second <= ratio[1] * first]).solve()
    return x.value


def lp(m: Array, y: Array, power: float) -> Array:
    """Non-negative least squares plus Σxᴾ, by L-BFGS-B."""
    gram, rhs = m.T @ m, m.T @ y

    def cost(x: Array) -> tuple[float, Array]:
        pull = gram @ x
        return x @ (pull - 2 * rhs) + (x**power).sum(), 2 * (pull - rhs) + power * x ** (power - 1)

    return optimize.minimize(cost, np.zeros(len(gram)), jac=True, method="L-BFGS-B", bounds=optimize.Bounds(0), tol=1e-12).x


def kriged_forecast(m: Array, table: Table) -> tuple[Array, Array]:
    """Tuned Tikhonov, and the mean and variance of its residuals at the rows without a reading, with the best of four pairs of lengths."""
    read = ~np.isnan(table["value"])
    y = table["value"][read]
    floor, modelled = np.std(y) / 20, m @ tuned_tikhonov(m[read], y)
    residual = np.arcsinh(y / floor) - np.arcsinh(modelled[read] / floor)
    points = np.c_[table["lon"], table["lat"], (table["start"] - table["start"][0]) / HOUR]
    points /= points.std(0)
    fits = []
    for lengths in [(space, space, time) for space in (0.3, 1) for time in (0.1, 0.3)]:
        known = points[read] / lengths
        factor = linalg.cholesky(np.exp(-distance.cdist(known, known)) + 0.3 * np.eye(len(y)), lower=True, overwrite_a=True, check_finite=False)
        white = linalg.solve_triangular(factor, residual, lower=True, check_finite=False)
        fits.append((len(y) * np.log(white @ white) / 2 + np.log(factor.diagonal()).sum(), lengths, factor, white))
    _, lengths, factor, white = min(fits, key=lambda fit: fit[0])
    weights = linalg.solve_triangular(factor, np.exp(-distance.cdist(points[read] / lengths, points[~read] / lengths)), lower=True, check_finite=False)
    return np.arcsinh(modelled[~read] / floor) + white @ weights, np.mean(white**2) * (1.3 - np.square(weights).sum(0))


def gaussian_inversion(m: sparse.csr_array, y: Array, prior: Array) -> tuple[Array, Array]:
    """The analytic inversion of a flux map and its variances, with the length, the size and the noise of the highest evidence."""
    side = len(prior)
    padded = (fft.next_fast_len(2 * side, real=True),) * 2
    offsets = np.minimum(np.arange(padded[0]), padded[0] - np.arange(padded[0]))
    scaled = (m.toarray() * prior.ravel()).astype(np.float32)
    spectra, miss = fft.rfft2(scaled.reshape(-1, side, side), padded, workers=-1), y - m @ prior.ravel()
    sizes, noises = np.meshgrid(np.geomspace(0.2, 1, 4) ** 2, np.var(y) * np.geomspace(1e-4, 1, 9))
    fits = []
    for length in side / np.array([32, 16, 8, 4, 2]):
        power = fft.rfft2(np.exp(-np.hypot(offsets, offsets[:, None]) / length)).real.astype(np.float32)
        spread = fft.irfft2(spectra * power, padded, workers=-1)[:, :side, :side].reshape(len(y), -1)
        values, vectors = linalg.eigh((scaled @ spread.T).astype(float), driver="evd", check_finite=False)
        variances = np.outer(sizes, np.maximum(values, 0)) + noises.reshape(-1, 1)
        costs = (np.log(variances) + np.square(miss @ vectors) / variances).sum(1)
        fits.append((costs.min(), sizes.flat[costs.argmin()], vectors / np.sqrt(variances[costs.argmin()]), spread))
    _, size, root, spread = min(fits, key=lambda fit: fit[0])
    gain = size * (root.T.astype(np.float32) @ spread)
    return prior.ravel() * (1 + miss @ root @ gain), prior.ravel() ** 2 * (size - np.square(gain).sum(0))


def cost_map(matrix: sparse.csc_array, y: Array, steps: int) -> Array:
    """The misfit of the best non-negative release from each cell."""
    costs = np.full(matrix.shape[1] // steps, np.linalg.norm(y))
    for cell in np.flatnonzero(np.diff(matrix.indptr[::steps])):
        starts = matrix.indptr[cell * steps : (cell + 1) * steps + 1]
        counts, own = np.diff(starts), slice(starts[0], starts[-1])
        counts = counts[counts > 0]
        block = np.zeros((len(y), len(counts)))
        block[matrix.indices[own], np.repeat(np.arange(len(counts)), counts)] = matrix.data[own]
        costs[cell] = optimize.nnls(block / block.max(), y, maxiter=100 * steps)[1]
    return costs
