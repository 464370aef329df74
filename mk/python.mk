PYTHON_BIN = $(abspath $(VENV))/bin
PYTHON_TOOLS = $(VENV)/python-tools.stamp

$(PYTHON_TOOLS): python/requirements-dev.txt | venv
	$(PYTHON_BIN)/python -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

.PHONY: test-python lint-python bench-python
test-python: build $(PYTHON_TOOLS) ## Test the Python client against pyk (PYTEST_FLAGS=--whole-corpus takes every real proof)
	cd python && $(if $(KCFG_CORPUS),KCFG_CORPUS="$(abspath $(KCFG_CORPUS))") $(PYTHON_BIN)/python -m pytest -q -rs $(PYTEST_FLAGS)

lint-python: $(PYTHON_TOOLS) ## Check the Python client's types, lint and format
	cd python && $(PYTHON_BIN)/ruff check && $(PYTHON_BIN)/ruff format --check && $(PYTHON_BIN)/mypy

# Proofs of 4, 9, 32 and 52 branches.
PYTHON_BENCH_PROOFS = kontrol/cse_f swapvm/*acceptsWhenever* swapvm/*FiresWhenBothZero* swapvm/*Unreachable_exactIn*:0

bench-python: build venv ## Time the Python client beside pyk, in memory and from a path
	@test -n "$(KCFG_CORPUS)" || { echo "set KCFG_CORPUS to the unpacked real proofs" >&2; exit 2; }
	PYTHONPATH=python/src $(PYTHON_BIN)/python python/bench.py $(addprefix "$(KCFG_CORPUS)"/,$(PYTHON_BENCH_PROOFS))
