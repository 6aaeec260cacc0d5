"""What the page says first: whether the run gave what was asked for."""
from dataclasses import dataclass, field

from .branches import checks_of_best_branches
from .run import Context, Record, Run
from .wording import counted, listed, number

MOST_DETAILED_CONTEXTS = 6
SETTLED = "The run has settled, so more evaluations are unlikely to pay"
UNFINISHED = {"running": "is still going", "killed": "was killed", "stopped": "was stopped early",
              "failed": "ended with an error"}


@dataclass
class Verdict:
    tone: str  # good, bad or plain
    headline: str
    details: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    outlook: str = ""


def missed(optimum: Record) -> list[Record]:
    return [each for each in optimum["targets"].values() if not each["met"]]


def target_text(target: Record) -> str:
    low, high = target["min"], target["max"]
    if low is None:
        return number(target["target"]) if high is None else f"≤ {number(high)}"
    return f"≥ {number(low)}" if high is None else f"{number(low)} to {number(high)}"


def falls_short(context: Context) -> bool:
    return all(missed(optimum) for optimum in context.optima)


def misses_text(run: Run, optimum: Record) -> str:
    units = dict(run.outputs)
    return listed([f"{each['name']} ({number(each['result'])} against {target_text(each)} "
                   f"{units.get(each['stem'], '')}".rstrip() + ")" for each in missed(optimum)])


def why_no_optimum(run: Run, context: Context) -> str:
    if context.best < 0:
        return "No simulation has succeeded, so there is no optimum."
    if run.samples["feasible"][context.best]:
        return "No point is known to meet the constraints in the mean."
    return ("No feasible point was found. The nearest miss breaks the constraints by "
            f"{number(run.samples['violation'][context.best])}.")


def judge_objective(run: Run, context: Context) -> Verdict:
    best = context.optima[0]
    headline = f"The best objective is {number(best['objective'])}"
    if (gain := best["gain_over_start"]) is not None:
        headline += (f", {number(abs(gain))} {'better' if gain > 0 else 'worse'} than the start's"
                     if gain else ", as at the start")
    return Verdict("plain", f"{headline}.")


def judge_targets(run: Run, context: Context) -> Verdict:
    best, total = context.optima[0], len(context.optima)
    meeting = [str(each["rank"]) for each in context.optima if not missed(each)]
    count = len(best["targets"])
    targets = {1: "the target", 2: "both targets"}.get(count, f"all {count} targets")
    if "cases" in best and all(name == each["stem"] for name, each in best["targets"].items()):
        targets += " in every case"
    if not meeting:
        return Verdict("bad", f"No optimum meets {targets}.",
                       [f"The best misses {misses_text(run, best)}."])
    if missed(best):
        return Verdict("good", f"Optimum {meeting[0]} meets {targets}.",
                       [f"The one with the best objective misses {misses_text(run, best)}."])
    who = (f"{len(meeting):,} of {total:,} optima" if len(meeting) < total
           else f"All {total:,} optima" if total > 1 else "The optimum")
    return Verdict("good", f"{who} meet{'s' * (len(meeting) == 1)} {targets}.")


def judge_contexts(run: Run) -> Verdict:
    short, total = [each for each in run.contexts if falls_short(each)], len(run.contexts)
    aim = "An optimum was found" if run.objective else "The targets are met"
    if not short:
        return Verdict("good", f"{aim} in every context.")
    details = [f"{each.name}: " + (f"the best misses {misses_text(run, each.optima[0])}."
                                   if each.optima else why_no_optimum(run, each))
               for each in short[:MOST_DETAILED_CONTEXTS]]
    if others := [each.name for each in short[MOST_DETAILED_CONTEXTS:]]:
        details.append(f"These fall short too: {listed(others, 100)}.")
    return Verdict("bad", f"{aim} in {total - len(short):,} of {total:,} contexts.", details)


def warnings(run: Run) -> list[str]:
    bests = [(each, each.optima[0]) for each in run.contexts if each.optima]
    found = []
    if run.status["state"] in UNFINISHED:
        found.append(f"The run {UNFINISHED[run.status['state']]}, so this is not final.")
    for text, contexts in [
        ("No parameter has had any effect on any output{}. The simulator is probably not getting "
         "them.", [each for each, best in bests if best["no_effect"]]),
        ("The best optimum has not converged{}; more evaluations may improve it.",
         [each for each, best in bests if not best["converged"]]),
        ("The best optimum lies on the rim of a failing zone or a cliff{}, so leave a margin.",
         [each for each, best in bests if best["on_rim"]]),
    ]:
        if contexts:
            names = [each.name for each in contexts]
            found.append(text.format(f" in {listed(names)}" if len(run.contexts) > 1 else ""))
    checks = checks_of_best_branches(run)
    if coarse := sum(each["coarse"] for each in checks):
        found.append(f"The grid is too coarse at {coarse:,} of the "
                     f"{counted(len(checks), 'check')} between the contexts of the best branches.")
    if run.gaps:
        found.append(f"No branch serves {counted(len(run.gaps), 'cell')} between the contexts.")
    if (idle := run.status["idle"]) and not run.status["no_effect"]:
        found.append(f"{counted(len(idle), 'parameter')} had no effect at the optima, and may have "
                     f"any value: {listed(idle)}.")
    return found


def prospects(status: Record) -> str:
    if status["chance"] is None:
        return f"{SETTLED}." if status["settled"] else ""
    if status["chance"] == 0:
        return "Every allowed point has been simulated."
    state = (SETTLED if status["settled"]
             else "The run has not settled, so more evaluations may refine or add optima")
    return (f"{state}. The chance that as many again find a better or a new optimum is about "
            f"{min(max(status['chance'], 0.01), 0.9):.0%}.")


def outlook(status: Record) -> str:
    text = prospects(status)
    if text and status["outlook_at"] < status["evaluations"]:
        text += (" That dates from the last checkpoint, after "
                 f"{counted(status['outlook_at'], 'evaluation')}.")
    return text


def judge(run: Run) -> Verdict:
    first = run.contexts[0]
    if len(run.contexts) > 1:
        verdict = judge_contexts(run)
    elif not first.optima:
        verdict = Verdict("bad", why_no_optimum(run, first))
    else:
        verdict = (judge_targets if first.optima[0]["targets"] else judge_objective)(run, first)
    verdict.outlook = outlook(run.status)
    verdict.warnings = warnings(run)
    return verdict
