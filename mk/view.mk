.PHONY: test-browser
test-browser: ## Test the page in Chromium, and the DOT output in Graphviz (both must be on PATH)
	go test -tags browser -count=1 -run 'TestBrowser|TestGraphviz' ./view
