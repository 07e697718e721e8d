"""The one error that users are meant to read."""


class InputError(Exception):
    """Something the user can put right. The message gives the cause and the remedy."""
