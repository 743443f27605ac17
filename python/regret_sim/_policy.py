"""The two forms of a policy of your own. NumPy is imported only once one is played."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class Policy:
    """A policy for one trial. Any class with these methods will do: it need not inherit from this one.

    To repeat from the seed, it must take all its randomness from `rng`, and share nothing with other trials.

    For the context, write `choose(context)` and `learn(arm, reward, features)` in a class of your own.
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


def reads_context(policy: object) -> bool:
    """Whether its `choose` needs an argument besides `self`."""
    choose = inspect.getattr_static(class_of(policy), "choose", None)
    return inspect.isfunction(choose) and choose.__code__.co_argcount - len(choose.__defaults__ or ()) > 1


def maker(policy: Callable[..., Any]) -> Callable[..., object]:
    """What the native module calls, with a seed in place of the generator, and the shape of a context."""
    from numpy.random import default_rng

    in_context = reads_context(policy)
    takes_dimension = in_context and "dimension" in inspect.signature(policy).parameters

    def make(*arguments: Any) -> object:
        *sizes, seed, shape = arguments
        made = policy(*sizes, default_rng(seed), **({"dimension": shape[-1]} if takes_dimension else {}))
        if is_vector(policy):
            return _InBytes(made, sizes[0], shape)
        return _InContext(made, shape) if in_context else made

    return make


class _InContext:
    """A policy for one trial whose features come as bytes."""

    def __init__(self, policy: Any, shape: list[int]) -> None:
        from numpy import frombuffer

        self.policy, self.shape, self.floats = policy, tuple(shape), frombuffer
        self.set_present = getattr(policy, "set_present", lambda arms: None)

    def choose(self, context: bytes) -> Any:
        return self.policy.choose(self.floats(context).reshape(self.shape))

    def learn(self, arm: int, reward: float, features: bytes) -> None:
        self.policy.learn(arm, reward, self.floats(features))


class _InBytes:
    """A vector policy whose arrays come and go as bytes. Its features are empty unless it reads them."""

    def __init__(self, policy: Any, trials: int, shape: list[int]) -> None:
        import numpy

        self.policy, self.trials, self.numpy, self.set_present = policy, trials, numpy, policy.set_present
        self.shape = shape

    def _by_trial(self, features: bytes, shape: list[int]) -> list[NDArray[np.float64]]:
        return [self.numpy.frombuffer(features).reshape(self.trials, *shape)] if features else []

    def choose(self, contexts: bytes) -> bytes:
        arms = self.numpy.asarray(self.policy.choose(*self._by_trial(contexts, self.shape)))
        if arms.shape != (self.trials,) or arms.dtype.kind not in "iu":
            raise TypeError(
                f"`choose` must give {self.trials} integers, not {arms.dtype} of shape {arms.shape}"
            )
        return arms.astype("int64", copy=False).tobytes()

    def learn(self, arms: bytes, rewards: bytes, features: bytes) -> None:
        pulls = self.numpy.frombuffer(arms, "int64"), self.numpy.frombuffer(rewards, "float64")
        self.policy.learn(*pulls, *self._by_trial(features, self.shape[-1:]))
