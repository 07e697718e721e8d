"""A study's report: Markdown with its plots beside it, and one self-contained HTML page."""

import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from nli.core.files import replacing_folder, write_text
from nli.pipeline.study.table import Table

CAPTIONS = {
    "curves": "Accuracy by epoch. Lines are means over seeds, and bands their range.",
    "cost": "Accuracy against cost. Marks are means over seeds, and bars their range.",
}


def write_report(
    folder: Path, title: str, tables: Iterable[Table], plots: dict[str, str], method: dict[str, str]
) -> None:
    """`method` says, under short headings, where the figures come from."""
    templates = Environment(
        loader=PackageLoader("nli.pipeline.study"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["plain"] = _plain_markdown
    templates.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    content = {
        "title": title,
        "tables": list(tables),
        "plots": plots,
        "captions": CAPTIONS,
        "method": method,
    }
    with replacing_folder(folder) as draft:
        for name in ("report.md", "report.html"):
            write_text(draft / name, templates.get_template(name).render(content))
        for name, svg in plots.items():
            write_text(draft / f"{name}.svg", svg)


def _plain_markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]|$~&]|<(?! )|\b_|_\b)", r"\\\1", " ".join(text.split()))
