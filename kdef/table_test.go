package kdef_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

func TestTheTablesAnswerWhereADefinitionDoesNot(t *testing.T) {
	small, err := kdef.Load("testdata/compiled.json")
	require.NoError(t, err)
	for _, d := range []*kdef.Definition{nil, small} {
		for label, want := range map[string]bool{
			"buf": true, "chop": true, "halt": true, "_List_": true, "_|->_": true, ".AccountCellMap": true, "ThreadCellMapItem": true,
			"#bufStrict": false, "Map:lookup": false, "_Map_": false, "_Set_": false, "_AccountCellMap_": false, "unknown": false,
		} {
			assert.Equal(t, want, d.IsTotal(label), label)
		}
		assert.True(t, d.IsConstructor("logEntry"))
		assert.False(t, d.IsConstructor("buf"))
		assert.Equal(t, term.Sort("AccountCellMap"), d.ArgSort("<accounts>", 0))
	}
	assert.Equal(t, term.Sort("Account"), (*kdef.Definition)(nil).Join("Account", term.SortInt))
}

func TestAnotherLanguageHasOnlyTheLabelsOfK(t *testing.T) {
	var none *kdef.Definition
	other := none.For(sketch.Term("generatedTop{T{k: abs(X), output: 0}, generatedCounter: 0}"))
	assert.False(t, other.IsTotal("abs"))
	assert.Empty(t, other.ArgSort("<output>", 0))
	assert.True(t, other.IsTotal("Map:update"))
	assert.False(t, other.IsLoaded())

	kevm, err := kdef.Parse([]byte(`{"term": {"mainModule": "M", "modules": [{"name": "M", "localSentences": [
		{"node": "KProduction", "klabel": {"name": "<kevm>"}, "sort": {"name": "KevmCell"}},
		{"node": "KProduction", "klabel": {"name": "f"}, "sort": {"name": "Int"}}]}]}}`))
	require.NoError(t, err)
	assert.True(t, kevm.IsTotal("f"))
	assert.False(t, kevm.For(sketch.Term("generatedTop{generatedCounter: 0}")).IsTotal("f"))
	assert.True(t, none.For(sketch.Term("generatedTop{kevm{evm{output: 0}}, generatedCounter: 0}")).IsTotal("abs"))
}

func TestAssumeTotal(t *testing.T) {
	var none *kdef.Definition
	d := none.AssumeTotal("f", "enc", "chop", "_/Int_", "_Map_")
	for label, want := range map[string][2]bool{
		"f": {true, true}, "enc": {true, true}, "chop": {true, false}, "g": {}, "_/Int_": {}, "_Map_": {},
	} {
		assert.Equal(t, want, [2]bool{d.IsTotal(label), d.IsAssumedTotal(label)}, label)
	}
	assert.True(t, d.AssumeTotal("g").IsTotal("f"))
	assert.False(t, d.IsTotal("g"))
}

func TestTheTableOfKAgreesWithARealDefinition(t *testing.T) {
	d, err := kdef.Load(testenv.Corpus(t, "definition", "compiled.json"))
	require.NoError(t, err)
	table, err := os.ReadFile("k.tsv")
	require.NoError(t, err)
	compared := 0
	for line := range strings.Lines(string(table)) {
		if name := strings.Fields(line)[0]; d.Production(name) != nil {
			declared, _ := d.Label(name)
			listed, _ := (*kdef.Definition)(nil).Label(name)
			assert.Equal(t, declared, listed, name)
			compared++
		}
	}
	assert.Greater(t, compared, 100)
}
