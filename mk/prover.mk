# K and its backend are the user's own: name them in KOMPILE and KORE_RPC, if not those on PATH.
.PHONY: test-prover
test-prover: build venv ## Have K compile summaries, and a kore-rpc server prove their callers (not in CI)
	"$(KCFG_PYTHON)" -m pytest -q -s internal/prover $(PYTESTFLAGS)

.PHONY: test-mutation
test-mutation: z3 ## Break minimize and pushdown in each place in turn, and see verify let no wrong result through
	go test -tags mutation -count=1 -timeout 1h -v ./internal/mutation
