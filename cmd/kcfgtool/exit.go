package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// exitCode is, as an error, the end of a command that has said all there is to say.
// Any other error is printed, and ends the command with exitBadInput.
type exitCode int

const (
	exitOK          exitCode = 0
	exitFault       exitCode = 1
	exitBadInput    exitCode = 2
	exitUndecided   exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

// asError is what a command returns to end with the code.
func (c exitCode) asError() error {
	if c == exitOK {
		return nil
	}
	return c
}

// worse returns the code for a folder in which proofs ended with c and other.
func (c exitCode) worse(other exitCode) exitCode {
	order := []exitCode{exitOK, exitUndecided, exitBadInput, exitFault, exitInterrupted}
	return order[max(slices.Index(order, c), slices.Index(order, other))]
}

func exitCodeOf(err error) exitCode {
	var code exitCode
	isCode := errors.As(err, &code)
	switch {
	case err == nil || isCode:
		return code
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	}
	return exitBadInput
}

// printError prints an error, unless it is nil or an exitCode.
func printError(stderr io.Writer, err error) {
	if err != nil && !errors.As(err, new(exitCode)) {
		fmt.Fprintln(stderr, "kcfgtool:", term.Printable(withAdvice(err)))
	}
}

// withAdvice adds to an error the flag that helps.
func withAdvice(err error) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, proof.ErrExists):
		return err.Error() + "; --force replaces it"
	case errors.Is(err, proof.ErrIsInput):
		return err.Error() + "; name another place"
	}
	return err.Error()
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
}

// arguments accepts from least to most arguments, and otherwise shows the usage.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Errorf("usage: %s %s", cmd.Root().Name(), cmd.Use))
		}
		return nil
	}
}
