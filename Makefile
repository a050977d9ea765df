PYTHON ?= python3
BIN := .venv/bin
AXE := .venv/node_modules/axe-core

# pip skips bytecode for 5 GB of libraries, so Python must keep that of the few that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[batch,dev]'
	$(BIN)/boxrec compile & $(BIN)/python -c 'import open_clip, ray, scipy.sparse, timm' && wait $$!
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
