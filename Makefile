# `make run` and `make test` set up all that they need in .venv. ARGS goes to the server or to pytest:
#   make run ARGS="--classroom --port 9000"        make test ARGS="tests/api -k upload"
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# A file's tests stay together and in order. Each worker starts a server and a browser, so four are enough.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
ENGINE_TESTS := $(addprefix tests/,compiled engine formula methods outcome problems operations/test_sweeps.py)

.PHONY: run quick test checked torch lint browser pins wheel clean

run: .venv/.run
	$(BIN)/descentlab serve $(ARGS)

# For everyday work: no browser, no server, and none of the tests that are marked slow.
quick: .venv/.test
	$(BIN)/descentlab compile
	$(PYTEST) -m "not slow" --ignore tests/browser $(ARGS)

test: .venv/.test browser
	$(BIN)/descentlab compile
	$(PYTEST) $(ARGS)

# The engine's tests once more, with every index of the compiled code checked.
checked: .venv/.test
	NUMBA_BOUNDSCHECK=1 $(BIN)/descentlab compile
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -m "not slow" $(ENGINE_TESTS) $(ARGS)

# Without PyTorch, the tests that run the exported scripts are skipped.
torch: .venv/.torch

lint: .venv/.lint node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	npm run --silent lint
	PATH="$(abspath $(BIN)):$$PATH" npm run --silent typecheck
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The browser tests use the system's Chromium or Chrome, or else Playwright's, and axe-core from npm.
browser: .venv/.test $(if $(shell command -v npm),node_modules/.package-lock.json)
	@test -n "$$DESCENTLAB_CHROMIUM" || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome || $(BIN)/playwright install chromium \
		|| echo "The browser tests need Chromium: install it, or give its path in DESCENTLAB_CHROMIUM."

wheel: .venv/.run
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir dist .

# Needs uv. Add ARGS=--upgrade to move to the newest releases.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra test --extra lint --output-file constraints.txt $(ARGS) pyproject.toml

clean:
	rm -rf .venv node_modules build dist

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: set PYTHON.")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the dependencies into .venv"
	$(INSTALL) --editable '.[video]'
	@touch $@

.venv/.test .venv/.torch .venv/.lint: .venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the $* tools into .venv"
	$(INSTALL) --editable '.[$*]'
	@touch $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund
