PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal --durations 15

.PHONY: demo test test-slow test-all quick lint benchmark docs sample profile lock

demo: .venv/installed
	$(BIN)/doxtrend demo

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

# The slow tests have the corpus, browsers, servers, Dagster's runs, clusters, crashes and long property tests.
# Many of them wait for a server, so three processes suit two cores.
test-slow: .venv/installed-dev
	$(PYTEST) --numprocesses 3 -m slow

test-all: test test-slow

quick: .venv/installed-dev
	$(PYTEST) -m quick

lint: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy benchmarks scripts sample/regenerate.py
	$(BIN)/lint-imports
	npm run --silent lint
	$(BIN)/sqlfluff lint sql pipeline

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/installed
	$(BIN)/python -m scripts.data_dictionary > docs/tables.md
	home=$$(mktemp -d) && $(BIN)/doxtrend demo --home $$home >/dev/null && \
		$(BIN)/python examples/dbt/generate_sources.py $$home/warehouse.duckdb \
		> examples/dbt/models/sources.yml && rm -r $$home

# Needs Doxygen.
sample:
	$(PYTHON) sample/regenerate.py

# Needs g++, and in NEW_GXX a g++ 15 or later.
profile: .venv/installed
	$(BIN)/python -m scripts.standard_profile
	$(BIN)/python -m scripts.standard_names $(NEW_GXX)
	$(BIN)/python -m scripts.standard_macros

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dask,s3,dev]'
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent
