#!/usr/bin/env python3
"""Time a Bernoulli bandit simulation in one Python peer and print one JSON line.

    peers.py numba thompson --arms 0.5,0.4,0.4 --horizon 10000 --trials 200 --threads 2

Imports and compilation are not timed. Regret is pseudo-regret at the horizon. No peer
records a regret curve, so each does slightly less work than a full study would.
"""

import argparse
import json
import math
import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Run = Callable[[], Floats]  # Plays every trial and returns each trial's regret.
EPSILON = 0.1


class Job(NamedTuple):
    strategy: str
    means: Floats
    horizon: int
    trials: int
    threads: int


def numba_peer(job: Job) -> Run:
    """One compiled scalar loop per trial, with one generator for each thread.

    np.random.beta is slow under Numba, so Thompson sampling compares ratios of gamma draws
    instead, which rank the arms as beta draws would.
    """
    from numba import njit, prange, set_num_threads, typed

    # Captured values are compile-time constants, so unused strategies cost nothing.
    strategy, means, horizon, trials, threads = job
    thompson, ucb1, greedy = (strategy == s for s in ("thompson", "ucb1", "epsilon-greedy"))
    arms, gaps = len(means), means.max() - means
    jit = partial(njit, fastmath=True, error_model="numpy")

    @jit(inline="always")
    def gamma(rng: np.random.Generator, shape: float) -> float:
        """Marsaglia and Tsang's sampler, for shapes of at least one."""
        d = shape - 1 / 3
        c = 1 / math.sqrt(9 * d)
        while True:
            z, u = rng.standard_normal(), rng.random()
            v = (1 + c * z) ** 3
            if v > 0 and (u < 1 - 0.0331 * z**4 or math.log(u) < z * z / 2 + d * (1 - v + math.log(v))):
                return d * v

    @jit()
    def kl_bound(p: float, budget: float, q: float) -> float:
        """Solve kl(p, q) = budget for q by Newton's method, from the previous answer."""
        p = min(max(p, 1e-9), 1 - 1e-9)
        if q <= p:
            q = (p + 1) / 2
        for _ in range(50):
            excess = p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q)) - budget
            step = min(q - excess * q * (1 - q) / (q - p), (q + 1) / 2, 1 - 1e-12) - q
            q += step
            if abs(step) < 1e-3 * min(q - p, 1 - q):
                break
        return q

    @jit()
    def trial(rng: np.random.Generator) -> float:
        pulls, wins = np.zeros(arms), np.zeros(arms)
        mean, width, bound = np.zeros(arms), np.zeros(arms), np.zeros(arms)
        for t in range(horizon):
            if not thompson and t < arms:
                arm = t
            elif greedy and rng.random() < EPSILON:
                arm = int(rng.random() * arms)
            else:
                log_t = 0.0 if thompson or greedy else math.log(t)
                arm, top, tied = 0, -1.0, 1
                for a in range(arms):
                    if thompson:
                        score = gamma(rng, 1 + wins[a]) / gamma(rng, 1 + pulls[a] - wins[a])
                    elif ucb1:
                        score = mean[a] + math.sqrt(2 * log_t) * width[a]
                    elif greedy:
                        score = mean[a]
                    else:
                        score = bound[a] = kl_bound(mean[a], log_t / pulls[a], bound[a])
                    if score > top:
                        arm, top, tied = a, score, 1
                    elif score == top:
                        tied += 1
                        if rng.random() * tied < 1:
                            arm = a
            pulls[arm] += 1
            wins[arm] += rng.random() < means[arm]
            mean[arm] = wins[arm] / pulls[arm]
            if ucb1:
                width[arm] = 1 / math.sqrt(pulls[arm])
        return float((pulls * gaps).sum())

    @jit(parallel=True)
    def study(rngs: Any, each: int) -> Floats:
        regrets = np.empty((threads, each))
        for worker in prange(threads):
            for i in range(each):
                regrets[worker, i] = trial(rngs[np.int64(worker)])
        return regrets.ravel()

    set_num_threads(threads)
    rngs = typed.List([np.random.Generator(np.random.SFC64(seed)) for seed in range(threads)])
    study(rngs, 0)
    return partial(study, rngs, trials // threads)


def numpy_batch(job: Job, seed: int) -> Floats:
    """Advance a batch of trials together, one set of array operations per round."""
    strategy, means, horizon, trials, _ = job
    rng, arms = np.random.default_rng(seed), len(means)
    state = np.zeros((4, trials, arms))
    pulls, wins, mean, width = state
    flat_pulls, flat_wins, flat_mean, flat_width = state.reshape(4, -1)
    offsets = np.arange(trials) * arms
    for t in range(horizon):
        if strategy == "thompson":
            arm = rng.beta(1 + wins, 1 + pulls - wins).argmax(axis=1)
        elif t < arms:
            arm = np.full(trials, t)
        elif strategy == "ucb1":
            arm = (mean + math.sqrt(2 * math.log(t)) * width).argmax(axis=1)
        else:
            explore = rng.random(trials) < EPSILON
            arm = np.where(explore, rng.integers(arms, size=trials), mean.argmax(axis=1))
        cell = offsets + arm
        n, won = flat_pulls[cell] + 1, flat_wins[cell] + (rng.random(trials) < means[arm])
        flat_pulls[cell], flat_wins[cell] = n, won
        if strategy != "thompson":  # A tiny jitter, redrawn on each pull, breaks ties.
            flat_mean[cell] = won / n + 1e-12 * rng.random(trials)
        if strategy == "ucb1":
            flat_width[cell] = 1 / np.sqrt(n)
    return np.asarray(pulls @ (means.max() - means))


def pooled_peer(batch: Callable[[Job, int], Floats], job: Job) -> Run:
    """Split the trials over forked processes, since Python threads would share one lock."""
    batch(job._replace(horizon=len(job.means) + 1, trials=1), 0)
    play = partial(batch, job._replace(trials=job.trials // job.threads))

    def run() -> Floats:
        with ProcessPoolExecutor(job.threads, multiprocessing.get_context("fork")) as pool:
            return np.concatenate(list(pool.map(play, range(job.threads))))

    return run


PEERS: dict[str, Callable[[Job], Run]] = {
    "numba": numba_peer,
    "numpy": partial(pooled_peer, numpy_batch),
}


def cpu_time() -> float:
    """CPU seconds used by this process and by its finished workers."""
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + workers.ru_utime + workers.ru_stime


def timed(run: Run) -> tuple[float, float, Floats]:
    """The seconds by the clock and on the CPU, and the regrets."""
    wall, cpu = time.perf_counter(), cpu_time()
    regrets = run()
    return time.perf_counter() - wall, cpu_time() - cpu, regrets


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a Bernoulli bandit simulation.")
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("strategy", choices=["thompson", "ucb1", "epsilon-greedy", "kl-ucb"])
    parser.add_argument("--arms", required=True, type=lambda s: np.array(s.split(","), float))
    parser.add_argument("--horizon", type=int, default=10_000)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=1, help="report the quickest of so many runs")
    args = parser.parse_args()
    if args.strategy == "kl-ucb" and args.peer != "numba":
        parser.error("kl-ucb is available only with numba")
    if len(args.arms) < 2 or not all(0 <= p <= 1 for p in args.arms):
        parser.error("--arms needs two or more probabilities between 0 and 1")
    if args.horizon < 1 or args.threads < 1 or args.trials < 2 or args.trials % args.threads:
        parser.error("need --horizon >= 1, --threads >= 1 and --trials >= 2, a multiple of --threads")

    run = PEERS[args.peer](Job(args.strategy, args.arms, args.horizon, args.trials, args.threads))
    wall, cpu, regrets = min((timed(run) for _ in range(args.repeats)), key=lambda timing: timing[0])
    report = vars(args) | {
        "arms": len(args.arms),
        "seconds": round(wall, 6),
        "cpu_seconds": round(cpu, 6),
        "rounds_per_second": round(args.horizon * args.trials / wall),
        "regret_mean": round(regrets.mean(), 4),
        "regret_se": round(regrets.std(ddof=1) / math.sqrt(args.trials), 4),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
