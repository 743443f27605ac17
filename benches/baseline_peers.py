#!/usr/bin/env python3
"""Time a peer for one of the papers' baselines on the ten arms, on one thread, and print one JSON line.

    baseline_peers.py phe 10000 20      # the strategy, the horizon and the trials

Each peer is a Numba loop whose compilation is not timed, or for a change detector SMPyBandits' own policy.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rng = np.random.Generator
K = 10
MEANS = np.array([0.5] + [0.4] * (K - 1))


def phe(rng: Rng, horizon: int) -> Floats:
    n, sums, coins = np.zeros(K), np.zeros(K), np.zeros(K, np.int64)
    for t in range(horizon):
        arm, top = t, -1.0
        for other in range(K if t >= K else 0):
            score = (sums[other] + rng.binomial(coins[other], 0.5)) / (n[other] + coins[other])
            if score > top:
                arm, top = other, score
        n[arm], sums[arm] = n[arm] + 1, sums[arm] + (rng.random() < MEANS[arm])
        coins[arm] = math.ceil(1.1 * n[arm])
    return n


def npts(rng: Rng, horizon: int) -> Floats:
    """Equal rewards share one gamma draw."""
    n, sums = np.zeros(K), np.zeros(K)
    for _ in range(horizon):
        arm, top = 0, -1.0
        for other in range(K):
            failures = n[other] - sums[other]
            odds = rng.standard_gamma(1 + sums[other]) / (rng.standard_gamma(failures) if failures else 1e-30)
            if odds > top:
                arm, top = other, odds
        n[arm], sums[arm] = n[arm] + 1, sums[arm] + (rng.random() < MEANS[arm])
    return n


def rb_sda(rng: Rng, horizon: int) -> Floats:
    """A block's sum is the difference of two running sums."""
    n, running, winners = np.zeros(K, np.int64), np.zeros((K, horizon + 1), np.int32), np.arange(K)
    waiting, leader = K, 0
    for _ in range(horizon):
        for other in range(0 if waiting else K):
            if n[other] < n[leader]:
                start = int(rng.random() * (n[leader] - n[other]))
                if running[other, n[other]] >= running[leader, start + n[other]] - running[leader, start]:
                    winners[waiting], waiting = other, waiting + 1
        arm, waiting = (winners[waiting - 1], waiting - 1) if waiting else (leader, 0)
        running[arm, n[arm] + 1] = running[arm, n[arm]] + (rng.random() < MEANS[arm])
        n[arm] += 1
        if (n[arm], running[arm, n[arm]]) > (n[leader], running[leader, n[leader]]):
            leader = arm
    return n.astype(np.float64)


def tsallis_inf(rng: Rng, horizon: int) -> Floats:
    n, losses, shares, offset = np.zeros(K), np.zeros(K), np.zeros(K), 1.0
    for t in range(horizon):
        half_rate, least, total = 1 / math.sqrt(t + 1), losses.min(), 0.0
        while abs(total - 1) > 1e-6:
            total = cubes = 0.0
            for arm in range(K):
                root = 1 / (half_rate * (losses[arm] - least) + offset)
                shares[arm], total, cubes = root * root, total + root * root, cubes + root**3
            offset = max(offset + total * (math.sqrt(total) - 1) / cubes, 1.0)
        arm, left = 0, rng.random() - shares[0]
        while left > 0 and arm < K - 1:
            arm, left = arm + 1, left - shares[arm + 1]
        n[arm], losses[arm] = n[arm] + 1, losses[arm] + (rng.random() >= MEANS[arm]) / shares[arm]
    return n


def ids(rng: Rng, horizon: int) -> Floats:
    """Russo and Van Roy's integrals on a grid of 1,000 points, which is updated for the pulled arm alone."""
    x, shapes = (np.arange(1000) + 0.5) / 1000, np.ones((K, 2))
    density, below, hazard = np.ones((K, 1000)), x * np.ones((K, 1)), 1 / x * np.ones((K, 1))
    chances, overlaps, weight, spread = np.zeros(K), np.zeros((K, K)), np.zeros(1000), x * (1 - x)
    own = np.zeros(1000)
    for _ in range(horizon):
        weight[:] = 1e-3
        for a in range(K):
            weight *= below[a]
        for a in range(K):
            chance = 1e-30
            for i in range(1000):
                chance, own[i] = chance + hazard[a, i] * weight[i], hazard[a, i] * weight[i] * spread[i]
            chances[a] = chance
            for b in range(a):
                overlap = 0.0
                for i in range(1000):
                    overlap += own[i] * hazard[b, i]
                overlaps[a, b] = overlaps[b, a] = overlap
        counts = shapes.sum(axis=1)
        shifts = (overlaps - np.diag(overlaps.sum(axis=1))) / counts.reshape(K, 1)
        means = shapes[:, 0] / counts
        regrets = (chances * means).sum() / chances.sum() - np.trace(shifts) - means
        gains = (shifts * shifts / chances).sum(axis=1)
        least, arm, draw = 1e300, 0, rng.random()
        for a in range(K):
            for b in range(K):
                cost, gain = regrets[b] - regrets[a], gains[b] - gains[a]
                share = regrets[a] / cost - 2 * gains[a] / gain if min(cost, gain) > 0 else 0.0
                share = min(max(share, 0.0), 1.0)
                ratio = (regrets[a] + share * cost) ** 2 / (gains[a] + share * gain)
                if ratio < least:
                    least, arm = ratio, b if draw < share else a
        side = int(rng.random() >= MEANS[arm])
        for i in range(1000):
            below[arm, i] += (2 * side - 1) * spread[i] * density[arm, i] / shapes[arm, side]
            density[arm, i] = max(density[arm, i] * abs(side - x[i]) * counts[arm] / shapes[arm, side], 1e-20)
            below[arm, i] = max(below[arm, i], 1e-12)
            hazard[arm, i] = density[arm, i] / below[arm, i]
        shapes[arm, side] += 1
    return np.asarray(shapes.sum(axis=1) - 2)


def gittins_peer(jit: Any, horizon: int) -> Callable[[Rng, int], Floats]:
    """Each index is found when first needed, to four digits, by bisection over a look-ahead of 500 pulls."""

    def calibrate(a: int, b: int) -> float:
        low, high = a / (a + b), min(1.0, (a + 4) / (a + b))
        while high - low > 1e-4:
            sure, gains, earlier = (low + high) / 2, np.zeros(502), np.zeros(502)
            for pulls in range(500, -1, -1):
                step = 1 / (a + b + pulls)
                for s in range(pulls + 1):
                    mean = (a + s) * step
                    earlier[s] = max(mean - sure + 0.99 * (gains[s] + mean * (gains[s + 1] - gains[s])), 0.0)
                gains, earlier = earlier, gains
            low, high = (sure, high) if gains[0] > 0 else (low, sure)
        return (low + high) / 2

    index = jit(calibrate)

    def trial(table: Floats, rng: Rng, horizon: int) -> Floats:
        shapes, indices = np.ones((K, 2), np.int64), np.full(K, 0.8699) + 1e-9 * rng.random(K)
        for _ in range(horizon):
            arm = indices.argmax()
            shapes[arm, int(rng.random() >= MEANS[arm])] += 1
            a, b = shapes[arm, 0], shapes[arm, 1]
            indices[arm] = 0.0
            if a / (a + b) <= indices.max() and table[a, b] == 0:
                table[a, b] = index(a, b)
            indices[arm] = max(table[a, b], a / (a + b))
        return np.asarray(shapes.sum(axis=1) - 2.0)

    return partial(jit(trial), np.zeros((horizon + 2, horizon + 2)))


def smpybandits_peer(name: str, rng: Rng, horizon: int) -> Floats:
    from SMPyBandits import Policies

    detecting = {"horizon": horizon, "max_nb_random_events": 1, "policy": Policies.UCB}
    policy = {
        "exp3.s": lambda: Policies.Exp3S(K, horizon=horizon, max_nb_random_events=1),
        "glr": lambda: Policies.BernoulliGLR_IndexPolicy_WithDeterministicExploration(K, **detecting),
        "cusum": lambda: Policies.CUSUM_IndexPolicy(K, **detecting),
        "window": lambda: Policies.Monitored_IndexPolicy(K, w=150, **detecting),
        "oracle": lambda: Policies.OracleSequentiallyRestartPolicy(K, changePoints=[], policy=Policies.UCB),
    }[name]()
    policy.startGame()
    n = np.zeros(K)
    for _ in range(horizon):
        arm = policy.choice()
        policy.getReward(arm, float(rng.random() < MEANS[arm]))
        n[arm] += 1
    return n


def peer(name: str, horizon: int) -> Callable[[Rng, int], Floats]:
    loops = {"phe": phe, "npts": npts, "rb-sda": rb_sda, "tsallis-inf": tsallis_inf, "ids": ids}
    if name not in (*loops, "gittins"):
        return partial(smpybandits_peer, name)
    from numba import njit

    jit: Any = njit(fastmath=True, error_model="numpy")
    return gittins_peer(jit, horizon) if name == "gittins" else jit(loops[name])


def main() -> None:
    name, horizon, trials = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    trial, rng = peer(name, horizon), np.random.Generator(np.random.SFC64(0))
    trial(rng, min(horizon, 20))
    start = time.perf_counter()
    regrets = [trial(rng, horizon) @ (MEANS.max() - MEANS) for _ in range(trials)]
    print(json.dumps({"seconds": time.perf_counter() - start, "regret_mean": np.mean(regrets)}))


if __name__ == "__main__":
    main()
