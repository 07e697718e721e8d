PYTHON ?= python3
INSTALLED := .venv/.installed
WITH_VENV := PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: install run test gpu gpu-archive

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
	$(PYTHON) -m benchmarks.gpu

# All that `gpu` needs, for a machine with no network.
gpu-archive: $(INSTALLED)
	$(WITH_VENV) python -m benchmarks.pack

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
