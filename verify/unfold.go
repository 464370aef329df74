package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// mostPositions bounds the unfolding: k merged edges in a row can stand for 2^k paths.
const mostPositions = 4_000_000

// tree is a graph unfolded from one anchor down to the next ones.
type tree struct {
	positions []*position // parents first
	ends      []*position
}

type unfolder struct {
	*comparison
	*side
	tree
	failed bool
	// untaken has, for each node that stands for several cases, the arms that none has taken.
	untaken map[*kcfg.Node]map[int]bool
}

// unfold returns the tree below an anchor, or nil after reporting why there is none.
func (c *comparison) unfold(s *side, anchor *kcfg.Node) *tree {
	u := &unfolder{comparison: c, side: s, untaken: map[*kcfg.Node]map[int]bool{}}
	u.grow(&position{node: anchor, state: anchor.CTerm})
	// Nothing would justify such an arm, or the states that it adds to a merged node.
	for _, p := range u.tree.positions {
		if !u.failed && !s.trusted && len(u.untaken[p.node]) > 0 {
			u.giveUp(p, "one of its branches or cases continues no case of the merged edge above it")
		}
	}
	if u.failed {
		return nil
	}
	return &u.tree
}

func (u *unfolder) giveUp(p *position, reason string) {
	u.failed = true
	if u.trusted {
		u.report(smt.Undecided, 0, "in %s, node %d: %s", u.name, p.node.ID, reason)
	} else {
		u.report(smt.Undecided, p.node.ID, "%s", reason)
	}
}

func (u *unfolder) grow(p *position) {
	if u.comparison.positions++; u.comparison.positions == mostPositions {
		u.giveUp(p, "the proof has too many paths to compare")
	}
	if u.comparison.positions >= mostPositions || u.stopped() {
		u.failed = true
		return
	}
	u.tree.positions, p.firstEnd = append(u.tree.positions, p), len(u.ends)
	u.reached[p.node.ID] = true
	successor := u.Graph.Successor(p.node.ID)
	if p.parent != nil && u.anchors[p.node.ID] {
		successor = nil
	}
	switch s := successor.(type) {
	case *kcfg.Split:
		u.split(p, s)
	case *kcfg.Edge:
		u.edge(p, s)
	default:
		p.isEnd, u.ends = true, append(u.ends, p)
	}
	if !p.isEnd && len(p.children) == 0 && !u.failed {
		u.giveUp(p, "a case of the merged edge above it goes on along none of its branches")
	}
	for _, child := range p.children {
		u.grow(child)
	}
	p.lastEnd = len(u.ends)
}

// arms returns the arms that p can take, and how many cases take each.
func (u *unfolder) arms(p *position, count int, guardOf func(int) []*term.Term) (arms []int, isShared func(int) bool) {
	if p.merge == nil {
		for i := range count {
			arms = append(arms, i)
		}
		return arms, func(int) bool { return false }
	}
	r := u.route(u.side, p.merge, p.node, count, guardOf)
	if u.untaken[p.node] == nil {
		u.untaken[p.node] = make(map[int]bool, count)
		for arm := range count {
			u.untaken[p.node][arm] = true
		}
	}
	for _, arm := range r.armsOf[p.mergeCase] {
		delete(u.untaken[p.node], arm)
	}
	return r.armsOf[p.mergeCase], func(arm int) bool { return r.takers[arm] > 1 }
}

func (u *unfolder) addChild(p *position, target kcfg.NodeID, guard []*term.Term) *position {
	if p.merge != nil {
		if p.hasFresh(term.FreeVars(guard...)) {
			guard = term.Conjuncts(term.Each(guard, p.values.Applier())...)
		}
		guard = u.Facts(p.state.Constraints...).Unsettled(guard)
	}
	node := u.Graph.Node(target)
	child := &position{
		node: node, state: node.CTerm, parent: p, guard: guard,
		level: p.level + 1, depth: p.depth, rulesHash: p.rulesHash, guardHash: p.guardHash + u.hashGuard(guard),
	}
	if p.merge != nil {
		child.values = p.values
	}
	p.children = append(p.children, child)
	return child
}

func (u *unfolder) hashGuard(guard []*term.Term) (sum uint64) {
	for _, literal := range u.Literals(guard...) {
		sum += literal.Hash()
	}
	return sum
}

// hasFresh reports whether a variable has a value on the path to p.
func (p *position) hasFresh(vars term.Vars) bool {
	return slices.ContainsFunc(vars, func(v *term.Term) bool { return p.values[v.Name()] != nil })
}

func (u *unfolder) mentionsFresh(p *position) bool {
	return len(p.values) > 0 && p.hasFresh(u.varsOf(p.node))
}

func (u *unfolder) split(p *position, split *kcfg.Split) {
	guardOf := func(i int) []*term.Term { return u.guardOfBranch(split.Branches[i].CSubst, p) }
	arms, isShared := u.arms(p, len(split.Branches), guardOf)
	for _, i := range arms {
		branch := split.Branches[i]
		child := u.addChild(p, branch.Target, guardOf(i))
		if branch.CSubst.IsCondition() {
			child.substituted = branch.CSubst.Subst.Trim()
			maps.DeleteFunc(child.substituted, func(name string, _ *term.Term) bool { return p.values[name] != nil })
		}
		switch {
		case isShared(i) || u.mentionsFresh(child):
			u.narrow(child, guardOf(i))
		case p.merge != nil && !u.trusted:
			for name := range p.merge.cases[p.mergeCase].values {
				if branch.CSubst.Subst[name] == nil {
					u.report(smt.Refuted, p.node.ID, "its branch to node %d does not bind %s", branch.Target, name)
					u.failed = true
					return
				}
			}
		}
	}
}

// guardOfBranch returns a branch's condition. A substitution that is no condition
// becomes a predicate of its own, which equals only itself.
func (c *comparison) guardOfBranch(csubst term.CSubst, source *position) []*term.Term {
	var scope term.Vars
	if csubst.Subst.Trim() != nil {
		scope = term.FreeVars(source.node.Config).Union(source.variables())
	}
	guard := csubst.Condition(scope)
	for _, name := range c.resorted() {
		// X := X:Int is no identity if the source has X:KItem.
		if v := csubst.Subst[name]; v != nil && v.Kind() == term.KVariable && v.Name() == name && !c.isAmong(v, source.state.Occurrences(name)) {
			guard = append(guard, term.Apply("#HasSort", term.Var(name, ""), term.Token(v.Sort().String(), "Sort")))
		}
	}
	if csubst.IsCondition() {
		return guard
	}
	// Z3 gets only a number: to it X = X + 1 and X = X + 100 are both just false.
	whole := term.Apply("#Narrowing", slices.SortedFunc(slices.Values(guard), func(a, b *term.Term) int { return cmp.Compare(a.Hash(), b.Hash()) })...)
	if c.narrowings[whole] == 0 {
		c.narrowings[whole] = len(c.narrowings) + 1
	}
	return []*term.Term{term.Apply("#Narrowing", term.Int(c.narrowings[whole]))}
}

// narrow handles a branch that is still a merged node: it must be its parent under
// a guard, whatever the case, and so inherits the parent's cases.
func (u *unfolder) narrow(child *position, guard []*term.Term) {
	parent := child.parent
	if parent.merge == nil {
		u.giveUp(child, "it uses a variable of a merged node further up")
		return
	}
	if !u.narrowed[child.node.ID] {
		narrowed := parent.node.And(guard...)
		if child.node.Config != narrowed.Config ||
			!u.Proves(child.node.Constraints, narrowed.Constraints...) || !u.Proves(narrowed.Constraints, child.node.Constraints...) {
			u.giveUp(child, "several cases of the merged node above it reach it, and it is not that node under a condition")
			return
		}
		// Another arrow into an anchor has a guard of its own.
		u.narrowed[child.node.ID] = !u.anchors[child.node.ID]
	}
	child.state, child.merge, child.mergeCase = parent.state.And(child.guard...), parent.merge, parent.mergeCase
}

func (u *unfolder) edge(p *position, edge *kcfg.Edge) {
	if !edge.IsMerged() {
		u.takeStep(u.addChild(p, edge.Target, nil), &edge.Cases[0])
		return
	}
	m := u.merges[p.node.ID]
	if m == nil { // unchanged, but met from another node than its twin
		m = u.outline(u.side, p.node, edge)
		u.merges[p.node.ID] = m
	}
	if !u.checkMerge(u.side, m) {
		u.failed = true
		return
	}
	guardOf := func(i int) []*term.Term { return term.Conjuncts(m.conditions[i]) }
	arms, _ := u.arms(p, len(edge.Cases), guardOf)
	// The source of a partial merge is a branch on the disjunction of the cases.
	isPartial := p.step == nil && len(p.guard) > 0
	for _, i := range arms {
		child := u.addChild(p, edge.Target, guardOf(i))
		if isPartial = isPartial && u.Proves(slices.Concat(p.parent.state.Constraints, child.guard), p.guard...); isPartial {
			child.refinesParent, child.guardHash = true, child.guardHash-u.hashGuard(p.guard)
		}
		u.takeStep(child, &edge.Cases[i])
		if m.cases != nil {
			child.state, child.merge, child.mergeCase = m.cases[i].state, m, i
			child.values = m.cases[i].values
			if p.merge != nil && len(p.values) > 0 {
				child.values = maps.Clone(p.values)
				maps.Copy(child.values, m.cases[i].values)
			}
		}
	}
}

func (u *unfolder) takeStep(child *position, step *kcfg.Case) {
	if u.mentionsFresh(child) && !u.failed {
		u.giveUp(child, "it uses a variable of a merged node further up")
	}
	child.step, child.depth = step, child.depth+step.Depth
	for _, rule := range step.Rules {
		const oddMultiplier = 0x9e3779b97f4a7c15
		child.rulesHash = child.rulesHash*oddMultiplier + xxhash.Sum64String(rule)
	}
}
