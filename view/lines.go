package view

import (
	"bufio"
	"io"
	"strings"
)

// lineWriter streams lines, and keeps the first error so that a walk can stop.
type lineWriter struct {
	w   *bufio.Writer
	err error
}

func newLineWriter(w io.Writer) *lineWriter { return &lineWriter{w: bufio.NewWriter(w)} }

func (l *lineWriter) line(parts ...string) {
	if l.err == nil {
		_, l.err = l.w.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
	}
}

// finish writes out what was printed, even after an error.
func (l *lineWriter) finish() error {
	if err := l.w.Flush(); l.err == nil {
		return err
	}
	return l.err
}
