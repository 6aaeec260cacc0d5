"""The optima as the page's tables. The template draws them."""
import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from .card import card_entry
from .drawing import START_COLOUR, rank_colour
from .run import Context, Record, Run, overshoot
from .verdict import target_text
from .wording import number, share

RESULTS = ["objective", "branch", "gain over start", "breadth", "worst case", "note"]


@dataclass
class Cell:
    text: str = ""
    key: float | None = None  # to sort by, if not the text
    place: float | None = None  # in the parameter's range
    miss: str = ""  # how it misses its target


@dataclass
class Column:
    name: str
    unit: str = ""
    kind: str = ""  # objective, output or parameter: those that the card shows
    is_text: bool = False
    has_range: bool = False


@dataclass
class Row:
    label: str
    cells: list[Cell]
    context: int = 0
    rank: int = 0
    colour: str = START_COLOUR
    entry: Record | None = None  # for the card


@dataclass
class Table:
    first: str
    groups: dict[str, list[Column]]
    references: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def columns(self) -> list[Column]:
        return [column for group in self.groups.values() for column in group]


def number_cell(value: float | None) -> Cell:
    return Cell(number(value), value if value is not None and math.isfinite(value) else None)


def output_columns(run: Run) -> list[Column]:
    """The outputs, then the targets that are formulas."""
    units = dict(run.outputs)
    targets = [name for each in run.contexts for name in [*each.judged, *each.targets]]
    names = dict.fromkeys([*units, *targets])
    return [Column(name, units.get(name, ""), "output") for name in names]


def value_groups(run: Run) -> dict[str, list[Column]]:
    return {"Outputs": output_columns(run),
            "Parameters": [Column(each.name, each.unit, "parameter", bool(each.labels), True)
                           for each in run.free]
            + [Column(each.name, each.unit, "parameter") for each in run.derived]}


def result_columns(results: list[dict[str, Cell]]) -> list[Column]:
    used = [name for name in RESULTS[1:] if any(each.get(name, Cell()).text for each in results)]
    return [Column("objective", kind="objective"), *map(Column, used)]


def parameter_cells(run: Run, row: int) -> list[Cell]:
    values = run.samples["parameters"][row]
    free = [Cell(each.text(values[each.column]), values[each.column], place)
            for each, place in zip(run.free, run.places(np.array([row]))[0])]
    return free + [number_cell(values[each.column]) for each in run.derived]


def output_cell(optimum: Record, name: str) -> Cell:
    target = optimum["targets"].get(name)
    cell = number_cell(target["result"] if target else optimum["outputs"].get(name))
    if target and not target["met"]:
        case = f" in {target['case']}" if "case" in target else ""
        cell.miss = (f"misses {target_text(target)} by {number(abs(target['miss']), 3)}{case}; "
                     f"the margin is {number(target['margin'], 3)}")
    return cell


def optimum_values(run: Run, outputs: list[Column], optimum: Record) -> list[Cell]:
    return ([output_cell(optimum, each.name) for each in outputs]
            + parameter_cells(run, optimum["sample"]))


def optimum_result(run: Run, optimum: Record) -> dict[str, Cell]:
    objective = number_cell(optimum["objective"])
    if optimum["standard_error"]:
        objective.text += f" ± {number(optimum['standard_error'], 2)}"
    cells = {"objective": objective, "note": Cell(", ".join(notes(run, optimum)))}
    # With targets, the objective says how far off an optimum is, and every gain is much the same.
    if optimum["gain_over_start"] is not None and not optimum["targets"]:
        cells["gain over start"] = number_cell(optimum["gain_over_start"])
    if len(run.contexts) > 1 and optimum["branch"]:
        cells["branch"] = number_cell(optimum["branch"])
    if "worst_case" in optimum:
        cells["worst case"] = Cell(optimum["worst_case"])
    if optimum.get("breadth") is not None:
        cells["breadth"] = Cell(share(optimum["breadth"]), optimum["breadth"])
    return cells


def notes(run: Run, optimum: Record) -> list[str]:
    untested = run.constraints and optimum["standard_error"] and not optimum["confirmed"]
    applies = {"unconverged": not optimum["converged"], "flat": optimum["flat"],
               "rim": optimum["on_rim"], "untested": untested}
    return [name for name in applies if applies[name]]


def sample_result(run: Run, row: int) -> dict[str, Cell]:
    samples = run.samples
    note = "failed" if samples["status"][row] else "" if samples["feasible"][row] else "infeasible"
    return {"objective": number_cell(samples["objective"][row]), "note": Cell(note)}


def sample_values(run: Run, context: Context, outputs: list[Column], row: int) -> list[Cell]:
    """As for an optimum, an output with one target for all cases is that of its own worst."""
    trials, judged = run.samples.get("trial"), context.judged
    rows = [row] if trials is None else [row, *np.flatnonzero(trials == trials[row])]
    cells = [number_cell(max(values, key=partial(overshoot, judged[name])) if name in judged
                         else values[0])
             for (name, _), values in zip(run.outputs, run.samples["outputs"][rows].T)]
    return cells + [number_cell(None)] * (len(outputs) - len(cells)) + parameter_cells(run, row)


def target_rows(context: Context, columns: list[Column]) -> list[Row]:
    def row(label: str, texts: dict[str, str]) -> Row:
        return Row(label, [Cell(texts.get(each.name, "") if each.kind == "output" else "")
                           for each in columns])

    judged = context.judged
    rows = [row("target", {name: number(value) for name, value in context.targets.items()}
                | {name: target_text(each) for name, each in judged.items()}),
            row("margin", {name: f"±{number(each['margin'], 2)}" for name, each in judged.items()})]
    return [each for each in rows if any(cell.text for cell in each.cells)]


def cases_table(run: Run, optimum: Record) -> Table:
    outputs = [Column(name, unit, "output") for name, unit in run.outputs]
    table = Table("case", {"Result": [Column("objective"), Column("note")], "Outputs": outputs})
    for case in optimum["cases"]:
        note = Cell("worst" if case["name"] == optimum["worst_case"] else "")
        values = [number_cell(case["outputs"][each.name]) for each in outputs]
        table.rows.append(Row(case["name"], [number_cell(case["objective"]), note, *values]))
    return table


def optima_table(run: Run, context: Context, most: int) -> Table:
    optima = context.optima[:most]
    others = [("start", context.start), ("nearest miss", -1 if optima else context.best)]
    others = [(label, row) for label, row in others if row >= 0]
    results = [optimum_result(run, optimum) for optimum in optima]
    other_results = [sample_result(run, row) for _, row in others]
    table = Table("rank", {"Result": result_columns(results + other_results), **value_groups(run)})
    outputs = table.groups["Outputs"]

    def cells(result: dict[str, Cell]) -> list[Cell]:
        return [result.get(each.name, Cell()) for each in table.groups["Result"]]

    table.references = target_rows(context, table.columns) + [
        Row(label, cells(result) + sample_values(run, context, outputs, row), context.index,
            entry={})
        for (label, row), result in zip(others, other_results)]
    table.rows = [Row(str(rank), cells(result) + optimum_values(run, outputs, optimum),
                      context.index, rank, rank_colour(rank), card_entry(run, optimum))
                  for rank, (optimum, result) in enumerate(zip(optima, results), 1)]
    return table


def lookup_table(run: Run, contexts: list[Context]) -> Table:
    """Each context's entry in the policy's table."""
    contexts = [each for each in contexts if each.optima]
    entries = [each.optima[each.table_rank - 1] for each in contexts]
    results = [{**optimum_result(run, entry), "breadth": Cell()} for entry in entries]
    variables = [Column(each.name, each.unit) for each, _ in run.contexts[0].variables]
    table = Table("context", {"Operating point": variables, "Result": result_columns(results),
                              **value_groups(run)})
    for context, entry, result in zip(contexts, entries, results):
        cells = [Cell(each.text(value), value) for each, value in context.variables]
        cells += [result.get(each.name, Cell()) for each in table.groups["Result"]]
        cells += optimum_values(run, table.groups["Outputs"], entry)
        table.rows.append(Row(context.name, cells, context.index, context.table_rank,
                              rank_colour(entry["branch"] or 1)))
    return table
