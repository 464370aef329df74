package verify

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
)

// Options configure a verification. The zero value runs the z3 on PATH, with no definition.
type Options struct {
	// Solver lets many calls share Z3 processes.
	Solver     *smt.Solver
	Definition *kdef.Definition
	// EmitSMT names a directory that gets each obligation as an SMT-LIB file, in
	// place of those of an earlier run.
	EmitSMT string
}

// Equivalent decides whether after means the same as before: each outcome of one
// is an outcome of the other, under the same condition, at the same depth, by the
// same rules, with the same standing.
//
// An error means that no verdict was reached: a proof is malformed, ctx is done,
// or Z3 is needed and missing.
func Equivalent(ctx context.Context, before, after *proof.Proof, options Options) (*Result, error) {
	prover := smt.NewProver(ctx, options.Solver, options.Definition.For(before.InitialConfig()))
	defer prover.Close()
	if err := before.Validate(); err != nil {
		return nil, fmt.Errorf("the earlier proof: %w", err)
	}
	return EquivalentBy(prover, before, after, options.EmitSMT)
}

// EquivalentBy is Equivalent for a caller that has a prover, and a valid before.
func EquivalentBy(prover *smt.Prover, before, after *proof.Proof, emitSMT string) (*Result, error) {
	if err := after.Validate(); err != nil {
		return nil, fmt.Errorf("the later proof: %w", err)
	}
	l := newLedger(prover, emitSMT)
	l.compareProofs(before, after)
	twins := map[string]*proof.Proof{}
	for _, subproof := range after.Dependencies() {
		twins[subproof.ID] = subproof
	}
	// compareProofs has reported any subproof that has no twin.
	for _, subproof := range before.Dependencies() {
		if twin := twins[subproof.ID]; twin != nil && twin != subproof {
			l.subproof = subproof.ID
			l.compareProofs(subproof, twin)
		}
	}
	return l.result()
}

func (l *ledger) compareProofs(before, after *proof.Proof) {
	for _, field := range []struct {
		name          string
		before, after any
	}{
		{"the status", before.Status(), after.Status()},
		{`"admitted"`, before.Admitted, after.Admitted},
		{`"circularity"`, before.Circularity, after.Circularity},
		{`"bmc_depth"`, bmcDepth(before), bmcDepth(after)},
		{"the list of subproofs", subproofIDs(before), subproofIDs(after)},
		{"having a graph", before.Graph != nil, after.Graph != nil},
	} {
		if !reflect.DeepEqual(field.before, field.after) {
			l.report(smt.Refuted, 0, "%s was %v and is now %v", field.name, field.before, field.after)
		}
	}
	switch {
	case before.Graph != nil && after.Graph != nil:
		compareGraphs(l, before, after)
	case before.Graph == nil && after.Graph == nil && !before.SameClaim(after):
		l.report(smt.Undecided, 0, "the claims differ, and only reachability proofs are compared by meaning")
	}
}

func bmcDepth(p *proof.Proof) any {
	if p.BMCDepth == nil {
		return "absent"
	}
	return *p.BMCDepth
}

func subproofIDs(p *proof.Proof) []string {
	var ids []string
	for _, subproof := range p.Subproofs {
		ids = append(ids, subproof.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
