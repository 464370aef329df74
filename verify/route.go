package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// routing says which arms of a split, or of a further merged edge, each case of a
// merged node can take. Leaving an arm out needs a proof; keeping one is always safe.
type routing struct {
	armsOf [][]int // by case
	takers []int   // by arm, how many cases
}

func (r *routing) add(mergeCase, arm int) {
	r.armsOf[mergeCase] = append(r.armsOf[mergeCase], arm)
	r.takers[arm]++
}

// route returns the routing of m's cases at a node, given the guard of each arm.
func (c *comparison) route(s *side, m *merge, node *kcfg.Node, arms int, guardOf func(arm int) []*term.Term) *routing {
	if known := m.routes[node.ID]; known != nil {
		return known
	}
	r := &routing{make([][]int, len(m.cases)), make([]int, arms)}
	m.routes[node.ID] = r

	if _, isSplit := s.Graph.Successor(node.ID).(*kcfg.Split); isSplit && node == m.target && c.isAligned(m, arms, guardOf) {
		for i := range arms {
			r.add(i, i)
		}
		return r
	}
	conditions := &term.SubsetIndex{}
	for i, condition := range m.conditions {
		conditions.Add(c.Literals(c.unguard(condition)), i)
	}
	a := c.argue(m.source.ID)
	for arm := range arms {
		guard, continued := guardOf(arm), c.continuedBy(s, node, arm, conditions)
		if owners := c.owners(a, m, conditions, guard); owners != nil {
			for _, i := range slices.Compact(slices.Sorted(slices.Values(append(owners, continued...)))) {
				r.add(i, arm)
			}
			continue
		}
		for i, mc := range m.cases {
			if _, ok := slices.BinarySearch(continued, i); ok {
				r.add(i, arm)
				continue
			}
			excluded := c.Implies(mc.state.Constraints, term.Not(mc.values.Apply(term.And(guard...))))
			if excluded.Verdict == smt.Proved {
				a.demand(node.ID, "a case takes the branch of another", excluded)
			} else {
				r.add(i, arm)
			}
		}
	}
	a.record()
	return r
}

// continuedBy returns, in order, the cases that the merged edge below a branch repeats.
// A factored guard does not show them, and no state may take some.
func (c *comparison) continuedBy(s *side, node *kcfg.Node, arm int, conditions *term.SubsetIndex) (cases []int) {
	if split, ok := s.Graph.Successor(node.ID).(*kcfg.Split); ok {
		if edge, ok := s.Graph.Successor(split.Branches[arm].Target).(*kcfg.Edge); ok && edge.IsMerged() {
			for _, condition := range edge.Conditions() {
				if i, ok := conditions.Within(term.Conjuncts(c.Literals(c.unguard(condition))...)); ok {
					cases = append(cases, i)
				}
			}
		}
	}
	slices.Sort(cases)
	return cases
}

// isAligned reports whether branch i of a merged node's split takes only states of
// case i. Where cases overlap, a condition alone does not show that.
func (c *comparison) isAligned(m *merge, arms int, guardOf func(int) []*term.Term) bool {
	if arms != len(m.cases) {
		return false
	}
	a := c.argue(m.source.ID)
	for i, condition := range m.conditions {
		goals := []*term.Term{condition}
		if !m.exclusive {
			goals = m.says(i)
		} else if c.Facts(term.Each(guardOf(i), c.unguard)...).Unsettled(term.Each(goals, c.unguard)) != nil {
			return false // the solver would not see a later round's case that no state takes
		}
		if !a.belongs(m, guardOf(i), goals...) {
			return false
		}
	}
	return a.record()
}

// belongs reports whether a guard implies what tells one case of m from the others.
func (a *argument) belongs(m *merge, guard []*term.Term, goals ...*term.Term) bool {
	if a.Facts(guard...).Unsettled(goals) == nil {
		return true
	}
	result := a.Implies(slices.Concat(m.shared, guard), goals...)
	if result.Verdict == smt.Proved {
		a.demand(m.target.ID, "a case takes the branch of another", result)
	}
	return result.Verdict == smt.Proved
}

// owners returns the only cases that a guard allows, if its spelling tells, or nil.
func (c *comparison) owners(a *argument, m *merge, conditions *term.SubsetIndex, guard []*term.Term) []int {
	if !m.exclusive {
		return nil
	}
	if i, ok := conditions.Within(term.Conjuncts(c.Literals(term.Each(guard, c.unguard)...)...)); ok && a.belongs(m, guard, m.conditions[i]) {
		return []int{i}
	}
	at := len(guard) - 1
	if at < 0 || !guard[at].Is("#Or", 2) {
		return nil
	}
	var both []int
	for _, disjunct := range guard[at].Args() {
		owners := c.owners(a, m, conditions, term.Conjuncts(append(slices.Clip(guard[:at]), disjunct)...))
		if owners == nil {
			return nil
		}
		both = append(both, owners...)
	}
	return slices.Compact(slices.Sorted(slices.Values(both)))
}
