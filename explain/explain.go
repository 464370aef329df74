package explain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// Options configure Of and Run. The zero value explains every failing or pending leaf.
type Options struct {
	// Solver is nil to run the z3 on PATH.
	Solver     *smt.Solver
	Definition *kdef.Definition
	// DefinitionOf, if set, gives Run the definition for the proof at each path.
	DefinitionOf func(path string) (*kdef.Definition, error)
	// Nodes picks nodes of any kind, each by its id or as @alias.
	Nodes []string
	// Full cuts no long term, and leaves no condition out of the text.
	Full bool
}

// Run explains the latest version of each selected proof. One that cannot be read
// has its Error set. The error is for what would stop any proof: no Z3, or ctx done.
func Run(ctx context.Context, proofs *proof.Selection, options Options) (*Result, error) {
	paths := proofs.Current()
	if len(options.Nodes) > 0 && len(paths) != 1 {
		return nil, fmt.Errorf("%d proofs are selected, and nodes can be named only in one", len(paths))
	}
	if options.Solver == nil {
		options.Solver = smt.NewSolver(smt.Options{})
		defer options.Solver.Close()
	}
	var fatal error
	result := &Result{Proofs: []*Proof{}}
	err := parallel.Each(ctx, paths, func(path string) *Proof {
		explained, err := at(ctx, proofs, path, options)
		if err != nil {
			return &Proof{ID: proof.NameOf(path), Leaves: []*Leaf{}, Error: err.Error(), err: err}
		}
		return explained
	}, func(p *Proof) {
		if result.Proofs = append(result.Proofs, p); p.err != nil && (!proofs.IsFolder || errors.Is(p.err, smt.ErrNotFound)) {
			fatal = p.err
		}
	})
	if err == nil && fatal == nil {
		return result, nil
	}
	return nil, errors.Join(err, fatal)
}

func at(ctx context.Context, proofs *proof.Selection, path string, options Options) (*Proof, error) {
	p, err := proofs.Open(path)
	if err == nil && options.DefinitionOf != nil && len(openLeaves(p.Proof))+len(options.Nodes) > 0 {
		options.Definition, err = options.DefinitionOf(path)
	}
	if err != nil {
		return nil, err
	}
	return of(ctx, p, proofs.Status, options)
}

// Of explains one proof. It reads only the nodes on the way to those that it explains.
// For a proof in memory, pass its Outline.
func Of(ctx context.Context, p *proof.Outline, options Options) (*Proof, error) {
	return of(ctx, p, proof.SelectLoaded(p.Proof).Status, options)
}

// of takes statuses from a selection, which looks at each subproof once.
func of(ctx context.Context, p *proof.Outline, statusOf func(*proof.Proof) proof.Status, options Options) (*Proof, error) {
	result := &Proof{ID: p.ID, Status: statusOf(p.Proof), Leaves: []*Leaf{}}
	for _, sub := range p.Subproofs {
		if sub == nil {
			continue
		}
		if status := statusOf(sub); status == proof.Failed || status == proof.Pending {
			result.Subproofs = append(result.Subproofs, Subproof{sub.ID, status})
		}
	}
	ids, err := picked(p.Proof, options.Nodes)
	if err != nil || len(ids) == 0 {
		return result, err
	}
	paths, err := readPaths(p, ids)
	if err != nil {
		return nil, err
	}
	definition := options.Definition.For(paths.states[p.Init].Config)
	e := &explainer{paths: paths, Prover: smt.NewProver(ctx, options.Solver, definition), full: options.Full}
	defer e.Close()
	e.InterpretKEVM()
	e.printer = term.Printer{Syntax: definition, MaxToken: term.LongToken, MaxLen: 200}
	if options.Full {
		const longest = 1 << 20 // sharing can make a term's text exponential
		e.printer.MaxToken, e.printer.MaxLen = 0, longest
	}
	for _, id := range ids {
		if result.Leaves = append(result.Leaves, e.explain(id)); e.Err() != nil {
			return nil, e.Err()
		}
	}
	return result, nil
}

// openLeaves returns the failing leaves, and then the pending ones.
func openLeaves(p *proof.Proof) (ids []kcfg.NodeID) {
	standings := p.Standings()
	for _, wanted := range []proof.Standing{proof.LeafFailing, proof.LeafPending} {
		for _, id := range slices.Sorted(maps.Keys(standings)) {
			if standings[id] == wanted {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func picked(p *proof.Proof, names []string) (ids []kcfg.NodeID, err error) {
	if len(names) == 0 {
		return openLeaves(p), nil
	}
	for _, name := range names {
		id, err := p.NodeNamed(name)
		if err != nil {
			return nil, err
		}
		if p.Graph == nil || p.Graph.Node(id) == nil {
			return nil, fmt.Errorf("%q has no node %d", p.ID, id)
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// explainer holds what the leaves of one proof share.
type explainer struct {
	*paths
	*smt.Prover
	printer term.Printer
	full    bool
}

func (e *explainer) explain(id kcfg.NodeID) *Leaf {
	state, path := e.states[id], e.to(id)
	leaf := &Leaf{Node: id, Standing: e.Standing(id), Stuck: e.Graph.Node(id).Stuck, Conditions: []string{}, full: e.full}
	for _, condition := range path.conditions {
		leaf.Conditions = append(leaf.Conditions, e.condition(condition))
	}
	premises := e.premises(state, path)
	misses := e.misses(state, premises)
	shown := e.shown(state, path)
	solution := e.solve(leaf, premises, misses, shown)

	if solution.Feasibility == smt.NotFound {
		solution.Values = nil // those of the constraints that were solved are not the whole
	}
	values := smt.NewEvaluator(e.Definition(), solution.Values)
	leaf.Merges = e.casesTaken(path, values)
	e.describeState(leaf, state, values)
	for _, m := range misses {
		leaf.Misses = append(leaf.Misses, e.describeMiss(m, values)...)
	}
	leaf.FitsTarget = e.Target != 0 && id != e.Target && misses == nil && solution.Feasibility != smt.Infeasible
	e.describeValues(leaf, solution, shown)
	return leaf
}

// condition prints #Equals as the others are printed, without its braces.
func (e *explainer) condition(pred *term.Term) string {
	if asBool := term.AsBool(pred); asBool != nil {
		pred = asBool
	}
	return e.printer.Line(pred)
}
