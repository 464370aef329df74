package cases

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// searched gives the verdict of the search with no runs, which could hide what it gets wrong.
func searched(t *testing.T, c kube.Cluster) *kube.Result {
	t.Helper()
	c.Options.Runs = -1
	r, err := explored(t, c)
	require.NoError(t, err)
	return r
}

// bothFind wants a problem from the usual verdict, and from the search alone.
func bothFind(t *testing.T, c kube.Cluster) {
	t.Helper()
	wantProblem(t, c)
	if r := searched(t, c); !slices.ContainsFunc(r.Problems(), func(p explore.Problem) bool { return p != explore.Incomplete }) {
		t.Error("the search alone:", verdict(r, nil))
	}
}

// bothPass wants none from either, and a complete search.
func bothPass(t *testing.T, c kube.Cluster) {
	t.Helper()
	wantClean(t, c)
	if r := searched(t, c); len(r.Problems()) > 0 {
		t.Error("the search alone:", verdict(r, nil))
	}
}
