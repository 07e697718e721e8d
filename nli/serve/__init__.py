"""The HTTP server of `nli serve`.

Start with `app.py`, which has the routes. `batcher.py` joins concurrent requests into one batch,
`guard.py` refuses unsafe requests, and `listen.py` runs the server.
"""
