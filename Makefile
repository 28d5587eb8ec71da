PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.installed
STAGE := build/lint

.PHONY: lab test quick lint eval eval-learning notebooks

lab: $(READY)
	$(BIN)/jupyter lab notebooks/01-quick-start.ipynb $(if $(filter 0,$(shell id -u)),--allow-root) $(ARGS)

# A notebook's cells must share a process, and PyTorch would give each process every core.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

quick: $(READY)
	$(MAKE) test ARGS="--quick -q -rfE tests $(ARGS)"

# mypy and import-linter cannot see that widgets/ installs as workbench.widgets, so they read a
# copy in the installed layout.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(STAGE)/workbench $(STAGE)/scripts && mkdir -p $(STAGE)
	cp -Rp workbench scripts pyproject.toml $(STAGE) && cp -Rp widgets $(STAGE)/workbench
	cd $(STAGE) && $(BIN)/mypy workbench scripts
	cd $(STAGE) && $(BIN)/lint-imports --no-cache

eval: $(READY)
	$(BIN)/python -m scripts.score_benchmarks $(ARGS)

eval-learning: $(READY)
	$(BIN)/python -m scripts.bench_learning
	$(BIN)/python -m scripts.score_learning $(ARGS)

notebooks: $(READY)
	$(BIN)/python -m scripts.run_notebooks

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]"
	touch $@
