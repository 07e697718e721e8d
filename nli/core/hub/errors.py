"""One-line error messages for a Hugging Face model that cannot be downloaded or loaded."""

from nli.errors import InputError


def refusal(name: str, role: str, reason: str) -> InputError:
    """Return the error for a model that cannot be loaded.

    Args:
        name: The model's folder, or its name on the hub.
        role: The word for the model, such as "teacher".
        reason: The cause and the remedy, starting in lower case.
    """
    return InputError(f"The {role} {name} cannot be loaded: {reason}")


def download_failure(error: Exception) -> str:
    """Return the cause and the remedy for an `error` that the hub's client raised in a download."""
    from huggingface_hub import constants, errors

    if isinstance(error, errors.GatedRepoError):
        return (
            "it is gated. Ask for access on its page on the Hugging Face hub, "
            "then run `hf auth login` or set HF_TOKEN."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return (
            "the hub has no such revision of it. Name an existing branch, tag or commit after "
            "the @, or remove the model's line from hub.lock if it was pinned there."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            "there is no such folder, and no public model of that name on the hub. "
            "Check the name, or run `hf auth login` if the model is private."
        )
    cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
    if isinstance(cause, errors.OfflineModeIsEnabled):
        return (
            "it is not in the cache, and HF_HUB_OFFLINE forbids downloads. "
            "Unset that variable, or name a folder that holds the model."
        )
    if isinstance(cause, errors.HfHubHTTPError):
        return (
            f"the hub answered with status {cause.response.status_code}. Check the name and your "
            "login (`hf auth whoami`), try again later, or name a folder that holds the model."
        )
    if isinstance(error, OSError) and error.strerror:
        return (
            f"Hugging Face's cache {constants.HF_HUB_CACHE} cannot be written "
            f"({error.strerror}). Set HF_HUB_CACHE to a folder that you can write to."
        )
    return (
        "it is not in the cache, and the hub could not be reached. "
        "Check the network, or name a folder that holds the model."
    )


def first_line(error: Exception) -> str:
    """Return the first line of the message of `error`, cut to 200 characters."""
    return str(error).strip()[:200].partition("\n")[0]
