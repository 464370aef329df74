.PHONY: test-browser
test-browser: ## Test the page in Chromium, and the DOT output in Graphviz (both must be on PATH)
	go test -tags browser -count=1 -run 'TestBrowser|TestGraphviz' ./view

.PHONY: picture
picture: ## Redraw docs/demo.png (needs chromium and pngquant)
	go test -tags browser -count=1 -run TestBrowserDrawsTheDemo ./view -picture $(CURDIR)/docs/demo.png
	pngquant --force --strip --nofs --output docs/demo.png 128 docs/demo.png
