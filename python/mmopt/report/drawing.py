"""What all charts share: colours, style, and the way into the page."""
import base64
import io
import warnings
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from .run import Array, Context, Parameter
from .wording import number, shorten

RANK_COLOURS = ["#1f6fd0", "#e8710a", "#189a5a", "#c93a8e", "#7a52cc", "#0fa3b8", "#b8960c",
                "#a3522e"]
OTHER_COLOUR, FAINT_COLOUR = "#8d99a8", "#ccd3dc"
START_COLOUR, FAILURE_COLOUR = "#1c2530", "#d23434"
WIDTH, HEIGHT = 11.6, 3.3  # inches

matplotlib.rcdefaults()
matplotlib.rcParams.update({
    "text.parse_math": False,  # a $ in a user's name is a $
    "svg.fonttype": "none", "svg.hashsalt": "mmopt", "savefig.dpi": 130,
    "font.size": 9, "font.sans-serif": ["DejaVu Sans"], "axes.titlesize": 9.5,
    "axes.titlelocation": "left", "axes.titleweight": "bold", "axes.axisbelow": True,
    "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": OTHER_COLOUR,
    "axes.grid": True, "grid.color": "#edf0f4", "text.color": START_COLOUR,
    "xtick.color": "#55616f", "ytick.color": "#55616f", "axes.labelcolor": "#55616f",
    "legend.frameon": False, "axes.formatter.useoffset": False,
})
# The browser draws the text, with its own fonts.
warnings.filterwarnings("ignore", "Glyph .* missing")


@dataclass
class Chart:
    source: str  # a data URL; "" if there is nothing to draw
    caption: str
    key: list[tuple[str, str, str]] = field(default_factory=list)  # shapes, colours and meanings


def rank_colour(rank: int) -> str:
    return RANK_COLOURS[rank - 1] if rank <= len(RANK_COLOURS) else OTHER_COLOUR


def cluster_colours(context: Context) -> dict[int, str]:
    """A cluster that led to one of the best optima has that optimum's colour."""
    return {optimum["cluster"]: rank_colour(optimum["rank"])
            for optimum in context.optima[:len(RANK_COLOURS)][::-1]
            if optimum["cluster"] is not None}


def panels(count: int, height: float = HEIGHT, margins: dict[str, float] | None = None,
           **options: Any) -> list[Any]:
    """Axes side by side. The margins are fixed, as fitting them would double the time."""
    figure = Figure(figsize=(WIDTH, height))
    spacing = {"left": 0.07, "right": 0.985, "top": 1 - 0.32 / height, "bottom": 0.5 / height,
               "wspace": 0.2, **(margins or {})}
    return list(figure.subplots(1, count, squeeze=False, gridspec_kw=spacing, **options)[0])


def finish(axes: Any, caption: str) -> Chart:
    text = io.BytesIO()
    FigureCanvasSVG(axes.figure).print_figure(text, format="svg", metadata={"Date": None})
    return Chart("data:image/svg+xml;base64," + base64.b64encode(text.getvalue()).decode(), caption)


def set_log(axes: Any, which: str) -> None:
    """Matplotlib's own labels for it are formulas, which are switched off."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def suits_log(values: Array) -> bool:
    return bool(len(values) and values.min() > 0 and values.max() > 100 * values.min())


def label_range(axes: Any, which: str, parameter: Parameter) -> None:
    """Labels an axis that runs from 0 to 1 with the parameter's own values."""
    if parameter.choices:
        shown = thin(np.arange(len(parameter.choices)), 6)
        places = shown / (len(parameter.choices) - 1)
        labels = [shorten(parameter.labels[i], 10) if parameter.labels
                  else number(parameter.choices[i], 3) for i in shown]
    else:
        places = np.linspace(0, 1, 5)
        spacing: Any = np.geomspace if parameter.log else np.linspace
        labels = [number(value, 4) for value in spacing(parameter.low, parameter.high, 5)]
    unit = f" [{shorten(parameter.unit, 12)}]" if parameter.unit else ""
    getattr(axes, f"set_{which}ticks")(places, labels)
    axes.set(**{f"{which}label": shorten(parameter.name) + unit, f"{which}lim": (-0.02, 1.02)})


def thin(rows: Array, most: int) -> Array:
    """At most so many of the rows, in order. Chance avoids the beat of a regular pattern."""
    if len(rows) <= most:
        return rows
    return np.asarray(rows[np.sort(np.random.default_rng(0).choice(len(rows), most, False))])
