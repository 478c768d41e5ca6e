"""Line and scatter plots, in braille dots."""

from itertools import cycle, pairwise

from plotille import Canvas
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from checker.core.figures import Plot, Series
from checker.core.text import escape_for_terminal
from checker.rendering.images import is_renderable
from checker.rendering.lines import Lines, render_lines

type Point = tuple[float, float]
type Range = tuple[float, float]

_COLORS = ("blue", "red", "green", "magenta", "cyan", "yellow")
_BLANK_BRAILLE = "\u2800"


def render_plot(console: Console, plot: Plot, available_width: int) -> Lines:
    points_by_series = [_list_points(series) for series in plot.series]
    all_points = [point for points in points_by_series for point in points]
    x_range = _compute_range([x for x, _ in all_points])
    y_range = plot.y_range or _compute_range([y for _, y in all_points])
    # Adding 0 turns -0.0 into 0.0.
    labels = {0: f"{y_range[1] + 0:.3g}", plot.height - 1: f"{y_range[0] + 0:.3g}"}
    margin = max(map(len, labels.values()))
    width = max(8, min(plot.width, available_width - margin - 1))
    cells = [[Segment(" ")] * width for _ in range(plot.height)]
    unit_points = [
        [(_normalize_value(x, x_range), _normalize_value(y, y_range)) for x, y in points]
        for points in points_by_series
    ]
    legend = _draw_series(cells, plot, unit_points)
    lines = [
        [Segment(f"{labels.get(y, ''):>{margin}}{'┤' if y in labels else '│'}"), *row]
        for y, row in enumerate(cells)
    ]
    start, end = f"{x_range[0] + 0:.4g}", f"{x_range[1]:.4g}"
    legend_width = width - len(start) - len(end)
    legend_fits = len(legend) + 2 <= legend_width
    middle = legend.copy() if legend_fits else Text()
    middle.align("center", max(1, legend_width))
    axis = Text.assemble(" " * (margin + 1), start, middle, end)
    return [
        *(list(Segment.simplify(line)) for line in lines),
        *render_lines(console, axis, available_width),
        *([] if legend_fits else render_lines(console, legend, width + margin + 1)),
    ]


def _list_points(series: Series) -> list[Point]:
    points = zip(series.x, series.y, strict=False)
    return [(x, y) for x, y in points if is_renderable(x) and is_renderable(y)]


def _compute_range(values: list[float]) -> Range:
    low, high = min(values, default=0.0), max(values, default=1.0)
    if high - low > 1e-9 * max(abs(low), 1e-20):
        return low, high
    padding = max(abs(low) * 1e-3, 0.5)
    return low - padding, high + padding


def _normalize_value(value: float, value_range: Range) -> float:
    low, high = value_range
    return min(1.0, max(0.0, (value - low) / ((high - low) or 1)))


def _draw_series(cells: Lines, plot: Plot, unit_points: list[list[Point]]) -> Text:
    """Draw each series into `cells`, markers over lines, and return the legend."""
    legend = Text()
    markers: list[tuple[Point, Segment]] = []
    # Each line ends in its number, so that color is not needed to identify it.
    is_numbered = len([series for series in plot.series if not series.marker]) > 1
    styled_series = zip(plot.series, unit_points, cycle(map(Style.parse, _COLORS)))
    for number, (series, points, style) in enumerate(styled_series, 1):
        symbol = series.marker or (str(number) if is_numbered else "─")
        if not series.marker:
            _draw_line(cells, points, style)
            points = points[-1:] if is_numbered else []
        markers += [(point, Segment(symbol, style + Style(bold=True))) for point in points]
        if series.label:
            legend.append(f"{symbol} {escape_for_terminal(series.label)}  ", style)
    for (x, y), marker in markers:
        cells[-1 - int(y * (len(cells) - 0.01))][int(x * (len(cells[0]) - 0.01))] = marker
    legend.rstrip()
    return legend


def _draw_line(cells: Lines, points: list[Point], style: Style) -> None:
    # One canvas unit per braille dot, so that no point is rounded off the edge.
    dot_columns, dot_rows = 2 * len(cells[0]), 4 * len(cells)
    canvas = Canvas(len(cells[0]), len(cells), 0, 0, dot_columns, dot_rows)
    dots = [(round(x * (dot_columns - 1)), round(y * (dot_rows - 1))) for x, y in points]
    for start, end in pairwise(dots[:1] + dots):
        canvas.line(*start, *end)
    for row, characters in zip(cells, canvas.plot(linesep="\n").split("\n"), strict=True):
        for column, character in enumerate(characters):
            if character != _BLANK_BRAILLE:
                row[column] = Segment(character, style)
