"""What can be done with a spec."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from ._errors import InputError
from ._progress import Listener, runner
from ._results import Results
from ._spec import Policies, Spec, native


def run(
    spec: Spec,
    out: str | os.PathLike[str] | None = None,
    *,
    policies: Policies | None = None,
    seed: int | None = None,
    trials: float | None = None,
    horizon: float | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Results:
    """Runs a study, in memory or into the folder `out`.

    Args:
        spec: A dict with a spec's keys, the path of a TOML file, or TOML text. In a dict, a strategy may have
            a `policy` in place of a `kind`, and a log or table a frame as `data` in place of a `path`.
        out: A results folder. Work is saved there as it goes, and running again plays only what is missing.
        policies: Classes by name, to add to the spec's strategies.
        seed, trials, horizon: In place of the spec's own.
        threads: The default is one for each core, or one where there are policies. It changes no value.
        overwrite: Drops the folder's other results, which otherwise move to `earlier/` inside it.
        quiet: Shows no progress and no notes.

    Raises:
        InputError: For a bad spec or file.
        PolicyError: If one of your policies fails.
    """
    with runner(
        native(spec, policies, seed=seed, trials=trials, horizon=horizon), threads, quiet, overwrite
    ) as worker:
        finished, notes = worker.run(None if out is None else os.path.abspath(out))
    for note in notes:
        Listener(quiet).note(note)
    return Results(finished)


@dataclass(frozen=True)
class Check:
    """What a spec would run. It shows as the text of `regret check`."""

    text: str
    cells: pl.DataFrame = field(compare=False)
    """Each cell's `environment` and `strategy`."""
    seconds: float
    """The expected time of a run."""
    peak_bytes: int

    def __repr__(self) -> str:
        return self.text.rstrip()


def check(
    spec: Spec,
    *,
    policies: Policies | None = None,
    seed: int | None = None,
    trials: float | None = None,
    horizon: float | None = None,
    threads: int | None = None,
) -> Check:
    """Checks a spec, and plays a little to estimate its time and memory. It takes the arguments of `run`."""
    with runner(
        native(spec, policies, seed=seed, trials=trials, horizon=horizon), threads, quiet=True
    ) as worker:
        text, labels, seconds, peak_bytes = worker.check()
    return Check(text, pl.DataFrame(labels, ["environment", "strategy"], orient="row"), seconds, peak_bytes)


def solve(
    spec: Spec,
    variable: str,
    between: Sequence[float],
    so_that: Mapping[str, float] | str,
    *,
    policies: Policies | None = None,
    seed: int | None = None,
    trials: float | None = None,
    horizon: float | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Finds, for each cell, the value of one of the spec's `variables` at which a measure meets a target.

    `solve(spec, "days", between=(7, 56), so_that={"power": 0.8})` gives a row for each cell, with its
    `value` and a 95% interval from `low` to `high`. The value is null where the target is out of reach.
    The other arguments are those of `run`.
    """
    try:
        [(measure, target)] = [so_that.split("=")] if isinstance(so_that, str) else so_that.items()
        (low, high), level = map(float, between), float(target)
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            'give two ends and one target, as in between=(7, 56), so_that={"power": 0.8}'
        ) from None
    with runner(native(spec, policies, seed=seed, trials=trials, horizon=horizon), threads, quiet) as worker:
        records = json.loads(worker.solve(variable, (low, high), measure, level))
    numbers = ["value", "low", "high", "measure_at_low", "measure_at_high"]
    return pl.DataFrame(
        records, {"environment": pl.String, "strategy": pl.String} | dict.fromkeys(numbers, pl.Float64)
    )
