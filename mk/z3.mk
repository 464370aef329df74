# Debian's Z3 is years older than the one from PyPI, and gives up on other queries.
DEBIAN_Z3 ?= .tools/z3-debian

$(DEBIAN_Z3):
	rm -rf $@.partial && mkdir -p $@.partial
	cd $@.partial && apt-get download -qq z3 && dpkg -x z3_*.deb .
	mv $@.partial $@

.PHONY: test-debian-z3
test-debian-z3: $(DEBIAN_Z3) corpus ## Run the solver's tests, check and explain with Debian's Z3
	PATH="$(abspath $(DEBIAN_Z3))/usr/bin:$$PATH" KCFG_CORPUS="$(CORPUS)" sh -ec \
		'z3 --version; go test -count=1 ./smt ./explain; go test -count=1 -run Check ./verify'
