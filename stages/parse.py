"""Parse each distinct text, unless an earlier run did, into the triplet table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nli.core.files import read_json
from nli.core.processes import process_group
from nli.corpus.limits import check_pair
from nli.project.params import Params
from nli.syntax.parsers import ParserModel, fetch_parser
from nli.syntax.store import ParseStore, write_triplets
from nli.syntax.workers import distinct_texts, parse_missing

from .common import PARSER_SOURCE, TRIPLETS, WORK, all_splits, run, write_metrics


def main(params: Params) -> None:
    if params.parser.name == "stanza":
        parser = ParserModel("stanza", PARSER_SOURCE, read_json(PARSER_SOURCE / "source.json"))
    else:
        parser = fetch_parser(params.parser.name, params.download)
    store = ParseStore(WORK / "parse", parser.identity)
    splits = all_splits()
    texts = distinct_texts(splits.values())
    ids = texts["text_id"].to_numpy()
    with process_group() as ranks:
        share = texts.filter(ids % ranks.world == ranks.rank)
        new = parse_missing(share, parser, store, params.parser.workers)
        print(f"Parsed {new} texts and reused {len(share) - new}.")
        ranks.wait_for_all()
    if ranks.rank:
        return

    parsed = store.select(ids)
    lengths = pc.list_value_length(parsed["word"]).to_numpy()
    for pairs in splits.values():
        check_parsed_pairs(pairs, ids, lengths)
    write_triplets(TRIPLETS, parsed)
    metrics = {"texts": len(parsed), "triplets": int(lengths.sum()), "longest": int(lengths.max())}
    write_metrics("parse", metrics)


def check_parsed_pairs(pairs: pa.Table, ids: np.ndarray, lengths: np.ndarray) -> None:
    """The parser splits off punctuation, which can take a pair over the limit."""
    p, h = (
        lengths[np.searchsorted(ids, pairs[f"{side}_id"])] for side in ("premise", "hypothesis")
    )
    largest = int((p * h).argmax())
    place = f"{pairs['file'][largest]}, row {pairs['row'][largest]}"
    check_pair(int(p[largest]), int(h[largest]), place)


if __name__ == "__main__":
    run(main)
