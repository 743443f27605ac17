"""river's UCB beside the built-in strategies: `pip install river`, and run this file."""

import regret_sim as regret
from numpy.random import Generator
from river import bandit


class RiverUCB:
    def __init__(self, arms: int, horizon: int, rng: Generator) -> None:
        self.arms, self.policy = list(range(arms)), bandit.UCB(delta=1, seed=int(rng.integers(2**32)))

    def choose(self) -> int:
        return int(self.policy.pull(self.arms))

    def learn(self, arm: int, reward: float) -> None:
        self.policy.update(arm, reward)


strategies = [{"policy": RiverUCB}, {"kind": "ucb1"}, {"kind": "thompson"}]
print(
    regret.run(
        {"trials": 200, "horizon": 1000, "environment": {"arms": [0.3, 0.4, 0.5]}, "strategy": strategies}
    )
)
