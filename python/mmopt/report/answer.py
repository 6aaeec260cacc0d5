"""The optima as the page's tables, parallel coordinates and cards. The template draws them."""
import math
from dataclasses import dataclass, field

import numpy as np

from .drawing import START_COLOUR, rank_colour
from .run import Array, Context, Parameter, Record, Run
from .wording import number, share, shorten

BETWEEN = {
    "unknown": "The samples cannot tell what lies between them.",
    "nothing": "The samples between them are no worse.",
    "valley": "Samples between them are worse than both by {depth}.",
    "infeasible": "Samples between them break a constraint.",
    "failures": "Simulations between them failed.",
}
LIMITS = {"samples": " or beyond", "objective": "", "constraint": " (constraint)",
          "failure": " (then fails)", "bound": " (bound)"}


@dataclass
class Cell:
    text: str
    key: float | None = None  # to sort by, if not the text
    place: float | None = None  # in the parameter's range


@dataclass
class Row:
    label: str
    cells: list[Cell]
    rank: int = 0
    colour: str = START_COLOUR


@dataclass
class Table:
    first: str
    groups: list[tuple[str, list[tuple[str, str]]]]  # titles, with their columns' names and units
    references: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


@dataclass
class Axis:
    name: str
    low: str
    high: str
    places: Array  # one for each line
    target: float | None = None


@dataclass
class Leeway:
    name: str
    unit: str
    value: str
    place: float
    span: tuple[float, float]
    interval: str
    bound: str | None
    open: bool  # an end is not known


@dataclass
class Card:
    rank: int
    colour: str
    facts: list[str]
    drop: str
    leeways: list[Leeway]


def value_text(parameter: Parameter, value: float) -> str:
    return parameter.labels[int(value)] if parameter.labels else number(value)


def number_cell(value: float | None) -> Cell:
    return Cell(number(value), value if value is not None and math.isfinite(value) else None)


def sample_cells(run: Run, row: int) -> list[Cell]:
    values = run.samples["parameters"][row]
    return [number_cell(value) for value in run.samples["outputs"][row]] + [
        Cell(value_text(each, values[each.column]), values[each.column], place)
        for each, place in zip(run.free, run.places(np.array([row]))[0])]


def value_groups(run: Run) -> list[tuple[str, list[tuple[str, str]]]]:
    return [("Outputs", run.outputs), ("Parameters", [(each.name, each.unit) for each in run.free])]


def result_cells(optimum: Record) -> dict[str, Cell]:
    objective = number_cell(optimum["objective"])
    if optimum["standard_error"]:
        objective.text += f" ± {number(optimum['standard_error'], 2)}"
    notes = ["unconverged"] * (not optimum["converged"]) + ["flat region"] * optimum["flat"]
    cells = {"objective": objective, "note": Cell(", ".join(notes))}
    if optimum["gain_over_start"] is not None:
        cells["gain over start"] = number_cell(optimum["gain_over_start"])
    if "breadth" in optimum:
        cells["breadth"] = Cell(share(optimum["breadth"]), optimum["breadth"])
    return cells


def used_results(results: list[dict[str, Cell]]) -> list[str]:
    return [name for name in ("objective", "gain over start", "breadth", "note")
            if name == "objective" or any(each.get(name, Cell("")).text for each in results)]


def sample_result(run: Run, row: int) -> dict[str, Cell]:
    samples = run.samples
    note = "failed" if samples["status"][row] else "" if samples["feasible"][row] else "infeasible"
    return {"objective": number_cell(samples["objective"][row]), "note": Cell(note)}


def optima_table(run: Run, context: Context, most: int) -> Table:
    optima = context.optima[:most]
    others = [("start", context.start), ("nearest miss", -1 if optima else context.best)]
    others = [(label, row) for label, row in others if row >= 0]
    results = [result_cells(optimum) for optimum in optima]
    other_results = [sample_result(run, row) for _, row in others]
    names = used_results(results + other_results)

    def cells(result: dict[str, Cell], row: int) -> list[Cell]:
        return [result.get(name, Cell("")) for name in names] + sample_cells(run, row)

    table = Table("rank", [("Result", [(name, "") for name in names]), *value_groups(run)])
    targets = [number(context.targets[name]) if name in context.targets else ""
               for name, _ in run.outputs]
    if any(targets):
        texts = [""] * len(names) + targets + [""] * len(run.free)
        table.references.append(Row("target", [Cell(text) for text in texts]))
    table.references += [Row(label, cells(result, row))
                         for (label, row), result in zip(others, other_results)]
    table.rows = [Row(str(rank), cells(result, optimum["sample"]), rank, rank_colour(rank))
                  for rank, (optimum, result) in enumerate(zip(optima, results), 1)]
    return table


def lookup_table(run: Run, most: int) -> Table:
    entries = [(context, optimum, {**result_cells(optimum), "breadth": Cell("")})
               for context in run.contexts for optimum in context.optima[:most]]
    names = used_results([result for _, _, result in entries])
    variables = [(each.name, each.unit) for each, _ in run.contexts[0].variables]
    table = Table("context", [("Operating point", variables),
                              ("Result", [(name, "") for name in ["rank", *names]]),
                              *value_groups(run)])
    for context, optimum, result in entries:
        cells = [Cell(value_text(each, value), value) for each, value in context.variables]
        cells += [number_cell(optimum["rank"]), *(result.get(name, Cell("")) for name in names)]
        table.rows.append(Row(context.name, cells + sample_cells(run, optimum["sample"])))
    return table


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
        ends = [shorten(value_text(each, end), 8) for end in (low, high)]
        parameters.append(Axis(shorten(each.name), ends[0], ends[1], places))
    results = [result_axis("objective", run.samples["objective"][rows], None)] + [
        result_axis(name, values, context.targets.get(name))
        for (name, _), values in zip(run.outputs, run.samples["outputs"][rows].T)]
    return {"lines": lines, "parameters": parameters, "results": results}


def leeway(parameter: Parameter, value: float, explained: Record) -> Leeway:
    ends = [value if explained[side] is None else explained[side] for side in ("low", "high")]
    texts = ["?" if explained[side] is None
             else number(explained[side], 4) + LIMITS[explained[f"{side}_limit"]]
             for side in ("low", "high")]
    low, high, place = parameter.place([*ends, value])
    return Leeway(parameter.name, parameter.unit, value_text(parameter, value), place, (low, high),
                  "?" if texts == ["?", "?"] else " to ".join(texts), explained["on_bound"],
                  explained["width"] is None and not parameter.choices)


def neighbour_facts(run: Run, context: Context, optimum: Record) -> list[str]:
    neighbour = optimum["neighbour"]
    if neighbour["rank"] is None:
        return []
    other = context.optima[neighbour["rank"] - 1]
    own, theirs = run.samples["parameters"][[optimum["sample"], other["sample"]]]
    apart: dict[str, float] = {name: abs(each["to_neighbour"])
                               for name, each in optimum["leeway"].items()}
    first, *rest = sorted(run.free, key=lambda each: -apart[each.name])
    differences = [
        f"{each.name} ({value_text(each, theirs[each.column])} against "
        f"{value_text(each, own[each.column])})"
        for each in [first, *(each for each in rest[:2] if apart[each.name] > 0.01)]]
    return [f"The nearest other optimum is {neighbour['rank']}, which differs most in "
            f"{', '.join(differences)}.",
            BETWEEN[neighbour["between"]].format(depth=number(neighbour["valley_depth"], 3))]


def cards(run: Run, context: Context) -> list[Card]:
    made = []
    for optimum in context.optima:
        if optimum.get("support") is None:
            continue
        values, drop = run.samples["parameters"][optimum["sample"]], number(optimum["drop"])
        support = f"Samples around it within {drop} of its objective: {optimum['support']:,}."
        made.append(Card(
            optimum["rank"], rank_colour(optimum["rank"]),
            [support, *neighbour_facts(run, context, optimum)], drop,
            [leeway(each, values[each.column], optimum["leeway"][each.name]) for each in run.free]))
    return made
