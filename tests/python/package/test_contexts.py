"""Contexts from Python, against NumPy policies and against mabwiser."""

import numpy as np
import polars as pl
import pytest
import regret_sim as regret
from mabwiser.mab import MAB, LearningPolicy
from sklearn.datasets import load_wine


class LinUCB:
    def __init__(self, arms, horizon, rng, dimension):
        self.precision, self.moment = np.eye(dimension), np.zeros(dimension)

    def choose(self, context):
        covariance = np.linalg.inv(self.precision)
        return (
            context @ covariance @ self.moment + np.sqrt((context @ covariance * context).sum(1))
        ).argmax()

    def learn(self, arm, reward, features):
        self.precision += np.outer(features, features)
        self.moment += reward * features


class VectorLinUCB(regret.VectorPolicy):
    block = 200

    def __init__(self, trials, arms, horizon, rng, dimension):
        self.each = [LinUCB(arms, horizon, rng, dimension) for _ in range(trials)]

    def choose(self, contexts):
        return [policy.choose(context) for policy, context in zip(self.each, contexts, strict=True)]

    def learn(self, arms, rewards, features):
        for policy, *pull in zip(self.each, arms, rewards, features, strict=True):
            policy.learn(*pull)


@pytest.mark.parametrize(("fresh", "delay"), [(False, 0), (True, 0), (True, 3)])
def test_a_policy_that_spells_out_lin_ucb_makes_its_very_choices(fresh, delay):
    features = {"count": 6, "dimension": 3, "normal": [0, 1], "fresh": fresh}
    strategies = [{"kind": "lin-ucb"}, {"policy": LinUCB}, {"policy": VectorLinUCB}]
    environment = {"kind": "linear", "features": features, "delay": delay}
    results = regret.run({"trials": 150, "horizon": 40, "environment": environment, "strategy": strategies})
    built_in, *others = results.trials["regret"].to_numpy().reshape(3, -1)
    assert all((other == built_in).all() for other in others)


def test_a_segment_comes_one_hot():
    class Knowing(regret.Policy):
        def choose(self, context):
            assert context.shape == (2,)
            return context.argmax()

        def learn(self, arm, reward, features):
            assert features[arm] == reward == 1

    segments = [{"share": 0.5, "arms": arms} for arms in np.eye(2)]
    spec = {
        "trials": 3,
        "horizon": 50,
        "environment": {"segments": segments},
        "strategy": {"policy": Knowing},
    }
    results = regret.run(spec)
    steps = results.replay(1)
    assert results.summary["regret_mean"][0] == 0 and (steps["arm"] == steps["segment"]).all()


def test_lin_ucb_makes_mabwisers_choices_on_the_wine_data():
    wine = load_wine()
    rows = pl.DataFrame(wine.data, schema=wine.feature_names).with_columns(grape=wine.target)
    strategy = {"kind": "lin-ucb", "sd": 1, "prior_sd": 1, "width": 0.7, "warm_up": 1}
    environment = {"kind": "classes", "data": rows, "label": "grape"}
    results = regret.run({"trials": 2, "horizon": 400, "environment": environment, "strategy": strategy})
    standardised = (wine.data - wine.data.mean(0)) / wine.data.std(0)
    features = np.column_stack([standardised, np.ones(len(standardised))])
    for trial in range(2):
        arms, rewards, drawn = (results.replay(trial)[name].to_numpy() for name in ("arm", "reward", "row"))
        assert (rewards == (arms == wine.target[drawn])).all()
        theirs = MAB([0, 1, 2], LearningPolicy.LinUCB(alpha=0.7, l2_lambda=1))
        theirs.fit(arms[:3], rewards[:3], features[drawn[:3]])
        for step in range(3, 400):
            context = features[drawn[step : step + 1]]
            assert theirs.predict(context) == arms[step], (trial, step)
            theirs.partial_fit(arms[step : step + 1], rewards[step : step + 1], context)
