package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
)

func TestServeTakesTheFlagsAndTheDefaultDefinition(t *testing.T) {
	serve := func(flags ...string) string {
		const request = `{"jsonrpc":"2.0","id":1,"method":"pushdown","params":{"proof":"project/proofs/p"}}`
		var stdout, stderr strings.Builder
		assert.Equal(t, exitOK, run(t.Context(), append([]string{"serve"}, flags...), strings.NewReader(request), &stdout, &stderr))
		assert.Empty(t, stderr.String())
		return stdout.String()
	}
	t.Chdir(t.TempDir())
	require.NoError(t, caseNamed(t, "merge_basic", "p").Save("project/proofs", proof.SaveOptions{}))
	testenv.Write(t, "project/kompiled/compiled.json", "damaged")

	assert.Contains(t, serve(), "project/kompiled/compiled.json")
	assert.Contains(t, serve("--definition="), `"verdict":"proved"`)
	assert.Contains(t, serve("--definition=", "--z3=./absent"), "z3 was not found")
	assert.Equal(t, exitBadInput, kcfgtool(t, "serve", "--timeout=0s").code)
}
