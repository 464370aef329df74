package toy_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/toy"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// mutator changes a copy of a proof at one node. A mutation does nothing if the node
// lacks its field.
type mutator struct {
	*rand.Rand
	*proof.Proof
	node kcfg.Node
	// successor is a copy of the node's, to be changed in place.
	successor kcfg.Successor
	// respelled holds the terms that the mutation replaced.
	respelled map[*term.Term]*term.Term
}

var mutations = map[string]func(*mutator){
	"depth": (*mutator).depth, "rule": (*mutator).rule, "condition": (*mutator).condition,
	"binding": (*mutator).binding, "constraint": (*mutator).constraint, "cell": (*mutator).cell,
	"branch": (*mutator).branch, "cover": (*mutator).cover, "status": (*mutator).status,
	"renaming": (*mutator).renaming, "sort": (*mutator).sort,
}

// mutant returns a changed copy of a proof, or nil. It may be malformed, or mean the
// same. Half of those that replace a term do so in other nodes too, so that the
// graph still agrees with itself.
func mutant(p *proof.Proof, id kcfg.NodeID, mutation func(*mutator), random *rand.Rand) *proof.Proof {
	g := p.Graph.Clone()
	m := &mutator{random, p.WithGraph(g), *g.Node(id), mapSuccessor(g.Successor(id), keep), map[*term.Term]*term.Term{}}
	m.node.Constraints = slices.Clone(m.node.Constraints)
	fields := func() []any {
		return []any{m.node.Config, term.And(m.node.Constraints...), m.node.Attrs, mapSuccessor(m.successor, keep), m.Bounded, m.Admitted, g.Len()}
	}
	was := fields()
	if mutation(m); reflect.DeepEqual(was, fields()) {
		return nil
	}
	g.Put(m.node)
	g.Link(id, m.successor)
	if len(m.respelled) > 0 && random.IntN(2) == 0 {
		m.respellFrom(pick(random, id, p.Init))
	}
	if reached := below(g, p.Init); random.IntN(4) > 0 {
		for id := range below(p.Graph, p.Init) {
			if !reached[id] && id != p.Target {
				g.Remove(id)
			}
		}
	}
	return m.Proof
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func keep(t *term.Term) *term.Term { return t }

func below(g *kcfg.Graph, top kcfg.NodeID) map[kcfg.NodeID]bool {
	reached := map[kcfg.NodeID]bool{}
	for queue := []kcfg.NodeID{top}; len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, g.Targets(queue[0])...)
		}
	}
	return reached
}

// respellFrom repeats the mutation's replacements below a node. It spares init and the
// target, where they would be too easy to see.
func (m *mutator) respellFrom(top kcfg.NodeID) {
	var respell func(*term.Term) *term.Term
	respell = func(t *term.Term) *term.Term {
		for old, replacement := range m.respelled {
			if t == old || t == replacement {
				return replacement
			}
		}
		return t.Map(respell)
	}
	for id := range below(m.Graph, top) {
		if node := *m.Graph.Node(id); id != m.Init && id != m.Target {
			node.CTerm = node.Map(respell)
			m.Graph.Put(node)
		}
		m.Graph.Link(id, mapSuccessor(m.Graph.Successor(id), respell))
	}
}

// mapSuccessor returns a deep copy, with f applied to its terms.
func mapSuccessor(successor kcfg.Successor, f func(*term.Term) *term.Term) kcfg.Successor {
	mapCSubst := func(s term.CSubst) term.CSubst {
		mapped := term.CSubst{Subst: term.Subst{}, Constraints: term.Each(s.Constraints, f)}
		for name, value := range s.Subst {
			mapped.Subst[name] = f(value)
		}
		return mapped
	}
	switch s := successor.(type) {
	case *kcfg.Edge:
		edge := &kcfg.Edge{Target: s.Target}
		for _, c := range s.Cases {
			edge.Cases = append(edge.Cases, kcfg.Case{Depth: c.Depth, Rules: slices.Clone(c.Rules), Condition: f(c.Condition)})
		}
		return edge
	case *kcfg.Split:
		split := &kcfg.Split{}
		for _, b := range s.Branches {
			split.Branches = append(split.Branches, kcfg.Branch{Target: b.Target, CSubst: mapCSubst(b.CSubst)})
		}
		return split
	case *kcfg.Cover:
		return &kcfg.Cover{Target: s.Target, CSubst: mapCSubst(s.CSubst)}
	case *kcfg.NDBranch:
		return &kcfg.NDBranch{Choices: slices.Clone(s.Choices), Rules: slices.Clone(s.Rules)}
	}
	return nil
}

func substitutions(successor kcfg.Successor) (all []term.Subst) {
	switch s := successor.(type) {
	case *kcfg.Split:
		for _, b := range s.Branches {
			all = append(all, b.CSubst.Subst)
		}
	case *kcfg.Cover:
		all = append(all, s.CSubst.Subst)
	}
	return all
}

// two returns two elements of a list, which may be one.
func two[T any](m *mutator, list []T) (a, b *T) {
	return &list[m.IntN(len(list))], &list[m.IntN(len(list))]
}

func without[T any](m *mutator, list []T) []T {
	i := m.IntN(len(list))
	return slices.Delete(list, i, i+1)
}

func (m *mutator) depth() {
	edge, ok := m.successor.(*kcfg.Edge)
	if !ok {
		return
	}
	switch a, b := two(m, edge.Cases); m.IntN(4) {
	case 0:
		a.Depth += pick(m.Rand, -1, 1)
	case 1:
		a.Depth, b.Depth = a.Depth+1, b.Depth-1
	case 2:
		a.Depth, a.Rules = a.Depth-1, a.Rules[:a.Depth-1]
	default:
		a.Depth, a.Rules = a.Depth+1, append(a.Rules, pick(m.Rand, b.Rules...))
	}
}

func (m *mutator) rule() {
	switch s := m.successor.(type) {
	case *kcfg.NDBranch:
		s.Rules[m.IntN(len(s.Rules))] = "assign"
	case *kcfg.Edge:
		a, b := two(m, s.Cases)
		switch first, second := two(m, a.Rules); m.IntN(3) {
		case 0:
			*first = pick(m.Rand, "assign", "store", "branch-0", "branch-1")
		case 1:
			*first, *second = *second, *first
		default:
			a.Depth, a.Rules, b.Depth, b.Rules = b.Depth, b.Rules, a.Depth, a.Rules
		}
	}
}

func (m *mutator) condition() {
	switch s := m.successor.(type) {
	case *kcfg.Edge:
		if a, b := two(m, s.Cases); a != b && m.IntN(2) == 0 {
			a.Condition, b.Condition = b.Condition, a.Condition
		} else if s.IsMerged() {
			a.Condition = m.alter(a.Condition)
		}
	case *kcfg.Split:
		if a, b := two(m, s.Branches); a != b && m.IntN(2) == 0 {
			a.CSubst.Constraints, b.CSubst.Constraints = b.CSubst.Constraints, a.CSubst.Constraints
		} else {
			a.CSubst.Constraints = m.alterOneOf(a.CSubst.Constraints)
		}
	}
}

// binding changes what a merged node, or a branch, says of a variable.
func (m *mutator) binding() {
	if split, ok := m.successor.(*kcfg.Split); ok && m.IntN(2) == 0 {
		m.alterSubst(pick(m.Rand, substitutions(split)...))
		return
	}
	var bindings []*term.Term
	term.Walk(func(t *term.Term) bool {
		if (t.Is("#Equals", 2) || t.Is("_==K_", 2)) && toy.IsMerged(t.Args()[0]) {
			bindings = append(bindings, t)
		}
		return true
	}, m.node.Constraints...)
	if bindings == nil {
		return
	}
	a, b := two(m, bindings)
	variable, value := (*a).Args()[0], (*a).Args()[1]
	changed := pick(m.Rand, (*a).WithArgs(variable, variable), (*a).WithArgs(variable, (*b).Args()[1]), nil, nil)
	if changed == nil {
		changed = (*a).WithArgs(variable, m.alter(value))
	}
	m.node.CTerm = m.node.Map(replacing(*a, changed))
}

func (m *mutator) constraint() { m.node.Constraints = m.alterOneOf(m.node.Constraints) }

func (m *mutator) cell() {
	cell := pick(m.Rand, m.node.Config.Args()...)
	m.node.Config = replacing(cell, cell.WithArgs(m.alter(cell.Args()[0])))(m.node.Config)
}

// renaming changes a substitution such as X := X + 1, and nothing below it.
func (m *mutator) renaming() {
	if split, ok := m.successor.(*kcfg.Split); ok {
		if b := pick(m.Rand, split.Branches...); !b.CSubst.IsCondition() {
			m.alterSubst(b.CSubst.Subst)
			clear(m.respelled)
		}
	}
}

// sort narrows or widens the item's variable, in the node alone or in those below it too.
func (m *mutator) sort() {
	if item := m.node.Cells("<item>")[0].Args()[0]; item.Kind() == term.KVariable {
		m.respelled[item] = term.Var(item.Name(), pick[term.Sort](m.Rand, term.SortInt, term.SortBool, "Value"))
		m.node.CTerm = m.node.Map(replacing(item, m.respelled[item]))
	}
}

// branch drops, repeats or redirects one of the ways on from the node.
func (m *mutator) branch() {
	elsewhere := pick(m.Rand, m.Graph.IDs()...)
	switch s := m.successor.(type) {
	case *kcfg.Edge:
		if s.IsMerged() && m.IntN(3) > 0 {
			s.Cases = without(m, s.Cases)
		} else {
			s.Target = elsewhere
		}
	case *kcfg.NDBranch:
		s.Choices[m.IntN(len(s.Choices))] = elsewhere
	case *kcfg.Split:
		switch a, b := two(m, s.Branches); m.IntN(5) {
		case 0:
			a.Target, b.Target = b.Target, a.Target
		case 1:
			*a = *b
		case 2:
			a.Target = elsewhere
		default:
			if s.Branches = without(m, s.Branches); len(s.Branches) == 1 {
				m.successor = m.Graph.Successor(s.Branches[0].Target)
			}
		}
	}
}

func (m *mutator) cover() {
	cover, ok := m.successor.(*kcfg.Cover)
	if !ok {
		return
	}
	switch m.IntN(8) {
	case 0:
		m.successor = nil
	case 1:
		cover.Target = pick(m.Rand, m.Graph.IDs()...)
	case 2:
		cover.CSubst.Constraints = append(cover.CSubst.Constraints, term.Holds(pick(m.Rand, term.False, term.Apply("_<Int_", m.integer(), term.Int(0)))))
	case 3, 4:
		cover.CSubst.Constraints = m.alterOneOf(cover.CSubst.Constraints)
	default:
		m.alterSubst(cover.CSubst.Subst)
	}
}

func (m *mutator) status() {
	switch m.IntN(8) {
	case 0, 1:
		m.node.Terminal = !m.node.Terminal
	case 2:
		m.node.Stuck = !m.node.Stuck
	case 3:
		m.node.Vacuous = !m.node.Vacuous
	case 4:
		if m.Bounded == nil {
			m.Bounded = []kcfg.NodeID{m.node.ID}
		} else {
			m.Bounded = without(m, slices.Clone(m.Bounded))
		}
	case 5:
		m.successor, m.node.Attrs = nil, pick(m.Rand, kcfg.Attrs{}, kcfg.Attrs{Vacuous: true}, kcfg.Attrs{Terminal: true})
	case 6:
		m.Graph.Add(m.node.CTerm)
	default:
		m.Admitted = true
	}
}

func (m *mutator) alterSubst(subst term.Subst) {
	if len(subst) == 0 {
		return
	}
	if name := pick(m.Rand, slices.Sorted(maps.Keys(subst))...); m.IntN(4) == 0 {
		delete(subst, name)
	} else {
		subst[name] = m.alter(subst[name])
	}
}

// alterOneOf adds, drops or changes one predicate.
func (m *mutator) alterOneOf(predicates []*term.Term) []*term.Term {
	switch choice := m.IntN(4); {
	case choice == 0 || len(predicates) == 0:
		return append(predicates, term.Holds(term.Apply(pick(m.Rand, "_<=Int_", "_=/=Int_"), m.integer(), term.Int(0))))
	case choice == 1:
		return without(m, predicates)
	}
	i := m.IntN(len(predicates))
	predicates[i] = m.alter(predicates[i])
	return predicates
}
