DIST_VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' python/pyproject.toml)
DIST_PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: dist test-install
dist: venv ## Build the static binaries and the wheel into dist/
	rm -rf dist
	set -e; for platform in $(DIST_PLATFORMS); do \
		name=kcfgtool-$(DIST_VERSION)-$$platform; \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build -trimpath -ldflags '-s -w -X main.version=v$(DIST_VERSION)' -o dist/$$name/kcfgtool ./cmd/kcfgtool; \
		cp LICENSE dist/$$name; \
		tar -czf dist/$$name.tar.gz -C dist $$name; \
		rm -r dist/$$name; \
	done
	"$(KCFG_PYTHON)" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist ./python

test-install: dist ## Install outside the checkout, from dist/ and from a git URL, and use each interface
	go test -tags install -count=1 ./internal/install
