"""A finished run, and what can be done with one."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import polars as pl

from . import _native
from ._errors import InputError
from ._progress import runner
from ._spec import Policies, native, options, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Format = Literal["table", "csv", "json", "markdown", "latex"]
Names = str | Sequence[str] | None
Reduce = Literal["mean", "max"] | None


class Results:
    """A study's tables, from `run` or `open`. A notebook shows the ranked summary and the main figure."""

    def __init__(self, run: _native.Run) -> None:
        self._run = run

    def _table(self, name: str) -> pl.DataFrame:
        return pl.DataFrame(self._run.table(name))

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each cell: one strategy in one environment."""
        return self._table("summary")

    @cached_property
    def curves(self) -> pl.DataFrame:
        """A row for each recorded round of a cell."""
        return self._table("curves")

    @cached_property
    def trials(self) -> pl.DataFrame:
        """A row for each trial."""
        return self._table("trials")

    @cached_property
    def arms(self) -> pl.DataFrame:
        """A row for each arm of a cell, at the horizon."""
        return self._table("arms")

    @cached_property
    def pulls(self) -> pl.DataFrame:
        """A row for each arm at each recorded round."""
        return self._table("pulls")

    @cached_property
    def detail(self) -> pl.DataFrame:
        """A row for each arm of each trial, where the spec has `detail = true`."""
        return self._table("detail")

    @property
    def path(self) -> Path | None:
        """Its folder, or None if it is in memory."""
        return self._run.path

    @property
    def spec(self) -> str:
        """The spec as TOML, with the seed, trials and horizon that it was run with."""
        return self._run.spec

    def __repr__(self) -> str:
        return self._run.summary().rstrip()

    def _repr_html_(self) -> str:
        return self._run.preview()

    def figures(self, environment: str | None = None) -> list[str]:
        """The names that `plot` takes, for this environment or the first."""
        return self._run.figure_names(environment)

    def plot(
        self,
        figure: str = "regret",
        ax: Axes | None = None,
        *,
        environment: str | None = None,
        strategy: str | None = None,
    ) -> Axes:
        """Draws one of the report's figures with matplotlib, on `ax` or on new axes, and returns those.

        `environment` and `strategy` are labels. Each is needed only where there are several to choose from.
        """
        from ._plot import draw

        return draw(json.loads(self._run.figure(figure, environment, strategy)), ax)

    def save_plot(self, figure: str, path: str | os.PathLike[str], **style: Any) -> None:
        """Draws a figure for a paper into a .pdf, .svg or .png file, as `regret plot` does.

        `style` takes that command's options, as in `size=(3.25, 2.2), x_scale="log", band="quartiles"`.
        The lists `environments` and `strategies` stand for its repeated flags.
        """
        self._run.save_plot(figure, options(**style), path)

    def across(
        self, over: Names, reduce: Reduce = None, *, environments: Names = None, strategies: Names = None
    ) -> pl.DataFrame:
        """Each strategy's curve of `regret`, from `regret_low` to `regret_high`, over several environments.

        It is the mean, or with `reduce="max"` the worst case, of those that differ only in `over`.
        """
        selection = options(over=over, reduce=reduce, environments=environments, strategies=strategies)
        return pl.DataFrame(self._run.across(json.dumps(json.loads(selection)["selection"])))

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """Returns the report as HTML, and with a `path` also writes it there. A folder has one already."""
        page = self._run.page()
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def replay(
        self,
        trial: int,
        strategy: str | None = None,
        environment: str | None = None,
        *,
        first: float = 1,
        last: float | None = None,
        policies: Policies | None = None,
    ) -> pl.DataFrame:
        """Plays one trial again, and gives each round's `arm`, `reward` and `regret` so far.

        The labels are needed only where there are several. A folder holds no code, so a policy's cell there
        needs its class in `policies`, by name.
        """
        with runner(native({}, policies), None, quiet=True) as worker:
            numbers = whole("trial", trial) or 0, whole("first", first) or 0, whole("last", last)
            return pl.DataFrame(worker.replay(self._run, (environment, strategy), *numbers))


def open(path: str | os.PathLike[str]) -> Results:
    """Opens a results folder. Its tables are read on first use, and no code is ever imported or run."""
    return Results(_native.Run.open(os.path.abspath(path)))


def _opened(results: Results | str | os.PathLike[str]) -> Results:
    return results if isinstance(results, Results) else open(results)


def replay(
    results: Results | str | os.PathLike[str],
    trial: int,
    strategy: str | None = None,
    environment: str | None = None,
    *,
    first: float = 1,
    last: float | None = None,
    policies: Policies | None = None,
) -> pl.DataFrame:
    """`Results.replay`, for results or the path of their folder."""
    return _opened(results).replay(trial, strategy, environment, first=first, last=last, policies=policies)


def verify(
    results: Results | str | os.PathLike[str],
    *,
    policies: Policies | None = None,
    sample: float | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> int:
    """Runs a folder's study again, and returns the number of trials that gave the same values.

    A policy's cells are skipped, with a note, unless its class is in `policies`, by name. With `sample`,
    only so many trials of each cell are played.

    Raises:
        Error: At the first value that differs.
    """
    path = results.path if isinstance(results, Results) else results
    if path is None:
        raise InputError("only a folder can be verified: give `run` an `out`")
    with runner(native({}, policies), threads, quiet) as worker:
        return worker.verify(path, whole("sample", sample))


@overload
def compare(
    *results: Results | str | os.PathLike[str],
    baseline: str | None = None,
    by: str | None = None,
    format: None = None,
) -> pl.DataFrame: ...
@overload
def compare(
    *results: Results | str | os.PathLike[str],
    baseline: str | None = None,
    by: str | None = None,
    format: Format,
) -> str: ...
def compare(
    *results: Results | str | os.PathLike[str],
    baseline: str | None = None,
    by: str | None = None,
    format: Format | None = None,
) -> pl.DataFrame | str:
    """Ranks the strategies in each environment, with paired differences and their intervals.

    Args:
        results: One or more, or the paths of their folders.
        baseline: The label of the strategy to measure from. The default is the first in rank.
        by: "regret", "duration", "error" or "power". The default is the spec's `rank_by`.
        format: Gives the command's text in place of a frame.
    """
    if not results:
        raise InputError("give at least one set of results to compare")
    text = _native.compare([_opened(each)._run for each in results], baseline, by, format or "json")
    return text if format else pl.DataFrame(json.loads(text), infer_schema_length=None)


@overload
def table(
    *results: Results | str | os.PathLike[str], format: None = None, **choices: Any
) -> pl.DataFrame: ...
@overload
def table(*results: Results | str | os.PathLike[str], format: Format, **choices: Any) -> str: ...
def table(
    *results: Results | str | os.PathLike[str], format: Format | None = None, **choices: Any
) -> pl.DataFrame | str:
    """A paper's table of environments by strategies, as a frame with a row for each number.

    Args:
        results: One or more, or the paths of their folders.
        format: Gives the text of `regret table` in place of a frame.
        choices: That command's options: `at`, `value`, `over`, `reduce` and `transpose`, and the lists
            `environments` and `strategies`.
    """
    if (at := choices.get("at")) is not None:
        choices["at"] = [whole("at", round) for round in (at if isinstance(at, Iterable) else [at])]
    text = _native.table([_opened(each)._run for each in results], options(**choices), format or "json")
    return text if format else pl.DataFrame(json.loads(text), infer_schema_length=None)
