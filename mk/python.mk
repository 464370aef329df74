.PHONY: test-python lint-python bench-python

test-python: build venv ## Test the Python client against pyk (PYTESTFLAGS=--whole-corpus takes every real proof)
	"$(KCFG_PYTHON)" -m pytest -q -rs python/tests $(PYTESTFLAGS)

lint-python: venv ## Check the Python client's lint, format and types
	cd python && "$(KCFG_PYTHON)" -m ruff check && "$(KCFG_PYTHON)" -m ruff format --check && "$(KCFG_PYTHON)" -m mypy

# Proofs of 4, 9, 32 and 52 branches.
PYTHON_BENCH_PROOFS := kontrol/cse_f swapvm/*acceptsWhenever* swapvm/*FiresWhenBothZero* swapvm/*Unreachable_exactIn*:0

bench-python: build venv ## Time the Python client beside pyk, in memory and from a path
	@test -n "$(KCFG_CORPUS)" || { echo "set KCFG_CORPUS to the unpacked real proofs" >&2; exit 2; }
	PYTHONPATH=python/src "$(KCFG_PYTHON)" python/bench.py $(addprefix "$(KCFG_CORPUS)"/,$(PYTHON_BENCH_PROOFS))
