package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/summary"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

type method func(context.Context, *call) (any, error)

var methods = map[string]method{
	"minimize": minimizeMethod,
	"pushdown": pushdownMethod,
	"expand":   expandMethod,
	"verify":   verifyMethod,
	"check":    checkMethod,
	"rules":    rulesMethod,
	"list":     listMethod,
	"show":     showMethod,
	"gate":     gateMethod,
	"diff":     diffMethod,
	"explain":  explainMethod,
}

func minimizeMethod(ctx context.Context, c *call) (any, error) {
	return c.transform(ctx, params{}, func(in input, options verify.Options) (*transform.Result, error) {
		return minimize.Run(ctx, in.Proof, minimize.Options{Options: options})
	})
}

func pushdownMethod(ctx context.Context, c *call) (any, error) {
	var options pushdown.Options
	var asks bool
	own := params{
		"mergeable": &asks, "merge_on": &options.MergeOn, "merge_open": &options.MergeOpen, "implications": &options.Implications,
		"keep_splits": &options.KeepSplits, "no_minimize": &options.NoMinimize,
	}
	return c.transform(ctx, own, func(in input, verifying verify.Options) (*transform.Result, error) {
		options.Options = verifying
		if asks {
			client := newRemoteHeuristic(c, in)
			options.MergeableNodes = func(a, b *kcfg.Node) (bool, error) { return client.mergeable(ctx, a, b) }
		}
		return pushdown.Run(ctx, in.Proof, options)
	})
}

func expandMethod(ctx context.Context, c *call) (any, error) {
	return c.transform(ctx, params{}, func(in input, options verify.Options) (*transform.Result, error) {
		return pushdown.Expand(ctx, in.Proof, options)
	})
}

func verifyMethod(ctx context.Context, c *call) (any, error) {
	var beforeValue, afterValue json.RawMessage
	if err := c.read(params{"before": &beforeValue, "after": &afterValue}); err != nil {
		return nil, err
	}
	before, options, err := c.loadWithOptions("before", beforeValue)
	if err != nil {
		return nil, err
	}
	after, err := c.load("after", afterValue)
	if err != nil {
		return nil, err
	}
	return verify.Equivalent(ctx, before.Proof, after.Proof, options)
}

func checkMethod(ctx context.Context, c *call) (any, error) {
	in, options, err := c.readProof(params{})
	if err != nil {
		return nil, err
	}
	return verify.Check(ctx, in.Proof, options)
}

func rulesMethod(ctx context.Context, c *call) (any, error) {
	options := summary.Options{Priority: summary.DefaultPriority}
	var asKAST bool
	in, verifying, err := c.readProof(params{
		"module": &options.Name, "imports": &options.Imports, "priority": &options.Priority,
		"cut_literals": &options.CutLiterals, "json": &asKAST,
	})
	if err != nil {
		return nil, err
	}
	if options.Priority < 1 {
		return nil, invalidParams(`"priority" must be positive`)
	}
	if asKAST && options.CutLiterals {
		return nil, invalidParams(`"cut_literals" is for text, and not for "json"`)
	}
	options.Definition, options.Solver = verifying.Definition, verifying.Solver
	module, err := summary.Of(in.Proof, options)
	if err != nil {
		return nil, err
	}
	if err := checkSize(module); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if asKAST {
		err = module.WriteJSON(&text)
		return map[string]json.RawMessage{"module": text.Bytes()}, cmp.Or(err, ctx.Err())
	}
	err = module.WriteK(&text)
	return map[string]string{"text": text.String()}, cmp.Or(err, ctx.Err())
}

// checkSize refuses a module that is too large for a message: rules share no terms.
func checkSize(module *summary.Module) error {
	size := 0
	for _, rule := range module.Rules {
		for _, t := range slices.Concat(rule.Requires, rule.Ensures, []*term.Term{rule.Body}) {
			if size += t.Weight(); size > maxMessage {
				return fmt.Errorf("the rules are larger than the limit of %d MiB", maxMessage>>20)
			}
		}
	}
	return nil
}
