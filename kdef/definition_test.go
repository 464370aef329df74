package kdef_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

func Example() {
	definition, err := kdef.Load("testdata/compiled.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(definition.SortOf(term.Apply("some", term.Int(1))), definition.Join(term.SortInt, "Option"))
	fmt.Println(definition.IsConstructor("some"), definition.IsTotal("unwrap"))
	// Output:
	// Option Value
	// true false
}

func TestOnlyPlainProductionsOfImportedModulesAreConstructors(t *testing.T) {
	d, err := kdef.Load("testdata/compiled.json")
	require.NoError(t, err)
	for label, want := range map[string]bool{"none": true, "wrap": false, "size": false, "unused": false, "unknown": false} {
		assert.Equal(t, want, d.IsConstructor(label), label)
	}
	bag, _ := d.Collection("one")
	assert.Equal(t, term.Collection{Kind: term.SetKind, Sort: "Bag", Concat: "both", Element: "one", Unit: "empty"}, bag)
	assert.True(t, d.Excludes("Option", term.Int(1)))
	assert.False(t, d.Excludes("Value", term.Int(1)))
}

func TestSortsWithoutADefinition(t *testing.T) {
	var d *kdef.Definition
	x := sketch.Term("X")
	for want, example := range map[term.Sort]*term.Term{
		"Int":           sketch.Term("X + 1"),
		"Map":           sketch.Term("Map{1: 2}"),
		"K":             sketch.Term("seq(a, b)"),
		"Bytes":         term.Apply("_+Bytes__BYTES-HOOKED_Bytes_Bytes_Bytes", x, x),
		"EndStatusCode": term.Apply("EVMC_SUCCESS_NETWORK_EndStatusCode"),
		"Schedule":      term.Apply("CANCUN_EVM"),
		"":              term.Apply("chop", x, x),
	} {
		assert.Equal(t, want, d.SortOf(example), example.Name())
	}
	assert.Equal(t, term.SortKItem, d.Join("Int", "Id"))
	assert.False(t, d.Excludes("Account", x), "Int may be a subsort of it")
}

func TestARealDefinition(t *testing.T) {
	d, err := kdef.Load(testenv.Corpus(t, "definition", "compiled.json"))
	require.NoError(t, err)
	assert.Len(t, d.Lemmas(), 6)
	assert.True(t, d.IsConstructor("<k>"))
	assert.True(t, d.IsTotal("_+Int_"))
	assert.False(t, d.IsTotal("_/Int_"))
	assert.False(t, d.IsConstructor("bitmask32_KMIR-LEMMAS_Int"), "a macro")
	assert.Equal(t, term.SortK, d.ArgSort("<k>", 0))
	for _, label := range []string{"_Map_", "SetItem", ".List"} {
		own, _ := d.Collection(label)
		standard, ok := term.StandardCollection(label)
		assert.True(t, ok)
		assert.Equal(t, standard, own)
	}
}

func TestBadDefinitionsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{"term": {"mainModule": "A", "modules": [`: "line 1, column 42: the JSON is truncated",
		`{"nodes": []}`: "not a compiled K definition",
		`{"term": {"mainModule": "A", "modules": [{"name": "A", "imports": [{"name": "B"}]}]}}`: `module "B" is imported but not defined`,
	} {
		_, err := kdef.Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestADefinitionHasTheSizeLimitOfAnyFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "compiled.json")
	testenv.Write(t, path, "")
	require.NoError(t, os.Truncate(path, 1<<30+1))
	_, err := kdef.Load(path)
	assert.ErrorContains(t, err, path+": the file is larger than the limit")
}
