package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// position is a node as one path from an anchor meets it. A merged node has one
// for each case.
type position struct {
	node *kcfg.Node
	// state is the node's state in the cases that the path took.
	state    term.CTerm
	parent   *position
	children []*position
	// isEnd is set at a leaf, a covered node, a choice or the next anchor.
	isEnd bool

	// step is the edge's case that leads here, or nil for a branch of a split.
	step *kcfg.Case
	// guard is the condition of that case or branch, without what a merged node
	// just above says already.
	guard []*term.Term
	// refinesParent is set if guard implies the parent's, which is then left out.
	refinesParent bool
	// substituted is what a branch replaces.
	substituted term.Subst

	// merge and mergeCase name the case of a merged edge that the node is in.
	merge     *merge
	mergeCase int
	// values holds the fresh variables of the merged nodes just above.
	values term.Subst

	// Sums along the path. The hashes only help to find a position's counterpart.
	depth                int
	rulesHash, guardHash uint64
	// The ends below are numbered from firstEnd up to, not including, lastEnd.
	firstEnd, lastEnd int
	level             int

	vars term.Vars
	// assumed holds the constraints that step adds, once that is known.
	assumed        []*term.Term
	isAssumedKnown bool
	// counterpart is the earlier position that justifies this branch of a split.
	counterpart *position
	// liftChecked is set once this earlier split is known to survive being lifted.
	liftChecked bool
}

func (p *position) variables() term.Vars {
	if p.vars == nil {
		p.vars = p.state.Vars()
	}
	return p.vars
}

// isAbove reports whether p is other or an ancestor of it.
func (p *position) isAbove(other *position) bool {
	return p.level <= other.level && p.firstEnd <= other.firstEnd && other.lastEnd <= p.lastEnd
}

// pathFrom returns the positions from an ancestor down to p, both included.
func (p *position) pathFrom(ancestor *position) path {
	positions := make(path, p.level-ancestor.level+1)
	for i := len(positions) - 1; i >= 0; i, p = i-1, p.parent {
		positions[i] = p
	}
	return positions
}

type path []*position

func (p path) last() *position { return p[len(p)-1] }

// guards returns the conditions taken after the first position.
func (p path) guards() []*term.Term {
	var guards []*term.Term
	for i := 1; i < len(p); i++ {
		if i+1 == len(p) || !p[i+1].refinesParent {
			guards = append(guards, p[i].guard...)
		}
	}
	return guards
}

// beforeFirstStep returns the positions that splits alone lead to.
func (p path) beforeFirstStep() path {
	if i := slices.IndexFunc(p[1:], func(at *position) bool { return at.step != nil }); i >= 0 {
		return p[:i+1]
	}
	return p
}

// applies reports whether the path's edges apply exactly these rules.
func (p path) applies(rules []string) bool {
	for _, at := range p[1:] {
		if at.step == nil {
			continue
		}
		n := len(at.step.Rules)
		if n > len(rules) || !slices.Equal(at.step.Rules, rules[:n]) {
			return false
		}
		rules = rules[n:]
	}
	return len(rules) == 0
}
