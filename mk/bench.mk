.PHONY: bench
bench: bench-proofs bench-growth bench-python bench-explore bench-thirdparty ## Print every ratio in docs/performance.md

.PHONY: bench-proofs
bench-proofs: build venv corpus ## Time the commands against pyk on real proofs
	"$(KCFG_PYTHON)" bench/proofs.py "$(CORPUS)"

.PHONY: bench-growth
bench-growth: build venv ## Time the commands on generated proofs of two sizes
	go build -o .tools/generate ./bench/generate
	"$(KCFG_PYTHON)" bench/growth.py .tools/generate

.PHONY: lint-bench
lint-bench: venv
	"$(KCFG_PYTHON)" -m ruff check bench
	"$(KCFG_PYTHON)" -m mypy --strict bench
