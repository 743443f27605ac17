"""The two forms of a policy of your own. NumPy is imported only once one is played."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class Policy:
    """A policy for one trial. Any class with these methods will do: it need not inherit from this one.

    To repeat from the seed, it must take all its randomness from `rng`, and share nothing with other trials.
    """

    def __init__(self, arms: int, horizon: int, rng: np.random.Generator) -> None:
        self.arms, self.horizon, self.rng = arms, horizon, rng

    def choose(self) -> int:
        """The arm to pull next, counted from 0. A shared key such as `min_share` may overrule it."""
        raise NotImplementedError("a policy needs a `choose` method")

    def learn(self, arm: int, reward: float) -> None:
        """Learns the reward of an earlier pull. Higher is always better: costs come turned round."""

    def set_present(self, arms: list[int]) -> None:
        """Optional. Takes the arms that can be chosen from now on, where those are not all of them."""


class VectorPolicy:
    """A policy for a block of trials at once, on NumPy arrays that have an entry for each trial.

    To repeat from the seed, it must take all its randomness from `rng`, and share nothing with other blocks.
    """

    block: int = 1024
    """The trials in a block. The last block is filled up with trials that are not kept."""

    def __init__(self, trials: int, arms: int, horizon: int, rng: np.random.Generator) -> None:
        self.trials, self.arms, self.horizon, self.rng = trials, arms, horizon, rng

    def choose(self) -> ArrayLike:
        """The arm that each trial pulls next, as integers."""
        raise NotImplementedError("a policy needs a `choose` method")

    def learn(self, arms: NDArray[np.int64], rewards: NDArray[np.float64]) -> None:
        """Learns the reward of an earlier pull in each trial. The arrays are read-only, and may be kept."""

    def set_present(self, arms: list[int]) -> None:
        """As `Policy.set_present`. It is the same for every trial."""


def class_of(policy: object) -> Any:
    return class_of(policy.func) if isinstance(policy, functools.partial) else policy


def is_vector(policy: object) -> bool:
    return isinstance(class_of(policy), type) and issubclass(class_of(policy), VectorPolicy)


def maker(policy: Callable[..., Any]) -> Callable[..., object]:
    """What the native module calls, with a seed in place of the generator."""
    from numpy.random import default_rng

    if is_vector(policy):
        return lambda trials, arms, horizon, seed: _InBytes(
            policy(trials, arms, horizon, default_rng(seed)), trials
        )
    return lambda arms, horizon, seed: policy(arms, horizon, default_rng(seed))


class _InBytes:
    """A vector policy whose arrays come and go as bytes."""

    def __init__(self, policy: VectorPolicy, trials: int) -> None:
        import numpy

        self.policy, self.trials, self.numpy, self.set_present = policy, trials, numpy, policy.set_present

    def choose(self) -> bytes:
        arms = self.numpy.asarray(self.policy.choose())
        if arms.shape != (self.trials,) or arms.dtype.kind not in "iu":
            raise TypeError(
                f"`choose` must give {self.trials} integers, not {arms.dtype} of shape {arms.shape}"
            )
        return arms.astype("int64", copy=False).tobytes()

    def learn(self, arms: bytes, rewards: bytes) -> None:
        self.policy.learn(self.numpy.frombuffer(arms, "int64"), self.numpy.frombuffer(rewards, "float64"))
