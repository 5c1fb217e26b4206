PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test test-all lint benchmark constraints

demo: $(READY)
	mkdir -p demo
	$(BIN)/ratecert run agda --problem robust-least-squares --standardize --iterations 5000 --seeds 64 \
		--plot demo/diabetes.png --out demo/diabetes.json
	@echo "Wrote the plot demo/diabetes.png and the certificate demo/diabetes.json"

test: lint
	$(BIN)/python -m pytest -n 2 -m "not slow"

test-all: lint
	$(BIN)/python -m pip install --quiet --constraint constraints.txt torch optax
	scripts/install-programs.sh
	$(BIN)/python -m pytest -n 2 --forbid-skips

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python scripts/typecheck.py

benchmark: $(READY)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[benchmark]"
	$(BIN)/python benchmarks/speed.py

# This pins what is installed, without the label of a local build such as +cpu.
constraints:
	$(BIN)/python -m pip freeze --all --exclude-editable --exclude pip | sed 's/+[a-z0-9]*$$//' > constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
