package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/kcfgtool/kcfgtool/diff"
	"github.com/kcfgtool/kcfgtool/explain"
	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/view"
)

// selection is load for a parameter that may name a folder. It reads no proof yet.
func (c *call) selection(name string, value json.RawMessage, match string) (*proof.Selection, error) {
	if path := pathIn(value); path != "" {
		return proof.Select(path, match)
	}
	in, err := c.load(name, value)
	if err != nil {
		return nil, err
	}
	return proof.SelectLoaded(in.Proof), nil
}

// readSelection is read for a method that takes "proof" and "match".
func (c *call) readSelection(into params) (*proof.Selection, error) {
	var value json.RawMessage
	var match string
	into["proof"], into["match"] = &value, &match
	if err := c.read(into); err != nil {
		return nil, err
	}
	return c.selection("proof", value, match)
}

// textOf returns lines as the command prints them.
func textOf(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(term.Printable(line) + "\n")
	}
	return text.String()
}

func listMethod(ctx context.Context, c *call) (any, error) {
	proofs, err := c.readSelection(params{})
	if err != nil {
		return nil, err
	}
	rows, err := gate.List(ctx, proofs)
	return map[string][]gate.Row{"proofs": rows}, err
}

func gateMethod(ctx context.Context, c *call) (any, error) {
	var options gate.Options
	var wantsJUnit bool
	proofs, err := c.readSelection(params{"allow": &options.Allow, "junit": &wantsJUnit})
	if err != nil {
		return nil, err
	}
	result, err := gate.Run(ctx, proofs, options)
	if err != nil {
		return nil, err
	}
	var junit strings.Builder
	if wantsJUnit {
		err = result.WriteJUnit(&junit)
	}
	return struct {
		*gate.Result
		Text  string `json:"text"`
		JUnit string `json:"junit,omitempty"`
	}{result, textOf(result.Lines()), junit.String()}, err
}

func diffMethod(ctx context.Context, c *call) (any, error) {
	var oldValue, newValue json.RawMessage
	var match string
	var options diff.Options
	err := c.read(params{"old": &oldValue, "new": &newValue, "match": &match, "full": &options.Full})
	if err != nil {
		return nil, err
	}
	var old, renewed *proof.Selection
	if pathIn(oldValue) != "" && pathIn(newValue) != "" {
		old, renewed, err = diff.Select(pathIn(oldValue), pathIn(newValue), match)
	} else if old, err = c.selection("old", oldValue, match); err == nil {
		renewed, err = c.selection("new", newValue, match)
	}
	if err != nil {
		return nil, err
	}
	if options.Options, err = c.startOptions(cmp.Or(pathIn(newValue), pathIn(oldValue)))(); err != nil {
		return nil, err
	}
	result, err := diff.Run(ctx, old, renewed, options)
	if err != nil {
		return nil, err
	}
	return struct {
		*diff.Result
		Text string `json:"text"`
	}{result, textOf(result.Lines())}, nil
}

func explainMethod(ctx context.Context, c *call) (any, error) {
	options := explain.Options{Solver: c.solver}
	proofs, err := c.readSelection(params{"nodes": &options.Nodes, "full": &options.Full})
	if err != nil {
		return nil, err
	}
	options.DefinitionOf = func(path string) (*kdef.Definition, error) {
		if proofs.Path == "" { // inline, so the path is only an id
			path = ""
		}
		return c.definitions.load(path)
	}
	result, err := explain.Run(ctx, proofs, options)
	if err != nil {
		return nil, err
	}
	return struct {
		*explain.Result
		Text string `json:"text"`
	}{result, textOf(result.Lines())}, nil
}

func showMethod(ctx context.Context, c *call) (any, error) {
	var options view.Options
	var picks view.Picks
	var asJSON bool
	proofs, err := c.readSelection(params{
		"cells": &options.Cells, "full": &options.Full, "json": &asJSON,
		"nodes": &picks.Nodes, "deltas": &picks.Deltas, "pending": &picks.Pending, "failing": &picks.Failing,
	})
	if err != nil {
		return nil, err
	}
	if len(proofs.Paths) != 1 {
		return nil, invalidParams(`%d proofs are selected, and show takes one: narrow with "match"`, len(proofs.Paths))
	}
	p, err := proofs.Open(proofs.Paths[0])
	if err != nil {
		return nil, err
	}
	details, err := picks.Details(p.Proof)
	if err != nil {
		return nil, err
	}
	if options.Definition, err = c.definitions.load(proofs.Path); err != nil {
		return nil, err
	}
	options.State = p.State
	var text bytes.Buffer
	if asJSON {
		err = view.JSON(&text, p.Proof, details, options)
		return json.RawMessage(text.Bytes()), cmp.Or(err, ctx.Err())
	}
	err = view.Text(&text, p.Proof, details, options)
	return map[string]string{"text": text.String()}, cmp.Or(err, ctx.Err())
}
