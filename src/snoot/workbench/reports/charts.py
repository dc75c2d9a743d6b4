"""Charts as PNG. They hold none of the user's text, which only a browser has every font for."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from snoot.workbench.metrics import Bin

BLUE, ORANGE, GREY = "#2077b4", "#d26a00", "#8c816d"
History = Sequence[Mapping[str, float]]


def curves(histories: Sequence[History], kept: int | None = None) -> bytes:
    """Accuracy and loss by epoch, a pair of lines for each run."""
    figure, panels = _figure(2)
    for axes, figures in zip(panels, ("accuracy", "loss"), strict=True):
        lines = ((figures, "training", BLUE), (f"valid_{figures}", "validation", ORANGE))
        for run, history in enumerate(histories):
            epochs = [epoch["epoch"] for epoch in history]
            style = {"marker": "o" if len(history) < 16 else "", "markersize": 4}
            for key, label, colour in lines:
                if key in history[0]:
                    values = [epoch[key] for epoch in history]
                    axes.plot(epochs, values, color=colour, label=None if run else label, **style)
        if kept:
            axes.axvline(kept, color=GREY, linestyle=":", label="kept")
        axes.set(xlabel="epoch", ylabel=figures)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].legend(frameon=False)
    return _png(figure)


def reliability(bins: Sequence[Bin]) -> bytes:
    figure, (axes,) = _figure(1)
    confidence, accuracy, photos = zip(*bins, strict=True)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    areas = [12 + 260 * (count / max(photos)) ** 0.7 for count in photos]
    axes.scatter(confidence, accuracy, areas, BLUE, alpha=0.8, clip_on=False)
    axes.set(xlabel="stated probability", ylabel="share that was right", xlim=(0, 1), ylim=(0, 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return _png(figure)


def sizes(photos: Sequence[tuple[int, int]], side: int) -> bytes:
    figure, (axes,) = _figure(1)
    axes.scatter(*zip(*set(photos), strict=True), 10, BLUE, alpha=0.4, linewidths=0)
    axes.axvline(side, color=ORANGE, linestyle=":", label=f"{side} px")
    axes.axhline(side, color=ORANGE, linestyle=":")
    axes.set(xlabel="width", ylabel="height", xlim=(0, None), ylim=(0, None))
    axes.legend(frameon=False)
    return _png(figure)


def _figure(columns: int) -> tuple[Figure, list[Any]]:
    figure = Figure((5 * columns, 3.6), layout="constrained")
    panels = list(figure.subplots(1, columns, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    return figure, panels


def _png(figure: Figure) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=160)
    return buffer.getvalue()
