"""Runs the `nli` command as `python -m nli`, which works in a checkout that is not installed."""

from nli.cli.app import main

main()
