"""Files of pairs as people save them, and what is read from them."""

import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from nli.core.download import DownloadSettings
from nli.corpus.settings import DataSettings
from nli.corpus.sources import load_corpus

HEADER = ("premise", "hypothesis", "label")
ROWS = [
    ('"Hello," she said; he left.', "N/A", "neutral"),
    ('"A 6 foot pole', "None", "entailment"),
    ('It is 6 foot 2"', "42", "contradiction"),
    ("Un café, s'il vous plaît", "nan", "neutral"),
]


def table(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return text.getvalue()


def unquoted(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def workbook(*sheets, merged=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(content)
    return content.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def load(folder, files, **settings):
    """The splits of a folder that has these files."""
    write(folder, files)
    settings = DataSettings(corpus="folder", folder=str(folder), **settings)
    return load_corpus(settings, DownloadSettings()).splits


def triples(split):
    return [tuple(row.values()) for row in split.pairs.select(HEADER).to_pylist()]


def parquet(rows, names=None, header=HEADER):
    """With `names`, as Hugging Face writes it."""
    table = pa.Table.from_pylist([dict(zip(header, row, strict=True)) for row in rows])
    if names:
        about = {"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}}
        table = table.replace_schema_metadata({"huggingface": json.dumps(about)})
    pq.write_table(table, content := io.BytesIO())
    return content.getvalue()
