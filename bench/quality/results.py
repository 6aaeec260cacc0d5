"""Tables of benchmark runs, and the scores that follow from them."""
import csv
import math
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
PEER_TABLE = HERE / "peers.tsv"
REPORT_SEEDS = "101-110"
COLUMNS = ["problem", "group", "solver", "seed", "optima", "budget", "evaluations", "hits"]


@dataclass
class Run:
    problem: str
    group: str
    solver: str
    seed: int
    optima: int
    budget: int
    evaluations: int
    hits: list[int]
    extra: dict[str, float] = field(default_factory=dict)  # the driver's other columns

    def evaluations_to(self, count: int) -> int:
        """A miss counts as twice the budget."""
        return self.hits[count - 1] if count <= len(self.hits) else 2 * self.budget

    def peak_ratio(self, share: float) -> float:
        return sum(at <= share * self.budget for at in self.hits) / self.optima


@dataclass
class Milestone:
    """A number of optima, and the fewest median evaluations in which a peer hits as many."""

    count: int
    evaluations: float = math.nan
    peer: str = "-"


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def driver_words(options: list[str]) -> list[str]:
    """Splits each --KEY=VALUE, as the drivers want it."""
    return [word for option in options for word in option.split("=", 1)]


def list_problems(build: Path, patterns: list[str]) -> dict[str, str]:
    """The group of each problem that matches."""
    listing = subprocess.check_output([build / "bench/quality/quality", "--list", *patterns],
                                      text=True)
    return dict(line.split() for line in listing.splitlines())


def read_table(path: Path) -> list[dict[str, str]]:
    """Tables may have been joined, headers and all."""
    with path.open(newline="") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["problem"] != "problem"]


def read_runs(path: Path) -> list[Run]:
    return [
        Run(row["problem"], row["group"], row["solver"], int(row["seed"]), int(row["optima"]),
            int(row["budget"]), int(row["evaluations"]),
            [int(at) for at in row["hits"].split(",") if at],
            {key: float(value) for key, value in row.items() if key not in COLUMNS})
        for row in read_table(path)
    ]


def append_run(path: Path, run: Run) -> None:
    with path.open("a", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, delimiter="\t", lineterminator="\n",
                                extrasaction="ignore")
        if file.tell() == 0:
            writer.writeheader()
        writer.writerow({**vars(run), "hits": ",".join(map(str, run.hits))})


def split(runs: Iterable[Run], key: str) -> dict[str, list[Run]]:
    parts = defaultdict(list)
    for run in runs:
        parts[getattr(run, key)].append(run)
    return dict(parts)


def median_evaluations(runs: list[Run], count: int) -> float:
    return statistics.median(run.evaluations_to(count) for run in runs)


def median_hits(runs: list[Run]) -> int:
    return statistics.median_low(len(run.hits) for run in runs)


def rivals(ours: list[Run], peers: list[Run]) -> dict[str, list[Run]]:
    """Each peer's runs on the same instances of one problem, or on any if it has none of those."""
    seeds = {run.seed for run in ours}
    same = [run for run in peers if run.problem == ours[0].problem]
    return split([run for run in same if run.seed in seeds] or same, "solver")


def milestones(optima: int, peers: dict[str, list[Run]]) -> list[Milestone]:
    """Half of the optima, and the most that any peer's median run hits."""
    most = max(map(median_hits, peers.values()), default=0) or optima
    found = []
    for count in (min((optima + 1) // 2, most), most):
        reached = [(median_evaluations(runs, count), name) for name, runs in peers.items()
                   if median_hits(runs) >= count]
        found.append(Milestone(count, *min(reached)) if reached else Milestone(count))
    return found


def cec_milestones(path: Path) -> dict[str, list[Milestone]]:
    return {
        row["problem"]: [
            Milestone(int(row[key]), float(row[key + "_evaluations"]), row[key + "_peer"])
            for key in ("half", "most")]
        for row in read_table(path)
    }
