"""Scripts that measure the project, and produce the figures in the docs.

Run one from the project's root as `python -m benchmarks.NAME`. Its docstring gives its arguments,
and docs/performance.md, results.md or grounding.md has its figures. `scratch.py` holds helpers.
"""
