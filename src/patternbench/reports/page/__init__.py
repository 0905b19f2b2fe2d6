"""report.html: one file that needs no server and makes no request."""

import base64
import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from patternbench.reports import advice, charts, search_words, table, units, wording
from patternbench.reports.page import diagram
from patternbench.reports.page.explorer import explorer_data
from patternbench.reports.page.search_chart import search_chart
from patternbench.reports.page.sweep_charts import sweep_charts
from patternbench.reports.summary import Summary
from patternbench.results.table import Results
from patternbench.text import as_text, plural

_TEMPLATES = Path(__file__).with_name("templates")
_DATA_GOES_AFTER = b'<script type="application/json" id="data">'


def render_page(summary: Summary, results: Results, text: bool) -> bytes:
    script = (_TEMPLATES / "page.js").read_text("utf-8")
    colours = charts.pattern_colours(summary)
    explorer = explorer_data(summary, results, colours)
    hosted = summary.run.price_as or any(p.cost_usd for s in summary.suites for p in s.patterns)
    page = render(
        "page.html",
        summary=summary,
        run=summary.run,
        colours=colours,
        explorer=explorer,
        text=text,
        price_list=f"genai-prices {version('genai-prices')}" if hosted else "",
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    # Put in as bytes: through the template, megabytes of it would be copied as wide text.
    return page.encode().replace(_DATA_GOES_AFTER, _DATA_GOES_AFTER + explorer.json, 1)


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shown = (units.percent, units.points, units.amount, units.dollars, units.seconds, units.times)
    environment.filters |= {one.__name__: one for one in (*shown, units.spending, plural, as_text)}
    environment.globals |= {
        "units": units,
        "wording": wording,
        "advice": advice,
        "search_words": search_words,
        "search_chart": search_chart,
        "table": table,
        "charts": charts,
        "diagram": diagram,
        "sweep_charts": sweep_charts,
    }
    return environment
