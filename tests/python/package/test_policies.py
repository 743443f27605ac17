"""Policies written in Python, against the built-in strategies that they spell out."""

import functools
import traceback

import numpy as np
import polars as pl
import pytest
import regret_sim as regret
from polars.testing import assert_frame_equal


class Greedy(regret.Policy):
    def __init__(self, arms, horizon, rng, epsilon=0.0):
        self.n, self.sums, self.present, self.rng, self.epsilon = (
            [0] * arms,
            [0.0] * arms,
            range(arms),
            rng,
            epsilon,
        )

    def choose(self):
        if self.rng.random() < self.epsilon:
            return self.rng.choice(self.present)
        return max(self.present, key=lambda arm: self.sums[arm] / max(self.n[arm], 1))

    def learn(self, arm, reward):
        self.n[arm] += 1
        self.sums[arm] += reward

    def set_present(self, arms):
        self.present = arms


class VectorGreedy(regret.VectorPolicy):
    block = 200

    def __init__(self, trials, arms, horizon, rng, epsilon=0.0):
        self.n, self.sums, self.rows = np.zeros((trials, arms)), np.zeros((trials, arms)), np.arange(trials)
        self.present, self.rng, self.epsilon = np.arange(arms), rng, epsilon

    def choose(self):
        best = self.present[(self.sums / np.maximum(self.n, 1))[:, self.present].argmax(axis=1)]
        return np.where(
            self.rng.random(len(best)) < self.epsilon, self.rng.choice(self.present, len(best)), best
        )

    def learn(self, arms, rewards):
        self.n[self.rows, arms] += 1
        self.sums[self.rows, arms] += rewards

    def set_present(self, arms):
        self.present = np.array(arms)


BOTH = pytest.mark.parametrize("policy", [Greedy, VectorGreedy])
ARMS = [0.3, {"uniform": [0.2, 0.8]}, 0.5]


def study(*strategies, **environment):
    return {
        "trials": 330,
        "horizon": 60,
        "leap": False,
        "environment": {"name": "e", "arms": ARMS, **environment},
        "strategy": strategies,
    }


@BOTH
@pytest.mark.parametrize(
    ("environment", "keys"),
    [
        ({}, {}),
        ({"batch": 7, "delay": 4, "better": "lower"}, {"min_share": 0.1}),
        ({"delay": {"mean": 5}}, {}),
        ({"arms": [0.3, {"mean": 0.6, "leaves": 40}, {"mean": 0.5, "joins": 10}]}, {}),
        ({"control": 0, "delay": 3}, {"stop_at": 0.8, "stop_every": 10, "stop_by": 30, "shares": {0: 0.2}}),
        ({}, {"drop_below": 0.1, "stop_every": 10}),
    ],
)
def test_a_policy_meets_the_very_environments_of_a_built_in_strategy(policy, environment, keys):
    keys = keys | {"name": "s", "warm_up": 2, "ties": "first"}
    ours = regret.run(study(keys | {"policy": policy}, **environment))
    built_in = regret.run(study(keys | {"kind": "epsilon-greedy", "epsilon": 0}, **environment))
    for table in ["trials", "curves", "arms"]:
        assert_frame_equal(getattr(ours, table), getattr(built_in, table), check_exact=True)


@BOTH
def test_a_random_policy_repeats_at_any_threads_and_trials(policy):
    spec = study({"policy": functools.partial(policy, epsilon=0.3), "stop_rule": "chernoff", "alpha": 0.9})
    first = regret.run(spec).trials
    assert first["strategy"][0].startswith(policy.__name__) and first["regret"].n_unique() > 300
    assert_frame_equal(regret.run(spec, threads=3).trials, first, check_exact=True)
    assert_frame_equal(regret.run(spec, trials=17).trials, first.head(17), check_exact=True)
    assert not regret.run(spec, seed=1).trials.equals(first)


@BOTH
def test_a_folder_is_replayed_and_verified_when_given_the_class(policy, tmp_path, capsys):
    mine, other = ({"mine": functools.partial(policy, epsilon=epsilon)} for epsilon in (0.3, 0.5))
    results = regret.run(study({"kind": "ucb1"}), tmp_path, policies=mine)
    assert regret.verify(tmp_path) == 330 and "Skipped `mine`" in capsys.readouterr().err
    assert regret.verify(tmp_path, policies=mine) == 660
    assert regret.verify(tmp_path, policies=mine, sample=3) == 6
    steps, stored = (
        regret.replay(tmp_path, 301, "mine", policies=mine),
        results.trials.filter(strategy="mine", trial=301),
    )
    assert (steps["reward"].sum(), steps["regret"][-1]) == stored.select("reward", "regret").row(0)
    assert_frame_equal(regret.run(study(), policies=mine).replay(301), steps)
    for check in [
        lambda: regret.verify(tmp_path, policies=other),
        lambda: regret.replay(tmp_path, 301, "mine", policies=other),
    ]:
        with pytest.raises(regret.Error):
            check()
    with pytest.raises(regret.InputError, match="only that program"):
        regret.open(tmp_path).replay(301, "mine")


def test_an_exception_has_its_traceback_trial_and_round_and_finished_work_is_kept(tmp_path, capsys):
    class Faulty(Greedy):
        made = 0

        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.number, Faulty.made = Faulty.made, Faulty.made + 1

        def learn(self, arm, reward):
            super().learn(arm, reward)
            return 1 / (self.number != 131 or sum(self.n) < 9)

    with pytest.raises(
        regret.PolicyError, match="`Faulty` on `e` failed in trial 131, round 9: ZeroDivisionError"
    ) as raised:
        regret.run(study({"kind": "ucb1"}, {"policy": Faulty}), tmp_path)
    assert "return 1 / (self.number" in "".join(traceback.format_exception(raised.value))
    regret.run(study({"kind": "ucb1"}, {"policy": Greedy}), tmp_path)
    assert "Reusing 330 of 660 trials" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("base", "choice", "words"),
    [
        (regret.Policy, 3, "trial 0, round 1: it chose arm 3, but the arms are 0 to 2"),
        (regret.Policy, -1, "trial 0, round 1: it chose arm -1"),
        (regret.Policy, None, "trial 0, round 1: TypeError"),
        (regret.VectorPolicy, 9 * (np.arange(1024) == 200), "trial 200, round 1: it chose arm 9"),
        (regret.VectorPolicy, -1 * (np.arange(1024) == 200), "trial 200, round 1: it chose arm -1"),
        (
            regret.VectorPolicy,
            np.zeros(1024),
            "trials 0 to 1023, round 1: TypeError: `choose` must give 1024 integers",
        ),
        (regret.VectorPolicy, 0, r"not int64 of shape \(\)"),
    ],
)
def test_a_choice_that_is_no_arm_is_named(base, choice, words):
    with pytest.raises(regret.PolicyError, match=words):
        regret.run(study({"policy": type("Bad", (base,), {"choose": lambda _: choice})}))


def test_a_policy_can_be_calibrated():
    plan = {
        "policy": type("Wide", (VectorGreedy,), {"block": 4096}),
        "min_share": 0.2,
        "stop_rule": "z-test",
        "false_positives": 0.1,
    }
    summary = regret.run(study(plan, arms=[0.5, 0.5], control=0), trials=4096, quiet=True).summary
    assert summary.select(
        (pl.col("false_positive_rate") - 0.1).abs() < 4.5 * pl.col("false_positive_rate_se") * 1.1
    ).item()
