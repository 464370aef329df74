// Package jsoncursor walks a JSON text held in memory. Unlike the tokenizer
// below it, a cursor tells where it is and can jump ahead, which lets a reader
// name the place of an error and skip bytes that it has seen before.
package jsoncursor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// Error is a fault at one place of a JSON text.
type Error struct {
	Line, Column int
	Cause        error
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Cursor is a position in a JSON text. Its first error sticks: from then on
// every read returns a zero value and every loop ends, so callers check once.
type Cursor struct {
	data   []byte
	pos    int
	err    error
	tokens jx.Decoder
}

// New returns a cursor at the start of data.
func New(data []byte) *Cursor { return &Cursor{data: data} }

// Err returns the first error.
func (c *Cursor) Err() error { return c.err }

// Failf records an error at the current position.
func (c *Cursor) Failf(format string, args ...any) {
	if c.err != nil {
		return
	}
	before := c.data[:c.pos]
	c.err = &Error{
		Line:   1 + bytes.Count(before, []byte{'\n'}),
		Column: c.pos - bytes.LastIndexByte(before, '\n'),
		Cause:  fmt.Errorf(format, args...),
	}
	c.pos = len(c.data)
}

// Rest returns the unread text, from the start of the next token.
func (c *Cursor) Rest() []byte {
	c.Peek()
	return c.data[c.pos:]
}

// Advance jumps over n bytes of Rest.
func (c *Cursor) Advance(n int) { c.pos += n }

// Since returns the text read since Rest returned rest.
func (c *Cursor) Since(rest []byte) []byte { return rest[:len(rest)-(len(c.data)-c.pos)] }

// Peek returns the first byte of the next token, or 0 at the end.
func (c *Cursor) Peek() byte {
	for ; c.pos < len(c.data); c.pos++ {
		if b := c.data[c.pos]; b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

// End checks that nothing follows, and returns the first error.
func (c *Cursor) End() error {
	if len(c.Rest()) > 0 {
		c.unexpected("the end of the file")
	}
	return c.err
}

func (c *Cursor) unexpected(want string) {
	rest := c.Rest()
	switch {
	case len(rest) == 0:
		c.Failf("the JSON is truncated: expected %s", want)
	case bytes.HasPrefix(rest, []byte("\xef\xbb\xbf")), bytes.HasPrefix(rest, []byte("\xff\xfe")):
		c.Failf("found a byte order mark: save the file as UTF-8 without one")
	case rest[0] == '/':
		c.Failf("invalid JSON: found a comment, which JSON does not have")
	case bytes.HasPrefix(rest, []byte("<<<<<<<")):
		c.Failf("invalid JSON: found the marker of a merge conflict")
	default:
		c.Failf("invalid JSON: expected %s, found %q", want, rest[:min(len(rest), 12)])
	}
}

// mistyped is unexpected where a value must come, which may be good JSON of another type.
func (c *Cursor) mistyped(want string) {
	if raw, err := jx.DecodeBytes(c.Rest()).Raw(); err == nil {
		c.Failf("expected %s, found the value %.24s", want, raw[:min(len(raw), 100)])
	} else {
		c.unexpected(want)
	}
}

// continues reads what follows an item of an array or object.
func (c *Cursor) continues(closer byte, want string) bool {
	if !c.accept(',') {
		c.expect(closer, want)
		return false
	}
	if c.Peek() == closer {
		c.Failf("invalid JSON: a comma comes before this %c", closer)
	}
	return c.err == nil
}

// opens reads the bracket of an array or object, and reports whether an item follows.
func (c *Cursor) opens(opener, closer byte, want string) bool {
	if !c.accept(opener) {
		c.mistyped(want)
	}
	return c.err == nil && !c.accept(closer)
}

func (c *Cursor) accept(b byte) bool {
	if c.Peek() != b {
		return false
	}
	c.pos++
	return true
}

func (c *Cursor) expect(b byte, want string) bool {
	if !c.accept(b) {
		c.unexpected(want)
	}
	return c.err == nil
}

// Fields ranges over the keys of an object. The body must read each value.
func (c *Cursor) Fields(yield func(key []byte) bool) {
	for more := c.opens('{', '}', "an object"); more; more = c.continues('}', "',' or '}'") {
		if key := c.Bytes(); !c.expect(':', "':'") || !yield(key) {
			return
		}
	}
}

// Items ranges over the items of an array. The body must read each one.
func (c *Cursor) Items(yield func() bool) {
	for more := c.opens('[', ']', "an array"); more && yield(); {
		more = c.continues(']', "',' or ']'")
	}
}

// Raw checks the next value and returns its text, which aliases the input.
func (c *Cursor) Raw() []byte {
	rest := c.Rest()
	if len(rest) == 0 {
		c.unexpected("a value")
		return nil
	}
	c.tokens.ResetBytes(rest)
	raw, err := c.tokens.Raw()
	if err != nil {
		if bytes.HasPrefix(rest, []byte("NaN")) || bytes.HasPrefix(rest, []byte("Infinity")) {
			err = errors.New("JSON has no NaN or Infinity")
		}
		c.failInValue(err)
		return nil
	}
	c.pos += len(raw)
	return raw
}

func (c *Cursor) failInValue(err error) {
	for errors.Unwrap(err) != nil { // the tokenizer wraps once for each level
		err = errors.Unwrap(err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		c.Failf("the JSON is truncated inside the value that starts here")
	} else {
		c.Failf("invalid JSON in the value that starts here: %.120s", err)
	}
}

// Null reads a null, if one comes next.
func (c *Cursor) Null() bool { return c.Peek() == 'n' && c.Raw() != nil }

// Bytes reads a string. The result may alias the input.
func (c *Cursor) Bytes() []byte {
	if c.Peek() != '"' {
		c.mistyped("a string")
		return nil
	}
	raw := c.Raw()
	if raw == nil {
		return nil
	}
	text := raw[1 : len(raw)-1]
	if !utf8.Valid(text) {
		c.Failf("a string is not valid UTF-8")
		return nil
	}
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	c.tokens.ResetBytes(raw)
	text, err := c.tokens.StrAppend(make([]byte, 0, len(text)))
	if err != nil {
		c.Failf("invalid string: %v", err)
	}
	// Decoding would make different strings equal.
	if bytes.Contains(text, []byte("\uFFFD")) && hasLoneSurrogate(raw) {
		c.Failf("a string holds half of a surrogate pair")
	}
	return text
}

func hasLoneSurrogate(raw []byte) bool {
	escapes := regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.`)
	for _, match := range escapes.FindAllSubmatch(raw, -1) {
		if match[1] != nil {
			return true
		}
	}
	return false
}

// Text reads a string.
func (c *Cursor) Text() string { return string(c.Bytes()) }

// Int reads an integer.
func (c *Cursor) Int() int {
	rest := c.Rest()
	raw := c.Raw()
	n, err := strconv.Atoi(string(raw))
	if err != nil && c.err == nil {
		c.pos = len(c.data) - len(rest)
		c.mistyped("an integer")
	}
	return n
}

// Ints reads an array of integers.
func (c *Cursor) Ints() []int {
	var ints []int
	for range c.Items {
		ints = append(ints, c.Int())
	}
	return ints
}

// Bool reads true or false.
func (c *Cursor) Bool() bool {
	first := c.Peek()
	if first != 't' && first != 'f' {
		c.mistyped("true or false")
	}
	return c.Raw() != nil && first == 't'
}
