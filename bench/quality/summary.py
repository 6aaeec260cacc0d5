#!/usr/bin/python3
"""Prints the driver's rows as Markdown tables beside the best peer, and draws the curves."""
import argparse
import math
import statistics
from collections.abc import Iterable
from pathlib import Path

import results
from results import Milestone, Run

SHARES = (0.01, 0.1, 0.5, 1)
STAGES = ("explore", "policy", "model", "probe", "repeat", "hop", "population")


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        print("|" + "|".join(cell.rjust(width) for cell, width in zip(row, widths)) + "|")
    print()


def shown(value: float, decimals: int = 0) -> str:
    return "-" if math.isnan(value) else f"{value:.{decimals}f}"


def geometric_mean(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return statistics.geometric_mean(known) if known else math.nan


def mean(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return statistics.fmean(known) if known else math.nan


def speed_up(runs: list[Run], milestones: list[Milestone]) -> float:
    return geometric_mean(
        mark.evaluations / results.median_evaluations(runs, mark.count) for mark in milestones)


def scores(runs: list[Run]) -> list[str]:
    """Peak ratios, precision, microseconds an evaluation, and each stage's percentage."""
    stages = [mean(100 * run.extra[stage] / run.evaluations for run in runs) for stage in STAGES]
    return [
        *(shown(mean(run.peak_ratio(share) for run in runs), 3) for share in SHARES),
        shown(mean(run.extra["precision"] for run in runs), 3),
        shown(mean(run.extra["search_us"] for run in runs)),
        "/".join(map(shown, stages)),
    ]


def print_group(name: str, runs: list[Run], marks: dict[str, list[Milestone]]) -> None:
    rows = [[f"{runs[0].solver}: {name}", "half", "ours", "peer", "most", "ours", "peer",
             "best peer", "speed-up", *(f"{share:.0%}" for share in SHARES), "precision", "us",
             "ex/po/mo/pr/re/ho"]]
    gains = []
    for problem, ours in results.split(runs, "problem").items():
        row = [problem]
        for mark in marks[problem]:
            reached = results.median_hits(ours) >= mark.count
            median = results.median_evaluations(ours, mark.count)
            row += [str(mark.count), shown(median) if reached else "miss", shown(mark.evaluations)]
        gains.append(speed_up(ours, marks[problem]))
        peers = dict.fromkeys(mark.peer.removeprefix("multistart ").removesuffix(" (logs)")
                              for mark in marks[problem])
        rows.append([*row, ", ".join(peers), shown(gains[-1], 2), *scores(ours)])
    rows.append([f"all {name}", *[""] * 7, shown(geometric_mean(gains), 2), *scores(runs)])
    print_table(rows)


def print_overview(runs: list[Run], marks: dict[str, list[Milestone]]) -> None:
    """One row for each method or ablation."""
    groups = list(results.split(runs, "group"))
    rows = [["speed-up (peak ratio)", *groups]]
    for solver, own in results.split(runs, "solver").items():
        cells = dict.fromkeys(groups, "")
        for name, group in results.split(own, "group").items():
            gain = geometric_mean(speed_up(ours, marks[problem])
                                  for problem, ours in results.split(group, "problem").items())
            cells[name] = f"{shown(gain, 2)} ({mean(run.peak_ratio(1) for run in group):.3f})"
        rows.append([solver, *cells.values()])
    print_table(rows)


def print_peers(peers: list[Run]) -> None:
    """Each peer's median evaluations to half and to all of the optima."""
    solvers = list(results.split(peers, "solver"))
    rows = [["problem", "optima", *solvers]]
    for problem, runs in results.split(peers, "problem").items():
        optima, by_solver = runs[0].optima, results.split(runs, "solver")
        rows.append([problem, str(optima)] + [
            " / ".join(shown(results.median_evaluations(own, count))
                       if results.median_hits(own) >= count else "miss"
                       for count in ((optima + 1) // 2, optima))
            if (own := by_solver.get(solver)) else "" for solver in solvers])
    print_table(rows)


def print_slowdown(serial: list[Run], wide: list[Run]) -> None:
    """Evaluations to the most optima that the serial median run hits, if it needs 2,000."""
    width = f"{wide[0].extra['in_flight']:.0f} in flight"
    rows, ratios = [["problem", "optima", "1 in flight", width, "ratio"]], []
    serial_runs = results.split(serial, "problem")
    for problem, runs in results.split(wide, "problem").items():
        count = results.median_hits(serial_runs[problem]) if problem in serial_runs else 0
        if count and (alone := results.median_evaluations(serial_runs[problem], count)) >= 2000:
            many = results.median_evaluations(runs, count)
            ratios.append(many / alone)
            rows.append([problem, str(count), shown(alone), shown(many), shown(ratios[-1], 2)])
    print_table([*rows, ["all", "", "", "", shown(geometric_mean(ratios), 2)]])


def draw_curves(path: Path, runs: list[Run], peers: list[Run],
                marks: dict[str, list[Milestone]]) -> None:
    from matplotlib.figure import Figure

    problems = results.split(runs, "problem")
    columns = min(6, len(problems) + 1)
    n_rows = len(problems) // columns + 1
    figure = Figure(figsize=(3 * columns, 2.3 * n_rows + 0.8), layout="constrained")
    solvers, lines = list(results.split(runs + peers, "solver")), {}
    for index, (problem, ours) in enumerate(problems.items()):
        axes = figure.add_subplot(n_rows, columns, index + 1, title=problem, xscale="log")
        for solver, own in {**results.rivals(ours, peers), **results.split(ours, "solver")}.items():
            hits = sorted(at for run in own for at in run.hits)
            edges = [hits[0] if hits else 1, *hits, max(run.evaluations for run in own)]
            heights = [min(k, len(hits)) / len(own) for k in range(len(edges))]
            lines[solver], = axes.step(edges, heights, where="post",
                                       color=f"C{solvers.index(solver)}",
                                       linewidth=2.5 if solver == ours[0].solver else 1)
        for mark in marks[problem]:
            lines["best peer's median"], = axes.plot(mark.evaluations, mark.count, "k+")
    figure.supxlabel("evaluations")
    figure.supylabel("optima hit, mean over seeds")
    key = figure.add_subplot(n_rows, columns, len(problems) + 1)
    key.legend(lines.values(), lines.keys(), loc="center", frameon=False, fontsize="small")
    key.set_axis_off()
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="the driver's output; /dev/stdin")
    parser.add_argument("--cec", type=Path, help="the CEC 2013 folder, with best-peer.tsv")
    parser.add_argument("--peers", type=Path, default=results.PEER_TABLE)
    parser.add_argument("--show-peers", type=results.seed_range, metavar="SEEDS")
    parser.add_argument("--brief", action="store_true", help="no rows for single problems")
    parser.add_argument("--curves", type=Path, metavar="PICTURE")
    options = parser.parse_args()

    peers = results.read_runs(options.peers) if options.peers.exists() else []
    if options.show_peers:
        print_peers([run for run in peers if run.seed in options.show_peers])
    runs = [run for path in options.tables for run in results.read_runs(path)]
    narrowest = min((run.extra["in_flight"] for run in runs), default=1)
    wide = [run for run in runs if run.extra["in_flight"] > narrowest]
    runs = [run for run in runs if run.extra["in_flight"] == narrowest]
    marks = {problem: results.milestones(ours[0].optima, results.rivals(ours, peers))
             for problem, ours in results.split(runs, "problem").items()}
    if options.cec and (options.cec / "best-peer.tsv").exists():
        marks.update(results.cec_milestones(options.cec / "best-peer.tsv"))
    for own in [] if options.brief else results.split(runs, "solver").values():
        for name, group in results.split(own, "group").items():
            print_group(name, group, marks)
    if runs:
        print_overview(runs, marks)
    if wide:
        print_slowdown(runs, wide)
    if options.curves:
        draw_curves(options.curves, runs, peers, marks)


if __name__ == "__main__":
    main()
