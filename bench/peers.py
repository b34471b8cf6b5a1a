"""What a user could run instead of retrodict, written to be as fast as its library allows."""

import cvxpy
import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special

Array = NDArray[np.float64]


def cut_moments(mean: Array, deviation: Array, low: float, high: float) -> tuple[Array, Array]:
    """Mean and variance of a normal distribution cut to [low, high], in the textbook form with its tails scaled."""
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
        x, variance = cut_moments(mean, np.sqrt(covariance.diagonal()), 0, np.inf)
        shrink, own = np.sqrt(variance / covariance.diagonal()), x * x + variance
        joint = x[child] * x[parent] + shrink[child] * shrink[parent] * covariance[lower]
        spread = own.copy()
        spread[child] += 2 * link * joint + link_square * own[parent]
        precision = tie * n / (tie @ spread) if ratio else 1 / (2e-10 + spread)
        link_variance = 1 / (precision[child] * own[parent] + link_precision)
        link = link_variance * (link_precision * centre - precision[child] * joint)
        if ratio:
            link, link_variance = cut_moments(link, np.sqrt(link_variance), -ratio[1], -ratio[0])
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
