.PHONY: thirdparty
thirdparty: kubernetes ## Explore other people's operators, and confirm the findings on a real API server
	go -C examples/thirdparty mod tidy -diff
	go -C examples/thirdparty test -tags conformance -count=1 .

.PHONY: bench-thirdparty
bench-thirdparty: ## Time the verdict on each of those operators
	go -C examples/thirdparty run . -times

.PHONY: bench-simulation
bench-simulation: kubernetes ## Time simulated runs, and finding each bug, beside a real API server
	go test -tags conformance -run '^$$' -bench . -benchtime 1x -p 1 ./examples/kubebuilder/... ./examples/bugs
	go -C examples/thirdparty test -run '^$$' -bench . -benchtime 1x .
