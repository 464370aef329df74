package term_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-faster/jx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/term"
)

// referenceTerm builds a term from what encoding/json read. It panics on what is not KAST.
func referenceTerm(value any) *term.Term {
	object := value.(map[string]any)
	terms := func(key string) (list []*term.Term) {
		for _, item := range object[key].([]any) {
			list = append(list, referenceTerm(item))
		}
		return list
	}
	switch object["node"] {
	case "KToken":
		return term.Token(object["token"].(string), referenceSort(object["sort"]))
	case "KVariable":
		if object["sort"] == nil {
			return term.Var(object["name"].(string), "")
		}
		return term.Var(object["name"].(string), referenceSort(object["sort"]))
	case "KApply":
		label, params := referenceNamed(object["label"])
		return term.ApplyAt(label, params, terms("args")...)
	case "KSequence":
		return term.Seq(terms("items")...)
	case "KRewrite":
		return term.Rewrite(referenceTerm(object["lhs"]), referenceTerm(object["rhs"]))
	case "KAs":
		return term.As(referenceTerm(object["pattern"]), referenceTerm(object["alias"]))
	}
	panic("not a term")
}

func referenceSort(value any) term.Sort {
	name, params := referenceNamed(value)
	return term.Sort(name).Of(params...)
}

func referenceNamed(value any) (name string, sorts []term.Sort) {
	object := value.(map[string]any)
	params, _ := object["params"].([]any)
	for _, param := range params {
		sorts = append(sorts, referenceSort(param))
	}
	return object["name"].(string), sorts
}

func generic(t require.TestingT, data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}

// readAndSpoil overwrites the text afterwards, as the next file would.
func readAndSpoil(d *term.Decoder, text []byte) (t *term.Term, err error) {
	buffer := bytes.Clone(text)
	err = d.Read(buffer, func(c *jsoncursor.Cursor) { t = d.Term(c) })
	d.Release()
	copy(buffer, bytes.Repeat([]byte("1"), len(buffer)))
	return t, err
}

// anyKAST draws from few names, so that texts repeat and nearly repeat.
func anyKAST(t *rapid.T, depth int) *term.Term {
	name := rapid.OneOf(rapid.SampledFrom([]string{"a", "b", "ab", `"\`, "é😀", strings.Repeat("x", 9000)}), rapid.StringN(0, 3, -1)).Draw(t, "name")
	sort := rapid.SampledFrom([]term.Sort{"Int", "Id", term.Sort("MInt").Of("8")}).Draw(t, "sort")
	var args []*term.Term
	for range rapid.IntRange(0, min(depth, 3)).Draw(t, "arity") {
		args = append(args, anyKAST(t, depth-1))
	}
	switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
	case len(args) == 0 && kind < 3:
		return []*term.Term{term.Token(name, sort), term.Var(name, sort), term.Var(name, "")}[kind]
	case len(args) == 2 && kind < 2:
		return []*term.Term{term.Rewrite(args[0], args[1]), term.As(args[0], args[1])}[kind]
	case kind == 3:
		return term.Seq(args...)
	case kind == 4:
		return term.ApplyAt(name, []term.Sort{sort}, args...)
	}
	return term.Apply(name, args...)
}

func TestOneEncoderAndOneDecoderAgreeWithEncodingJSON(t *testing.T) {
	terms := rapid.Custom(func(t *rapid.T) *term.Term { return anyKAST(t, 3) })
	for run := range 20 {
		var e term.Encoder
		var d term.Decoder
		for i := range 15 {
			want := terms.Example(100*run + i)
			var w jx.Writer
			e.Term(&w, want)
			value := generic(t, w.Buf)
			require.Same(t, want, referenceTerm(value))
			sorted, err := json.MarshalIndent(value, "\r", "\t")
			require.NoError(t, err)
			for _, text := range [][]byte{w.Buf, sorted, w.Buf} {
				got, err := readAndSpoil(&d, text)
				require.NoError(t, err)
				require.Same(t, want, got)
			}
		}
	}
}

func TestRealNodesReadAsEncodingJSONReadsThem(t *testing.T) {
	var d term.Decoder
	for name, text := range testenv.Files(t, testenv.Corpus(t, "kontrol", "cse_f", "kcfg", "nodes")) {
		var node struct {
			CTerm struct{ Config json.RawMessage }
		}
		require.NoError(t, json.Unmarshal([]byte(text), &node))
		got, err := readAndSpoil(&d, node.CTerm.Config)
		require.NoError(t, err)
		require.Same(t, referenceTerm(generic(t, node.CTerm.Config)), got, name)
	}
}

const variableJSON = `{"node":"KVariable","name":"X"}`

func applyJSON(args ...string) string {
	return `{"node":"KApply","label":{"name":"f"},"args":[` + strings.Join(args, ",") + `]}`
}

// FuzzDecoder reads two texts with one decoder: the first must not change what the second means.
func FuzzDecoder(f *testing.F) {
	token := `{"node":"KToken","token":"1","sort":{"node":"KSort","name":"MInt","params":[{"name":"8"}]}}`
	f.Add([]byte(applyJSON(variableJSON, token)), []byte(applyJSON(token, applyJSON(variableJSON, token))))
	f.Add([]byte(applyJSON(token, token)[:150]), []byte(`{"node":"KSequence","items":[`+token+`],"arity":1}`))
	f.Add([]byte(`{"node":"KRewrite","lhs":`+token+`,"rhs":`+variableJSON+`}`), []byte(`{"alias":`+token+`,"node":"KAs","pattern":`+token+`}`))
	f.Add([]byte(variableJSON), []byte(`{"node":"KVariable","name":"X","name":"Y"}`))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var d term.Decoder
		_, _ = readAndSpoil(&d, first)
		got, err := readAndSpoil(&d, second)
		alone, errAlone := term.Parse(second)
		require.Equal(t, fmt.Sprint(errAlone), fmt.Sprint(err))
		if err == nil {
			require.True(t, json.Valid(second))
			require.Same(t, alone, got)
			require.Same(t, referenceTerm(generic(t, second)), got)
		}
	})
}

func TestBadTermsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{"node":"KApply","args":[]}`:                        `a KApply needs the keys "label" and "args"`,
		`{"node":"KToken","token":"1"}`:                      `a KToken needs`,
		`{"node":"KToken","token":1}`:                        `expected a string`,
		`{"node":"KVariable","name":"X","sort":{"name":""}}`: `not the name of a sort`,
		`{"node":"KRule"}`:                                   `not a kind of term`,
		`{"node":"KRef","index":0}`:                          `an earlier shared term`,
		"\xef\xbb\xbf" + variableJSON:                        `byte order mark`,
		`{"sort":` + strings.Repeat(`{"params":[`, 200):      `sorts nest deeper`,
	} {
		_, err := term.Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestDepthLimitHoldsForTextSeenBefore(t *testing.T) {
	nested := func(levels int) []byte {
		return []byte(strings.Repeat(strings.TrimSuffix(applyJSON(), "]}"), levels-1) + variableJSON + strings.Repeat("]}", levels-1))
	}
	var d term.Decoder
	deepest, err := readAndSpoil(&d, nested(term.MaxDepth))
	require.NoError(t, err)
	for _, levels := range []int{term.MaxDepth + 1, 20 * term.MaxDepth} {
		_, err = readAndSpoil(&d, nested(levels))
		assert.ErrorIs(t, err, term.ErrTooDeep)
	}

	var e term.Encoder
	e.Term(new(jx.Writer), deepest)
	assert.NoError(t, e.Err())
	e.Term(new(jx.Writer), term.Apply("f", deepest))
	assert.ErrorIs(t, e.Err(), term.ErrTooDeep)
}

func TestReferences(t *testing.T) {
	const ref = `{"node":"KRef","index":0}`
	var d term.Decoder
	for _, shared := range []*term.Term{term.Int(1), term.Int(2)} {
		d.Shared = []*term.Term{shared}
		got, err := readAndSpoil(&d, []byte(applyJSON(ref)))
		require.NoError(t, err)
		assert.Same(t, term.Apply("f", shared), got)
	}

	grow := func(text string) (err error) {
		d.Shared[0] = term.Int(1)
		for i := 0; i <= term.MaxDepth && err == nil; i++ {
			d.Shared[0], err = readAndSpoil(&d, []byte(text))
		}
		return err
	}
	assert.ErrorIs(t, grow(applyJSON(ref)), term.ErrTooDeep)
	assert.ErrorContains(t, grow(applyJSON(ref, ref)), "larger than the limit")
}

func TestDecoderStaysRightWhenItForgets(t *testing.T) {
	var d term.Decoder
	padding := strings.Repeat("x", 4<<20)
	for i := range 18 { // past what a decoder remembers
		want := term.Apply("f", term.Int(i%3), term.Token(fmt.Sprint(i, padding), "Bytes"), term.Int(7))
		text, _ := want.MarshalJSON()
		got, err := readAndSpoil(&d, text)
		require.NoError(t, err)
		require.True(t, want == got, i)
	}
}
