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

	// Where cases overlap, only their order tells which branch is whose.
	if _, isSplit := s.Graph.Successor(node.ID).(*kcfg.Split); !m.exclusive && isSplit && node == m.target && arms == len(m.cases) {
		for i := range arms {
			r.add(i, i)
		}
		return r
	}
	conditions := &term.SubsetIndex{}
	for i, condition := range m.conditions {
		conditions.Add(c.Literals(condition), i)
	}
	a := c.argue(m.source.ID)
	for arm := range arms {
		guard := guardOf(arm)
		if owners := c.owners(conditions, guard); owners != nil && m.exclusive {
			for _, i := range owners {
				r.add(i, arm)
			}
			continue
		}
		for i, mc := range m.cases {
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

// owners returns cases one of whose conditions the guard visibly implies, or nil.
func (c *comparison) owners(conditions *term.SubsetIndex, guard []*term.Term) []int {
	if i, ok := conditions.Within(term.Conjuncts(c.Literals(guard...)...)); ok {
		return []int{i}
	}
	if len(guard) != 1 || !guard[0].Is("#Or", 2) {
		return nil
	}
	left, right := c.owners(conditions, guard[0].Args()[:1]), c.owners(conditions, guard[0].Args()[1:])
	if left == nil || right == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(append(left, right...))))
}
