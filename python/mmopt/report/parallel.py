"""The optima as parallel coordinates. The template draws them."""
from dataclasses import dataclass

import numpy as np

from .drawing import START_COLOUR, rank_colour
from .run import Array, Context, Record, Run
from .wording import number, shorten


@dataclass
class Axis:
    name: str
    low: str
    high: str
    places: Array  # one for each line
    target: float | None = None


def result_axis(name: str, values: Array, target: float | None) -> Axis:
    known = np.append(values, [] if target is None else [target])
    known = known[np.isfinite(known)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, 0.0)

    def place(value: Array) -> Array:
        return np.asarray((value - low) / (high - low) if high > low else 0 * value + 0.5)

    return Axis(shorten(name), number(low, 3), number(high, 3), np.nan_to_num(place(values)),
                None if target is None else float(place(np.array(target))))


def parallel_coordinates(run: Run, context: Context, most: int) -> Record:
    """Lines are in the order to draw them: the start, then from the worst to the best."""
    optima = context.optima[:most][::-1]
    lines = [(0, START_COLOUR)] * (context.start >= 0)
    lines += [(each["rank"], rank_colour(each["rank"])) for each in optima]
    rows = np.array([context.start] * (context.start >= 0) + [each["sample"] for each in optima])
    parameters = []
    for each, places in zip(run.free, run.places(rows).T):
        low, high = (each.choices[0], each.choices[-1]) if each.choices else (each.low, each.high)
        ends = [shorten(each.text(end), 8) for end in (low, high)]
        parameters.append(Axis(shorten(each.name), ends[0], ends[1], places))
    values = np.column_stack([run.samples["objective"][rows], run.samples["outputs"][rows]])
    values[len(rows) - len(optima):] = [[each["objective"], *each["outputs"].values()]
                                        for each in optima]  # means, under noise
    results = [result_axis("objective", values[:, 0], None)] + [
        result_axis(name, column, context.targets.get(name))
        for (name, _), column in zip(run.outputs, values[:, 1:].T)]
    return {"lines": lines, "parameters": parameters, "results": results}
