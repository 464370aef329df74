package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

func TestABadRequestFailsAlone(t *testing.T) {
	damaged := filepath.Join(t.TempDir(), "damaged.json")
	testenv.Write(t, damaged, "{\"nodes\":\n[}")
	request := func(method string, params any) string {
		return string(marshal(t, object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	}
	c := connect(t, Options{})
	for _, test := range []struct {
		line  string
		code  jrpc2.Code
		cause string
	}{
		{`{"jsonrpc":"2.0","id":1,`, jrpc2.ParseError, ""},
		{"\xff\x00", jrpc2.ParseError, ""},
		{strings.Repeat("[", 100_000), jrpc2.ParseError, ""},
		{`1`, jrpc2.InvalidRequest, "not a JSON object"},
		{`"check"`, jrpc2.InvalidRequest, "not a JSON object"},
		{`{"jsonrpc":"2.0","method":1,"params":"bar"}`, jrpc2.InvalidRequest, ""},
		{`{"jsonrpc":"2.0","id":7,"method":1}`, jrpc2.InvalidRequest, "method"},
		{`{"jsonrpc":2,"id":7,"method":"check"}`, jrpc2.InvalidRequest, "version"},
		{`{"jsonrpc":"2.0","id":7}`, jrpc2.InvalidRequest, "method"},
		{`{"jsonrpc":"2.0","id":{},"method":"check"}`, jrpc2.InvalidRequest, "ID"},
		{`{"jsonrpc":"2.0","id":7,"method":"check"} 1`, jrpc2.ParseError, "not JSON"},
		{`[]`, jrpc2.InvalidRequest, "empty"},
		{`{"id":1,"method":"check"}`, jrpc2.InvalidRequest, "version"},
		{request("prove", object{}), jrpc2.MethodNotFound, `"prove"`},
		{request("check", nil), jrpc2.InvalidParams, "must be an object"},
		{request("check", []string{demo}), jrpc2.InvalidParams, "must be an object"},
		{request("check", object{}), jrpc2.InvalidParams, `"proof" must be a path or an inline proof`},
		{request("verify", object{"before": demo, "after": 3}), jrpc2.InvalidParams, `"after" must be a path`},
		{request("minimize", object{"proof": demo, "keep_splits": true}), jrpc2.InvalidParams, `minimize has no parameter "keep_splits"`},
		{request("pushdown", object{"proof": demo, "merge_on": "pc"}), jrpc2.InvalidParams, `"merge_on"`},
		{request("pushdown", object{"proof": object{"nodes": []any{object{"id": 1}}}}), jrpc2.InvalidParams, `lacks the key "cterm"`},
		{request("pushdown", object{"proof": inlineCase(t, "merge_basic"), "output": damaged}), jrpc2.InvalidParams, `"output"`},
		{request("rules", object{"proof": demo, "priority": 0}), jrpc2.InvalidParams, "positive"},
		{request("pushdown", object{"proof": demo, "merge_on": []string{"nope"}}), codeBadInput, "<nope>"},
		{request("check", object{"proof": damaged + "x"}), codeBadInput, "no such file"},
		{request("check", object{"proof": damaged}), codeBadInput, "line 2, column 2"},
	} {
		c.sendLine(test.line)
		failure := c.receive().Error
		require.NotNil(t, failure, test.line)
		assert.Equal(t, test.code, failure.Code, failure.Message)
		assert.Contains(t, failure.Message, test.cause)
		c.assertWorks()
	}
	assert.JSONEq(t, string(marshal(t, object{"path": damaged, "line": 2, "column": 2})), string(c.call("check", object{"proof": damaged}).Error.Data))
}

func TestEachBadPartOfABatchIsAnInvalidRequest(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Serve(t.Context(), strings.NewReader("[1,2,3]\n"), &out, Options{}))
	responses := unmarshal[[]message](t, []byte(out.String()))
	require.Len(t, responses, 3)
	for _, response := range responses {
		assert.Equal(t, jrpc2.InvalidRequest, response.Error.Code)
	}
}

func TestAPanicFailsAlone(t *testing.T) {
	methods["panic"] = func(context.Context, *call) (any, error) { panic("oops") }
	t.Cleanup(func() { delete(methods, "panic") })
	c := connect(t, Options{})
	assert.Equal(t, jrpc2.InternalError, c.call("panic", object{}).Error.Code)
	c.assertWorks()
}

func TestAMissingZ3HasItsOwnCode(t *testing.T) {
	c := connect(t, Options{Solver: smt.Options{Path: filepath.Join(t.TempDir(), "z3")}})
	assert.Equal(t, codeNoSolver, c.call("pushdown", object{"proof": demo}).Error.Code)
}

func TestAnUnprovedResultComesWithItsVerification(t *testing.T) {
	err := rpcError(&transform.UnprovedError{Result: &verify.Result{Obligations: 2}})
	assert.Equal(t, codeUnproved, jrpc2.ErrorCode(err))
	assert.Contains(t, string(marshal(t, err)), `"data":{"verdict":"undecided","obligations":2`)
}

func TestALongLineIsPassedOver(t *testing.T) {
	ctx, fail := context.WithCancelCause(t.Context())
	var out strings.Builder
	l := newLines(ctx, fail, strings.NewReader(strings.Repeat("x", 200_000)+"\n[1]\n"), &out, 100_000, "end")
	line, err := l.Recv()
	require.NoError(t, err)
	assert.Equal(t, "[1]\n", string(line))
	assert.Contains(t, unmarshal[message](t, []byte(out.String())).Error.Message, "longer than the limit of 100000 bytes")
}

func TestEveryRequestIsAnsweredAfterTheInputEnds(t *testing.T) {
	var requests []string
	for id := range 3 * maxRunning {
		requests = append(requests, string(marshal(t, object{"jsonrpc": "2.0", "id": id, "method": "minimize", "params": object{"proof": testenv.Case("lift_edge_alias_attr")}})))
	}
	var out strings.Builder
	input := "[" + requests[0] + "," + requests[1] + "]\r\n\r\n" + strings.Join(requests[2:], "\r\n")
	require.NoError(t, Serve(t.Context(), strings.NewReader(input), &out, Options{}))
	assert.Equal(t, len(requests), strings.Count(out.String(), `"verdict":"proved"`))
	assert.Equal(t, len(requests)-1, strings.Count(out.String(), "\n"))
}

func TestServeEndsWithItsContextOrItsOutput(t *testing.T) {
	in, requests := io.Pipe()
	defer requests.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Serve(ctx, in, io.Discard, Options{}), context.Canceled)

	responses, out := io.Pipe()
	require.NoError(t, responses.Close())
	assert.ErrorIs(t, Serve(t.Context(), io.MultiReader(strings.NewReader("?\n"), in), out, Options{}), io.ErrClosedPipe)
}

func TestCancelStopsRunningAndWaitingRequests(t *testing.T) {
	z3 := filepath.Join(t.TempDir(), "z3")
	require.NoError(t, os.WriteFile(z3, []byte("#!/bin/sh\nread line; echo >> \"$0.asked\"; exec sleep 600\n"), 0o700))
	c := connect(t, Options{Solver: smt.Options{Path: z3, Timeout: time.Hour}})
	for id := range maxRunning + 1 {
		c.send(object{"id": id, "method": "pushdown", "params": object{"proof": testenv.Case("merge_basic")}})
	}
	require.Eventually(t, func() bool {
		asked, _ := os.ReadFile(z3 + ".asked")
		return len(asked) >= maxRunning
	}, time.Minute, 5*time.Millisecond)
	for id := maxRunning; id >= 0; id-- {
		c.send(object{"method": "cancel", "params": object{"id": id}})
		cancelled := c.receive()
		assert.Equal(t, fmt.Sprint(id), string(cancelled.ID))
		assert.Equal(t, jrpc2.Cancelled, cancelled.Error.Code)
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	c := connect(t, Options{})
	work := func(from, to int) (heap uint64, goroutines int) {
		for i := from; i < to; i++ {
			// No two requests have the same terms, and each has 4 kB of them.
			graph := sketch.Proof(fmt.Sprintf(`
				1 {k: run, x: X, code: c%[1]d%[2]s}
				1 splits 3 if X < %[1]d
				1 splits 4 if X >= %[1]d
				3 -1-> 5 {x: 0}
				4 -1-> 6 {x: 1}`, i, strings.Repeat("x", 4000))).Graph
			got := resultOf[transformed](c, "pushdown", object{"proof": graph, "terms": json.RawMessage("[]"), "mergeable": true}, func(question) bool { return true })
			require.Equal(t, 1, got.After.Rules)
			c.sendLine(fmt.Sprintf(`{"jsonrpc":"2.0","id":"%d%s","method":"nothing"}`, i, strings.Repeat("x", 2000)))
			require.NotNil(t, c.receive().Error)
		}
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc, runtime.NumGoroutine()
	}
	requests := 1000
	if testing.Short() {
		requests = 200
	}
	heap, goroutines := work(0, 50)
	laterHeap, laterGoroutines := work(50, 50+requests)
	t.Logf("heap: %d kB, and %d kB after %d more requests", heap>>10, laterHeap>>10, requests)
	assert.Less(t, laterHeap, heap+512<<10)
	assert.LessOrEqual(t, laterGoroutines, goroutines+5)
}

// The manual marks the client's lines with --> and the server's with <--.
func TestTheManualsExchangesHappen(t *testing.T) {
	manual := testenv.Read(t, testenv.Root("docs", "protocol.md"))
	t.Chdir(t.TempDir())
	testenv.Write(t, "graph.json", string(inlineCase(t, "merge_basic")))
	c, exchanged := connect(t, Options{}), 0
	for lines := bufio.NewScanner(strings.NewReader(manual)); lines.Scan(); {
		if line, ok := strings.CutPrefix(lines.Text(), "--> "); ok {
			c.sendLine(line)
		} else if line, ok := strings.CutPrefix(lines.Text(), "<-- "); ok {
			got, err := c.responses.ReadString('\n')
			require.NoError(t, err)
			assert.Regexp(t, "^"+strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")+"\n$", got)
			exchanged++
		}
	}
	assert.NotZero(t, exchanged)
}
