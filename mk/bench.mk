.PHONY: bench
bench: bench-proofs bench-interfaces bench-python bench-growth bench-explore bench-operator bench-thirdparty bench-simulation ## Print every figure in docs/performance.md

BENCH := PYTHONPATH=python/src "$(KCFG_PYTHON)"
SMALL_PROOF = "$(CORPUS)"/kontrol/cse_f
MEDIUM_PROOFS = "$(CORPUS)"/swapvm/*acceptsWhenever* "$(CORPUS)"/swapvm/*FiresWhenBothZero*
LARGEST_PROOF = "$(CORPUS)"/swapvm/*Unreachable_exactIn*:0

.PHONY: bench-proofs
bench-proofs: build venv corpus ## Time the commands against pyk on real proofs
	$(BENCH) bench/proofs.py "$(CORPUS)"

.PHONY: bench-interfaces
bench-interfaces: build venv corpus ## Time each job as a command, in Go, on the server and from Python
	go build -o .tools/api ./bench/api
	$(BENCH) bench/interfaces.py .tools/api $(SMALL_PROOF) $(LARGEST_PROOF)

.PHONY: bench-python
bench-python: build venv corpus ## Time the Python client against pyk, in memory and from a path
	$(BENCH) bench/client.py $(SMALL_PROOF) $(MEDIUM_PROOFS) $(LARGEST_PROOF)

.PHONY: bench-growth
bench-growth: build venv ## Time the commands on generated proofs of two sizes
	go build -o .tools/generate ./bench/generate
	$(BENCH) bench/growth.py .tools/generate
