.PHONY: thirdparty
thirdparty: kubernetes ## Explore JobSet and LeaderWorkerSet, and check the finding on a real API server
	go -C examples/thirdparty mod tidy -diff
	go -C examples/thirdparty test -tags conformance -count=1 .

.PHONY: bench-thirdparty
bench-thirdparty: ## Time the searches of JobSet and LeaderWorkerSet
	go -C examples/thirdparty run . -times
