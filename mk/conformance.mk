KUBERNETES_VERSION := 1.34.3
KUBERNETES_TOOLS := .tools/kubernetes-$(KUBERNETES_VERSION)
export KUBEBUILDER_ASSETS := $(CURDIR)/$(KUBERNETES_TOOLS)/bin

.PHONY: kubernetes
kubernetes: $(KUBERNETES_TOOLS)/bin/kube-apiserver

$(KUBERNETES_TOOLS)/bin/kube-apiserver:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(KUBERNETES_TOOLS)" --override-channels --channel conda-forge \
		kubernetes-server=$(KUBERNETES_VERSION) etcd

.PHONY: conformance
conformance: kubernetes ## Compare the in-memory API server with a real one
	go test -tags conformance -count=1 -parallel 4 -run Conformance ./explore/kube/apiserver

# The other tests run on the oldest controller-runtime that is supported. examples/thirdparty has the newest.
.PHONY: test-versions
test-versions: ## Check that kcfgtool upgrades nothing in an operator, and test the explorer on the newest controller-runtime
	go vet -stdversion ./...
	go test -tags versions -count=1 -run UpgradesNothing ./internal/project
	go -C examples/thirdparty test -short -vet=off github.com/kcfgtool/kcfgtool/explore/kube/...
