"""Giving a Hugging Face model its inputs in the form that it was trained with.

For some architectures, the tokenizer that transformers loads by default does not do that.
"""

import re
from typing import Any

# These architectures are trained with token type ids, which say which text of a pair each token
# belongs to. Since version 5, transformers leaves them out for several of these.
WITH_TOKEN_TYPES = {"albert", "bert", "electra", "funnel", "rembert", "roformer", "xlnet"}
# These architectures start their position ids just after the padding token's id, so they can read
# fewer tokens than they have position embeddings.
POSITIONS_AFTER_PADDING = {
    "camembert",
    "data2vec-text",
    "ibert",
    "longformer",
    "luke",
    "mpnet",
    "roberta",
    "roberta-prelayernorm",
    "xlm-roberta",
    "xlm-roberta-xl",
    "xmod",
}
# A corrected tokenizer has this key in its saved configuration. transformers does not save every
# correction, so the key tells whoever loads the tokenizer to correct it again.
CORRECTED = "rhd_nli_corrected"


def max_input_tokens(tokenizer: Any, config: Any) -> int:
    """Return how many subword tokens a model with this `tokenizer` and `config` can read."""
    positions = getattr(config, "max_position_embeddings", None) or -1
    if positions < 0:  # Models with relative positions, such as XLNet and T5, have no limit.
        return int(tokenizer.model_max_length)
    if config.model_type in POSITIONS_AFTER_PADDING:
        positions -= config.pad_token_id + 1
    return int(min(tokenizer.model_max_length, positions))


def correct_tokenizer(tokenizer: Any, config: Any) -> None:
    """Change `tokenizer` in place to give the inputs that the model of `config` was trained on."""
    _choose_token_types(tokenizer, config)
    _read_special_tokens_as_text(tokenizer)
    if type(tokenizer).__name__ == "DebertaTokenizer":
        _use_one_separator(tokenizer)
    tokenizer.init_kwargs[CORRECTED] = True


def was_corrected(tokenizer: Any) -> bool:
    """Return whether `correct_tokenizer` had been applied to `tokenizer` before it was saved."""
    return CORRECTED in tokenizer.init_kwargs


def _choose_token_types(tokenizer: Any, config: Any) -> None:
    """Make the tokenizer return token type ids if the model expects them, and not otherwise."""
    other_inputs = [name for name in tokenizer.model_input_names if name != "token_type_ids"]
    stated_by_author = "model_input_names" in tokenizer.init_kwargs
    if getattr(config, "type_vocab_size", None) == 1:  # There is no embedding for a second type.
        tokenizer.model_input_names = other_inputs
    elif config.model_type in WITH_TOKEN_TYPES and not stated_by_author:
        tokenizer.model_input_names = [*other_inputs, "token_type_ids"]


def _read_special_tokens_as_text(tokenizer: Any) -> None:
    """Make the tokenizer treat `</s>`, `[SEP]` or `<pad>` in a user's text as ordinary characters.

    `split_special_tokens` is not enough for a Unigram tokenizer such as T5's or XLM-RoBERTa's,
    which still finds these strings in its vocabulary. To prevent that, a pre-tokenizer splits each
    such string after its first character.
    """
    from tokenizers import Regex, models, pre_tokenizers

    tokenizer.split_special_tokens = True
    if not tokenizer.is_fast or not isinstance(tokenizer.backend_tokenizer.model, models.Unigram):
        return
    backend = tokenizer.backend_tokenizer
    tokens = [token for token in tokenizer.all_special_tokens if len(token) > 1]
    first_chars = "|".join(f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in tokens)
    split = pre_tokenizers.Split(Regex(first_chars), "merged_with_previous")
    steps = [backend.pre_tokenizer, split]
    backend.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step is not None])


def _use_one_separator(tokenizer: Any) -> None:
    """Put one separator between a pair's texts, as DeBERTa v1 expects. transformers 5 puts two."""
    from tokenizers.processors import TemplateProcessing

    start, separator = str(tokenizer.cls_token), str(tokenizer.sep_token)
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        single=f"{start} $A {separator}",
        pair=f"{start} $A {separator} $B:1 {separator}:1",
        special_tokens=[(start, tokenizer.cls_token_id), (separator, tokenizer.sep_token_id)],
    )
