"""Loading a Hugging Face model, tokenizer or configuration through transformers."""

from collections.abc import Sequence
from typing import Any

from nli.core.hub.download import download_configuration, download_tokenizer, download_weights
from nli.core.hub.errors import first_line, refusal
from nli.core.hub.inputs import correct_tokenizer
from nli.core.hub.quiet import quiet_transformers
from nli.errors import InputError

# If a model has no tokenizer files, transformers makes up a vocabulary that holds little more than
# the special tokens. A real vocabulary has at least this many others.
MIN_ORDINARY_TOKENS = 10


def load_pretrained(kind: str, name: str, role: str, **options: Any) -> Any:
    """Download and load a configuration, a tokenizer or a model, without running its own code.

    Args:
        kind: The name of one of transformers' Auto classes, such as "AutoConfig".
        name: The model's folder, or its name on the hub.
        role: The word for the model in error messages.
        **options: Further arguments for `from_pretrained`. With `use_safetensors=True`, a model
            that has only pickled weights is refused.
    """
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
    except Exception as error:  # Errors from tokenizers and from weights share no base class.
        reason = f"transformers could not read its files ({first_line(error)})."
        raise refusal(name, role, f"{reason} Copy them again, or choose another model.") from None


def load_tokenizer(name: str, role: str, config: Any) -> Any:
    """Load a model's tokenizer, corrected to give the inputs that the model was trained with.

    Args:
        name: The model's folder, or its name on the hub.
        role: The word for the model in error messages.
        config: The model's configuration.
    """
    tokenizer = load_pretrained("AutoTokenizer", name, role)
    if len(tokenizer) - len(tokenizer.all_special_ids) < MIN_ORDINARY_TOKENS:
        reason = (
            "it has no tokenizer files, so it could not read any word. "
            "Add them with the tokenizer's `save_pretrained`, or choose another model."
        )
        raise refusal(name, role, reason)
    correct_tokenizer(tokenizer, config)
    return tokenizer


def load_model(kind: str, name: str, role: str, unused: Sequence[str] = (), **options: Any) -> Any:
    """Load a model, and refuse it if any weights that will be used are missing from its files.

    transformers would otherwise give such weights random values.

    Args:
        kind: The name of one of transformers' Auto classes, such as "AutoModel".
        name: The model's folder, or its name on the hub.
        role: The word for the model in error messages.
        unused: The names of top-level modules, such as "pooler", whose weights may be missing.
        **options: Further arguments for `load_pretrained`.
    """
    options |= {"output_loading_info": True, "ignore_mismatched_sizes": True}
    model, report = load_pretrained(kind, name, role, **options)
    untrained = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    if needed := sorted(key for key in untrained if key.partition(".")[0] not in unused):
        raise InputError(
            f"The {role} {name} has no weights that fit {needed[0]}, so its answers would be "
            "random. Choose a model that was trained for this task."
        )
    return model
