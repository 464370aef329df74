package termdiff

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/term"
)

func mapOf(parts ...*term.Term) *term.Term {
	kMap, _ := term.StandardCollection("_Map_")
	return term.Apply("<top>", term.Apply("<k>", term.Seq()), term.Apply("<m>", kMap.Join(parts)))
}

func entry(key *term.Term, value int) *term.Term { return term.Apply("_|->_", key, term.Int(value)) }

func TestCompare(t *testing.T) {
	one, two, text := term.Int(1), term.Int(2), term.Token(`"1"`, "String")
	x, y := term.Var("X", "Map"), term.Var("Y", "Map")
	for _, c := range []struct {
		before, after *term.Term
		want          []string
	}{
		{mapOf(entry(one, 0), entry(two, 0), x, y), mapOf(y, entry(two, 0), x, entry(one, 0)), nil},
		{mapOf(entry(one, 0), entry(two, 0)), mapOf(entry(two, 5)), []string{"m › 1: removed 0", "m › 2: 0 => 5"}},
		{mapOf(entry(one, 0)), mapOf(entry(text, 0)), []string{"m › 1: removed 0", "m › 1: added 0"}},
		{mapOf(entry(one, 0), x), mapOf(entry(one, 0), y), []string{"m › …: X => Y"}},
		{mapOf(entry(one, 0)), mapOf(entry(one, 0), entry(one, 0)), []string{"m › 1 #2: added 0"}},
	} {
		comparer := New(nil)
		var got []string
		for _, d := range comparer.Compare(c.before, c.after) {
			got = append(got, comparer.Describe(d, comparer.Printer.Line).String())
		}
		assert.Equal(t, c.want, got)
	}
}

func TestExcerptsOfDifferentTextsDiffer(t *testing.T) {
	long := strings.Repeat("0", 200)
	assert.Equal(t, []string{"…0000000000001", "…0000000000002"}, Excerpts(40, long+"1", long+"2"))

	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		texts := make([]string, 1+random.IntN(6))
		for i := range texts {
			for range random.IntN(5) {
				texts[i] += []string{long, long, "é", "è", long[:25]}[random.IntN(5)]
			}
		}
		excerpts := Excerpts(30, texts...)
		for i := range texts {
			require.True(t, utf8.ValidString(excerpts[i]))
			require.Less(t, len(excerpts[i]), 40*len(texts))
			for j := range i {
				require.Equal(t, texts[i] == texts[j], excerpts[i] == excerpts[j], "%q and %q", texts[i], texts[j])
			}
		}
	}
}
