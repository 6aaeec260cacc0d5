"""Puts the page together."""
import base64
import hashlib
import pkgutil
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..program import ArchiveError
from . import answer, effects, history, maps, wording
from .drawing import Chart
from .run import Context, Record, Run

MOST_CELLS = 12000  # in the optima's tables; they decide the page's size
LOOKUP_RANKS = 3


def resource(name: str) -> str:
    return (pkgutil.get_data(__name__, name) or b"").decode()


def as_text(value: Any) -> Any:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return wording.plain(value) if is_text else value


def draw_context(run: Run, context: Context) -> dict[str, Chart]:
    return {"Progress": history.progress(run, context),
            "Map of the samples": maps.sample_map(run, context),
            "Clusters": history.clusters(run, context),
            "Sensitivity": effects.sensitivity(run, context)}


def describe_context(run: Run, context: Context, most: int) -> Record:
    start = run.samples["objective"][context.start] if context.start >= 0 else None
    return {
        "context": context,
        "variables": [f"{each.name} = {answer.value_text(each, value)} {each.unit}".strip()
                      for each, value in context.variables],
        "start": start,
        "violation": run.samples["violation"][context.best] if context.best >= 0 else None,
        "table": answer.optima_table(run, context, most),
        "parallel": answer.parallel_coordinates(run, context, most) if context.optima else None,
        "cards": answer.cards(run, context),
    }


def render(run: Run) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(resource), autoescape=True, finalize=as_text,
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(number=wording.number, duration=wording.duration,
                               count="{:,}".format)
    charts = [draw_context(run, context) for context in run.charted]
    failures, workers = effects.failures(run), history.workers(run)
    run.add_explanations()
    n_rows = max(MOST_CELLS // (len(run.free) + len(run.outputs) + 5), len(run.charted))
    n_rows = min(n_rows, 1000)
    ranks = max(1, min(LOOKUP_RANKS, n_rows // len(run.contexts)))
    lookup = answer.lookup_table(run, ranks) if len(run.contexts) > 1 else None
    if lookup:
        del lookup.rows[n_rows:]
    script = resource("page.js")
    return environment.get_template("page.html").render(
        run=run, status=run.status, lookup=lookup, lookup_ranks=ranks,
        views=[describe_context(run, each, n_rows // len(run.charted)) for each in run.charted],
        charts=charts, failures=failures, workers=workers,
        style=Markup(resource("page.css")), script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())


def write_page(run: Run, path: Path) -> None:
    # A slip such as `-o run.h5` or `-o config.toml` must not cost the user that file.
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise ArchiveError(f"{path} exists and is not a page; choose a name that ends in .html")
    path.write_text(render(run), encoding="utf-8")
