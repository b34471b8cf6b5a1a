"""The default method's nearest model in NumPyro, sampled by NUTS until it has the same effective sample size.

The release is a heavy-tailed random walk in log x, and the errors are Student's, with the variance a + b·m + c·m².
The peer is spared the rest: steps that are exactly off, and errors that readings share. It works in single precision.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import diagnostics, infer
from numpyro import distributions as dist

from inputs import Array

CHAINS, WARM_UP, BATCH = 2, 300, 10
PATIENCE = 60  # seconds


def model(m: jax.Array, y: jax.Array) -> None:
    """In units in which y and the best constant release are about 1."""
    log_x = numpyro.sample("log_x", dist.ImproperUniform(dist.constraints.real, (), (m.shape[1],)))
    drift = numpyro.sample("drift", dist.LogNormal(-1.5, 1))
    numpyro.factor("walk", dist.StudentT(2, 0, drift).log_prob(jnp.diff(log_x)).sum() + dist.Normal(0, 3).log_prob(log_x).mean())
    a, b, c = numpyro.sample("variances", dist.LogNormal(-3, 3).expand([3]))
    signal = m @ jnp.exp(log_x)
    numpyro.sample("y", dist.StudentT(4, signal, jnp.sqrt(a + signal * (b + c * signal))), obs=y)


def effective_size(draws: Array, active: Array) -> float:
    """The median over the active steps, of draws by chain. It is that of their shares of the total, which no common factor can inflate."""
    draws = np.nan_to_num(draws)
    return float(np.nanmedian(diagnostics.effective_sample_size((draws / draws.sum(-1, keepdims=True))[..., active])))


def seconds_to_match(m: Array, y: Array, ours: Array, active: Array) -> tuple[float, bool]:
    """The time of the warm-up and the draws, without compilation, and whether they reached the effective size of our draws within PATIENCE."""
    # Our draws are taken as one chain, so that chains which disagree count against them.
    wanted = min(effective_size(ours[None], active), len(ours))
    arguments = jnp.array(m * y.mean() / m.sum(1).mean() / y.std()), jnp.array(y / y.std())
    kernel = infer.NUTS(model, init_strategy=infer.init_to_uniform(radius=0.5))
    states = [kernel.init(jax.random.PRNGKey(chain), WARM_UP, None, arguments, {}) for chain in range(CHAINS)]

    def batch(state: Any) -> tuple[Any, jax.Array]:
        def step(state: Any, _: None) -> tuple[Any, jax.Array]:
            state = kernel.sample(state, arguments, {})
            return state, jnp.exp(state.z["log_x"])

        return jax.lax.scan(step, state, length=BATCH)

    states = [jax.tree.map(lambda leaf, like: jnp.asarray(leaf, like.dtype), state, jax.eval_shape(batch, state)[0]) for state in states]
    compiled = jax.jit(batch).lower(states[0]).compile()
    seconds, draws = 0.0, []
    with ThreadPoolExecutor(CHAINS) as threads:
        while seconds < PATIENCE:
            start = time.perf_counter()
            states, batches = zip(*threads.map(lambda state: jax.block_until_ready(compiled(state)), states), strict=True)
            seconds += time.perf_counter() - start
            draws.append(np.array(batches, dtype=float))
            kept = draws[WARM_UP // BATCH :]
            if len(kept) * BATCH * CHAINS >= wanted and effective_size(np.concatenate(kept, 1), active) >= wanted:
                return seconds, True
    return seconds, False
