"""The error for a missing library, which the full package installs but the lite one does not."""

from collections.abc import Iterator
from contextlib import contextmanager

from nli.errors import InputError


def missing_library_error(error: ModuleNotFoundError) -> InputError:
    """Return a one-line error that names the library that `error` did not find, and the remedy."""
    library = (error.name or str(error)).partition(".")[0]
    return InputError(
        f"This needs the library {library}, which is not installed. "
        "Install the full rhd-nli in place of rhd-nli-lite."
    )


@contextmanager
def explaining_missing_library() -> Iterator[None]:
    """Raise `missing_library_error` if the block imports a library that is not installed."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_library_error(error) from None
