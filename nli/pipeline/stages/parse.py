"""The parse stage: find the dependency tree of every distinct premise and hypothesis.

The trees are stored as triplets: each word with its head word and the relation between the two.
Parses are cached, so a text that an earlier run parsed is not parsed again.
"""

import pyarrow.compute as pc

from nli.core.processes import process_group
from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace
from nli.text.syntax.parsers import recorded_parser
from nli.text.syntax.store import ParseStore, write_triplets
from nli.text.syntax.workers import distinct_texts, parse_missing


def run(params: Params, workspace: Workspace) -> None:
    """Parse all texts with the parser that `params` names, and write `workspace.triplets`.

    Under torchrun the processes divide the texts between them and add their parses to the same
    cache. The process of rank 0 then writes the outputs.
    """
    parser = recorded_parser(workspace.parser_source, params.download)
    cache = ParseStore(workspace.work / "parse", parser.identity)
    texts = distinct_texts(workspace.read_pairs().values())
    text_ids = texts["text_id"].to_numpy()
    with process_group() as ranks:
        texts_of_rank = texts.filter(text_ids % ranks.world_size == ranks.rank)
        newly_parsed = parse_missing(texts_of_rank, parser, cache, params.parser.workers)
        reused = len(texts_of_rank) - newly_parsed
        workspace.report(f"Parsed {newly_parsed} texts and reused {reused}.")
        ranks.wait_for_all()
    if ranks.rank != 0:
        return

    parses = cache.select(text_ids)
    lengths = pc.list_value_length(parses["word"]).to_numpy()
    write_triplets(workspace.triplets, parses)
    metrics = {"texts": len(parses), "triplets": int(lengths.sum()), "longest": int(lengths.max())}
    workspace.write_metrics("parse", metrics)
