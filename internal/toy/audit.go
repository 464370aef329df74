package toy

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// ErrUndefined reports an undefined part of a new constraint, at a state that arrives there.
var ErrUndefined = errors.New("a constraint has an undefined part")

// Audit runs a proof's graph on that many inputs, and says how it first differs from
// the interpreter: in a final state, a step count, a rule or a standing.
//
// Edges become rules that apply wherever their sources do. So it also tries what
// follows each node on random states of that node, reachable or not.
func (p *Program) Audit(candidate *proof.Proof, inputs int) error {
	a := &auditor{Program: p, Proof: candidate, mergedEdgeTo: map[kcfg.NodeID]*kcfg.Edge{}, original: term.Set{}}
	for _, id := range p.Proof.Graph.IDs() {
		maps.Copy(a.original, term.SetOf(p.Proof.Graph.Node(id).Constraints))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, id := range a.Graph.IDs() {
		if edge, ok := a.Graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() && hasFreshVariable(a.Graph.Node(edge.Target)) {
			a.mergedEdgeTo[edge.Target] = edge
		}
	}
	for n := range inputs {
		input, _ := sample(p.Proof.Graph.Node(p.Proof.Init).CTerm, random)
		if err := a.compareRuns(input); err != nil {
			return fmt.Errorf("on input %v: %w", input.in, err)
		}
		if n%4 > 0 {
			continue
		}
		for _, id := range a.Graph.IDs() {
			if at, ok := sample(a.Graph.Node(id).CTerm, random); ok {
				if _, err := a.moves(id, at); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// AuditArrows is Audit for what takes no step. It tries each split and cover on that many
// states of its source, and needs no interpreter.
func (p *Program) AuditArrows(candidate *proof.Proof, states int) error {
	a, random := &auditor{Program: p, Proof: candidate, onlyStates: true}, rand.New(rand.NewPCG(1, 1))
	for _, id := range a.Graph.IDs() {
		switch a.Graph.Successor(id).(type) {
		case *kcfg.Split, *kcfg.Cover:
			for range states {
				if at, ok := sample(a.Graph.Node(id).CTerm, random); ok {
					if _, err := a.moves(id, at); err != nil && !errors.Is(err, ErrUndefined) {
						return err
					}
				}
			}
		}
	}
	return nil
}

func hasFreshVariable(node *kcfg.Node) bool {
	return slices.ContainsFunc(node.Vars(), IsMerged)
}

// IsMerged reports whether a variable is one that pushdown made. No toy program has such a name.
func IsMerged(v *term.Term) bool { return strings.HasPrefix(v.Name(), "MERGED_") }

type auditor struct {
	*Program
	*proof.Proof
	mergedEdgeTo map[kcfg.NodeID]*kcfg.Edge
	// original holds the constraints that the prover wrote.
	original term.Set
	// onlyStates lets a cover give a variable no value, if the target holds the state all the same.
	onlyStates bool
}

func (a *auditor) compareRuns(input instance) error {
	want, got := map[outcome]bool{}, map[outcome]bool{}
	a.interpret(input.machine, outcome{}, want)
	starts, err := a.enter(a.Init, input.in, []machine{input.machine})
	for _, start := range starts {
		err = errors.Join(err, a.run(start, outcome{}, got))
	}
	if err == nil && !maps.Equal(want, got) {
		return fmt.Errorf("the interpreter gives %v, and the graph %v", want, got)
	}
	return err
}

// run adds the outcomes of all paths from a state. Each move is one that the
// interpreter makes, or takes no step, so it ends.
func (a *auditor) run(from move, sofar outcome, outcomes map[outcome]bool) error {
	sofar = sofar.after(from.steps, from.rules...)
	moves, err := a.moves(from.to, from.instance)
	if err == nil && a.Graph.Successor(from.to) == nil {
		sofar.state, sofar.ending = from.String(), a.endingAt(from.to)
		outcomes[sofar] = true
	}
	for i := 0; err == nil && i < len(moves); i++ {
		err = a.run(moves[i], sofar, outcomes)
	}
	return err
}

func (a *auditor) endingAt(leaf kcfg.NodeID) ending {
	switch node := a.Graph.Node(leaf); {
	case leaf == a.Target:
		return halted
	case node.Vacuous:
		return "vacuous"
	case slices.Contains(a.Bounded, leaf):
		return bounded
	case node.Stuck:
		return stuck
	case node.Terminal:
		return failed
	}
	return "pending"
}
