"""The exceptions. Each has the message that the command would print."""


class Error(Exception):
    """Work that could not be finished, or a difference that `verify` found."""

    __module__ = "regret_sim"


class InputError(Error, ValueError):
    """A bad spec, file or argument."""

    __module__ = "regret_sim"


class PolicyError(Error):
    """Your policy failed. The message has the trial and the round, and `__cause__` is what it raised."""

    __module__ = "regret_sim"
