package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/creachadair/jrpc2"
	"github.com/go-faster/jx"
)

// maxMessage is the length of the longest line that is read.
const maxMessage = 1 << 30

// lines is a channel with one message to a line.
//
// The library abandons its requests at the end of the input. So lines first hands
// it one last notification, and reports the end only once drained is closed.
type lines struct {
	ctx      context.Context
	fail     context.CancelCauseFunc
	incoming chan []byte
	drained  chan struct{}
	// open is done when the client can send no more.
	open context.Context

	writing sync.Mutex
	out     io.Writer
}

func newLines(ctx context.Context, fail context.CancelCauseFunc, in io.Reader, out io.Writer, limit int, endMethod string) *lines {
	open, end := context.WithCancel(ctx)
	l := &lines{ctx: ctx, fail: fail, out: out, incoming: make(chan []byte), drained: make(chan struct{}), open: open}
	go func() {
		if err := l.readAll(bufio.NewReaderSize(in, 64<<10), limit); !errors.Is(err, io.EOF) {
			fail(err)
		}
		l.deliver(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q}`, endMethod))
		end() // only now, so that the last answer to a question is in before it
	}()
	return l
}

func (l *lines) readAll(in *bufio.Reader, limit int) error {
	for l.ctx.Err() == nil {
		line, tooLong, err := readLine(in, limit)
		switch {
		case tooLong:
			l.refuse(jrpc2.InvalidRequest, fmt.Sprintf("a message is longer than the limit of %d bytes", limit))
		case len(bytes.TrimSpace(line)) == 0:
		case !jx.Valid(line):
			l.refuse(jrpc2.ParseError, "the line is not JSON")
		default:
			l.deliver(line)
		}
		if err != nil {
			return err
		}
	}
	return io.EOF
}

// readLine passes over a line that is too long, without keeping it.
func readLine(in *bufio.Reader, limit int) (line []byte, tooLong bool, err error) {
	var chunks [][]byte
	for length := 0; ; {
		chunk, err := in.ReadSlice('\n')
		if length += len(chunk); length > limit {
			chunks = nil
		} else {
			chunks = append(chunks, bytes.Clone(chunk))
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(chunks, nil), length > limit, err
		}
	}
}

func (l *lines) deliver(message []byte) {
	select {
	case l.incoming <- message:
	case <-l.ctx.Done():
	}
}

// Recv implements channel.Channel.
func (l *lines) Recv() ([]byte, error) {
	select {
	case message := <-l.incoming:
		return message, nil
	case <-l.drained:
	case <-l.ctx.Done():
	}
	return nil, io.EOF
}

// Send implements channel.Channel.
//
// The library also gives the code of a parse error to JSON that is no request, such
// as 1, where the specification has another. All that it is handed here is JSON.
func (l *lines) Send(message []byte) error {
	if wrong := errorWith(jrpc2.ParseError); bytes.Contains(message, wrong) {
		message = bytes.ReplaceAll(message, wrong, errorWith(jrpc2.InvalidRequest))
	}
	return l.write(message)
}

func errorWith(code jrpc2.Code) []byte { return fmt.Appendf(nil, `"error":{"code":%d,`, code) }

func (l *lines) refuse(code jrpc2.Code, why string) {
	_ = l.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,%s"message":%q}}`, errorWith(code), why)) // a failure ends the session
}

func (l *lines) write(message []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.out.Write(append(message, '\n'))
	if err != nil {
		l.fail(err)
	}
	return err
}

// Close implements channel.Channel. The streams are the caller's to close.
func (l *lines) Close() error { return nil }
