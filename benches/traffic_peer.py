#!/usr/bin/env python3
"""Time a Numba loop for one reward family or kind of traffic, and print one JSON line.

    traffic_peer.py '{"family": "poisson", "means": [5, 4, 4], "horizon": 10000, "trials": 200}'

The keys are those of `Job`. As in peers.py, compilation is not timed, and no curve is recorded.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit, prange, set_num_threads, typed
from numpy.typing import NDArray

Floats = NDArray[np.float64]
jit = partial(njit, fastmath=True, error_model="numpy")


class Job(NamedTuple):
    means: list[float]  # For revenue, the rates.
    horizon: int
    trials: int
    threads: int = 1
    strategy: str = "thompson"  # Or "ucb1".
    family: str = "bernoulli"  # "student" plays Gaussian arms.
    value: float = 1
    value_sd: float = 0
    lower: bool = False
    wave: int = 0  # The period of a sine wave in every mean.
    fade: int = 0  # The age at which a mean has fallen by a factor of e.
    join_every: int = 0  # Arm i joins after i times this many rounds.
    delay: float = 0  # The mean of a random delay.
    pending_zero: bool = False


@jit(inline="always")
def gamma(rng: np.random.Generator, shape: float) -> float:
    """Marsaglia and Tsang's sampler."""
    boost = 1.0
    if shape < 1:
        boost, shape = rng.random() ** (1 / shape), shape + 1
    d = shape - 1 / 3
    c = 1 / math.sqrt(9 * d)
    while True:
        z, u = rng.standard_normal(), rng.random()
        v = (1 + c * z) ** 3
        if v > 0 and (u < 1 - 0.0331 * z**4 or math.log(u) < z * z / 2 + d * (1 - v + math.log(v))):
            return d * v * boost


def mean_table(job: Job) -> Floats:
    """Each round's means, which all trials share. A mean that never moves has one row."""
    rounds = np.arange(1, job.horizon + 1)[:, None]
    ages = np.maximum(rounds - job.join_every * np.arange(len(job.means)), 0)
    table = np.array([job.means])
    if job.wave:
        table = table * (1 + 0.3 * np.sin(2 * np.pi * rounds / job.wave))
    if job.fade:
        table = table * np.exp(-ages / job.fade)
    return table


def compiled(job: Job) -> Callable[[Any, Floats, int], Floats]:
    # Captured values are compile-time constants, so unused features cost nothing.
    arms, horizon, threads, sign = len(job.means), job.horizon, job.threads, -1.0 if job.lower else 1.0
    bernoulli, gaussian, student, poisson, exponential, revenue = (
        job.family == name
        for name in ("bernoulli", "gaussian", "student", "poisson", "exponential", "revenue")
    )
    ucb1, moves, join_every = job.strategy == "ucb1", bool(job.wave or job.fade), job.join_every
    value, pending_zero, delayed = job.value, job.pending_zero, job.delay > 0
    delay_scale = 1 / math.log1p(1 / job.delay) if delayed else 0.0
    sigma = math.sqrt(math.log1p((job.value_sd / value) ** 2))
    warms_up = ucb1 or not (bernoulli or revenue)

    @jit(inline="always")
    def pay(rng: np.random.Generator, mean: float) -> float:
        if gaussian or student:
            return mean + rng.standard_normal()
        if poisson:
            return float(rng.poisson(mean))
        if exponential:
            return mean * rng.standard_exponential()
        if rng.random() >= mean:
            return 0.0
        return value * math.exp(sigma * rng.standard_normal() - sigma**2 / 2) if sigma > 0 else value

    @jit(inline="always")
    def draw(rng: np.random.Generator, n: float, total: float, extra: float, pooled: float) -> float:
        """`extra` is the number of payments for revenue, and otherwise the sum of squares."""
        if bernoulli:
            return gamma(rng, 1 + total) / gamma(rng, 1 + n - total)
        if gaussian:
            return total / n + rng.standard_normal() / math.sqrt(n)
        if poisson:
            return gamma(rng, 0.5 + total) / n
        if exponential:
            return total / gamma(rng, n)
        if student:
            scale = (pooled + (extra - total * total / n) / 2) / (n * gamma(rng, (n + 1) / 2))
            return total / n + math.sqrt(scale) * rng.standard_normal()
        paid = gamma(rng, 1 + extra)
        rate = paid / (paid + gamma(rng, 1 + n - extra))
        return rate * (pooled + total) / gamma(rng, 1 + extra) if sigma > 0 else rate

    @jit()
    def trial(rng: np.random.Generator, table: Floats, best: Floats) -> float:
        n, total, extra = np.zeros(arms), np.zeros(arms), np.zeros(arms)
        mean, width = np.zeros(arms), np.zeros(arms)
        # The rounds whose rewards arrive in each round form a linked list.
        size = horizon if delayed else 0
        first, following = np.full(size, -1), np.empty(size, np.int64)
        pulled, paid = np.empty(size, np.int64), np.empty(size)
        regret, learnt, payments, amounts, scatter = 0.0, 0, 0, 0.0, 0.0
        for t in range(horizon):
            present = min(arms, t // join_every + 1) if join_every else arms
            arm, top = t % arms, -np.inf
            if not (warms_up and (t < arms or (delayed and n.min() == 0) or (student and scatter <= 0))):
                radius = math.sqrt(2 * math.log(learnt)) if ucb1 else 0.0
                pooled = scatter / (learnt - arms) if student else amounts / payments if payments else 1.0
                for a in range(present):
                    if ucb1:
                        score = mean[a] + radius * width[a]
                    else:
                        score = sign * draw(rng, n[a], total[a], extra[a], pooled)
                    if score > top:
                        arm, top = a, score
            true_mean = table[t if moves else 0, arm]
            regret += value * abs(best[t] - true_mean)
            reward, late = pay(rng, true_mean), t
            if delayed:
                due = t + int(rng.standard_exponential() * delay_scale)
                n[arm] += pending_zero
                if due < horizon and (reward > 0 or not pending_zero):
                    pulled[t], paid[t], following[t], first[due] = arm, reward, first[due], t
                late = first[t]
            while late >= 0:
                if delayed:
                    arm, reward = pulled[late], paid[late]
                late = following[late] if delayed else -1
                if student and n[arm] > 0:
                    scatter += (reward - total[arm] / n[arm]) ** 2 * n[arm] / (n[arm] + 1)
                learnt, total[arm], n[arm] = learnt + 1, total[arm] + reward, n[arm] + (not pending_zero)
                if student:
                    extra[arm] += reward * reward
                if revenue and reward > 0:
                    extra[arm], payments, amounts = extra[arm] + 1, payments + 1, amounts + reward
                if ucb1:
                    mean[arm], width[arm] = total[arm] / n[arm], 1 / math.sqrt(n[arm])
        return regret

    @jit(parallel=True)
    def study(rngs: Any, table: Floats, each: int) -> Floats:
        regrets, best = np.empty((threads, each)), np.empty(horizon)
        for t in range(horizon):
            present = min(arms, t // join_every + 1) if join_every else arms
            best[t] = sign * (sign * table[t if moves else 0, :present]).max()
        for worker in prange(threads):
            for i in range(each):
                regrets[worker, i] = trial(rngs[np.int64(worker)], table, best)
        return regrets.ravel()

    return study


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    set_num_threads(job.threads)
    rngs = typed.List([np.random.Generator(np.random.SFC64(seed)) for seed in range(job.threads)])
    study, table = compiled(job), mean_table(job)
    study(rngs, table, 0)
    start = time.perf_counter()
    regrets = study(rngs, table, job.trials // job.threads)
    seconds, error = time.perf_counter() - start, regrets.std(ddof=1) / math.sqrt(len(regrets))
    print(json.dumps({"seconds": seconds, "regret_mean": regrets.mean(), "regret_se": error}))


if __name__ == "__main__":
    main()
