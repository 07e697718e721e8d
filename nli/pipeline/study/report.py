"""Write a study's report, as Markdown with SVG files beside it and as a single HTML page."""

import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from nli.core.files import replacing_folder, write_text
from nli.pipeline.study.report_table import ReportTable

# The caption of each plot, by the name that `plots.draw_plots` gives it.
CAPTIONS = {
    "curves": "Accuracy by epoch. Each line is the mean over seeds, and its band is their range.",
    "cost": "Accuracy against cost. Each mark is the mean over seeds, and its bar is their range.",
}
# The characters that Markdown could read as formatting. A "<" before a space is safe, and so is an
# underscore inside a word.
MARKDOWN_SYNTAX = re.compile(r"([\\`*\[\]|$~&]|<(?! )|\b_|_\b)")


def write_report(
    folder: Path,
    title: str,
    tables: Iterable[ReportTable],
    plots: dict[str, str],
    method: dict[str, str],
) -> None:
    """Write report.md, report.html and one SVG file for each plot.

    Args:
        folder: The folder to write. An earlier report there is replaced once this one is complete.
        title: The report's title.
        tables: The tables, in order.
        plots: The SVG text of each plot, by its name.
        method: The content of the Method section, which says how the figures were produced, as
            text by heading. The entry "Data" is also shown under the title.
    """
    templates = Environment(
        loader=PackageLoader("nli.pipeline.study"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["escape_markdown"] = _escape_markdown
    templates.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    content = {
        "title": title,
        "tables": list(tables),
        "plots": plots,
        "captions": CAPTIONS,
        "method": method,
    }
    with replacing_folder(folder) as temporary_folder:
        for name in ("report.md", "report.html"):
            write_text(temporary_folder / name, templates.get_template(name).render(content))
        for name, svg in plots.items():
            write_text(temporary_folder / f"{name}.svg", svg)


def _escape_markdown(text: str) -> str:
    """Put `text` on one line, and escape it so that Markdown shows it literally."""
    return MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(text.split()))
