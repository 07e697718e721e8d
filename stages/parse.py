"""Parse each distinct text, unless an earlier run did, into the triplet table."""

import pyarrow.compute as pc

from nli.core.processes import process_group
from nli.pipeline.params import Params
from nli.text.syntax.parsers import recorded_parser
from nli.text.syntax.store import ParseStore, write_triplets
from nli.text.syntax.workers import distinct_texts, parse_missing

from . import common


def main(params: Params) -> None:
    parser = recorded_parser(common.PARSER_SOURCE, params.download)
    store = ParseStore(common.WORK / "parse", parser.identity)
    texts = distinct_texts(common.all_splits().values())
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
    write_triplets(common.TRIPLETS, parsed)
    metrics = {"texts": len(parsed), "triplets": int(lengths.sum()), "longest": int(lengths.max())}
    common.write_metrics("parse", metrics)


if __name__ == "__main__":
    common.run(main)
