PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint page browser schemas trials generated image act actionlint bench

demo: browser
	$(BIN)/abe demo

# The browser tests mostly wait, so there are more workers than cores.
test: browser node_modules/.installed
	node --test --test-reporter=dot tests/page/*.test.mjs
	$(BIN)/pytest -q -n 5 --dist worksteal -m "not slow"

test-slow: browser node_modules/.installed
	$(BIN)/pytest -q -n 5 --dist worksteal -m slow

lint: .venv/installed node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/tsc
	node_modules/.bin/eslint --max-warnings 0
	node scripts/bundle-page.mjs --check

# The bundle is committed, so that running ABE needs no Node.
page: node_modules/.installed
	node scripts/bundle-page.mjs

node_modules/.installed: package.json package-lock.json
	npm ci --silent --no-audit --no-fund --ignore-scripts
	touch $@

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

generated: browser node_modules/.installed
	npm install --prefix build/generated --silent --no-audit --no-fund --ignore-scripts @playwright/test
	$(BIN)/python -m scripts.check_generated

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
