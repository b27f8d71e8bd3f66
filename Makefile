PYTHON ?= python3
BIN := .venv/bin
LOCK := requirements-dev.txt
# A test in the browser waits for about half of its time, so this many keep two cores busy.
WORKERS ?= 4

.PHONY: run test lint test-fast test-soak test-oldest docs dist lock bench eval programs

run: .venv/has-sample
	FLASK_WEBMCP_INSPECTOR=true $(BIN)/flask --app sample_app run

test: lint docs
	$(BIN)/pytest -q -n $(WORKERS)

lint: programs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix tests run check

# The tests that need neither Chromium nor Redis, without the slow ones.
test-fast: .venv/has-dev
	$(BIN)/pytest -q -n 2 --ignore tests/browser -m "not redis and not slow"

# The tests that repeat themselves many times, at their full size.
test-soak: programs
	$(BIN)/pytest -q -n 2 -rP -m soak --full-size

# All tests, with each dependency of the library and the sample at the lowest declared version.
test-oldest: programs
	$(PYTHON) -m venv --clear .venv/oldest
	$(BIN)/uv pip compile --quiet pyproject.toml --extra model --extra redis --extra sample \
		--resolution lowest-direct --no-deps --output-file .venv/oldest/floors.txt
	.venv/oldest/bin/pip install --quiet --constraint .venv/oldest/floors.txt --editable '.[dev]'
	.venv/oldest/bin/pytest -q -n $(WORKERS)

docs: .venv/has-dev
	$(BIN)/sphinx-build -W --keep-going -q docs docs/_build

dist: .venv/has-dev
	$(BIN)/python -m build

# Keeps the versions that still fit pyproject.toml. Give UPGRADE=--upgrade for the newest.
lock:
	test -x $(BIN)/uv || $(MAKE) .venv/has-dev
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --output-file $(LOCK) $(UPGRADE)
	npm --prefix tests install --package-lock-only

bench: programs
	$(BIN)/pip install --quiet --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

# Asks the model that FLASK_WEBMCP_MODEL and FLASK_WEBMCP_MODEL_URL name. The cases assume this day.
EVAL := $(BIN)/flask --app sample_app webmcp eval --today 2027-01-13 --min-score 0
eval: .venv/has-dev
	$(BIN)/pip install --quiet 'tokenizers>=1.0,<2'
	$(EVAL) sample_app/evals/tuning.json
	$(EVAL) sample_app/evals/held_out.json
	$(BIN)/python -m benchmarks.sentences

programs: .venv/has-dev
	sh tests/install_programs.sh $(BIN)/playwright

.venv/has-%: pyproject.toml $(LOCK)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint $(LOCK) --editable '.[$*]'
	touch $@
