"""The branches over the contexts: their summary, and the numbers that branches.js draws."""
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from .drawing import RANK_COLOURS
from .run import Context, Parameter, Record, Run
from .wording import number, plain, shorten

MOST_BRANCHES = len(RANK_COLOURS)
MOST_PARAMETERS, MOST_TARGETS, MOST_COARSE = 60, 20, 8
MOST_NUMBERS = 80000  # they decide the page's size
DIGITS = 6
LEAST_SHARE = 0.05  # of a parameter's range that a panel spans, so that rounding is not magnified


@dataclass
class Map:
    name: str
    contexts: list[Context] = field(default_factory=list)
    checks: list[Record] = field(default_factory=list)

    def entries(self, branch: int) -> list[tuple[int, Record]]:
        return [(index, optimum) for index, context in enumerate(self.contexts)
                for optimum in context.optima if optimum["branch"] == branch]

    @property
    def branches(self) -> list[int]:
        return sorted({each["branch"] for context in self.contexts for each in context.optima
                       if each["branch"]})

    @property
    def spanned(self) -> list[Parameter]:
        places = np.array([[value for _, value in each.variables] for each in self.contexts])
        return [each for (each, _), column in zip(self.contexts[0].variables, places.T)
                if np.ptp(column) > 0]


def find_maps(run: Run) -> list[Map]:
    """Those with something to interpolate."""
    maps: dict[tuple[float, ...], Map] = {}
    of_context = []
    for context in run.contexts:
        fixed = [(each, value) for each, value in context.variables if each.separates]
        name = ", ".join(each.setting(value) for each, value in fixed)
        of_context.append(maps.setdefault(tuple(value for _, value in fixed), Map(name)))
        of_context[-1].contexts.append(context)
    for check in run.checks:
        of_context[run.samples["context"][check["sample"]]].checks.append(check)
    return [each for each in maps.values() if each.spanned and each.branches]


def checks_of_best_branches(run: Run) -> list[Record]:
    """Those of the branches that are the best somewhere in their map."""
    found = []
    for chart in find_maps(run):
        best = {context.best_branch for context in chart.contexts}
        found += [each for each in chart.checks if each["branch"] in best]
    return found


def error_of(check: Record) -> float:
    return np.inf if check["error"] is None else float(check["error"])


def summary_row(chart: Map, branch: int) -> list[str]:
    checks = [each for each in chart.checks if each["branch"] == branch]
    errors = list(map(error_of, checks))
    spread = [median(errors), max(errors)] if errors else [np.nan] * 2
    return [str(branch), str(len(chart.entries(branch))),
            str(sum(each.best_branch == branch for each in chart.contexts)), str(len(checks)),
            *("failed" if each == np.inf else number(each, 3) for each in spread),
            str(sum(each["coarse"] for each in checks))]


def coarse_text(chart: Map, check: Record) -> str:
    place = ", ".join(each.setting(check["variables"][each.name]) for each in chart.spanned)
    result = ("the simulation failed" if check["objective"] is None else
              f"objective {number(check['objective'], 3)} against {number(check['expected'], 3)}"
              + ", and a constraint is broken" * (not check["feasible"]))
    return f"Branch {check['branch']} at {place}: {result}."


def gap_text(run: Run, gap: Record) -> str:
    values = [(each, gap["variables"][each.name]) for each, _ in run.contexts[0].variables]
    return ", ".join(f"{each.name} = {value}" if isinstance(value, str) else each.setting(value)
                     for each, value in values)


def worst_misses(optimum: Record) -> dict[str, Record]:
    """Each target in the case that misses it most."""
    ordered = sorted(optimum["targets"].values(), key=lambda each: abs(float(each["miss"] or 0)))
    return {each["stem"]: each for each in ordered}


def rounded(value: float | None) -> float | None:
    return None if value is None or not np.isfinite(value) else float(f"{value:.{DIGITS}g}")


def parameter_panel(parameter: Parameter) -> Record:
    width = parameter.high - parameter.low
    least = (0 if np.isnan(width) or parameter.choices else
             np.log(parameter.high / parameter.low) if parameter.log else width)
    return {"name": plain(parameter.name), "unit": shorten(parameter.unit, 12),
            "log": parameter.log, "labels": [shorten(each, 8) for each in parameter.labels],
            "least": rounded(LEAST_SHARE * least)}


def drawn_map(run: Run, chart: Map, most: int, parameters: list[Parameter]) -> Record:
    branches = chart.branches[:most]
    entries = [(index, optimum, worst_misses(optimum))
               for branch in branches for index, optimum in chart.entries(branch)]
    stems = dict.fromkeys(each["stem"] for _, optimum, _ in entries
                          for each in optimum["targets"].values())
    margins = {stem: min(misses[stem]["margin"] for *_, misses in entries if stem in misses)
               for stem in list(stems)[:MOST_TARGETS]}
    tolerance = median(optimum["tolerance"] or 0 for _, optimum, _ in entries)
    units, spanned = dict(run.outputs), chart.spanned
    return {
        "name": plain(chart.name), "branches": branches,
        "variables": [{"name": plain(each.name), "unit": shorten(each.unit, 12)}
                      for each in spanned],
        "results": [{"name": "objective", "least": rounded(tolerance / LEAST_SHARE)}] + [
            {"name": f"miss of {plain(stem)}", "unit": shorten(units.get(stem, ""), 12),
             "margin": rounded(margin)} for stem, margin in margins.items()],
        "parameters": list(map(parameter_panel, parameters)),
        "contexts": [{"name": plain(each.name), "best": each.best_branch,
                      "at": [value for variable, value in each.variables if variable in spanned]}
                     for each in chart.contexts],
        "entries": [{"context": index, "branch": optimum["branch"], "values": list(map(rounded, [
            optimum["objective"], *(misses.get(stem, {}).get("miss") for stem in margins),
            *(run.samples["parameters"][optimum["sample"], each.column] for each in parameters)]))}
            for index, optimum, misses in entries],
        "checks": [{"at": [check["variables"][each.name] for each in spanned],
                    "branch": check["branch"], "objective": rounded(check["objective"]),
                    "coarse": check["coarse"]}
                   for check in chart.checks if check["branch"] in branches],
    }


def describe(run: Run) -> Record | None:
    maps = find_maps(run)
    if not maps:
        return None
    parameters = (run.free + run.derived)[:MOST_PARAMETERS]
    width = len(parameters) + 1 + min(len(run.contexts[0].judged), MOST_TARGETS)
    sizes = np.cumsum([sum(len(chart.entries(branch)) for chart in maps
                           for branch in chart.branches[place:place + 1])
                       for place in range(MOST_BRANCHES)])
    most = max(1, int(np.sum(sizes * width <= MOST_NUMBERS)))
    summaries = []
    for chart in maps:
        coarse = sorted((each for each in chart.checks if each["coarse"]), key=error_of)[::-1]
        summaries.append({
            "name": chart.name, "is_checked": bool(chart.checks),
            "rows": [summary_row(chart, branch) for branch in chart.branches[:most]],
            "n_branches": len(chart.branches), "n_coarse": len(coarse),
            "coarse": [coarse_text(chart, each) for each in coarse[:MOST_COARSE]]})
    return {"summaries": summaries, "n_gaps": len(run.gaps),
            "gaps": [gap_text(run, each) for each in run.gaps[:MOST_COARSE]],
            "colours": RANK_COLOURS,
            "omits_parameters": len(parameters) < len(run.free + run.derived),
            "maps": [drawn_map(run, chart, most, parameters) for chart in maps]}
