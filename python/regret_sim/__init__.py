"""Exact, reproducible and fast Monte Carlo studies of multi-armed bandits.

>>> import regret_sim as regret
>>> results = regret.run({"trials": 1000, "horizon": 500, "environment": {"arms": [0.3, 0.5]},
...                       "strategy": [{"kind": "thompson"}, {"kind": "ucb1"}]})
>>> results.summary.height
2
"""

from ._errors import Error, InputError, PolicyError
from ._native import VERSION as __version__
from ._policy import Policy, VectorPolicy
from ._results import Results, compare, open, replay, table, verify
from ._studies import Check, check, run, solve

__all__ = [
    "Check",
    "Error",
    "InputError",
    "Policy",
    "PolicyError",
    "Results",
    "VectorPolicy",
    "__version__",
    "check",
    "compare",
    "open",
    "replay",
    "run",
    "solve",
    "table",
    "verify",
]
