"""What the two rebuild commands share as programs."""

import sys
from collections.abc import Callable

import typer

from nli.errors import InputError


def run_command(command: Callable[..., None]) -> None:
    """Call `command` with the command line's arguments, and report a bad input in one line."""
    try:
        typer.run(command)
    except InputError as error:
        sys.exit(f"Error: {error}")
