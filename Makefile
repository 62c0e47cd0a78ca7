PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test deep lint packaging peers picture spec judge mutants bench

demo: $(READY)  ## Check the example order process.
	$(BIN)/unstuck check examples/order.bpmn

test: $(READY)  ## Run the tests.
	$(BIN)/pytest -n auto --dist worksteal

deep: $(READY)  ## Run the tests with far more examples.
	UNSTUCK_PROFILE=deep $(BIN)/pytest -n auto --dist worksteal

lint: $(READY)  ## Check style, types and the direction of imports.
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

packaging: $(READY)  ## Install the last commit from a wheel and from a git URL, and use it.
	$(BIN)/python .ci/installed.py

peers: $(READY)  ## Run the kit against three real engines, and write docs/engines.md again.
	$(BIN)/python -m unstuck.adapters.peers

picture: $(READY)  ## Take the pictures of the story player and the console again. It needs Chromium.
	PYTHONPATH=tests $(BIN)/python -m support.picture docs

spec: $(READY)  ## Write the contract's pages in spec/ again.
	$(BIN)/python -m unstuck.cli.contract_page spec

judge: $(READY)  ## Measure the kit on wrong and legal engines. PARTS="wrong legal" chooses parts.
	PYTHONPATH=tests $(BIN)/python -m wrong_engines.report $(PARTS)

mutants: $(READY)  ## Test the tests: mutate a copy of the core. MUTANTS=GLOB tries some again.
	$(BIN)/pip install --quiet --editable '.[mutation]'
	nice $(BIN)/python tests/mutation/run.py build/mutation $(MUTANTS:%='%')

bench: $(READY)  ## Measure speed beside the peers. ROWS="memory sqlite" chooses rows.
	$(BIN)/python -m compileall -q spec models engine invariants analysis adapters cli
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ROWS)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
