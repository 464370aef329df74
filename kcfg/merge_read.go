package kcfg

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Merge takes apart the end of the merged edge from a node. It returns nil if there
// is no such edge, or if its end says nothing of the cases, as a node in which
// branches met does not. It reads only syntax, and proves nothing.
func (g *Graph) Merge(source NodeID) *Merge {
	edge, ok := g.successors[source].(*Edge)
	if !ok || !edge.IsMerged() {
		return nil
	}
	return ReadMerge(g.nodes[source].CTerm, edge, g.nodes[edge.Target].CTerm, g.successors[edge.Target])
}

// ReadMerge is [Graph.Merge] for a caller that holds the parts: a merged edge, the
// states at its ends, and what follows the merged node.
func ReadMerge(from term.CTerm, edge *Edge, node term.CTerm, below Successor) *Merge {
	m, frame := readCases(from, node, len(edge.Cases))
	if m == nil && edge.Conditions() == nil {
		return nil
	}
	if m == nil {
		m = newMerge(Conditional, edge.Conditions())
	}
	m.read(from, node, frame)
	if frame == nil && len(m.Variables) == 0 {
		return readSplit(node, edge, below)
	}
	return m
}

func newMerge(form Form, conditions []*term.Term) *Merge {
	m := &Merge{Form: form, Cases: make([]MergeCase, len(conditions))}
	for i, condition := range conditions {
		m.Cases[i] = MergeCase{Condition: condition, Values: term.Subst{}}
	}
	return m
}

// RecordsCases reports whether a node would be read as the end of a merge of n cases.
func RecordsCases(node term.CTerm, n int) bool {
	m, _ := readCases(term.CTerm{}, node, n)
	return m != nil
}

// readCases finds the constraint that lists a node's n cases, and reads their conditions.
func readCases(source, node term.CTerm, n int) (m *Merge, frame *term.Term) {
	if n < 2 {
		return nil, nil
	}
	guards, inherited := term.Set{}, term.SetOf(source.Constraints)
	// The source may be a merged node too, so what it has comes last.
	for _, c := range slices.Concat(inherited.Outside(node.Constraints), inherited.Inside(node.Constraints)) {
		if decision, cases := readNumbering(c); cases == n {
			m = newMerge(Conditional, decision.paths(n, false))
			m.Decision = decision
			return m, c
		}
		if c.Is("#Implies", 2) {
			guards[c.Args()[0]] = true
		}
	}
	disjunctions := slices.DeleteFunc(slices.Clone(node.Constraints), func(c *term.Term) bool { return term.Disjuncts(c, n) == nil })
	if len(disjunctions) > 1 {
		// Where there is another, each case has an implication or ends in #Top.
		disjunctions = slices.DeleteFunc(disjunctions, func(c *term.Term) bool {
			return slices.ContainsFunc(term.Disjuncts(c, n), func(d *term.Term) bool { return !guards[d] && !saysOutcome(d) })
		})
	}
	if len(disjunctions) != 1 {
		return nil, nil
	}
	m = newMerge(Implications, term.Disjuncts(disjunctions[0], n))
	for i, c := range m.Cases {
		if args := c.Condition.Args(); saysOutcome(c.Condition) {
			m.Form, m.Cases[i].Condition, m.Cases[i].Rest = Overlapping, args[0], term.Conjuncts(args[1])
		}
	}
	return m, disjunctions[0]
}

func saysOutcome(disjunct *term.Term) bool {
	return disjunct.Is("#And", 2) && disjunct.Args()[1].Is("#And", 2) && disjunct.Args()[1].Args()[1].IsTop()
}

// read sorts a node's constraints, but for the one that lists the cases, into what
// is shared, each case's values, and its rest.
func (m *Merge) read(source, node term.CTerm, frame *term.Term) {
	m.Config = node.Config
	fresh, inherited := term.FreeVars(node.Config).Minus(source.Vars()), term.SetOf(source.Constraints)
	isGuard, definitions := m.premises(), term.Subst{}
	var guarded []*term.Term
	for _, c := range node.Constraints {
		switch v, value := definitionIn(c); {
		case c == frame:
		case v != nil && value.IsIf() && fresh.Has(v.Name()) && definitions[v.Name()] == nil:
			m.Variables, definitions[v.Name()] = append(m.Variables, v), value
		case c.Is("#Implies", 2) && isGuard[c.Args()[0]] && (m.Decision == nil || !inherited[c]):
			guarded = append(guarded, c)
		default:
			m.Shared = append(m.Shared, c)
		}
	}
	for i, rest := range m.Unguard(guarded) {
		m.Cases[i].Rest = append(m.Cases[i].Rest, rest...)
	}
	if m.Decision != nil {
		for name, value := range definitions {
			m.Decision.follow(value, func(i int, value *term.Term) { m.Cases[i].Values[name] = value })
		}
		return
	}
	for i := 0; i < len(m.Cases) && len(definitions) > 0; i++ {
		known := term.SetOf(term.Each(term.Conjuncts(m.Cases[i].Condition), term.AsBool))
		for name, value := range definitions {
			m.Cases[i].Values[name] = valueWhere(known, value)
		}
	}
	m.readBindings(fresh.Minus(term.FreeVars(m.Variables...)))
}

// valueWhere follows another tool's #if as far as its tests, or their negations, are known.
func valueWhere(known term.Set, t *term.Term) *term.Term {
	for t.IsIf() {
		switch args := t.Args(); {
		case known[args[0]]:
			t = args[1]
		case known[term.NotBool(args[0])]:
			t = args[2]
		default:
			return t
		}
	}
	return t
}

// definitionIn takes V ==K t apart.
func definitionIn(constraint *term.Term) (v, value *term.Term) {
	if constraint.Is("#Equals", 2) && constraint.Args()[0] == term.True {
		if equation := constraint.Args()[1]; equation.Is("_==K_", 2) && equation.Args()[0].Kind() == term.KVariable {
			return equation.Args()[0], equation.Args()[1]
		}
	}
	return nil, nil
}

// premises returns the premises of the implications that speak of some cases only.
func (m *Merge) premises() term.Set {
	if m.Decision == nil {
		return term.SetOf(m.Conditions())
	}
	guards := term.Set{}
	for queue := []*Decision{m.Decision}; len(queue) > 0; queue = queue[1:] {
		if d := queue[0]; d != nil && d.Test != nil {
			guards[term.Holds(d.Test)], guards[term.Holds(term.NotBool(d.Test))] = true, true
			queue = append(queue, d.Then, d.Else)
		}
	}
	return guards
}

// readBindings makes variables of those candidates that every case's rest binds.
func (m *Merge) readBindings(candidates term.Vars) {
	for _, v := range candidates {
		places := make([]int, len(m.Cases))
		for i, c := range m.Cases {
			places[i] = slices.IndexFunc(c.Rest, func(t *term.Term) bool {
				return t.Is("#Equals", 2) && t.Args()[0].Kind() == term.KVariable && t.Args()[0].Name() == v.Name()
			})
		}
		if slices.Contains(places, -1) {
			continue
		}
		m.Variables = append(m.Variables, v)
		for i, at := range places {
			c := &m.Cases[i]
			c.Values[v.Name()] = c.Rest[at].Args()[1]
			c.Rest = slices.Delete(slices.Clone(c.Rest), at, at+1)
		}
	}
}

// Unguard returns what constraints that [Merge.Guard] wrote say in each case.
func (m *Merge) Unguard(constraints []*term.Term) [][]*term.Term {
	own := make([][]*term.Term, len(m.Cases))
	if m.Decision != nil {
		m.Decision.unguard(constraints, own)
		return own
	}
	var common []*term.Term
	isCondition, under := m.premises(), map[*term.Term][]*term.Term{}
	for _, c := range constraints {
		if args := c.Args(); c.Is("#Implies", 2) && isCondition[args[0]] {
			under[args[0]] = append(under[args[0]], args[1])
		} else {
			common = append(common, c)
		}
	}
	for i, c := range m.Cases {
		own[i] = term.Conjuncts(slices.Concat(common, under[c.Condition])...)
	}
	return own
}

// readSplit reads the values off the split below a node that pyk merged, which has a
// branch for each case, in order.
func readSplit(node term.CTerm, edge *Edge, below Successor) *Merge {
	split, ok := below.(*Split)
	if !ok || len(split.Branches) != len(edge.Cases) {
		return nil
	}
	m := newMerge(BySplit, edge.Conditions())
	m.Config, m.Shared = node.Config, node.Constraints
	for _, v := range term.FreeVars(node.Config).Minus(term.FreeVars(edge.Conditions()...)) {
		if slices.ContainsFunc(split.Branches, func(b Branch) bool {
			value := b.CSubst.Subst[v.Name()]
			return value == nil || term.FreeVars(value).Has(v.Name())
		}) {
			continue
		}
		m.Variables = append(m.Variables, v)
		for i, branch := range split.Branches {
			m.Cases[i].Values[v.Name()] = branch.CSubst.Subst[v.Name()]
		}
	}
	if m.Variables == nil {
		return nil
	}
	return m
}

// Resolve returns the end of an edge as pyk makes a rule of it: with each new variable
// that an #if defines replaced by that, and without the numbering of the cases.
func Resolve(source, end term.CTerm) term.CTerm {
	definitions, taken := term.Subst{}, source.Vars()
	for _, c := range end.Constraints {
		if v, value := definitionIn(c); v != nil && value.IsIf() {
			taken = taken.Union(term.FreeVars(value)) // one pass does not substitute these
		}
	}
	var kept []*term.Term
	for _, c := range end.Constraints {
		if v, value := definitionIn(c); v != nil && value.IsIf() && !taken.Has(v.Name()) && definitions[v.Name()] == nil {
			definitions[v.Name()] = value
		} else if !IsNumbering(c) {
			kept = append(kept, c)
		}
	}
	return term.CTerm{Config: end.Config, Constraints: kept}.Map(definitions.Applier())
}

// IsNumbering reports whether a constraint only numbers the cases of a merged node.
func IsNumbering(constraint *term.Term) bool {
	decision, _ := readNumbering(constraint)
	return decision != nil
}

// recoverConditions fills in the conditions that a file left out. In pyk's own
// merged edges, innerSources names the branch that each case started from.
func (g *Graph) recoverConditions(source NodeID, edge *Edge, innerSources []NodeID) {
	from := g.nodes[source].CTerm
	var recorded *Merge
	if !slices.ContainsFunc(innerSources, func(id NodeID) bool { return id != source }) {
		recorded, _ = readCases(from, g.nodes[edge.Target].CTerm, len(edge.Cases))
	}
	for i := range edge.Cases {
		c := &edge.Cases[i]
		switch {
		case c.Condition != nil:
		case recorded != nil:
			c.Condition = recorded.Cases[i].Condition
		case innerSources[i] != source:
			if narrowing, ok := from.Match(g.nodes[innerSources[i]].CTerm); ok && narrowing.IsCondition() {
				c.Condition = term.And(narrowing.Condition(from.Vars())...)
			}
		}
	}
}
