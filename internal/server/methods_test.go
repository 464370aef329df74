package server

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/summary"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

func TestTransformationsGiveWhatTheLibraryGives(t *testing.T) {
	must := func(result *transform.Result, err error) *transform.Result {
		require.NoError(t, err)
		return result
	}
	ctx, c, p := t.Context(), connect(t, Options{}), load(t, demo)
	merged := must(pushdown.Run(ctx, p, pushdown.Options{}))
	mergedPath := resultOf[transformed](c, "pushdown", object{"proof": demo, "output": t.TempDir()}).Path
	seen := map[string]bool{}
	for _, test := range []struct {
		method, path string
		params       object
		want         *transform.Result
	}{
		{"minimize", demo, object{}, must(minimize.Run(ctx, p, minimize.Options{}))},
		{"pushdown", demo, object{}, merged},
		{"pushdown", demo, object{"keep_splits": true}, must(pushdown.Run(ctx, p, pushdown.Options{KeepSplits: true}))},
		{"pushdown", demo, object{"no_minimize": true}, must(pushdown.Run(ctx, p, pushdown.Options{NoMinimize: true}))},
		{"pushdown", demo, object{"merge_on": []string{"k"}}, must(pushdown.Run(ctx, p, pushdown.Options{MergeOn: []string{"k"}}))},
		{"expand", mergedPath, object{}, must(pushdown.Expand(ctx, merged.Proof, verify.Options{}))},
	} {
		want := string(marshal(t, test.want.Proof.Graph))
		assert.False(t, seen[want], "%v makes no difference", test.params)
		seen[want] = true
		for _, source := range []any{test.path, load(t, test.path)} {
			test.params["proof"] = source
			got := resultOf[transformed](c, test.method, test.params)
			assert.JSONEq(t, want, string(got.KCFG))
			assert.Equal(t, test.want.After, got.After)
			assert.Equal(t, smt.Proved, got.Verification.Verdict)
		}
		test.params["proof"], test.params["output"] = test.path, t.TempDir()
		saved := resultOf[transformed](c, test.method, test.params)
		assert.Nil(t, saved.KCFG)
		assert.JSONEq(t, want, string(marshal(t, load(t, saved.Path).Graph)))
	}
}

func TestOutputReplacesOnlyByForceAndNeverTheInput(t *testing.T) {
	c, dir := connect(t, Options{}), t.TempDir()
	input, output := filepath.Join(dir, "in.json"), filepath.Join(dir, "out.json")
	testenv.Write(t, input, string(inlineCase(t, "merge_basic")))
	testenv.Write(t, output, "earlier")
	before := testenv.Files(t, dir)

	assert.Equal(t, codeExists, c.call("pushdown", object{"proof": input, "output": output}).Error.Code)
	assert.Equal(t, codeBadInput, c.call("pushdown", object{"proof": input, "output": input, "force": true}).Error.Code)
	assert.Equal(t, before, testenv.Files(t, dir))

	assert.Equal(t, output, resultOf[transformed](c, "pushdown", object{"proof": input, "output": output, "force": true}).Path)
	assert.Equal(t, 1, load(t, output).Graph.Size().Rules)
}

func TestVerdictsAreResults(t *testing.T) {
	c, p := connect(t, Options{}), load(t, testenv.Case("merge_basic"))
	assert.Equal(t, smt.Proved, resultOf[verify.Result](c, "verify", object{"before": testenv.Case("merge_basic"), "after": p.Graph}).Verdict)
	for _, id := range p.Graph.IDs() {
		if edge, ok := p.Graph.Successor(id).(*kcfg.Edge); ok {
			p.Graph.Link(id, kcfg.NewEdge(edge.Target, 99))
		}
	}
	deeper := resultOf[verify.Result](c, "verify", object{"before": testenv.Case("merge_basic"), "after": p.Graph})
	assert.Equal(t, smt.Refuted, deeper.Verdict)
	assert.NotEmpty(t, deeper.Findings)

	assert.Equal(t, smt.Proved, resultOf[verify.Result](c, "check", object{"proof": demo}).Verdict)
	assert.Equal(t, smt.Refuted, resultOf[verify.Result](c, "check", object{"proof": inlineCase(t, "merge_not_exhaustive")}).Verdict)
}

func TestRules(t *testing.T) {
	c := connect(t, Options{})
	module, err := summary.Of(load(t, demo), summary.Options{Name: "M", Imports: []string{"EVM"}, Priority: 7})
	require.NoError(t, err)
	var text, kast strings.Builder
	require.NoError(t, module.WriteK(&text))
	require.NoError(t, module.WriteJSON(&kast))

	params := object{"proof": demo, "module": "M", "imports": []string{"EVM"}, "priority": 7}
	assert.Equal(t, text.String(), resultOf[object](c, "rules", params)["text"])
	params["json"] = true
	assert.JSONEq(t, kast.String(), string(resultOf[map[string]json.RawMessage](c, "rules", params)["module"]))

	long := sketch.Proof(`1 {a: 0}` + "\n" + `1 -1-> 2 {a: "` + strings.Repeat("x", 200) + `"}`).Graph
	assert.Contains(t, resultOf[object](c, "rules", object{"proof": long, "cut_literals": true})["text"], "…(+163)")
}

func TestADefinitionIsReadAgainOnlyWhenItChanges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "compiled.json")
	const empty = `{"format":"KAST","version":4,"term":{"node":"KDefinition","mainModule":"M","modules":[{"node":"KFlatModule","name":"M","imports":[],"localSentences":[]}]}}`
	testenv.Write(t, path, empty)
	cache := definitionCache{find: func(string) string { return path }}
	first, err := cache.load("")
	require.NoError(t, err)
	second, err := cache.load("")
	require.NoError(t, err)
	assert.Same(t, first, second)

	require.NoError(t, os.Truncate(path, 10))
	_, err = cache.load("")
	assert.ErrorContains(t, err, path)
	assert.Contains(t, connect(t, Options{FindDefinition: cache.find}).call("check", object{"proof": demo}).Error.Message, path)
}
