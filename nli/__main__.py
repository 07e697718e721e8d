"""`python -m nli`, for a checkout that is not installed."""

from nli.cli.app import main

main()
