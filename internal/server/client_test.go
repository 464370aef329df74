package server

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/creachadair/jrpc2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
)

type object = map[string]any

var demo = testenv.Root("testdata", "kcfg", "demo")

// client speaks to a server line by line, with none of the server's code.
type client struct {
	*testing.T
	requests  io.WriteCloser
	responses *bufio.Reader
}

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *jrpc2.Error
}

func connect(t *testing.T, options Options) *client {
	in, requests := io.Pipe()
	responses, out := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer out.Close()
		_ = Serve(t.Context(), in, out, options)
	}()
	t.Cleanup(func() {
		requests.Close()
		responses.Close()
		<-done
	})
	return &client{t, requests, bufio.NewReader(responses)}
}

func (c *client) sendLine(line string) {
	_, err := fmt.Fprintln(c.requests, line)
	require.NoError(c, err)
}

func (c *client) send(fields object) {
	fields["jsonrpc"] = "2.0"
	c.sendLine(string(marshal(c.T, fields)))
}

func (c *client) receive() message {
	line, err := c.responses.ReadBytes('\n')
	require.NoError(c, err)
	return unmarshal[message](c.T, line)
}

// call answers the server's questions until the response comes.
func (c *client) call(method string, params object, answer ...func(question) bool) message {
	c.send(object{"id": 1, "method": method, "params": params})
	for {
		m := c.receive()
		if m.Method == "" {
			assert.Equal(c, "1", string(m.ID))
			return m
		}
		require.Equal(c, "mergeable", m.Method)
		c.send(object{"id": m.ID, "result": answer[0](unmarshal[question](c.T, m.Params))})
	}
}

func resultOf[T any](c *client, method string, params object, answer ...func(question) bool) T {
	c.Helper()
	m := c.call(method, params, answer...)
	require.Nil(c, m.Error)
	return unmarshal[T](c.T, m.Result)
}

func (c *client) assertWorks() {
	c.Helper()
	assert.Equal(c, "proved", resultOf[object](c, "verify", object{"before": demo, "after": demo})["verdict"])
}

func marshal(t *testing.T, value any) json.RawMessage {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return text
}

func unmarshal[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(text, &value))
	return value
}

func load(t *testing.T, path string) *proof.Proof {
	t.Helper()
	p, err := proof.Load(path)
	require.NoError(t, err)
	return p
}

func inlineCase(t *testing.T, name string) json.RawMessage {
	text, err := os.ReadFile(testenv.Case(name))
	require.NoError(t, err)
	return text
}
