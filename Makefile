PYTHON ?= python3
CITATIONS ?= seeds/example.txt
DATA ?= ../shared
FROM ?= wheel
BIN := .venv/bin
export CITATIONS

.PHONY: run demo test test-slow accuracy lint check-install bench

run: .venv/.installed
	$(BIN)/scrapy crawl pase -a "citations=$$CITATIONS" $(ARGS)

demo: .venv/.installed-demo
	$(BIN)/python -m demo $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 3 --dist loadfile -m "not slow"

# Each worker would otherwise import every test file, only to pass most of them over.
test-slow: .venv/.installed-dev
	$(BIN)/pytest -q -n 4 --dist loadfile -m slow $$(grep -rl --include='test_*.py' mark.slow tests)

accuracy: .venv/.installed-dev
	$(BIN)/pytest -q -n 2 --maxschedchunk 1 -raP tests/accuracy/gate.py

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-install: .venv/.installed-dev
	$(BIN)/python -m tests.installed $(FROM) $(EXTRAS)

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks "$(DATA)" $(ONLY)

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "PaSE needs Python 3.11 or newer; name one with PYTHON=.")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	$(BIN)/python -m compileall -q pase_crawler pipelines
	touch $@

.venv/.installed-demo: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements-dev.txt reportlab
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@
