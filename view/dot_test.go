package view_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/view"
)

func TestDOTKeepsUsersTextInsideStrings(t *testing.T) {
	var out strings.Builder
	require.NoError(t, view.DOT(&out, awkwardProof(), view.Options{}))
	const quoted = `"([^"\\\n]|\\[\\"l])*"`
	const attribute = `\w+=(` + quoted + `( \+ ` + quoted + `)*|[\w.]+)`
	assert.Regexp(t, `^digraph kcfg \{\n(  (\w+|\d -> \d) \[`+attribute+`(, `+attribute+`)*\]\n){11}\}\n$`, out.String())
}
