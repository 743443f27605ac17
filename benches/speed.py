#!/usr/bin/env python3
"""Time the whole `regret run` beside the peers in peers.py, on the same threads, as Markdown tables.

    python benches/speed.py                  # every table
    python benches/speed.py headline leaps   # some of them

Needs numpy and numba, and `cargo build --release`. Each time is the best of `--repeats`.
"""

import argparse
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TEN = (0.5,) + (0.4,) * 9
THREE = ("thompson", "ucb1", "epsilon-greedy")
LONG_SECONDS = 5  # A run that takes longer is not repeated.
Rows = Iterator[list[str]]


@dataclass(frozen=True)
class Study:
    kind: str = "thompson"
    arms: tuple[float, ...] = TEN
    horizon: int = 10_000
    trials: int = 10_000
    keys: str = ""
    environment: str = ""
    leap: bool = True

    def toml(self) -> str:
        has_own = any(key in self.environment.split("changes")[0] for key in ("path", "arms", "features"))
        arms = "" if has_own else f"arms = {list(self.arms)}"
        return (
            f"trials = {self.trials}\nhorizon = {self.horizon}\nleap = {json.dumps(self.leap)}\n"
            f"[environment]\n{arms}\n{self.environment}\n[[strategy]]\nkind = '{self.kind}'\n{self.keys}"
        )


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_mib: float


@dataclass(frozen=True)
class Bench:
    binary: Path
    folder: Path
    threads: int
    repeats: int

    def once(self, study: Study) -> Timing:
        return self.run(study.toml())

    def run(self, toml: str) -> Timing:
        spec = self.folder / "study.toml"
        spec.write_text(toml)
        with tempfile.TemporaryDirectory(dir=self.folder) as out:
            command = [
                str(self.binary),
                "run",
                str(spec),
                "--out",
                out,
                "--quiet",
                f"--threads={self.threads}",
            ]
            start = time.perf_counter()
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
        if status:
            sys.exit(f"regret failed on\n{toml}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def ours(self, study: Study) -> Timing:
        timings = [self.once(study)]
        while len(timings) < self.repeats and timings[0].wall < LONG_SECONDS:
            timings.append(self.once(study))
        return min(timings, key=lambda timing: timing.wall)

    def peer(self, study: Study, name: str = "numba") -> float:
        """Its seconds for the study, scaled up from a share of the trials where all would take long."""
        per_trial = (
            study.horizon * len(study.arms) * (30 if study.kind in ("thompson", "kl-ucb") else 3) * 1e-9
        )
        trials = min(study.trials, max(int(1 / per_trial), 2 if name == "numba" else 32) * self.threads)
        arms = ",".join(map(str, study.arms))
        command = [sys.executable, str(HERE / "peers.py"), name, study.kind, f"--arms={arms}"]
        command += [f"--horizon={study.horizon}", f"--trials={trials}", f"--threads={self.threads}"]
        command += [f"--repeats={self.repeats if per_trial < 1 else 1}"]
        return float(json.loads(subprocess.check_output(command))["seconds"]) * study.trials / trials

    def fastest_peer(self, study: Study) -> float:
        names = ["numba", "numpy"] if len(study.arms) >= 100 and study.kind != "thompson" else ["numba"]
        return min(self.peer(study, name) for name in names)

    def round_ns(self, study: Study) -> float:
        return self.ours(study).cpu / (study.horizon * study.trials) * 1e9


def headline(bench: Bench) -> Rows:
    yield ["Strategy", "Threads", "regret (s)", "Numba (s)", "Ratio", "Peak MiB"]
    for kind in (*THREE, "kl-ucb"):
        for threads in sorted({1, bench.threads}):
            # In turns, so that both meet the same spells of a busy machine.
            single = replace(bench, threads=threads, repeats=1)
            turns = [(single.ours(Study(kind)), single.peer(Study(kind))) for _ in range(bench.repeats)]
            ours = min((turn[0] for turn in turns), key=lambda timing: timing.wall)
            theirs = min(turn[1] for turn in turns)
            figures = [
                f"{ours.wall:.3f}",
                f"{theirs:.2f}",
                f"{theirs / ours.wall:.1f}×",
                f"{ours.peak_mib:.0f}",
            ]
            yield [f"`{kind}`", str(threads), *figures]


def spread(count: int) -> tuple[float, ...]:
    draws = random.Random(count)
    return tuple(round(draws.random(), 4) for _ in range(count))


def one_second(bench: Bench) -> Rows:
    """Small studies, grown until they take the fastest peer a second. Fixed costs count most there."""

    def ratio(study: Study, grow: Callable[[Study, float], Study]) -> str:
        while (theirs := bench.fastest_peer(study)) < 1:
            study = grow(study, 1.1 / theirs)
        return f"{theirs / bench.ours(study).wall:.1f}×"

    def more_trials(study: Study, factor: float) -> Study:
        return replace(study, trials=math.ceil(study.trials * factor / 64) * 64)

    def more_rounds(study: Study, factor: float) -> Study:
        warm_up = 0 if study.kind == "thompson" else len(study.arms)
        return replace(study, horizon=warm_up + math.ceil((study.horizon - warm_up) * factor))

    yield ["Arms", *(f"`{kind}`, {shape}" for shape in ("short", "long") for kind in THREE)]
    for count in (2, 10, 30, 100, 300, 1000, 10_000):
        arms = tuple(0.4 + mean / 10 for mean in spread(count))
        short = Study(arms=arms, horizon=max(1000, 3 * count), trials=max(64, 1000 // count * 64))
        long = Study(arms=arms, horizon=count + max(1000, 10**6 // count), trials=64)
        ratios = [ratio(replace(short, kind=kind), more_trials) for kind in THREE]
        yield [f"{count:,}", *ratios, *(ratio(replace(long, kind=kind), more_rounds) for kind in THREE)]


def shapes(bench: Bench) -> Rows:
    yield ["Study", *(f"`{kind}`" for kind in THREE)]
    for name, study in {
        "100 arms": Study(arms=spread(100), trials=1024),
        "1,000 arms": Study(arms=spread(1000), trials=256),
        "100 rounds × 1,000,000 trials": Study(horizon=100, trials=1_000_000),
        "Five click rates from 0.1% to 3%": Study(arms=(0.001, 0.008, 0.015, 0.024, 0.03)),
        "Rates near 0.001": Study(arms=(0.002,) + (0.001,) * 9),
        "Two equal arms × 2,000,000 rounds × 64 trials": Study(arms=(0.3, 0.3), horizon=2_000_000, trials=64),
    }.items():
        row = [name]
        for each in (replace(study, kind=kind) for kind in THREE):
            ours, theirs = bench.ours(each).wall, bench.fastest_peer(each)
            row.append(f"{ours:.2f} s, {theirs / ours:.1f}×")
        yield row


def many_arms(bench: Bench) -> Rows:
    ranges = ((0.0, 1.0), (0.4, 0.5), (0.01, 0.1))
    yield ["`thompson`", *(f"Means from {low:g} to {high:g}" for low, high in ranges)]
    for count, horizon, trials in (
        (100, 10_000, 512),
        (300, 10_000, 256),
        (1000, 10_000, 256),
        (10_000, 50_000, 64),
    ):
        row = [f"{count:,} arms, {horizon:,} rounds"]
        for low, high in ranges:
            arms = tuple(round(low + (high - low) * mean, 4) for mean in spread(count))
            study = Study(arms=arms, horizon=horizon, trials=trials)
            ours, theirs = bench.ours(study).wall, bench.peer(study)
            row.append(f"{ours * bench.threads / (horizon * trials) * 1e9:,.0f} ns, {theirs / ours:.0f}×")
        yield row


def leaps(bench: Bench) -> Rows:
    yield ["1,000 trials", *(f"`{kind}`" for kind in THREE)]
    drawn = "arms = [{ uniform = [0, 1], count = 10 }]"
    for name, study in {
        "The ten arms, 1e9 rounds": Study(horizon=10**9),
        "Ten random arms, 1e7 rounds": Study(horizon=10**7, environment=drawn),
        "0.010, 0.012 and 0.015, 1e8 rounds": Study(arms=(0.010, 0.012, 0.015), horizon=10**8),
    }.items():
        yield [name, *(f"{bench.once(replace(study, kind=kind, trials=1000)).wall:.1f} s" for kind in THREE)]
    million = [Study(kind, horizon=10**6, trials=1000) for kind in THREE]
    yield [
        "The ten arms, 1e6 rounds, against Numba",
        *(f"{bench.peer(s) / bench.ours(s).wall:.0f}×" for s in million),
    ]


def crossover(bench: Bench) -> Rows:
    yield ["Time over that with `leap = false`", *(f"`{kind}`" for kind in THREE)]
    for name, arms in {
        "The ten arms": TEN,
        "0.9 and 0.5": (0.9, 0.5),
        "0.6 and 0.5": (0.6, 0.5),
        "0.5 and 0.49": (0.5, 0.49),
    }.items():
        for horizon in (12_000, 50_000, 150_000, 1_000_000):
            studies = [Study(kind, arms, horizon, 2**27 // horizon // 64 * 64) for kind in THREE]
            ratios = [bench.ours(study).cpu / bench.ours(replace(study, leap=False)).cpu for study in studies]
            yield [f"{name}, {horizon:,} rounds", *(f"{ratio:.2f}" for ratio in ratios)]


def catalogue(bench: Bench) -> Rows:
    plain = (
        "ucb-tuned kl-ucb moss bayes-ucb imed softmax gradient exp3 gaussian-thompson uniform fixed".split()
    )
    yield ["Strategy", "ns a round"]
    for kind, keys in [
        *((kind, "") for kind in (*THREE, *plain)),
        ("explore-then-commit", "explore_rounds = 1000"),
        ("thompson", "prior_alpha = 0.5\nprior_beta = 0.5"),
        ("thompson", "min_share = 0.05"),
        ("thompson", "discount = 0.99"),
        ("ucb1", "discount = 0.99"),
        ("ucb1", "window = 100"),
        ("ucb1", "window = 5000"),
        ("epsilon-greedy", "step_size = 0.1"),
    ]:
        label = f"`{kind}`" + "".join(f", `{key}`" for key in keys.splitlines())
        yield [label, f"{bench.round_ns(Study(kind, trials=4096, keys=keys, leap=False)):.1f}"]


def environments(bench: Bench) -> Rows:
    draws = random.Random(0)
    rows = [[int(draws.random() < mean) for mean in TEN] for _ in range(10_000)]
    (bench.folder / "table.csv").write_text(
        "a,b,c,d,e,f,g,h,i,j\n" + "\n".join(",".join(map(str, row)) for row in rows)
    )
    pulls = (f"{arm},{draws.random() * 2 * mean:.2f}\n" for _ in range(1000) for arm, mean in enumerate(TEN))
    (bench.folder / "log.csv").write_text("arm,reward\n" + "".join(pulls))
    yield ["Environment, with `thompson`", "ns a round"]
    for name, keys in {
        "Bernoulli": "",
        "Drawn means": "arms = [{ uniform = [0, 1], count = 10 }]",
        "`changes`": f"changes = [{{ after = 5000, arms = {list(reversed(TEN))} }}]",
        "`drift`": "drift = 0.001",
        "Table": "kind = 'table'\npath = 'table.csv'",
        "Table, shuffled": "kind = 'table'\npath = 'table.csv'\nshuffle = true",
        "Log of fractions": "kind = 'log'\npath = 'log.csv'\narm = 'arm'\nreward = 'reward'",
        "`batch = 100`": "batch = 100",
        "`delay = 3000`": "delay = 3000",
    }.items():
        yield [name, f"{bench.round_ns(Study(trials=4096, environment=keys, leap=False)):.1f}"]


def traffic(bench: Bench) -> Rows:
    """Each reward family and kind of traffic, beside its own loop in traffic_peer.py."""

    def row(name: str, study: Study, **job: Any) -> list[str]:
        study, trials = replace(study, trials=4096), 256 * bench.threads
        job |= {"means": study.arms, "horizon": study.horizon, "trials": trials, "threads": bench.threads}
        command = [sys.executable, str(HERE / "traffic_peer.py"), json.dumps(job | {"strategy": study.kind})]
        peer = json.loads(subprocess.check_output(command))
        ours, theirs = bench.ours(study).wall, peer["seconds"] * study.trials / trials
        return [name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}×"]

    counts, rates = (5.0,) + (4.0,) * 9, (0.05,) + (0.04,) * 9
    joining = ", ".join(f"{{ mean = {mean}, joins = {1000 * arm} }}" for arm, mean in enumerate(TEN[::-1]))
    prices, late = "kind = 'revenue'\nvalue = 40", "delay = { mean = 500 }"
    yield ["4,096 trials of `thompson`", "regret (s)", "Numba (s)", "Ratio"]
    yield row("Gaussian", Study(environment="kind = 'gaussian'"), family="gaussian")
    student = Study(environment="kind = 'gaussian'", keys="family = 'student'")
    yield row("Gaussian, with the family `student`", student, family="student")
    for family in ("poisson", "exponential"):
        yield row(family.title(), Study(arms=counts, environment=f"kind = '{family}'"), family=family)
    costs = Study(arms=(4.0,) + (5.0,) * 9, environment="kind = 'exponential'\nbetter = 'lower'")
    yield row("Exponential costs", costs, family="exponential", lower=True)
    yield row("Revenue at a fixed price", Study(arms=rates, environment=prices), family="revenue", value=40)
    baskets = Study(arms=rates, environment=f"{prices}\nvalue_sd = 60")
    yield row("Revenue with varying amounts", baskets, family="revenue", value=40, value_sd=60)
    wave = Study(environment="mean_at = 'mean * (1 + 0.3 * sin(2 * pi * round / 700))'")
    yield row("A sine wave", wave, wave=700)
    joins = Study(arms=TEN[::-1], environment=f"arms = [{joining}]")
    yield row("Arms that join", joins, join_every=1000)
    fading = replace(joins, environment=f"{joins.environment}\nmean_at = 'mean * exp(-age / 5000)'")
    yield row("Arms that join and fade", fading, join_every=1000, fade=5000)
    yield row("Random delays", Study(environment=late), delay=500)
    yield row("Random delays, with `ucb1`", Study("ucb1", environment=late), delay=500)
    zero = Study(environment=f"{late}\npending = 'zero'")
    yield row("Random delays, pending as 0", zero, delay=500, pending_zero=True)


def batches(bench: Bench) -> Rows:
    """Thirty daily batches, drawn whole."""
    rates, revenue = (0.02, 0.021, 0.022), "kind = 'revenue'\nvalue = 40"
    yield ["2,000 trials of `thompson`, in seconds", "50,000 a day", "5,000,000 a day"]
    for name, keys in {
        "Bernoulli": "",
        "A weekly cycle": "mean_at = 'mean * pick(mod(day, 7), 1.1, 1.1, 1.1, 1.1, 1.1, 0.8, 0.7)'",
        "One `changes` entry": "changes = [{ after = 'horizon / 4', arms = [0.022, 0.021, 0.02] }]",
        "An arm that joins": "arms = [0.02, 0.021, { mean = 0.022, joins = 'horizon / 4' }]",
        "Random delays of a day": "delay = { mean = 'horizon / 30' }",
        "Gaussian": "kind = 'gaussian'",
        "Poisson": "kind = 'poisson'",
        "Exponential": "kind = 'exponential'",
        "Revenue at a fixed price": revenue,
        "Revenue with varying amounts": f"{revenue}\nvalue_sd = 60",
    }.items():
        days = [(day, f"{keys}\nbatch = {day}\nrounds_per_day = {day}") for day in (50_000, 5_000_000)]
        studies = [Study(arms=rates, horizon=30 * day, trials=2000, environment=keys) for day, keys in days]
        yield [name, *(f"{bench.ours(study).wall:.2f}" for study in studies)]


def decisions(bench: Bench) -> Rows:
    """Stopping rules and calibration. Those beside a loop in decision_peers.py have one thread."""
    single, experiments = replace(bench, threads=1), HERE.parent / "experiments"

    def peer(name: str, trials: int) -> Any:
        command = [sys.executable, str(HERE / "decision_peers.py"), name, str(trials)]
        return json.loads(subprocess.check_output(command))

    def row(name: str, ours: float, theirs: float, other: str) -> list[str]:
        return [name, f"{ours:.2f}", f"{theirs:.3g}", other, f"{theirs / ours:.3g}×"]

    yield ["Study", "regret (s)", "Other (s)", "The other is", "Other / regret"]
    parts = (experiments / "clinical.toml").read_text().split("[[environment]]")
    clinical = single.run(f"{parts[0]}[[environment]]{parts[2]}").wall
    yield row(
        "10,000 clinical trials, and their nulls", clinical, peer("clinical", 250)["seconds"] * 40, "NumPy"
    )
    tracking = Study("track-and-stop", (0.5, 0.45, 0.43, 0.4), 10**6, 2048, keys="alpha = 0.1")
    seconds = single.ours(tracking).wall
    for name, trials, method in (
        ("track-and-stop", 500, "the same solver"),
        ("bisection", 8, "the paper's bisection"),
    ):
        loop = peer(name, trials)
        theirs = loop["seconds"] / loop["rounds"] * 4100 * tracking.trials
        yield row("2,048 trials of `track-and-stop`", seconds, theirs, f"Numba, with {method}")
    shop = Study(arms=(0.02, 0.02), horizon=700_000, environment="batch = 50_000\ncontrol = 0")
    calibration = bench.ours(replace(shop, trials=1, keys="false_positives = 0.05")).wall
    plain = bench.ours(replace(shop, trials=10_000, keys="stop_at = 0.99")).wall
    yield row(
        "Calibrating on 20,000 trials", calibration, plain, "10,000 null trials, and 10,000 for `null_rate`"
    )
    yield ["`ab-test.toml`", f"{bench.run((experiments / 'ab-test.toml').read_text()).wall:.1f}", "", "", ""]


def formulas(bench: Bench) -> Rows:
    yield ["Formula", "ns a round", "The same as", "Formula / built-in"]
    for keys, kind in {
        "index = 'mean + sqrt(2 * ln(t) / n)'": "ucb1",
        "index = 'beta(1 + sum, 1 + n - sum)'": "thompson",
        "index = 'kl_upper(mean, ln(t) / n)'": "kl-ucb",
        "index = '-(n * kl(mean, best_mean) + ln(n))'": "imed",
        "index = '(sum + binomial(ceil(1.1 * n), 1/2)) / (n + ceil(1.1 * n))'": "phe",
        "index = 'mean + sqrt(ln(t) / n * min(1/4, variance + sqrt(2 * ln(t) / n)))'": "ucb-tuned",
        "weight = 'exp(mean / 0.1)'": "softmax",
    }.items():
        ours = bench.round_ns(Study("formula", trials=2048, keys=keys))
        built_in = bench.round_ns(Study(kind, trials=2048, leap=False))
        yield [f"`{keys}`", f"{ours:.0f}", f"`{kind}`", f"{ours / built_in:.1f}×"]


def baselines(bench: Bench) -> Rows:
    """SMPyBandits needs an old NumPy, so SMPYBANDITS_PYTHON names an interpreter that has it."""
    yield ["Strategy", "Rounds × trials", "ns a round", "The peer is", "Peer / regret"]
    rows = [(kind, Study(kind, trials=2048), 50) for kind in ("phe", "npts", "rb-sda", "tsallis-inf")]
    rows += [
        ("ids", Study("ids", horizon=1000, trials=64), 20),
        ("gittins", Study("gittins", horizon=1000, trials=100), 100),
    ]
    rows += [("exp3.s", Study("exp3", trials=2048, keys="mix = 1e-4"), 0)]
    rows += [
        (name, Study("ucb1", trials=2048, keys=f"restart = '{name}'"), 0)
        for name in ("glr", "cusum", "window", "oracle")
    ]
    for name, study, trials in rows:
        python = sys.executable if trials else os.environ.get("SMPYBANDITS_PYTHON", sys.executable)
        command = [python, str(HERE / "baseline_peers.py"), name, str(study.horizon), str(trials or 1)]
        seconds = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()[-1])[
            "seconds"
        ]
        ours, theirs = bench.round_ns(study), 1e9 * seconds / study.horizon / (trials or 1)
        label = f"`{study.kind}`" + (f", `{study.keys}`" if study.keys else "")
        size, peer = f"{study.horizon:,} × {study.trials:,}", "Numba" if trials else "SMPyBandits"
        yield [label, size, f"{ours:,.0f}", peer, f"{theirs / ours:,.1f}×"]


def linear(bench: Bench) -> Rows:
    """Ratios to linear_peer.py, with as many trials as take it about two seconds."""
    kinds = ("lin-thompson", "lin-ucb")
    yield [
        "Arms × dimensions",
        *(f"`{kind}`, {features}" for features in ("fixed", "fresh") for kind in kinds),
    ]
    for arms, dimension in ((2, 2), (30, 5), (10, 8), (20, 30), (2, 50), (100, 10), (1000, 2), (1000, 50)):
        row = [f"{arms:,} × {dimension}"]
        for is_fresh, kind in itertools.product((False, True), kinds):
            job = json.dumps({"arms": arms, "dimension": dimension, "fresh": is_fresh, "strategy": kind})
            command = [sys.executable, str(HERE / "linear_peer.py"), job, str(bench.threads)]
            seconds = json.loads(subprocess.check_output(command))["seconds_per_round"]
            edge, horizon = dimension**-0.5, min(1000, max(100, int(0.05 / seconds)))
            trials = math.ceil(2 / seconds / horizon / 32) * 32
            features = f"count = {arms}, dimension = {dimension}, uniform = [{-edge}, {edge}]"
            keys = f"kind = 'linear'\nfeatures = {{ {features}, fresh = {json.dumps(is_fresh)} }}"
            ours = bench.ours(Study(kind, horizon=horizon, trials=trials, environment=keys)).wall
            row.append(f"{seconds * horizon * trials / ours:.1f}×")
        yield row


def segments(bench: Bench) -> Rows:
    """Four segments of the ten arms, in each of which another arm is best."""
    shifted = (list(TEN[-place:] + TEN[:-place]) for place in range(4))
    keys = f"segments = [{', '.join(f'{{ share = 0.25, arms = {arms} }}' for arms in shifted)}]"
    yield ["Strategy", "Keys", "Plain, ns a round", "With segments", "With `per_segment`"]
    for kind, batch, horizon in [
        *((kind, 1, 10_000) for kind in THREE),
        ("thompson", 100, 10_000),
        ("thompson", 10**6, 3 * 10**7),
    ]:
        plain = Study(kind, horizon=horizon, trials=2048, environment=f"batch = {batch}")
        blind = replace(plain, environment=f"{keys}\nbatch = {batch}")
        base, *others = map(bench.round_ns, (plain, blind, replace(blind, keys="per_segment = true")))
        yield [
            f"`{kind}`",
            f"`batch = {batch}`",
            f"{base:.2g}",
            *(f"{other / base:.1f}×" for other in others),
        ]


def sizes(bench: Bench) -> Rows:
    def daily(size: int) -> Study:
        return Study(arms=(0.02, 0.021, 0.022), horizon=30 * size, environment=f"batch = {size}")

    sweep = "epsilon = { from = 0.0001, to = 1, step = 0.0001 }"
    yield ["Study", "Seconds", "Peak MiB"]
    for name, study in {
        "100 trials × 100 rounds": Study(horizon=100, trials=100),
        "1 trial × 10,000,000 rounds, stepped": Study(horizon=10**7, trials=1, leap=False),
        "10,000,000 trials × 100 rounds": Study(horizon=100, trials=10**7),
        "10,000 cells of 100 trials × 100 rounds": Study(
            "epsilon-greedy", horizon=100, trials=100, keys=sweep
        ),
        "10,000 trials × 30 batches of 1e6 rounds": daily(10**6),
        "10,000 trials × 30 batches of 1e8 rounds": daily(10**8),
    }.items():
        timing = bench.ours(study)
        yield [name, f"{timing.wall:.3g}", f"{timing.peak_mib:.0f}"]


TABLES: list[Callable[[Bench], Rows]] = [
    headline,
    one_second,
    shapes,
    many_arms,
    leaps,
    crossover,
    catalogue,
    environments,
    traffic,
    batches,
    decisions,
    formulas,
    baselines,
    linear,
    segments,
    sizes,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", help=", ".join(table.__name__ for table in TABLES))
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/regret")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.binary, Path(folder), args.threads, args.repeats)
        for table in (table for table in TABLES if table.__name__ in args.tables or not args.tables):
            print(f"\n## {table.__name__}\n")
            for place, row in enumerate(table(bench)):
                print(
                    f"| {' | '.join(row)} |" + (f"\n|{' --- |' * len(row)}" if place == 0 else ""), flush=True
                )


if __name__ == "__main__":
    main()
