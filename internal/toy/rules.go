package toy

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// Rule is a rewrite rule that stands for the edge from a node.
type Rule struct {
	Source kcfg.NodeID
	// Body is a configuration with rewrites in it.
	Body *term.Term
	// Requires and Ensures are of sort Bool.
	Requires, Ensures []*term.Term
	// IsUnquantified says that a ?X is one value in all calls, as in the Kore that pyk writes.
	IsUnquantified bool
}

// side returns the left (0) or right (1) side of the rule, with a condition.
func (r Rule) side(i int, conditions []*term.Term) term.CTerm {
	config := term.BottomUp(func(t *term.Term) *term.Term {
		if t.Kind() == term.KRewrite {
			return t.Args()[i]
		}
		return t
	})(r.Body)
	return term.CTerm{Config: config, Constraints: term.Each(conditions, term.Holds)}
}

// AuditRules calls each rule of a graph's summary that many times, and says how it first
// differs from the interpreter. Wherever a rule applies, it must give the states that its
// edge's steps do. It must apply to the states of the edge's source, unless all their runs vanish.
func (p *Program) AuditRules(g *kcfg.Graph, rules []Rule, calls int) error {
	random, bySource := rand.New(rand.NewPCG(1, 1)), map[kcfg.NodeID]Rule{}
	for _, rule := range rules {
		bySource[rule.Source] = rule
	}
	for _, id := range g.IDs() {
		edge, isEdge := g.Successor(id).(*kcfg.Edge)
		rule, hasRule := bySource[id]
		var err error
		switch {
		case hasRule && (!isEdge || g.Node(edge.Target).Vacuous):
			err = errors.New("it has no edge that a state takes")
		case hasRule:
			err = p.auditRule(rule, g.Node(id).CTerm, edge, calls, random)
		case isEdge:
			err = p.auditNoRule(g.Node(id).CTerm, edge, calls, random)
		}
		if err != nil {
			return fmt.Errorf("the rule from node %d: %w", id, err)
		}
	}
	return nil
}

func (p *Program) auditNoRule(source term.CTerm, edge *kcfg.Edge, calls int, random *rand.Rand) error {
	for range calls {
		at, ok := sample(source, random)
		if !ok {
			continue
		}
		reached, err := p.followEdge(source, edge, at.machine)
		if err != nil {
			return err
		}
		for _, m := range reached {
			outcomes := map[outcome]bool{}
			if p.interpret(m, outcome{}, outcomes); len(outcomes) > 0 {
				return fmt.Errorf("it is missing, and %v takes the edge", at.machine)
			}
		}
	}
	return nil
}

func (p *Program) auditRule(rule Rule, source term.CTerm, edge *kcfg.Edge, calls int, random *rand.Rand) error {
	left, right := rule.side(0, rule.Requires), rule.side(1, rule.Ensures)
	if err := wellFormed(left, right); err != nil {
		return err
	}
	earlier := valuation{}
	for range calls {
		if at, ok := sample(source, random); ok && len(matches(left, at.machine)) == 0 {
			return fmt.Errorf("it does not apply to %v", at.machine)
		}
		at, ok := sample(left, random)
		if !ok {
			continue
		}
		want, err := p.followEdge(source, edge, at.machine)
		if err != nil {
			return err
		}
		var got []machine
		fresh := valuation{}
		for _, in := range matches(left, at.machine) {
			maps.Copy(in, earlier)
			for _, result := range instancesOf(right, in) {
				got = append(got, result.machine)
				maps.Copy(fresh, result.in)
			}
		}
		maps.DeleteFunc(fresh, func(name string, _ value) bool { return !rule.IsUnquantified || name[0] != '?' })
		maps.Copy(earlier, fresh)
		if !slices.Equal(texts(want), texts(got)) {
			return fmt.Errorf("it takes %v to %v, and the interpreter to %v", at.machine, texts(got), texts(want))
		}
	}
	return nil
}

// wellFormed reports a variable with two sorts, or whose ? does not say that it is new.
func wellFormed(left, right term.CTerm) (err error) {
	sorts, bound := map[string]term.Sort{}, left.Vars()
	term.Walk(func(t *term.Term) bool {
		if t.Kind() != term.KVariable {
			return true
		}
		if sort, ok := sorts[t.Name()]; ok {
			err = fmt.Errorf("%v has the sorts %v and %v", t, sort, t.Sort())
		} else if strings.HasPrefix(t.Name(), "?") == bound.Has(t.Name()) {
			err = fmt.Errorf("%v is misnamed", t)
		}
		sorts[t.Name()] = t.Sort()
		return false
	}, slices.Concat([]*term.Term{left.Config, right.Config}, left.Constraints, right.Constraints)...)
	return err
}

// followEdge returns where the interpreter takes a state by the steps of an edge's cases.
func (p *Program) followEdge(source term.CTerm, edge *kcfg.Edge, from machine) (reached []machine, err error) {
	ins := matches(source, from)
	if len(ins) == 0 {
		return nil, fmt.Errorf("it applies to %v, which is no state of its source", from)
	}
	for _, c := range edge.Cases {
		if slices.ContainsFunc(ins, func(in valuation) bool { return in.allows(c.Condition) }) {
			states, err := p.follow(from, c.Rules)
			if err != nil {
				return nil, err
			}
			reached = append(reached, states...)
		}
	}
	return reached, nil
}

// matches returns the valuations under which a symbolic state is a machine.
func matches(pattern term.CTerm, m machine) (all []valuation) {
	s := search{in: valuation{}}
	s.match(pattern.Config, m, func() bool {
		return s.satisfy(pattern.Constraints, func() bool {
			all = append(all, maps.Clone(s.in))
			return false
		})
	})
	return all
}

func texts(machines []machine) (all []string) {
	for _, m := range machines {
		all = append(all, m.String())
	}
	slices.Sort(all)
	return slices.Compact(all)
}
