# Needs only Python 3.11 or later. Each target sets up .venv by itself.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
# pip would compile on one core only. Libraries' own tests are left out.
COMPILE := @$(BIN)/python -m compileall -qq -j 0 -x '/tests?/' .venv/lib webmine spiders pipelines || true

.PHONY: demo test lint docs install benchmarks lock

demo: .venv/.core
	@$(BIN)/webmine demo

test: .venv/.everything
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict webmine spiders pipelines webmine_list.py
	$(BIN)/lint-imports

# Any warning is an error. It starts afresh, or Sphinx would not warn of unchanged pages.
docs: .venv/.everything
	$(BIN)/python -m sphinx --quiet --fail-on-warning --fresh-env docs build/docs
	@echo "The manual is in build/docs/index.html"

install: .venv/.everything

benchmarks: .venv/.everything
	$(BIN)/python -m benchmarks

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "webmine needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml setup.py requirements.lock | $(BIN)/python
	$(PIP) --constraint requirements.lock --editable .
	$(COMPILE)
	@touch $@

.venv/.everything: pyproject.toml setup.py requirements.lock | $(BIN)/python
	$(PIP) --no-deps --requirement requirements.lock --editable .
	$(COMPILE)
	@touch $@ .venv/.core
