PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-fast test-oldest bench eval programs

run: .venv/has-sample
	FLASK_WEBMCP_INSPECTOR=true $(BIN)/flask --app sample_app run

test: programs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix tests run check
	$(BIN)/pytest -q -n 2

# The tests that need neither Chromium nor Redis, without the slow ones.
test-fast: .venv/has-dev
	$(BIN)/pytest -q -n 2 -m "not browser and not redis and not slow"

# The same tests, with each dependency of the library and the sample at the lowest declared version.
test-oldest: programs
	$(PYTHON) -m venv --clear .venv/oldest
	$(BIN)/uv pip compile --quiet pyproject.toml --extra model --extra redis --extra sample \
		--resolution lowest-direct --no-deps --output-file .venv/oldest/floors.txt
	.venv/oldest/bin/pip install --quiet --constraint .venv/oldest/floors.txt --editable '.[dev]'
	.venv/oldest/bin/pytest -q -n 2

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

.venv/has-%: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
