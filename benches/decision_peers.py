#!/usr/bin/env python3
"""Time a plain loop for one kind of decision on one thread, and print one JSON line.

    decision_peers.py clinical 300
    decision_peers.py track-and-stop 100

`clinical` is experiments/clinical.toml in NumPy, with 5,000 posterior draws at each look as adaptr has.
`track-and-stop` is a Numba loop that finds the optimal shares by the same Newton steps as the engine, and
`bisection` one that finds them by the paper's two nested bisections. Compilation is not timed.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
jit = partial(njit, fastmath=True, error_model="numpy")


def clinical(rng: np.random.Generator) -> int:
    """The patients in one trial."""
    rates, threshold, floor = np.array([0.25, 0.20, 0.30]), 0.9814318, 0.2
    left, shares = np.ones(3, bool), np.full(3, 1 / 3)
    batches: list[tuple[NDArray[np.int64], NDArray[np.int64]]] = []
    for look in range(3, 21):
        while len(batches) < min(look + 1, 20):
            pulls = rng.multinomial(100, shares)
            batches.append((pulls, rng.binomial(pulls, rates)))
        n, events = np.sum(batches[:look], axis=0)
        draws = rng.beta(1 + events, 1 + n - events, (5000, 3))
        while True:
            chances = np.bincount(np.where(left, draws, 2).argmin(axis=1), minlength=3) / 5000
            if not (dropped := left & (chances < 1 - threshold)).any():
                break
            left &= ~dropped
        if chances.max() > threshold or (np.ptp(draws[:, left], axis=1) < 0.05).mean() > 0.9:
            break
        shares, raised = chances, np.zeros(3, bool)
        while (low := left & ~raised & (shares < floor)).any():
            raised |= low
            shares = np.where(raised, floor, chances * (1 - floor * raised.sum()) / chances[~raised].sum())
    return 100 * len(batches)


@jit(inline="always")
def kl(p: float, q: float) -> float:
    return (p * math.log(p / q) if p > 0 else 0.0) + ((1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0)


@jit
def by_newton(top: float, means: Floats, parts: Floats, work: Floats) -> None:
    """Sets each rival's part of its own and the leader's pulls."""
    nearest = squares = 0.0
    for arm, mean in enumerate(means):
        middle = (top + mean) / 2
        parts[arm] = middle * (1 - middle) / (top - mean) ** 2 if mean < top else 0.0
        nearest, squares = max(nearest, parts[arm]), squares + parts[arm] ** 2
    parts /= nearest + math.sqrt(squares)
    step = 1.0
    while step > 1e-3:
        total = slopes = weighted = step = 0.0
        for arm, mean in enumerate(means):
            if mean < top:
                s, gap = parts[arm], top - mean
                pooled = top - s * gap
                d, k = kl(top, pooled), kl(mean, pooled)
                work[0, arm], work[1, arm] = d + k * s / (1 - s), (1 - s) ** 2 / k
                slope = gap * gap / (pooled * (1 - pooled) * k) * (s + (1 - s) * d / k) * work[1, arm]
                total, slopes, weighted = total + d / k, slopes + slope, weighted + slope * work[0, arm]
        level = (2 * (math.sqrt(total) - total) + weighted) / slopes
        for arm, mean in enumerate(means):
            if mean < top:
                s = parts[arm]
                parts[arm] = min(max(s + (level - work[0, arm]) * work[1, arm], s / 8), (1 + s) / 2)
                step = max(step, abs(parts[arm] - s) / s)


@jit
def by_bisection(top: float, means: Floats, parts: Floats, _: Floats) -> None:
    """The same, to about as many digits."""
    low, high = 0.0, min([kl(top, min(max(mean, 1e-9), 1 - 1e-9)) for mean in means if mean < top])
    for _step in range(20):
        level, total = (low + high) / 2, 0.0
        for arm, mean in enumerate(means):
            if mean < top:
                least, most = 0.0, 1.0
                for _inner in range(20):
                    s = (least + most) / 2
                    d, k = kl(top, top - s * (top - mean)), kl(mean, top - s * (top - mean))
                    least, most = (s, most) if d + k * s / (1 - s) < level else (least, s)
                parts[arm], total = s, total + d / k
        low, high = (level, high) if total < 1 else (low, level)


@jit
def track_and_stop(solve: Callable[[float, Floats, Floats, Floats], None], rng: np.random.Generator) -> int:
    """The pulls in one trial of Garivier and Kaufmann's problem, with a look after each."""
    rates, arms, t = np.array([0.5, 0.45, 0.43, 0.4]), 4, 0
    n, sums, means, parts, work = np.zeros(4), np.zeros(4), np.zeros(4), np.zeros(4), np.zeros((2, 4))
    while True:
        leader, arm = means.argmax(), int(n.argmin())
        top, tied = means[leader], 0
        for mean in means:
            tied += mean == top
        if t >= arms and tied == 1:
            level, is_apart = math.log((math.log(t) + 1) / 0.1), True
            for rival in range(arms):
                if is_apart and rival != leader:
                    pooled = (sums[leader] + sums[rival]) / (n[leader] + n[rival])
                    is_apart = n[leader] * kl(top, pooled) + n[rival] * kl(means[rival], pooled) > level
            if is_apart:
                return t
        if t >= arms and n[arm] >= math.sqrt(t) - arms / 2:
            if tied == 1:
                solve(top, means, parts, work)
            for other in range(arms):
                parts[other] = (
                    1.0 if means[other] == top else parts[other] / (1 - parts[other]) if tied == 1 else 0.0
                )
            scale, most = t / parts.sum(), -1e18
            for other in range(arms):
                if scale * parts[other] - n[other] > most:
                    arm, most = other, scale * parts[other] - n[other]
        t, n[arm], sums[arm] = t + 1, n[arm] + 1, sums[arm] + (rng.random() < rates[arm])
        means[arm] = sums[arm] / n[arm]


def main() -> None:
    loops: dict[str, Callable[..., Any]] = {
        "clinical": clinical,
        "track-and-stop": partial(track_and_stop, by_newton),
        "bisection": partial(track_and_stop, by_bisection),
    }
    trial, trials, rng = loops[sys.argv[1]], int(sys.argv[2]), np.random.default_rng(1)
    trial(rng)
    start = time.perf_counter()
    rounds = sum(trial(rng) for _ in range(trials))
    print(json.dumps({"seconds": time.perf_counter() - start, "rounds": rounds}))


if __name__ == "__main__":
    main()
