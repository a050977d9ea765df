PYTHON ?= python3
BIN := .venv/bin
AXE := .venv/node_modules/axe-core

.PHONY: install demo test

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[batch,dev]'
	touch $@

demo: install
	$(BIN)/boxrec demo

# Without npm or chromium the browser tests are skipped, or fail where CI is set.
$(AXE): | install
	-npm install --silent --no-save --no-audit --ignore-scripts --prefix .venv axe-core@4.14.1

test: install $(AXE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
