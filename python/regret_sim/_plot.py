"""One of the report's figures on matplotlib axes. The library chooses every series, label and colour."""

from __future__ import annotations

from typing import Any

import numpy as np

try:
    from matplotlib import pyplot
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.ticker import PercentFormatter
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("`plot` needs matplotlib: pip install matplotlib") from error

INTERVAL_OPACITY = 0.18
LINE_WIDTH = 1.8


def draw(figure: dict[str, Any], ax: Axes | None) -> Axes:
    ax = ax or pyplot.subplots(layout="constrained")[1]
    ax.set_xscale("log" if figure["x"]["log"] else "linear")
    ax.set_yscale("log" if figure["y"]["log"] else "linear")
    guides = [series for series in figure["series"] if series["mark"] == "guide"]
    others = [series for series in figure["series"] if series["mark"] != "guide"]
    artists = [_series(ax, series) for series in others]
    for place, (name, axis) in enumerate((("x", ax.xaxis), ("y", ax.yaxis))):
        axis.set_label_text(_literal(figure[name]["label"]))
        for value in figure[name]["includes"]:
            ax.update_datalim([(value, value)], updatex=place == 0, updatey=place == 1)
        if figure[name]["percent"]:
            axis.set_major_formatter(PercentFormatter(1, decimals=2 if figure[name]["log"] else None))
    ax.autoscale_view()
    if guides:
        # The axes make no room for a guide.
        ax.set_ylim(ax.get_ylim())
        artists += [_series(ax, series) for series in guides]
    ax.set_title(_literal(f"{figure['title']}\n{figure['subtitle']}"), loc="left")
    ax.legend(artists, [str(artist.get_label()) for artist in artists])
    return ax


def _series(ax: Axes, series: dict[str, Any]) -> Artist:
    x, y, low, high = (np.array(series[key], float) for key in ("x", "y", "low", "high"))
    mark, colour, label = series["mark"], series["colour"], _literal(series["name"])
    if isinstance(mark, dict):
        return ax.fill_between(x, low, high, color=colour, alpha=mark["band"], linewidth=0, label=label)
    if not np.isnan(low).all():
        ax.fill_between(x, low, high, color=colour, alpha=INTERVAL_OPACITY, linewidth=0)
    dashes = tuple(length / LINE_WIDTH for length in series["dashes"])
    return ax.plot(
        x,
        y,
        color=colour,
        label=label,
        linewidth=LINE_WIDTH,
        linestyle=(0, dashes) if dashes else "-",
        marker="o" if mark == "dots" or len(x) == 1 else "",
        markersize=4,
        drawstyle="steps-post" if mark == "steps" else "default",
    )[0]


def _literal(text: str) -> str:
    """Between dollar signs, matplotlib would read a name as mathematics."""
    return text.replace("$", r"\$")
