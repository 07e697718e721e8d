"""The exception for problems that the user can fix."""


class InputError(Exception):
    """A problem with the user's data, settings or machine, as opposed to a bug in this package.

    The message gives the cause and the remedy. Commands print it without a traceback.
    """
