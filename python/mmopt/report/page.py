"""Puts the page together."""
import base64
import hashlib
import pkgutil
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..program import ArchiveError
from . import branches, effects, history, maps, parallel, tables, traces, verdict, wording
from .drawing import Chart
from .run import Context, Record, Run

MOST_CELLS = 12000  # in the optima's tables; they decide the page's size
MOST_ROWS = 1000
MOST_UNFOLDED = 8  # outputs and parameters that fit across a table


def resource(name: str) -> str:
    return (pkgutil.get_data(__name__, name) or b"").decode()


def as_text(value: Any) -> Any:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return wording.plain(value) if is_text else value


def draw_context(run: Run, context: Context) -> dict[str, Chart]:
    return {"Progress": history.progress(run, context),
            "Map of the samples": maps.sample_map(run, context),
            "Clusters": history.clusters(run, context),
            "Sensitivity": effects.sensitivity(run, context),
            **traces.fits(run, context)}


def describe_context(run: Run, context: Context, most: int, charted: bool) -> Record:
    has_lines = (charted and context.optima and len(context.optima) + (context.start >= 0) > 1
                 and (len(run.free) > 1 or run.outputs))
    return {
        "context": context,
        "variables": [each.setting(value) for each, value in context.variables],
        "falls_short": verdict.falls_short(context),
        "why_empty": "" if context.optima else verdict.why_no_optimum(run, context),
        "has_misses": any(map(verdict.missed, context.optima[:most])),
        "notes": {note for each in context.optima[:most] for note in tables.notes(run, each)},
        "table": tables.optima_table(run, context, most),
        "cases": (tables.cases_table(run, context.optima[0])
                  if charted and context.optima and "cases" in context.optima[0] else None),
        "parallel": parallel.parallel_coordinates(run, context, most) if has_lines else None,
    }


def describe_optima(run: Run) -> Record:
    """The tables of as many contexts and optima as keep the page small."""
    values = tables.value_groups(run)
    n_values = sum(map(len, values.values()))
    n_rows = min(MOST_CELLS // (n_values + len(tables.RESULTS) + 1), MOST_ROWS)
    charted = {each.index for each in run.charted}
    contexts = [each for each in run.contexts if each.index < n_rows or each.index in charted]
    most = max(1, n_rows // len(contexts))
    return {
        "views": [describe_context(run, each, most, each.index in charted) for each in contexts],
        "lookup": tables.lookup_table(run, contexts) if len(run.contexts) > 1 else None,
        "card_groups": [tables.result_columns([]) + values["Outputs"], values["Parameters"]],
        "folded": n_values > MOST_UNFOLDED,
    }


def render(run: Run) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(resource), autoescape=True, finalize=as_text,
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(number=wording.number, duration=wording.duration,
                               count="{:,}".format)
    charts = {context.index: draw_context(run, context) for context in run.charted}
    failures, workers = effects.failures(run), history.workers(run)
    run.add_explanations()
    script = resource("page.js") + resource("branches.js")
    return environment.get_template("page.html").render(
        run=run, status=run.status, verdict=verdict.judge(run), **describe_optima(run),
        branches=branches.describe(run), charts=charts, failures=failures, workers=workers,
        style=Markup(resource("page.css")), script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())


def write_page(run: Run, path: Path) -> None:
    # A slip such as `-o run.h5` or `-o config.toml` must not cost the user that file.
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise ArchiveError(f"{path} exists and is not a page; choose a name that ends in .html")
    path.write_text(render(run), encoding="utf-8")
