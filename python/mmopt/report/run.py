"""A run as the page needs it: the archive's tables, and what `mmopt` makes of them."""
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ..program import ArchiveError, Record as Record, output_of, records_of, snapshot
from .wording import number

Array = NDArray[Any]

CHARTED_CONTEXTS = 4
EXPLAINED_OPTIMA = 12  # over all charted contexts


@dataclass
class Parameter:
    column: int
    name: str
    unit: str
    low: float
    high: float
    log: bool
    choices: list[float]
    labels: list[str]
    separates: bool  # each of its values has a map of its own

    def setting(self, value: float) -> str:
        return f"{self.name} = {self.text(value)} {self.unit}".strip()

    def text(self, value: float) -> str:
        return self.labels[int(value)] if self.labels else number(value)

    def place(self, values: Any) -> Array:
        """Where values lie in the range, from 0 to 1."""
        values = np.asarray(values, dtype=float)
        if self.choices:
            order = np.argsort(self.choices)
            values = np.interp(values, np.array(self.choices)[order], order)
        scale: Any = np.log if self.log else np.positive
        with np.errstate(all="ignore"):
            placed = (scale(values) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return np.asarray(np.nan_to_num(placed).clip(0, 1))


@dataclass
class Context:
    index: int
    name: str
    variables: list[tuple[Parameter, float]]
    targets: dict[str, float]  # those that are one value
    start: int  # a row of the samples, or -1
    best: int
    optima: list[Record]  # from `mmopt optima --json`, with their "csv" and "targets"
    best_branch: int | None = None  # the one that `mmopt policy` gives here

    @property
    def table_rank(self) -> int:
        """Of its optimum in the policy's table, which keeps to one branch where several tie."""
        return next((rank for rank, optimum in enumerate(self.optima, 1)
                     if optimum["branch"] == self.best_branch), 1)

    @property
    def judged(self) -> dict[str, Record]:
        """Its targets by name, as `mmopt targets` gives them for its best optimum."""
        return dict(self.optima[0]["targets"]) if self.optima else {}


@dataclass
class Run:
    path: Path
    attributes: Record
    status: Record  # as `mmopt status --json` gives it
    maximize: bool
    objective: str
    constraints: list[str]
    free: list[Parameter]
    derived: list[Parameter]
    outputs: list[tuple[str, str]]  # names and units
    samples: dict[str, Array]
    stages: dict[str, int]
    history: dict[str, Array]
    contexts: list[Context]
    charted: list[Context]
    explained: Future[list[Record]]  # worked out while the charts are drawn
    file: h5py.File
    csv_heading: str = ""
    checks: list[Record] = field(default_factory=list)  # from `mmopt policy --checks --json`
    gaps: list[Record] = field(default_factory=list)  # from `mmopt policy --gaps --json`

    def add_explanations(self) -> None:
        for optimum in self.explained.result():
            self.context_of(optimum).optima[optimum["rank"] - 1].update(optimum)

    def context_of(self, optimum: Record) -> Context:
        return self.contexts[int(self.samples["context"][optimum["sample"]])]

    def rows(self, context: Context) -> Array:
        """One for each point: with cases, that of its worst. Checks lie between contexts."""
        rows = np.flatnonzero((self.samples["context"] == context.index)
                              & (self.samples["stage"] != self.stages.get("check", -1)))
        worst = self.samples.get("worst_sample")
        return rows if worst is None else np.asarray(rows[worst[rows] == rows])

    def places(self, rows: Array) -> Array:
        """The rows' free parameters, each from 0 to 1."""
        values = self.samples["parameters"][rows]
        return np.column_stack([each.place(values[:, each.column]) for each in self.free])


def read_parameters(file: h5py.File) -> list[Parameter]:
    table, described = file["samples/parameters"], file["problem/parameters"]
    low, high, log = (described[name][:] for name in ("min", "max", "log"))
    separates = described.get("separates", np.zeros(len(log)))[:]
    parameters = []
    for column, (name, unit) in enumerate(zip(table.attrs["names"], table.attrs["units"])):
        choices = described.get(f"choices/{column}")
        parameters.append(Parameter(
            column, name, unit, low[column], high[column], bool(log[column]),
            [] if choices is None else list(choices[:]),
            [] if choices is None else list(choices.attrs.get("labels", [])),
            bool(separates[column])))
    return parameters


def read_contexts(file: h5py.File, parameters: list[Parameter]) -> list[Context]:
    group = file["contexts"]
    fixed, targets = group["parameters"][:], group["targets"][:]
    varying = [each for each in parameters if np.ptp(fixed[:, each.column]) > 0]
    names = [] if "cases" in file else list(group["targets"].attrs["names"])
    starts, bests = group["start_sample"][:], group["best_sample"][:]
    return [
        Context(index, name, [(each, fixed[index, each.column]) for each in varying],
                {key: value for key, value in zip(names, targets[index]) if not np.isnan(value)},
                int(starts[index]), int(bests[index]), [])
        for index, name in enumerate(group["names"].asstr(errors="replace")[:])]


def choose_contexts(contexts: list[Context], names: list[str]) -> list[Context]:
    known = {context.name: context for context in contexts if context.name}
    for name in names:
        if name not in known:
            raise ArchiveError(f'there is no context "{name}"; the run has '
                               + (", ".join(known) or "none"))
    return [known[name] for name in dict.fromkeys(names)] or contexts[:CHARTED_CONTEXTS]


def explain(source: Path, charted: list[Context], drop: str | None) -> Any:
    return records_of("optima", source, "--explain", *([f"--drop={drop}"] if drop else []),
                      f"--top={max(1, EXPLAINED_OPTIMA // len(charted))}",
                      *(f"--context={context.name}" for context in charted if context.name))


def read_run(file: h5py.File, path: Path, status: Record, names: list[str],
             explain_soon: Callable[[list[Context]], Future[list[Record]]]) -> Run:
    parameters = read_parameters(file)
    contexts = read_contexts(file, parameters)
    charted = choose_contexts(contexts, names)
    explained = explain_soon(charted)
    problem, samples, outputs = file["problem"], file["samples"], file["samples/outputs"]
    free, fixed = problem["parameters/free"][:], file["contexts/parameters"][0]
    return Run(
        path, {**file.attrs, **(file["cases"].attrs if "cases" in file else {})},
        status, bool(problem.attrs["maximize"]),
        problem.attrs["objective"], list(problem.attrs["constraints"]),
        [each for each in parameters if free[each.column]],
        [each for each in parameters if not free[each.column] and np.isnan(fixed[each.column])],
        list(zip(outputs.attrs["names"], outputs.attrs["units"])),
        {name: table[:] for name, table in samples.items()
         if name not in ("messages", "trace_terms")},
        h5py.check_enum_dtype(samples["stage"].dtype),
        {name: table[:] for name, table in file["clusters/history"].items()},
        contexts, charted, explained, file)


def aim_of(target: Record) -> tuple[float, float]:
    """The lowest and the highest result that it wants."""
    low, high = target["min"], target["max"]
    if low is None and high is None:
        return target["target"], target["target"]
    return -np.inf if low is None else low, np.inf if high is None else high


def overshoot(target: Record, result: float) -> float:
    """How far the result is beyond the target; below 0 within limits."""
    low, high = aim_of(target)
    return max(low - result, result - high)


def fold_cases(targets: dict[str, Record], n_cases: int) -> dict[str, Record]:
    """A target that every case has alike is kept once, under its own name, from its worst case."""
    by_stem: dict[str, list[Record]] = {}
    for target in targets.values():
        by_stem.setdefault(target["stem"], []).append(target)
    folded = {}
    for stem, group in by_stem.items():
        if len(group) == n_cases and len(set(map(aim_of, group))) == 1:
            folded[stem] = max(group, key=lambda each: (not each["met"],
                                                        overshoot(each, each["result"])))
        else:
            folded.update({each["name"]: each for each in group})
    return folded


def add_optima(run: Run, source: Path) -> None:
    # CSV spells out line breaks, so each optimum is one line.
    run.csv_heading, *lines = output_of("optima", source, "--csv").split("\n")
    known = {}
    for optimum, line in zip(records_of("optima", source), lines):
        optimum.update(csv=line, targets={})
        run.context_of(optimum).optima.append(optimum)
        known[optimum.get("context"), optimum["rank"]] = optimum
    if not run.objective:
        for target in records_of("targets", source):
            target["stem"] = target["name"]
            if "case" in target:
                target["name"] += f" in {target['case']}"
            known[target.get("context"), target["rank"]]["targets"][target["name"]] = target
    for optimum in known.values():
        if "cases" in optimum:
            optimum["targets"] = fold_cases(optimum["targets"], len(optimum["cases"]))


def add_policy(run: Run, source: Path) -> None:
    if len(run.contexts) > 1 and any(optimum["branch"] for context in run.contexts
                                     for optimum in context.optima):
        best = {each["context"]: each["branch"] for each in records_of("policy", source)}
        for context in run.contexts:
            context.best_branch = best.get(context.name)
        run.checks = records_of("policy", source, "--checks")
        run.gaps = records_of("policy", source, "--gaps")


@contextmanager
def open_run(path: Path, context_names: list[str], drop: str | None) -> Iterator[Run]:
    with snapshot(path) as (source, file, status), ThreadPoolExecutor() as pool:
        run = read_run(file, path, status, context_names,
                       lambda charted: pool.submit(explain, source, charted, drop))
        add_optima(run, source)
        add_policy(run, source)
        yield run
