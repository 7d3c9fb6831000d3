"""Charts. Nothing here uses pyplot, or leaves Matplotlib's settings changed."""

import io
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from fewface.evaluation.rank_tests import critical_difference, friedman
from fewface.evaluation.reports.page import Chart, Faces, Section

# A label's x and y values.
Series = Mapping[str, tuple[ArrayLike, ArrayLike]]

ACCURACY = "Rank-1 accuracy (%)"
WIDTH, HEIGHT = 5.6, 3.5
COLOURS = [colormaps["tab10"](i) for i in range(10)]
DASHES = ("-", "--", ":", "-.")
MOST_MARKERS = 12
# In percentage points; a narrower axis would draw noise as a trend.
LEAST_SPAN = 4
FACES_A_ROW = 12
# Publishers refuse Type 3 fonts; with no date or random id, one result always gives one file.
FILE_SETTINGS: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "fewface"}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
PLAIN, RIGHT, WRONG = "#8794a8", "#0a7d4f", "#d1352b"


def lines(
    caption: str, series: Series, x_label: str, y_label: str = ACCURACY, *, log_x: bool = False
) -> Chart:
    """A line a label; the y values are percentages."""
    legend_rows = (len(series) + 2) // 3
    axes = _axes(x_label, y_label, height=HEIGHT + 0.2 * legend_rows)
    few = all(np.size(x) <= MOST_MARKERS for x, _ in series.values())
    for i, (x, y) in enumerate(series.values()):
        style = DASHES[i // len(COLOURS) % len(DASHES)]
        axes.plot(x, y, style, color=COLOURS[i % len(COLOURS)], marker="o" if few else "", ms=4)
    if log_x:
        axes.set_xscale("log")
        axes.tick_params("x", labelrotation=30)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_locator(NullLocator())
    if few:
        ticks = np.unique(np.concatenate([np.ravel(x) for x, _ in series.values()]))
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    elif not log_x:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    low, high = axes.get_ylim()
    if high - low < LEAST_SPAN:
        top = min((low + high + LEAST_SPAN) / 2, 100.2)
        axes.set_ylim(top - LEAST_SPAN, top)
    axes.grid(color="#e8ebf0")
    labels = [_literal(label) for label in series]
    n_columns = 3 if max(map(len, labels)) < 20 else 2
    axes.figure.legend(
        axes.lines, labels, loc="outside lower center", ncols=n_columns, frameon=False, fontsize=9
    )
    return _chart(axes, caption)


def stems(
    caption: str,
    values: np.ndarray,
    x_label: str,
    y_label: str,
    *,
    right: ArrayLike = (),
    wrong: ArrayLike = (),
) -> Chart:
    """A spike a value; those at the indices `right` are green and those at `wrong` red."""
    axes = _axes(x_label, y_label, height=2.4)
    axes.vlines(np.arange(len(values)) + 1, 0, values, color=PLAIN, linewidth=1.2)
    for marked, colour in ((wrong, WRONG), (right, RIGHT)):
        at = np.asarray(marked, dtype=int)
        axes.vlines(at + 1, 0, values[at], color=colour, linewidth=2)
        axes.plot(at + 1, values[at], "o", color=colour, ms=4)
    return _chart(axes, caption)


def bars(caption: str, values: Mapping[str, float], x_label: str) -> Chart:
    axes = _axes(x_label, "", height=0.8 + 0.3 * len(values))
    drawn = axes.barh(
        [_literal(label) for label in values], list(values.values()), color=COLOURS[0]
    )
    axes.bar_label(drawn, [f"{float(f'{value:.3g}'):g}" for value in values.values()], padding=3)
    axes.margins(x=0.15)
    axes.invert_yaxis()
    return _chart(axes, caption)


def face_sheet(caption: str, groups: Sequence[Faces]) -> Chart:
    """A row or more of faces for each group, under its caption. Lengths are in inches."""
    rows = [
        (group.caption if start == 0 else "", group.pictures[start : start + FACES_A_ROW])
        for group in groups
        for start in range(0, len(group.pictures), FACES_A_ROW)
    ]
    captioned = any(picture.caption for group in groups for picture in group.pictures)
    step, drop = (1.8, 1.6) if captioned else (1.0, 1.3)
    width = max(step * max(len(pictures) for _, pictures in rows), WIDTH / 2)
    axes = _axes("", "", width=width, height=drop * len(rows))
    for row, (title, pictures) in enumerate(rows):
        top = drop * row + 0.3
        axes.text(0, top - 0.07, _literal(title), fontsize=9, weight="bold")
        for column, picture in enumerate(pictures):
            left, size = (
                step * column,
                0.95 * np.divide(picture.image.shape, max(picture.image.shape)),
            )
            extent = (left, left + size[1], top + size[0], top)
            axes.imshow(
                picture.image, "gray", vmin=0, vmax=255, extent=extent, interpolation="none"
            )
            axes.text(left, top + size[0] + 0.05, _literal(picture.caption), fontsize=7, va="top")
    axes.set(xlim=(0, width), ylim=(drop * len(rows), 0))
    axes.set_axis_off()
    return _chart(axes, caption)


def rank_section(labels: Sequence[str], accuracies: np.ndarray, sets: str) -> Section:
    """Friedman's test and its diagram; `sets` says what the rows of `accuracies` are."""
    test = friedman(accuracies)
    against_one = critical_difference(len(labels), test.n_sets)
    all_pairs = critical_difference(len(labels), test.n_sets, all_pairs=True)
    verdict = "differ" if test.p_value < 0.05 else "cannot be told apart"
    text = (
        f"Friedman's test (Iman-Davenport) over {test.n_sets} {sets}: "
        f"F{test.degrees} = {test.statistic:.2f}, p = {test.p_value:.2g}, so the methods {verdict} "
        f"at 5%. The critical difference in mean rank is {against_one:.3f} against a control "
        f"chosen beforehand (Bonferroni-Dunn) and {all_pairs:.3f} between any two (Nemenyi). "
        "The test sets share photos: the test says how steady the order is on these faces, "
        "not how it would be on others."
    )
    return Section("Ranks", text, charts=[_rank_diagram(labels, test.mean_ranks, all_pairs)])


def _rank_diagram(labels: Sequence[str], mean_ranks: np.ndarray, difference: float) -> Chart:
    order = np.argsort(mean_ranks, kind="stable")
    ranks, k = mean_ranks[order], len(labels)
    last_alike = np.searchsorted(ranks, ranks + difference) - 1
    groups = [
        (first, last)
        for first, last in enumerate(last_alike)
        if last > first and (first == 0 or last > last_alike[first - 1])
    ]
    half, top = (k + 1) // 2, 0.6 + 0.4 * len(groups)
    axes = _axes("", "", width=2 * WIDTH, height=1.1 + 0.3 * (top + half))
    margin = 0.05 * (k - 1)
    for place, (index, rank) in enumerate(zip(order, ranks, strict=True)):
        left = place < half
        depth, edge = (top + place, 1 - margin) if left else (top + k - 1 - place, k + margin)
        axes.plot([rank, rank, edge], [0, depth, depth], color=PLAIN, linewidth=1)
        label = f" {_literal(labels[index])} ({rank:.2f}) "
        axes.text(edge, depth, label, ha="right" if left else "left", va="center")
    for level, (first, last) in enumerate(groups, 1):
        axes.plot(ranks[[first, last]], [0.4 * level] * 2, color=COLOURS[0], linewidth=4)
    axes.set(xlim=(1 - margin, k + margin), ylim=(top + half - 0.5, 0), yticks=[])
    axes.set_xticks(range(1, k + 1))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, k))
    caption = f"Mean rank, best on the left; a bar joins methods within {difference:.2f}"
    return _chart(axes, caption, wide=True)


def _axes(x_label: str, y_label: str, *, height: float, width: float = WIDTH) -> Axes:
    axes = Figure((width, height), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _literal(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")


def _chart(axes: Axes, caption: str, *, wide: bool = False) -> Chart:
    return Chart(partial(_render, cast(Figure, axes.figure)), caption, wide)


def _render(figure: Figure, kind: str, title: str) -> bytes:
    figure.suptitle(_literal(title), fontsize=10, visible=bool(title), in_layout=bool(title))
    file = io.BytesIO()
    with rc_context(FILE_SETTINGS):
        figure.savefig(file, format=kind, metadata=UNDATED[kind])
    return file.getvalue()
