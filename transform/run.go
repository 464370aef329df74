package transform

import (
	"context"
	"errors"
	"fmt"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
)

// ErrUnproved reports that no result could be proved, even with steps left out.
var ErrUnproved = errors.New("the result could not be proved")

// UnprovedError is ErrUnproved with the verifier's findings.
type UnprovedError struct{ Result *verify.Result }

func (e *UnprovedError) Error() string { return fmt.Sprintf("%v: %v", ErrUnproved, e.Result) }

// Unwrap returns ErrUnproved.
func (e *UnprovedError) Unwrap() error { return ErrUnproved }

// Rewrite changes a draft's graph.
type Rewrite func(*Draft) error

// Run applies the rewrites to a copy of a proof, and verifies the result against
// the proof. Steps that cannot be proved are held back, and the others made again.
func Run(ctx context.Context, p *proof.Proof, options verify.Options, rewrites ...Rewrite) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.Graph == nil {
		return &Result{Proof: p, Verification: &verify.Result{Verdict: smt.Proved}}, nil
	}
	prover := smt.NewProver(ctx, options.Solver, options.Definition.For(p.InitialConfig()))
	defer prover.Close()
	held := map[kcfg.NodeID]string{}
	for {
		draft := newDraft(p, prover, held)
		for _, rewrite := range rewrites {
			if err := rewrite(draft); err != nil {
				return nil, err
			}
		}
		after := p.WithGraph(draft.Graph)
		verification, err := verify.EquivalentBy(prover, p, after, "")
		if err == nil && verification.Verdict == smt.Proved && options.EmitSMT != "" {
			verification, err = verify.EquivalentBy(prover, p, after, options.EmitSMT)
		}
		if err != nil {
			return nil, err
		}
		if verification.Verdict == smt.Proved {
			return draft.result(p, after, verification), nil
		}
		if !draft.holdBack(verification.Findings) {
			return nil, &UnprovedError{verification}
		}
	}
}
