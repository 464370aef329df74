.PHONY: test-python
test-python: build venv ## Test the Python client against pyk (PYTESTFLAGS=--whole-corpus takes every real proof)
	"$(KCFG_PYTHON)" -m pytest -q -rs python/tests $(PYTESTFLAGS)

.PHONY: lint-python
lint-python: venv
	"$(KCFG_PYTHON)" -m ruff check
	"$(KCFG_PYTHON)" -m ruff format --check --exclude '*.md'
	"$(KCFG_PYTHON)" -m mypy --strict python/src bench
