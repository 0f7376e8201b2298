PYTHON ?= python3
BIN := .venv/bin

.PHONY: help java demo test test-integration test-matrix lint dist bench

help:  ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' Makefile

demo: .venv/installed  ## Run the example specs in configs/
	$(BIN)/python configs/customer_master/generate.py dq_results/customer_master.csv
	$(BIN)/clouddq ALL configs --table customer_master=dq_results/customer_master.csv \
	  --output dq_results --report dq_results/report.html

test: .venv/installed-dev  ## Run the tests
	$(BIN)/pytest $(ARGS)

test-integration: .venv/installed-dev  ## Run the slow tests, with real servers
	$(BIN)/pytest -m integration $(ARGS)

test-matrix: .venv/installed-dev  ## Run the tests on every supported Spark and Python
	scripts/matrix $(ARGS)

lint: .venv/installed-dev  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

dist: .venv/installed-dev  ## Build the wheel, and the zip for spark-submit --py-files
	$(BIN)/python scripts/build_dist.py

bench: .venv/installed-dev  ## Time us beside the peers
	$(BIN)/python -m benchmarks $(ARGS)

java:
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -version >/dev/null 2>&1 || { echo "Spark needs Java 17 or later:\
	 install it with 'sudo apt install default-jre-headless' or 'brew install openjdk@17'." >&2; exit 1; }

.venv/installed: pyproject.toml | java
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@
