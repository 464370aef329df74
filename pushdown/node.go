package pushdown

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// merger builds one merged node.
type merger struct {
	*site
	members    []member
	conditions []*term.Term
	// isWhole is set if the members are all the branches of their split.
	isWhole bool

	// variables and rests are as the members have them, and node has them with their
	// divisors guarded. So has spelled the conjuncts of each condition.
	variables []freshVariable
	rests     [][]*term.Term
	spelled   [][]*term.Term
	node      kcfg.Merge
	guarder   *guarder
}

// freshVariable stands for one value in each case.
type freshVariable struct {
	variable *term.Term
	values   []*term.Term
}

// addMergedNode adds the node, with a cover or a split below it, or says which arms stand in its way.
func (m *merger) addMergedNode() (kcfg.NodeID, map[int]string) {
	m.sortConstraints()
	if reason := cmp.Or(m.chooseForm(), m.whySortsClash(), m.antiUnify()); reason != "" {
		return 0, blockAll(m.members, reason)
	}
	if obstacles := m.guardCases(); len(obstacles) > 0 {
		return 0, obstacles
	}
	if m.node.Form == kcfg.Conditional {
		m.node.Decision = m.decision()
		if !m.isWhole || m.Prover.Exhaustive(m.given, m.conditions).Verdict != smt.Proved {
			m.node.Shared = term.Conjuncts(slices.Concat(m.node.Shared, m.reach())...)
		}
	}
	cover, whySplitStays := m.coverOfAll()
	if cover == nil {
		if obstacles := m.unmatchedEnds(); len(obstacles) > 0 {
			return 0, obstacles
		}
	}
	id := m.Graph.Add(m.node.Node())
	for _, own := range m.members {
		m.Explain(own.end.ID, "")
	}
	if cover != nil {
		m.replaceEnds(id, cover)
		return id, nil
	}
	if whySplitStays != "" {
		m.Explain(id, "the split stays above the covers, because "+whySplitStays)
	}
	m.Graph.Link(id, m.splitIntoCases())
	return id, nil
}

// sortConstraints finds what all members' ends say, and what each says beyond that.
// The node repeats its source's constraints, which pyk then leaves out of the rule's
// "ensures", so whatever these imply need not be said.
func (m *merger) sortConstraints() {
	common := m.members[0].end.Constraints
	for _, other := range m.members[1:] {
		common = term.SetOf(other.end.Constraints).Inside(common)
	}
	m.node.Shared = slices.Concat(m.given, m.notImplied(m.given, common))
	isCommon, shared := term.SetOf(common), m.Prover.Facts(m.node.Shared...)
	for _, own := range m.members {
		rest := shared.Unsettled(isCommon.Outside(own.end.Constraints))
		m.rests = append(m.rests, m.notImplied(slices.Concat(m.given, own.condition), rest))
	}
}

func (m *merger) notImplied(premises, constraints []*term.Term) []*term.Term {
	if len(constraints) == 0 {
		return nil
	}
	// One on another variable stays, or the node could lose that variable.
	known := term.FreeVars(premises...)
	return slices.DeleteFunc(m.Prover.Facts(premises...).Unsettled(constraints), func(c *term.Term) bool {
		return term.AsBool(c) != nil && len(term.FreeVars(c).Minus(known)) == 0 && m.Prover.Proves(premises, c)
	})
}

// chooseForm picks how the node is written, or says why it cannot be.
func (m *merger) chooseForm() string {
	exclusive := m.Prover.Exclusive(m.node.Shared, m.conditions).Verdict == smt.Proved
	switch {
	case exclusive && m.Implications:
		m.node.Form = kcfg.Implications
	case m.Implications:
		m.node.Form = kcfg.Overlapping
	case !exclusive:
		return "the conditions of the group may overlap, so that an #if would lose results; --implications keeps them all"
	}
	return ""
}

// whySortsClash looks for a name that two members introduce at different sorts. In one node it would be one variable.
func (m *merger) whySortsClash() string {
	sorts := map[string]term.Sort{}
	for _, own := range m.members {
		for _, v := range own.end.Vars().Minus(m.vars) {
			if sort, ok := sorts[v.Name()]; ok && sort != v.Sort() {
				return fmt.Sprintf("the branches of the group introduce %s at different sorts", v.Name())
			}
			sorts[v.Name()] = v.Sort()
		}
	}
	return ""
}

// tuple identifies values, one from each case, up to their normal form.
func (m *merger) tuple(values []*term.Term) *term.Term {
	return term.Apply("tuple", term.Each(values, m.Prover.Normalizer().Normal)...)
}

// antiUnify generalizes the members' configurations, or says why that leaves no cell.
func (m *merger) antiUnify() string {
	configs := make([]*term.Term, len(m.members))
	for i, own := range m.members {
		configs[i] = own.end.Config
	}
	if m.fresh == nil {
		m.fresh = m.Graph.FreshVariables()
	}
	known, sortsInCover := map[*term.Term]*term.Term{}, m.sortsInCover()
	m.node.Config = m.Prover.Normalizer().AntiUnify(configs, func(values []*term.Term, sort term.Sort) *term.Term {
		tuple := m.tuple(values)
		if known[tuple] == nil {
			if sort == "" || sort == term.SortKItem && !m.Prover.Definition().IsLoaded() {
				sort = cmp.Or(sortsInCover[tuple], sort)
			}
			if sort == "" && m.Prover.Definition().IsLoaded() {
				sort = term.SortK
			}
			known[tuple] = m.fresh(sort)
			m.variables = append(m.variables, freshVariable{known[tuple], values})
			m.node.Variables = append(m.node.Variables, known[tuple])
		}
		return known[tuple]
	})
	if !m.node.Config.IsCell() {
		return "the configurations of the group differ in their top cell"
	}
	// Whatever anti-unification did, only numbers may hide behind an #if by default.
	if o := m.heuristic.outliner; o != nil && o.outline(term.CTerm{Config: m.node.Config}) != o.outline(m.members[0].end.CTerm) {
		return "an #if would stand for more than a number, and hide it from a caller's lemmas; --merge-on merges more"
	}
	return ""
}

// unmatchedEnds names the arms that pyk would cut off. When a branch of a split is
// split again, pyk rebuilds the split by matching its source against each branch,
// symbol for symbol, and drops the split if one does not match.
func (m *merger) unmatchedEnds() map[int]string {
	obstacles := map[int]string{}
	if !slices.ContainsFunc(m.members, func(own member) bool {
		_, isCovered := m.Graph.Successor(own.end.ID).(*kcfg.Cover)
		return !isCovered
	}) {
		return nil
	}
	for _, own := range m.members {
		if !matchesInPyk(m.node.Config, own.end.Config) {
			obstacles[own.arm] = "pyk could not match it against the merged node, and would orphan it when it minimizes"
		}
	}
	return obstacles
}

// matchesInPyk is term.Match, except that a sequence matches no shorter one.
func matchesInPyk(pattern, t *term.Term) bool {
	var fits func(pattern, t *term.Term) bool
	fits = func(pattern, t *term.Term) bool {
		n := len(pattern.Args())
		return pattern == t || pattern.Kind() == term.KVariable ||
			pattern.Kind() == t.Kind() && n <= len(t.Args()) && slices.EqualFunc(pattern.Args(), t.Args()[:n], fits)
	}
	_, matches := term.Match(pattern, t)
	return matches && fits(pattern, t)
}

func (m *merger) splitIntoCases() *kcfg.Split {
	split := &kcfg.Split{}
	for i, own := range m.members {
		subst := term.Subst{}
		for _, v := range m.variables {
			subst[v.variable.Name()] = v.values[i]
		}
		csubst := term.CSubst{Subst: subst, Constraints: slices.Concat(own.condition, m.rests[i])}
		split.Branches = append(split.Branches, kcfg.Branch{Target: own.end.ID, CSubst: csubst})
	}
	return split
}
