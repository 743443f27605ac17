#!/usr/bin/env python3
"""Time what the Python package adds, as a Markdown table.

It needs `pip install .` and `cargo build --release`.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import regret_sim as regret
from numpy.typing import NDArray

MEANS = np.array([0.5] + [0.4] * 9)


class VectorUCB(regret.VectorPolicy):
    def __init__(self, trials: int, arms: int, horizon: int, rng: np.random.Generator) -> None:
        self.n, self.sums, self.t = np.full((trials, arms), 1e-9), np.zeros((trials, arms)), 1
        self.rows = np.arange(trials)

    def choose(self) -> Any:
        return (self.sums / self.n + np.sqrt(2 * np.log(self.t) / self.n)).argmax(axis=1)

    def learn(self, arms: NDArray[np.int64], rewards: NDArray[np.float64]) -> None:
        self.n[self.rows, arms] += 1
        self.sums[self.rows, arms] += rewards
        self.t += 1


class VectorThompson(VectorUCB):
    def __init__(self, trials: int, arms: int, horizon: int, rng: np.random.Generator) -> None:
        super().__init__(trials, arms, horizon, rng)
        self.rng = rng

    def choose(self) -> Any:
        return self.rng.beta(1 + self.sums, 1 + self.n - self.sums).argmax(axis=1)


class WinStay:
    def __init__(self, arms: int, horizon: int, rng: object) -> None:
        self.arms, self.arm = arms, 0

    def choose(self) -> int:
        return self.arm

    def learn(self, arm: int, reward: float) -> None:
        if not reward:
            self.arm = (arm + 1) % self.arms


def best(work: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def spec(strategy: dict[str, Any], trials: int, horizon: int) -> dict[str, Any]:
    return {"trials": trials, "horizon": horizon, "environment": {"arms": MEANS}, "strategy": strategy}


def numpy_loop(policy: type[VectorUCB], trials: int, horizon: int) -> None:
    rng = np.random.default_rng(0)
    player, gaps, regrets = policy(trials, len(MEANS), horizon, rng), MEANS.max() - MEANS, np.zeros(trials)
    for _ in range(horizon):
        arms = player.choose()
        player.learn(arms, (rng.random(trials) < MEANS[arms]).astype(float))
        regrets += gaps[arms]


def own_calls(rounds: int) -> None:
    player = WinStay(len(MEANS), rounds, None)
    choose, learn = player.choose, player.learn
    for reward in (0.0, 1.0) * (rounds // 2):
        learn(choose(), reward)


def row(name: str, ours: float, other: float, what: str, cost: str) -> None:
    print(f"| {name} | {ours:.4g} | {other:.4g} | {what} | {cost} |", flush=True)


def built_in(trials: int, horizon: int, repeats: int) -> None:
    study = spec({"kind": "thompson"}, trials, horizon)
    ours = best(
        lambda: (results := regret.run(study), results.summary, results.curves, results.trials), repeats
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.toml")
        path.write_text(regret.run(study).spec)
        rust = float(subprocess.check_output(["cargo", "bench", "-q", "--bench", "library", "--", str(path)]))
    row(
        f"`thompson`, {trials:,} trials × {horizon:,} rounds",
        ours,
        rust,
        "Rust",
        f"{1e3 * (ours - rust):+.1f} ms",
    )


def main() -> None:
    print("| Study | Python (s) | Other (s) | The other is | Cost |\n| --- | --- | --- | --- | --- |")
    built_in(100, 100, 100)
    built_in(10_000, 10_000, 3)
    for policy, trials, horizon in (
        (VectorUCB, 1000, 3000),
        (VectorUCB, 10_000, 500),
        (VectorThompson, 2000, 500),
    ):
        ours = best(lambda: regret.run(spec({"policy": policy}, trials, horizon)))  # noqa: B023
        loop = best(lambda: numpy_loop(policy, trials, horizon))  # noqa: B023
        row(
            f"`{policy.__name__}`, {trials:,} × {horizon:,}",
            ours,
            loop,
            "Its NumPy loop",
            f"{ours / loop:.2f}×",
        )
    ours, calls = (
        best(lambda: regret.run(spec({"policy": WinStay}, 1000, 3000))),
        best(lambda: own_calls(3_000_000)),
    )
    row(
        "A one-trial policy, 1,000 × 3,000",
        ours,
        calls,
        "Its calls alone",
        f"{(ours - calls) / 3:+.2f} µs a round",
    )
    timed = "import polars, time; t = time.perf_counter(); import regret_sim; print(time.perf_counter() - t)"
    seconds = float(subprocess.check_output([sys.executable, "-c", timed]))
    print(f"\n`import regret_sim` takes {seconds:.3f} s after polars.")


if __name__ == "__main__":
    main()
