PYTHON ?= python3
INSTALLED := .venv/.installed
WITH_VENV := PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: install run test gpu

install: $(INSTALLED)

run: $(INSTALLED)
	$(WITH_VENV) dvc repro
	@cat metrics/evaluate.json

test: $(INSTALLED)
	$(WITH_VENV) ruff check .
	$(WITH_VENV) ruff format --check .
	$(WITH_VENV) lint-imports
	$(WITH_VENV) mypy
	$(WITH_VENV) OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist worksteal

# For a machine with torch and the prepared arrays. It installs nothing: set PYTHON to choose one.
gpu:
	$(PYTHON) -m pytest --confcutdir tests/gpu tests/gpu
	$(PYTHON) -m nli bench

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
