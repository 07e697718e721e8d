"""Loading a Hugging Face model, tokenizer or configuration through transformers."""

from collections.abc import Sequence
from typing import Any

from nli.core.hub.download import download_configuration, download_tokenizer, download_weights
from nli.core.hub.errors import first_line, refusal
from nli.core.hub.inputs import correct_tokenizer
from nli.core.hub.quiet import quiet_transformers
from nli.errors import InputError

FEWEST_PIECES = 10  # A vocabulary that transformers makes up has little but its special tokens.


def load_pretrained(kind: str, name: str, role: str, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes. No code from the model's files is run."""
    import transformers

    if kind == "AutoConfig":
        folder = download_configuration(name, role)
    elif kind == "AutoTokenizer":
        folder = download_tokenizer(name, role)
    else:
        folder = download_weights(name, role, pickles=not options.get("use_safetensors"))
    try:
        with quiet_transformers():
            loader = getattr(transformers, kind).from_pretrained
            return loader(str(folder), local_files_only=True, trust_remote_code=False, **options)
    except Exception as error:  # The tokenizers' errors and the weights' share no base class.
        reason = f"transformers could not read its files ({first_line(error)})."
        raise refusal(name, role, f"{reason} Copy them again, or choose another model.") from None


def load_tokenizer(name: str, role: str, config: Any) -> Any:
    """A tokenizer that gives the inputs that the model was trained with."""
    tokenizer = load_pretrained("AutoTokenizer", name, role)
    if len(tokenizer) - len(tokenizer.all_special_ids) < FEWEST_PIECES:
        reason = (
            "it has no tokenizer files, so it could not read any word. "
            "Add them with the tokenizer's `save_pretrained`, or choose another model."
        )
        raise refusal(name, role, reason)
    correct_tokenizer(tokenizer, config)
    return tokenizer


def load_model(kind: str, name: str, role: str, unused: Sequence[str] = (), **options: Any) -> Any:
    """A model with all its trained weights, except perhaps those of the `unused` modules."""
    options |= {"output_loading_info": True, "ignore_mismatched_sizes": True}
    model, report = load_pretrained(kind, name, role, **options)
    untrained = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    if needed := sorted(key for key in untrained if key.partition(".")[0] not in unused):
        raise InputError(
            f"The {role} {name} has no weights that fit {needed[0]}, so its answers would be "
            "random. Choose a model that was trained for this task."
        )
    return model
