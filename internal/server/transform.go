package server

import (
	"context"
	"encoding/json"

	"github.com/kcfgtool/kcfgtool/batch"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

type transformation func(input, verify.Options) (*transform.Result, error)

// transformed has the path of a result that was saved, or else its graph: a
// transformation changes nothing else.
type transformed struct {
	*transform.Result
	Path  string          `json:"path,omitempty"`
	Terms json.RawMessage `json:"terms,omitempty"`
	KCFG  json.RawMessage `json:"kcfg,omitempty"`
}

func (c *call) transform(ctx context.Context, own params, apply transformation) (any, error) {
	var value json.RawMessage
	var saving batch.Options
	own["proof"], own["output"], own["in_place"] = &value, &saving.Output, &saving.InPlace
	own["force"], own["drop_logs"] = &saving.Force, &saving.DropLogs
	if err := c.read(own); err != nil {
		return nil, err
	}
	var answer transformed
	var err error
	switch path := pathIn(value); {
	case saving.InPlace && saving.Output != "":
		err = invalidParams(`"output" and "in_place" exclude each other`)
	case path != "":
		answer, err = c.transformStored(ctx, path, apply, saving)
	case saving.InPlace || saving.Output != "":
		err = invalidParams(`"output" and "in_place" are for a proof that is given by its path`)
	default:
		answer.Result, err = c.transformInline(value, apply)
	}
	switch {
	case err != nil || answer.Path != "":
	case ctx.Err() != nil:
		err = ctx.Err()
	case answer.Proof.Graph != nil:
		answer.KCFG, err = c.terms.write(answer.Proof.Graph.Encode)
		answer.Terms = c.terms.flush()
	}
	return answer, err
}

func (c *call) transformInline(value json.RawMessage, apply transformation) (*transform.Result, error) {
	in, options, err := c.loadWithOptions("proof", value)
	if err != nil {
		return nil, err
	}
	return apply(in, options)
}

func (c *call) transformStored(ctx context.Context, path string, apply transformation, saving batch.Options) (transformed, error) {
	one, err := selectOne(path)
	if err != nil {
		return transformed{}, err
	}
	one.Inputs.Add(c.definitions.path(path))
	verifying := c.startOptions(path)
	var done batch.Report
	err = batch.Transform(ctx, one, func(_ context.Context, p *proof.Proof) (*transform.Result, error) {
		options, err := verifying()
		if err != nil {
			return nil, err
		}
		return apply(input{p, path}, options)
	}, saving, func(r batch.Report) { done = r })
	if done.Path != "" { // a result that was saved counts, though the request was cancelled since
		err = done.Err
	}
	return transformed{Result: done.Result, Path: done.Output}, err
}

func selectOne(path string) (*proof.Selection, error) {
	if proof.IsFolder(path) {
		_, err := proof.Load(path) // says that this is no proof
		return nil, err
	}
	return proof.Select(path, "")
}
