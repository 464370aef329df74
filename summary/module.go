package summary

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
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
	Priority   int
	Definition *kdef.Definition
}

// Module is a K module of rules, in the order of their source nodes.
type Module struct {
	Name     string
	Imports  []string
	Priority int
	Rules    []Rule

	definition *kdef.Definition
}

// Rule is an edge as a K rule.
type Rule struct {
	Source, Target kcfg.NodeID
	// Body is a configuration with rewrites in it.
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
		Name:       cmp.Or(options.Name, strings.Join(words, "-")),
		Imports:    options.Imports,
		Priority:   cmp.Or(options.Priority, DefaultPriority),
		definition: options.Definition,
	}
	for _, name := range append([]string{m.Name}, m.Imports...) {
		if !moduleName.MatchString(name) {
			return nil, fmt.Errorf("%q is not the name of a K module", name)
		}
	}
	b := newBuilder(options.Definition)
	for _, id := range p.Graph.IDs() {
		if edge, ok := p.Graph.Successor(id).(*kcfg.Edge); ok {
			rule, err := b.rule(p.Graph.Node(id), p.Graph.Node(edge.Target))
			if err != nil {
				return nil, fmt.Errorf("%q: the edge from node %d to node %d has no rule: %w", p.ID, id, edge.Target, err)
			}
			m.Rules = append(m.Rules, rule)
		}
	}
	return m, nil
}

// builder shares work between the rules of one graph.
type builder struct {
	signature  term.Signature
	inline     func(*term.Term) *term.Term
	conditions map[*term.Term]*term.Term
}

func newBuilder(signature term.Signature) *builder {
	return &builder{signature, term.BottomUp(inlineCellMapItem), map[*term.Term]*term.Term{}}
}

// inlineCellMapItem writes an entry of a cell map as rules do: as the bare cell.
func inlineCellMapItem(t *term.Term) *term.Term {
	if args := t.Args(); len(args) == 2 && strings.HasSuffix(t.Name(), "CellMapItem") && args[0].IsCell() {
		return args[1]
	}
	return t
}

func (b *builder) rule(source, target *kcfg.Node) (Rule, error) {
	requires, err := b.sideCondition(source)
	if err != nil {
		return Rule{}, err
	}
	ensures, err := b.sideCondition(target)
	if err != nil {
		return Rule{}, err
	}
	ensures = term.SetOf(requires).Outside(ensures)
	from := b.inline(source.Config)
	body := b.rewrite(from, b.inline(target.Config))
	rename := ruleVariables(term.CTerm{Config: from, Constraints: requires}.Vars(), body, requires, ensures).Applier()
	return Rule{source.ID, target.ID, rename(body), term.Each(requires, rename), term.Each(ensures, rename)}, nil
}
