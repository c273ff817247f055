PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark docs sample lock

demo: .venv/installed
	$(BIN)/doxtrend demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy benchmarks sample/regenerate.py
	$(BIN)/sqlfluff lint sql

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/installed
	$(BIN)/python -m doxtrend.pipeline.warehouse.dictionary > docs/tables.md

# Needs Doxygen.
sample:
	$(PYTHON) sample/regenerate.py

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dask,dev]'
	touch $@
