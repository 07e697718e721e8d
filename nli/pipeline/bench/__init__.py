"""The `nli bench` command, which measures how fast a model trains and predicts on this machine.

`timing` runs the measurements, and is the place to start. `report` prints them. `padded` and
`broadcast` hold straightforward implementations of RHD and BiMPM, which compute the same function
as the project's own and serve as the reference for speed. The output calls them "literal" forms.
"""
