package server

import (
	"context"
	"errors"

	"github.com/creachadair/jrpc2"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/transform"
)

// The error codes that are not JSON-RPC's own. The first two are exit codes too.
const (
	codeBadInput  jrpc2.Code = 2
	codeUnproved  jrpc2.Code = 3
	codeNoSolver  jrpc2.Code = 4
	codeHeuristic jrpc2.Code = 5
	codeExists    jrpc2.Code = 6
)

func invalidParams(format string, args ...any) error {
	return jrpc2.Errorf(jrpc2.InvalidParams, format, args...)
}

// rpcError gives an error its code and data.
func rpcError(err error) error {
	if err == nil {
		return nil
	}
	var coded *jrpc2.Error
	if errors.As(err, &coded) {
		return coded
	}
	coded = &jrpc2.Error{Code: codeBadInput, Message: err.Error()}
	switch {
	case errors.Is(err, context.Canceled):
		coded.Code, coded.Message = jrpc2.Cancelled, "the request was cancelled"
	case errors.Is(err, smt.ErrNotFound):
		coded.Code = codeNoSolver
	case errors.Is(err, proof.ErrExists):
		coded.Code, coded.Message = codeExists, coded.Message+`; "force" replaces it`
	}
	var unproved *transform.UnprovedError
	if errors.As(err, &unproved) {
		coded.Code = codeUnproved
		return coded.WithData(unproved.Result)
	}
	var file *proof.FileError
	if errors.As(err, &file) {
		return coded.WithData(struct {
			Path   string `json:"path"`
			Line   int    `json:"line,omitempty"`
			Column int    `json:"column,omitempty"`
		}{file.Path, file.Line, file.Column})
	}
	return coded
}
