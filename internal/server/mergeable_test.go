package server

import (
	"testing"

	"github.com/creachadair/jrpc2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
)

func sameStatus(a, b term.CTerm) bool {
	return a.Cells("<statusCode>")[0] == b.Cells("<statusCode>")[0]
}

func TestTheClientGetsEachNodeAndEachQuestionOnce(t *testing.T) {
	c, p := connect(t, Options{}), load(t, demo)
	want, err := pushdown.Run(t.Context(), p, pushdown.Options{Mergeable: sameStatus})
	require.NoError(t, err)

	for _, isInline := range []bool{false, true} {
		params, states := object{"proof": demo, "mergeable": true}, map[kcfg.NodeID]term.CTerm{}
		if isInline {
			params["proof"] = p
			for _, id := range p.Graph.IDs() {
				states[id] = p.Graph.Node(id).CTerm
			}
		}
		asked := map[[2]kcfg.NodeID]bool{}
		got := resultOf[transformed](c, "pushdown", params, func(q question) bool {
			assert.Equal(t, "1", string(q.Request))
			for _, text := range q.Nodes {
				var d term.Decoder
				require.NoError(t, d.Read(text, func(c *jsoncursor.Cursor) {
					node := kcfg.DecodeNode(&d, c)
					assert.NotContains(t, states, node.ID)
					states[node.ID] = node.CTerm
				}))
			}
			pair := [2]kcfg.NodeID{min(q.A, q.B), max(q.A, q.B)}
			assert.False(t, asked[pair], "asked twice about %v", pair)
			asked[pair] = true
			return sameStatus(states[q.A], states[q.B])
		})
		assert.NotEmpty(t, asked)
		assert.JSONEq(t, string(marshal(t, want.Proof.Graph)), string(got.KCFG))
	}
}

func TestEqualStatesAreAskedAboutOnce(t *testing.T) {
	graph := sketch.Proof(`
		1 {pc: 0, x: X}
		1 splits 3 if X < 0
		1 splits 4 if X == 0
		1 splits 5 if X > 0
		3 -1-> 6 {pc: 1} only if X < 9
		4 -1-> 7 {pc: 2} only if X < 9
		5 -1-> 8 {pc: 1} only if X < 9`).Graph
	var asked [][2]kcfg.NodeID
	resultOf[transformed](connect(t, Options{}), "pushdown", object{"proof": graph, "mergeable": true}, func(q question) bool {
		asked = append(asked, [2]kcfg.NodeID{q.A, q.B})
		return false
	})
	assert.Equal(t, [][2]kcfg.NodeID{{6, 7}, {6, 8}}, asked)
}

// askedBy starts a request, and returns its first question.
func (c *client) askedBy(id any, params object) message {
	params["proof"], params["mergeable"] = testenv.Case("merge_basic"), true
	c.send(object{"id": id, "method": "pushdown", "params": params})
	q := c.receive()
	require.Equal(c, "mergeable", q.Method)
	return q
}

func TestAQuestionWithoutAnAnswerFailsItsRequest(t *testing.T) {
	c := connect(t, Options{})
	for cause, reply := range map[string]object{
		"symbolic status code":    {"error": object{"code": 1, "message": "symbolic status code"}},
		"null, not true or false": {"result": nil},
	} {
		reply["id"] = c.askedBy(1, object{}).ID
		c.send(reply)
		failure := c.receive().Error
		assert.Equal(t, codeHeuristic, failure.Code)
		assert.Contains(t, failure.Message, cause)
	}
	c.assertWorks()

	c.askedBy(1, object{})
	require.NoError(t, c.requests.Close())
	assert.Contains(t, c.receive().Error.Message, "the input has ended")
}

func TestCancelDuringAQuestion(t *testing.T) {
	c, dir := connect(t, Options{}), t.TempDir()
	late := c.askedBy("first", object{"output": dir + "/out.json"})
	other := c.askedBy("second", object{})

	c.send(object{"method": "cancel", "params": object{"id": "first"}})
	cancelled := c.receive()
	assert.Equal(t, `"first"`, string(cancelled.ID))
	assert.Equal(t, jrpc2.Cancelled, cancelled.Error.Code)

	c.send(object{"id": late.ID, "result": true})
	c.send(object{"id": other.ID, "result": true})
	finished := c.receive()
	assert.Equal(t, `"second"`, string(finished.ID))
	assert.Nil(t, finished.Error)
	c.assertWorks()
	assert.Empty(t, testenv.Files(t, dir))
}
