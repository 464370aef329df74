package proof

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/internal/staging"
	"github.com/kcfgtool/kcfgtool/kcfg"
)

// Causes of a FileError, for errors.Is. Others are fs.ErrNotExist,
// kcfg.ErrOlderFormat and the errors of the operating system.
var (
	ErrExists   = staging.ErrExists
	ErrIsInput  = errors.New("writing there would change the input")
	ErrChanged  = errors.New("another program changed the proof during this run, and its version was kept")
	ErrUnsaved  = errors.New("the proof was begun and never saved: it has no proof.json")
	ErrNoMatch  = errors.New("no proof matches")
	ErrTooLarge = jsoncursor.ErrTooLarge
)

var errNoTarget = errors.New("the proof has no target node, which pyk needs")

// FileError tells which file could not be read or written, and why.
type FileError struct {
	Path string
	// Line and Column are 0 unless the fault lies at one place of the file.
	Line, Column int
	Cause        error
}

func (e *FileError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s: line %d, column %d: %v", e.Path, e.Line, e.Column, e.Cause)
	}
	return fmt.Sprintf("%s: %v", e.Path, e.Cause)
}

func (e *FileError) Unwrap() error { return e.Cause }

// inFile blames a file for err, unless err is nil or already blames one.
func inFile(path string, err error) error {
	if errors.As(err, new(*FileError)) || err == nil {
		return err
	}
	var place *jsoncursor.Error
	if errors.As(err, &place) {
		return &FileError{path, place.Line, place.Column, place.Cause}
	}
	var system *fs.PathError
	if errors.As(err, &system) && system.Path == path {
		err = system.Err
	}
	return &FileError{Path: path, Cause: err}
}

func danglingError(key string, id kcfg.NodeID) error {
	return fmt.Errorf("%q names node %d, which does not exist", key, id)
}
