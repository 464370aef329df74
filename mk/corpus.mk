# The real proofs are other people's, so they are not in this repository.
KCFG_ARCHIVES ?= ../shared/proofs

.tools/corpus:
	rm -rf $@.partial && mkdir -p $@.partial
	for archive in swapvm kontrol older definition; do tar -xJf "$(KCFG_ARCHIVES)/$$archive.tar.xz" -C $@.partial || exit 1; done
	mv $@.partial $@

# The targets that cannot do without the corpus unpack it, unless KCFG_CORPUS names one.
CORPUS := $(or $(KCFG_CORPUS),$(CURDIR)/.tools/corpus)
.PHONY: corpus
corpus: $(if $(KCFG_CORPUS),,.tools/corpus)

.PHONY: test-corpus
test-corpus: venv corpus ## Take the swapvm proofs through every command and through pyk
	KCFG_CORPUS="$(CORPUS)" go test -tags corpus -count=1 -run TestSwapVMAgreesWithPyk ./cmd/kcfgtool
