package server

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/creachadair/jrpc2"
	"github.com/go-faster/jx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// sharedTerms is the client's side of a table. It fails the test if a term comes twice.
type sharedTerms struct {
	t *testing.T
	term.Decoder
}

func (s *sharedTerms) extend(entries json.RawMessage) {
	if entries == nil {
		return
	}
	for _, text := range unmarshal[[]json.RawMessage](s.t, entries) {
		require.NoError(s.t, s.Read(text, func(c *jsoncursor.Cursor) {
			entry := s.Term(c)
			assert.False(s.t, slices.Contains(s.Shared, entry), "%s was sent twice", entry)
			assert.Equal(s.t, len(entry.Args()), strings.Count(string(text), `"KRef"`), "a subterm is spelled out in %s", text)
			s.Shared = append(s.Shared, entry)
		}))
	}
}

func (s *sharedTerms) graph(text json.RawMessage) (g *kcfg.Graph) {
	assert.NotRegexp(s.t, "KApply|KToken|KVariable", string(text))
	require.NoError(s.t, s.Read(text, func(c *jsoncursor.Cursor) {
		var err error
		g, err = kcfg.DecodeIndex(&s.Decoder, c).Graph(nil)
		require.NoError(s.t, err)
	}))
	return g
}

func TestNoSubtermCrossesThePipeTwice(t *testing.T) {
	var sent table
	require.NoError(t, sent.read([]byte("[]")))
	inline, err := sent.write(func(e *term.Encoder, w *jx.Writer) { load(t, demo).Encode(e, w) })
	require.NoError(t, err)
	c := connect(t, Options{})
	always := func(question) bool { return true }
	plain := resultOf[transformed](c, "pushdown", object{"proof": demo, "mergeable": true}, always)

	for _, params := range []object{{"proof": inline, "terms": sent.flush()}, {"proof": demo, "terms": json.RawMessage("[]")}} {
		shared := &sharedTerms{t: t}
		shared.extend(params["terms"].(json.RawMessage))
		params["mergeable"] = true
		got := resultOf[transformed](c, "pushdown", params, func(q question) bool {
			shared.extend(q.Terms)
			return true
		})
		shared.extend(got.Terms)
		assert.JSONEq(t, string(plain.KCFG), string(marshal(t, shared.graph(got.KCFG))))
	}
}

// tower returns a table in which each entry is the format applied to a reference to the last.
func tower(height int, format string) json.RawMessage {
	entries := []string{`{"node":"KVariable","name":"X"}`}
	for i := range height {
		entries = append(entries, fmt.Sprintf(format, reference(i)))
	}
	return []byte("[" + strings.Join(entries, ",") + "]")
}

func reference(index int) string { return fmt.Sprintf(`{"node":"KRef","index":%d}`, index) }

func TestReferencesCannotStandForTooMuch(t *testing.T) {
	const apply = `{"node":"KApply","label":{"name":"f"},"args":`
	c := connect(t, Options{})
	for cause, terms := range map[string]json.RawMessage{
		"larger than the limit of 1024 MiB":     tower(200, apply+`[%[1]s,%[1]s]}`),
		"deeper than the limit of 20000 levels": tower(term.MaxDepth, apply+`[%s]}`),
		"may not hold a sequence":               tower(20, `{"node":"KSequence","items":[%[1]s,%[1]s]}`),
		"an earlier shared term":                []byte("[" + reference(0) + "]"),
	} {
		refusal := c.call("check", object{"proof": demo, "terms": terms}).Error
		assert.Equal(t, jrpc2.InvalidParams, refusal.Code)
		assert.Contains(t, refusal.Message, cause)
	}

	node := `{"id":%d,"cterm":{"config":{"node":"KApply","label":{"name":"<k>"},"args":[%s]},"constraints":[]}}`
	graph := fmt.Sprintf(`{"nodes":[`+node+`,`+node+`],"edges":[{"source":1,"target":2,"depth":1,"rules":[]}]}`,
		1, reference(22), 2, `{"node":"KApply","label":{"name":"g"},"args":[`+reference(22)+`]}`)
	refusal := c.call("rules", object{"proof": json.RawMessage(graph), "terms": tower(22, apply+`[%[1]s,%[1]s]}`)}).Error
	assert.Contains(t, refusal.Message, "the rules are larger than the limit")
	c.assertWorks()
}
