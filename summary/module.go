package summary

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// DefaultPriority puts a summary's rules before K's ordinary ones, which have 50.
const DefaultPriority = 20

// Options says how to name and write a module. The zero value is ready.
type Options struct {
	// Name defaults to SUMMARY- and the proof's id.
	Name    string
	Imports []string
	// Priority defaults to DefaultPriority.
	Priority int
	// Definition tells the sorts of cells, which labels are functions, and their syntax.
	// Without it, only K's, KEVM's and Kontrol's labels are known.
	Definition *kdef.Definition
	// CutLiterals makes WriteK shorten long literals, for a reader. K refuses such a text.
	CutLiterals bool
	// Solver is asked only if a constraint may be undefined. Nil runs the z3 on PATH.
	Solver *smt.Solver
}

// Module is a K module of rules, in the order of their source nodes.
type Module struct {
	Name     string
	Imports  []string
	Priority int
	Rules    []Rule

	definition  *kdef.Definition
	cutLiterals bool
}

// Rule is an edge as a K rule.
type Rule struct {
	Source, Target kcfg.NodeID
	// Body is a whole configuration with rewrites in it.
	Body *term.Term
	// Requires and Ensures are conjuncts of sort Bool.
	Requires, Ensures []*term.Term
}

// Label returns the rule's name, which is the one that pyk gives it.
func (r Rule) Label() string { return fmt.Sprintf("BASIC-BLOCK-%d-TO-%d", r.Source, r.Target) }

var (
	moduleName = regexp.MustCompile(`^#?[A-Za-z]\w*(-\w+)*$`)
	nameWord   = regexp.MustCompile(`[A-Z0-9]+`)
)

// Of returns the summary of a proof. It fails if a node at the end of an edge
// has a constraint that no side condition can express, such as a quantifier.
func Of(p *proof.Proof, options Options) (*Module, error) {
	if p.Graph == nil {
		return nil, fmt.Errorf("%q is not a reachability proof, so it has no edges", p.ID)
	}
	words := append([]string{"SUMMARY"}, nameWord.FindAllString(strings.ToUpper(p.ID), -1)...)
	m := &Module{
		Name:        cmp.Or(options.Name, strings.Join(words, "-")),
		Imports:     options.Imports,
		Priority:    cmp.Or(options.Priority, DefaultPriority),
		definition:  options.Definition.For(p.InitialConfig()),
		cutLiterals: options.CutLiterals,
	}
	for _, name := range append([]string{m.Name}, m.Imports...) {
		if !moduleName.MatchString(name) {
			return nil, fmt.Errorf("%q is not the name of a K module", name)
		}
	}
	prover := smt.NewProver(context.Background(), options.Solver, m.definition)
	defer prover.Close()
	b, live := newBuilder(prover), liveNodes(p.Graph)
	for _, id := range p.Graph.IDs() {
		if edge, ok := p.Graph.Successor(id).(*kcfg.Edge); ok && live[id] {
			rule, err := b.rule(p.Graph.Node(id), p.Graph.Node(edge.Target))
			if err = cmp.Or(prover.Err(), err); err != nil {
				return nil, fmt.Errorf("%q: the edge from node %d to node %d has no rule: %w", p.ID, id, edge.Target, err)
			}
			m.Rules = append(m.Rules, rule)
		}
	}
	return m, nil
}

// liveNodes returns the nodes from which some path does not end in a vacuous node.
func liveNodes(g *kcfg.Graph) map[kcfg.NodeID]bool {
	live, open := make(map[kcfg.NodeID]bool, g.Len()), map[kcfg.NodeID]int{}
	var dead []kcfg.NodeID
	for _, id := range g.IDs() {
		node := g.Node(id)
		live[id], open[id] = !node.Vacuous && !node.IsBottom(), len(g.Targets(id))
		if !live[id] {
			dead = append(dead, id)
		}
	}
	for sources := g.Predecessors(); len(dead) > 0; dead = dead[1:] {
		for _, id := range sources[dead[0]] {
			if open[id]--; open[id] == 0 && live[id] {
				live[id], dead = false, append(dead, id)
			}
		}
	}
	return live
}
