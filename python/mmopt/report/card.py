"""What the card of the chosen optimum shows beyond its row of the table. page.js fills it in."""
from .run import Parameter, Record, Run
from .wording import listed, number, plain

BETWEEN = {
    "unknown": "The samples cannot tell what lies between them.",
    "nothing": "The samples between them are no worse.",
    "valley": "Samples between them are worse than both by {depth}.",
    "infeasible": "Samples between them break a constraint.",
    "failures": "Simulations between them failed.",
}
LIMITS = {"samples": " or beyond", "objective": "", "constraint": " (constraint)",
          "failure": " (then fails)", "bound": " (bound)"}
NOTABLE_DIFFERENCE = 0.01  # of a parameter's range


def leeway(parameter: Parameter, value: float, explained: Record) -> Record:
    ends = [value if explained[side] is None else explained[side] for side in ("low", "high")]
    texts = ["?" if explained[side] is None
             else number(explained[side], 4) + LIMITS[explained[f"{side}_limit"]]
             for side in ("low", "high")]
    return {"span": parameter.place(ends).round(3).tolist(), "bound": explained["on_bound"],
            "text": "?" if texts == ["?", "?"] else " to ".join(texts)}


def neighbour_facts(optimum: Record) -> list[str]:
    neighbour = optimum["neighbour"]
    if neighbour["rank"] is None:
        return []
    apart: dict[str, float] = {name: abs(each["to_neighbour"])
                               for name, each in optimum["leeway"].items()}
    first, *rest = sorted(apart, key=lambda name: -apart[name])
    names = [first, *(name for name in rest[:2] if apart[name] > NOTABLE_DIFFERENCE)]
    return [f"The nearest other optimum is {neighbour['rank']}, which differs most in "
            f"{listed(names)}.",
            BETWEEN[neighbour["between"]].format(depth=number(neighbour["valley_depth"], 3))]


def scatter_facts(optimum: Record) -> list[str]:
    scatter = optimum["scatter"]
    if scatter["mean_loss"] is None:
        return []
    loss, error = scatter["mean_loss"], scatter["standard_error"]
    facts = ["With every parameter off by up to 1% of its range, the objective "
             f"{'improves' if loss < 0 else 'worsens'} by {number(abs(loss), 2)}"
             + (f" ± {number(error, 2)}" if error else "") + " on average"
             + (f", most of all through {scatter['culprit']}." if scatter["culprit"] else ".")]
    return facts + [f"{scatter[key]:.0%} of such settings break a constraint on {what}."
                    for key, what in [("broken", "outputs, or fail"), ("disallowed", "parameters")]
                    if scatter[key] >= 0.005]


def leeway_note(run: Run, optimum: Record) -> str:
    note = ("A band shows how far that parameter can move, with the others held, before the "
            f"objective worsens by {number(optimum['drop'])} or a constraint breaks. It is not an "
            "error bar. An underlined value sits on a bound.")
    if any(optimum["leeway"][each.name]["width"] is None and not each.choices for each in run.free):
        note += (" Where the samples cannot tell (?), mmopt optima --probes gives the points to "
                 "simulate.")
    return note


def card_entry(run: Run, optimum: Record) -> Record:
    entry = {"csv": optimum["csv"], "facts": "", "leeways": [],
             "note": "mmopt optima --explain --all gives this optimum's leeway."}
    if optimum.get("drop") is not None:
        values = run.samples["parameters"][optimum["sample"]]
        entry.update(facts=plain(" ".join(neighbour_facts(optimum) + scatter_facts(optimum))),
                     note=leeway_note(run, optimum),
                     leeways=[leeway(each, values[each.column], optimum["leeway"][each.name])
                              for each in run.free])
    for each, shown in zip(run.free, entry["leeways"]):
        if each.name in optimum["idle"]:
            shown.update(text="no effect", span=[0, 1], bound=None)
    return entry
