PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.installed
LAB := $(VENV)/.installed-for-lab
STAGE := build/lint
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
# On Linux, PyTorch brings several GB of CUDA. No notebook needs it, so without an NVIDIA GPU
# `make lab` leaves it out.
NVIDIA := $(wildcard /proc/driver/nvidia /dev/nvidiactl /usr/lib/wsl/lib/libcuda.so.1)
HAS_NO_USE_FOR_CUDA := $(if $(NVIDIA),,$(filter Linux,$(shell uname -s)))

.PHONY: lab test quick lint eval eval-learning notebooks

lab: $(if $(HAS_NO_USE_FOR_CUDA),$(LAB),$(READY))
	$(BIN)/jupyter lab notebooks/01-quick-start.ipynb \
		--ServerApp.kernel_websocket_connection_class=workbench.cli.websocket.Connection \
		$(if $(filter 0,$(shell id -u)),--allow-root) $(ARGS)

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
	cd $(STAGE) && $(BIN)/mypy --explicit-package-bases workbench scripts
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
	$(INSTALL) --editable ".[dev]"
	touch $@ $(LAB)

$(LAB): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python scripts/lab_requirements.py > $(VENV)/lab-requirements.txt
	$(INSTALL) --no-warn-conflicts --requirement $(VENV)/lab-requirements.txt
	$(INSTALL) --no-deps --editable .
	touch $@
