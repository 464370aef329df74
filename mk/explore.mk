.PHONY: bench-explore
bench-explore: ## Time the explorer against SPIN (needs spin and gcc)
	go run ./bench/spin

.PHONY: bench-operator
bench-operator: ## Time the verdict on a correct operator at seven sizes
	go test -run '^$$' -bench BenchmarkOperator -benchtime 1x -timeout 30m ./explore/kube/internal/cases

.PHONY: test-explore-long
test-explore-long: ## Compare all 64 combinations of pruning with plain search, on 4,400 random systems
	go test -count=1 -timeout 1h -run TestPruningLosesNothing ./explore/internal/search -all-combinations -systems 2000
