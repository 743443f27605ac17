#!/usr/bin/env python3
"""A hand-tuned Numba loop of the linear strategies. It prints its speed and its regret as JSON.

    linear_peer.py '{"arms": 30, "dimension": 5, "fresh": false, "strategy": "lin-ucb"}' THREADS

Features are uniform on ±1 / sqrt(dimension). Theta, the noise and the prior are standard normal. It keeps a
square root of the covariance by Potter's update, and records no curve.
"""

import json
import math
import sys
import time
from typing import Any

import numpy as np
from numba import njit, prange, set_num_threads, typed


@njit(cache=True, fastmath=True, error_model="numpy")
def trial(rng: np.random.Generator, k: int, d: int, horizon: int, fresh: bool, thompson: bool) -> float:
    theta, estimate, root = rng.standard_normal(d), np.zeros(d), np.eye(d)
    x, means, scores, variances = np.empty((d, k)), np.empty(k), np.empty(k), np.empty(k)
    draw, f, gain, along = np.empty(d), np.empty(d), np.empty(d), np.empty(k)
    edge, regret, best = d**-0.5, 0.0, 0.0
    for t in range(horizon):
        if fresh or t == 0:
            means[:] = variances[:] = 0.0
            for i in range(d):
                for a in range(k):
                    x[i, a] = edge * (2 * rng.random() - 1)
                    means[a] += x[i, a] * theta[i]
            best = means.max()
            for j in range(0 if thompson else d):
                along[:] = 0.0
                for i in range(d):
                    for a in range(k):
                        along[a] += root[j, i] * x[i, a]
                for a in range(k):
                    variances[a] += along[a] ** 2
        draw[:] = estimate
        for j in range(d if thompson else 0):
            z = rng.standard_normal()
            for i in range(d):
                draw[i] += z * root[j, i]
        for a in range(k):
            scores[a] = 0.0 if thompson else math.sqrt(max(variances[a], 0.0))
        for i in range(d):
            for a in range(k):
                scores[a] += draw[i] * x[i, a]
        arm = scores.argmax()
        regret += best - means[arm]
        surprise, total = means[arm] + rng.standard_normal(), 1.0
        gain[:] = 0.0
        for j in range(d):
            surprise -= estimate[j] * x[j, arm]
            part = 0.0
            for i in range(d):
                part += root[j, i] * x[i, arm]
            for i in range(d):
                gain[i] += part * root[j, i]
            f[j], total = part, total + part**2
        shrink = 1 / (total + math.sqrt(total))
        for j in range(d):
            estimate[j] += gain[j] * surprise / total
            for i in range(d):
                root[j, i] -= shrink * f[j] * gain[i]
        if not thompson and not fresh:
            along[:] = 0.0
            for i in range(d):
                for a in range(k):
                    along[a] += gain[i] * x[i, a]
            for a in range(k):
                variances[a] -= along[a] ** 2 / total
    return regret


@njit(cache=True, parallel=True)
def study(rngs: Any, each: int, k: int, d: int, horizon: int, fresh: bool, thompson: bool) -> Any:
    regrets = np.empty((len(rngs), each))
    for worker in prange(len(rngs)):
        for i in range(each):
            regrets[worker, i] = trial(rngs[np.int64(worker)], k, d, horizon, fresh, thompson)
    return regrets.ravel()


def main() -> None:
    job, threads = json.loads(sys.argv[1]), int(sys.argv[2])
    set_num_threads(threads)
    rngs = typed.List([np.random.Generator(np.random.SFC64(seed)) for seed in range(threads)])
    horizon, each, seconds = job.get("horizon", 250), 0, 0.0
    shape = job["arms"], job["dimension"], horizon, job["fresh"], job["strategy"] == "lin-thompson"
    study(rngs, 0, *shape)
    while seconds < 0.2:
        each, start = max(1, 4 * each), time.perf_counter()
        regrets = study(rngs, each, *shape)
        seconds = time.perf_counter() - start
    figures = {"regret_mean": regrets.mean(), "regret_se": regrets.std() / math.sqrt(len(regrets))}
    print(json.dumps(figures | {"seconds_per_round": seconds / len(regrets) / horizon}))


if __name__ == "__main__":
    main()
