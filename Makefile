PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint browser schemas trials image act actionlint bench

demo: browser
	$(BIN)/abe demo

# The browser tests mostly wait, so there are more workers than cores.
test: browser
	$(BIN)/pytest -q -n 4 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

browser: .venv/installed
	@scripts/ensure-browser.sh $(BIN)/python

schemas: .venv/installed
	$(BIN)/python scripts/write_schemas.py

trials: browser
	$(BIN)/python -m scripts.save_trials

image:
	scripts/build-image.sh

act: image
	scripts/run-act.sh .
	scripts/act/prepare-runner.sh
	scripts/run-act.sh runner

actionlint:
	actionlint .github/workflows/*.yml

bench: browser
	benchmarks/install.sh
	$(BIN)/python -m benchmarks.sweeps $(SWEEPS)
	$(BIN)/python -m benchmarks.compare
	$(BIN)/python -m benchmarks.scaling
