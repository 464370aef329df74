package pushdown

import (
	"errors"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// expansion takes merged edges apart. It only adds nodes, so that the caller can
// keep it, by removing the obsolete ones, or drop it, by removing the created ones.
type expansion struct {
	editor
	created, obsolete []kcfg.NodeID
}

// isPartialMerge reports whether an arm is its source under the disjunction of its edge's cases, and no more.
func (e editor) isPartialMerge(source *kcfg.Node, a arm) bool {
	return e.Graph.Node(a.head).Config == source.Config && !e.IsPinned(a.head) && e.casesImply(a)
}

// casesImply reports whether an arm has a merged edge, whose cases each repeat the arm's condition.
func (e editor) casesImply(a arm) bool {
	if a.edge == nil || !a.edge.IsMerged() || a.edge.Conditions() == nil || len(a.csubst.Subst.Trim()) > 0 {
		return false
	}
	reach := term.Each(a.condition, unguarderOfAll())
	return !slices.ContainsFunc(a.edge.Conditions(), func(condition *term.Term) bool {
		return e.Prover.Facts(unguard(condition)).Unsettled(reach) != nil
	})
}

// branch returns the arms that stand for a branch with a merged edge.
func (x *expansion) branch(a arm) ([]arm, error) {
	arms, err := x.edge(x.Graph.Node(a.head), a.edge)
	x.obsolete = append(x.obsolete, a.head)
	if !x.casesImply(a) {
		for i := range arms {
			arms[i] = a.then(arms[i])
		}
	}
	return arms, err
}

// edge returns one arm, with a plain edge, for each case of a merged edge.
func (x *expansion) edge(source *kcfg.Node, edge *kcfg.Edge) ([]arm, error) {
	if edge.Conditions() == nil {
		return nil, errors.New("its conditions are not recorded, and its nodes do not tell them")
	}
	conditions := make([][]*term.Term, len(edge.Cases))
	for i, c := range edge.Cases {
		conditions[i] = term.Conjuncts(x.unguardUnder(source.Constraints, term.Conjuncts(c.Condition))...)
	}
	ends, err := x.ends(source, edge, conditions)
	if err != nil {
		return nil, err
	}
	arms := make([]arm, len(edge.Cases))
	for i, c := range edge.Cases {
		arms[i] = conditionArm(conditions[i], kcfg.NewEdge(ends[i], c.Depth, c.Rules...))
	}
	return arms, nil
}

// unguardUnder undoes the guards that the terms, with the premises, show to be idle.
func (x *expansion) unguardUnder(premises, terms []*term.Term) []*term.Term {
	return term.Each(terms, x.unguarderUnder(slices.Concat(premises, terms)))
}

func (x *expansion) unguarderUnder(premises []*term.Term) func(*term.Term) *term.Term {
	return unguarder(func(divisor *term.Term) bool { return x.Prover.Proves(premises, isNotZero(divisor)) })
}

// caseEnd is a merged node in one of its cases.
type caseEnd struct {
	state  term.CTerm
	values term.Subst
}

// ends returns the node in which each case ends.
func (x *expansion) ends(source *kcfg.Node, edge *kcfg.Edge, conditions [][]*term.Term) ([]kcfg.NodeID, error) {
	merged, n := x.Graph.Node(edge.Target), len(edge.Cases)
	m := x.Graph.Merge(source.ID)
	split, _ := x.Graph.Successor(merged.ID).(*kcfg.Split)
	switch {
	case m != nil && !x.IsPinned(merged.ID) && split != nil && x.isAligned(split, conditions):
		x.obsolete = append(x.obsolete, merged.ID)
		return split.Targets(), nil
	case m == nil || m.Form == kcfg.BySplit:
		x.Pin(merged.ID)
		return slices.Repeat([]kcfg.NodeID{merged.ID}, n), nil
	case x.IsPinned(merged.ID):
		return nil, errors.New("something else names its merged node")
	}
	cases := make([]caseEnd, n)
	for i, c := range m.Cases {
		own := term.Conjuncts(slices.Concat(conditions[i], c.Rest)...)
		undo := x.unguarderUnder(slices.Concat(m.Shared, own))
		values := term.Subst{}
		for name, value := range c.Values {
			values[name] = undo(value)
		}
		// The disjunction of the cases says nothing more in one of them.
		shared := term.SetOf(x.settledBy(conditions[i], m.Shared)).Outside(m.Shared)
		state := term.CTerm{Config: merged.Config, Constraints: slices.Concat(shared, term.Each(own, undo))}
		cases[i] = caseEnd{state.Map(values.Applier()), values}
	}
	x.obsolete = append(x.obsolete, merged.ID)
	switch successor := x.Graph.Successor(merged.ID).(type) {
	case nil:
		return x.addEnds(merged, cases), nil
	case *kcfg.Cover:
		return x.coveredEnds(merged, successor, cases, m.Unguard(successor.CSubst.Constraints))
	}
	return x.continuedEnds(merged, m.Shared, cases, conditions)
}

// settledBy returns the disjunctions among the constraints that a condition spells a case of.
func (x *expansion) settledBy(condition, constraints []*term.Term) []*term.Term {
	return slices.DeleteFunc(slices.Clone(constraints), func(c *term.Term) bool {
		return !c.Is("#Or", 2) || x.Prover.Facts(condition...).Unsettled([]*term.Term{c}) != nil
	})
}

// isAligned reports whether branch i of a merged node's split is its case i, and no more.
func (e editor) isAligned(split *kcfg.Split, conditions [][]*term.Term) bool {
	if len(split.Branches) != len(conditions) {
		return false
	}
	for i, branch := range split.Branches {
		if e.Prover.Facts(branch.CSubst.Constraints...).Unsettled(conditions[i]) != nil {
			return false
		}
	}
	return true
}

func (x *expansion) addEnds(merged *kcfg.Node, cases []caseEnd) []kcfg.NodeID {
	ends := make([]kcfg.NodeID, len(cases))
	for i, c := range cases {
		ends[i] = x.Graph.Add(c.state)
		x.Graph.Mark(ends[i], merged.Attrs)
	}
	x.created = append(x.created, ends...)
	return ends
}

func (x *expansion) coveredEnds(merged *kcfg.Node, cover *kcfg.Cover, cases []caseEnd, own [][]*term.Term) ([]kcfg.NodeID, error) {
	rename := renaming(cover.CSubst, x.Graph.Node(cover.Target).Vars())
	ends := x.addEnds(merged, cases)
	for i, c := range cases {
		renamed := term.Subst{}
		for name, value := range c.values {
			if renamed[name] = rename(value); cover.CSubst.Subst[name] != nil {
				return nil, errors.New("the cover of its merged node renames a fresh variable")
			}
		}
		subst, apply := maps.Clone(cover.CSubst.Subst), renamed.Applier()
		for name, value := range subst {
			subst[name] = apply(value)
		}
		constraints := term.Conjuncts(term.Each(own[i], c.values.Applier())...)
		x.Graph.Link(ends[i], &kcfg.Cover{Target: cover.Target, CSubst: term.CSubst{Subst: subst, Constraints: constraints}})
	}
	return ends, nil
}

// continuedEnds shares out what a later round merged below a merged node among its cases.
func (x *expansion) continuedEnds(merged *kcfg.Node, shared []*term.Term, cases []caseEnd, conditions [][]*term.Term) ([]kcfg.NodeID, error) {
	arms, err := x.armsBelow(merged)
	if err != nil {
		return nil, err
	}
	index := x.indexCases(conditions)
	armsOf := make([][]arm, len(cases))
	for _, a := range arms {
		i, ok := x.caseOf(index, a.condition)
		if !ok { // a substitution may have respelled the case's condition
			i = slices.IndexFunc(conditions, func(c []*term.Term) bool { return x.Prover.Proves(slices.Concat(shared, a.condition), c...) })
		}
		if i < 0 {
			return nil, errors.New("a branch below its merged node belongs to no one case")
		}
		a.csubst.Subst = maps.Clone(a.csubst.Subst)
		maps.DeleteFunc(a.csubst.Subst, func(name string, _ *term.Term) bool { return cases[i].values[name] != nil })
		a.csubst.Constraints = x.Prover.Facts(cases[i].state.Constraints...).Unsettled(a.csubst.Constraints)
		armsOf[i] = append(armsOf[i], a)
	}
	ends := make([]kcfg.NodeID, len(cases))
	for i, arms := range armsOf {
		switch {
		case len(arms) == 0:
			return nil, errors.New("one of its cases goes on along no branch")
		case len(arms) == 1 && arms[0].head != 0:
			ends[i] = arms[0].head
		default:
			ends[i] = x.addEnds(merged, cases[i:i+1])[0]
			for j, head := range x.attach(x.Graph.Node(ends[i]), arms) {
				if arms[j].head == 0 {
					x.created = append(x.created, head)
				}
			}
		}
	}
	return ends, nil
}

func (x *expansion) armsBelow(merged *kcfg.Node) ([]arm, error) {
	if edge, ok := x.Graph.Successor(merged.ID).(*kcfg.Edge); ok && edge.IsMerged() {
		return x.edge(merged, edge)
	}
	split, ok := x.Graph.Successor(merged.ID).(*kcfg.Split)
	if !ok {
		return nil, errors.New("the proof goes on from its merged node as a whole")
	}
	var arms []arm
	vars := merged.Vars()
	for _, branch := range split.Branches {
		expanded := []arm{x.branchArm(vars, branch)}
		if a := expanded[0]; x.isPartialMerge(merged, a) {
			var err error
			if expanded, err = x.branch(a); err != nil {
				return nil, err
			}
		}
		arms = append(arms, expanded...)
	}
	return arms, nil
}
