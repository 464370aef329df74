.PHONY: test-corpus
test-corpus: ## Take the swapvm proofs in KCFG_CORPUS through every command and through pyk
	@test -n "$(KCFG_CORPUS)" || { echo "set KCFG_CORPUS to the unpacked real proofs" >&2; exit 2; }
	go test -tags corpus -count=1 -run TestSwapVMAgreesWithPyk ./cmd/kcfgtool
