"""What a waiting user sees: notes, and in a terminal or a notebook a line with the time left."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native
from ._spec import whole

BAR_WIDTH = 30
SECONDS_BEFORE_BAR = 1
SECONDS_BETWEEN_BARS = 0.25


class Listener:
    def __init__(self, quiet: bool) -> None:
        self.quiet, self.start, self.shown = quiet, time.monotonic(), 0
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.next_bar = SECONDS_BEFORE_BAR if is_watched and not quiet else float("inf")

    def progress(self, share: float) -> None:
        if (elapsed := time.monotonic() - self.start) >= self.next_bar:
            left = f", {elapsed * (1 - share) / share:.0f} s left" if share > 0 else ""
            self._show(
                f"{'█' * int(share * BAR_WIDTH):░<{BAR_WIDTH}} {share:4.0%}  {elapsed:.0f} s so far{left}"
            )
            self.next_bar = elapsed + SECONDS_BETWEEN_BARS

    def note(self, note: str) -> None:
        if not self.quiet:
            self.clear()
            print(note, file=sys.stderr)

    def clear(self) -> None:
        if self.shown:
            self._show("")
            print(end="\r", file=sys.stderr, flush=True)

    def _show(self, line: str) -> None:
        print(f"\r{line:<{self.shown}}", end="", file=sys.stderr, flush=True)
        self.shown = len(line)


@contextmanager
def runner(
    spec: _native.Spec, threads: int | None, quiet: bool, overwrite: bool = False
) -> Iterator[_native.Runner]:
    # Threads that take turns at the interpreter are slower than one alone.
    default, listener = 1 if spec.has_policies else 0, Listener(quiet)
    try:
        yield _native.Runner(spec, whole("threads", threads) or default, overwrite, listener)
    finally:
        listener.clear()
