package verify

import (
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

func (c *checker) checkSplit(source *kcfg.Node, split *kcfg.Split) {
	if c.isSplitOfCases(source) {
		return
	}
	premises, vars := c.Premises(source.CTerm), source.Vars()
	conditions, closed := make([]*term.Term, len(split.Branches)), make([]*term.Term, len(split.Branches))
	for i, branch := range split.Branches {
		conditions[i] = selectedBy(source.CTerm, vars, branch.CSubst, i)
		closed[i] = exists(outside(term.FreeVars(conditions[i]), vars), conditions[i])
		sorts := c.argue(source.ID)
		c.checkSorts(sorts, source.ID, "a condition of its split is ill-sorted", term.FreeVars(conditions[i]), nil, source.CTerm, vars)
		sorts.record()
		c.checkBranch(source, vars, branch)
	}
	introduces := !slices.Equal(conditions, closed)
	// Which values a user's sort has is not known, so neither is whether X := nil and X := cons(H, T) are all.
	onConstructors := slices.ContainsFunc(outside(term.FreeVars(conditions...), vars), func(v *term.Term) bool {
		return v.Sort() != term.SortInt && v.Sort() != term.SortBool
	}) || introduces && c.NeedsLemmas(conditions...)
	conditions = c.withBindingsLast(source, conditions)

	exhaustive := c.Exhaustive(premises, conditions)
	if exhaustive.Verdict != smt.Proved && introduces {
		exhaustive = c.Implies(premises, term.Or(closed...))
	}
	if exhaustive.Verdict != smt.Proved && c.isExhaustiveWhereDefined(premises, conditions) {
		c.leftToK["splits whose condition K took to be defined"]++
	} else {
		c.demandOfSplit(source.ID, "its split is not exhaustive", exhaustive, onConstructors)
	}
	c.demandOfSplit(source.ID, "the branches of its split overlap", c.Exclusive(premises, conditions), onConstructors)
}

func (c *checker) demandOfSplit(source kcfg.NodeID, fault string, result smt.Result, onConstructors bool) {
	if result.Verdict == smt.Undecided && onConstructors && c.Failure() == nil {
		c.leftToK["splits on the forms of a value"]++
		return
	}
	c.record(source, fault, result)
}

// selectedBy returns the predicate that a state of the source is in a branch. The variables
// that the substitution brings in, as in X := X + 1 or X:KItem := X:Int, get names of their own.
func selectedBy(source term.CTerm, vars term.Vars, branch term.CSubst, index int) *term.Term {
	bound := term.Subst{}
	for name, value := range branch.Subst {
		if v := vars.Get(name); v != nil && (value.Name() != name || value.Kind() != term.KVariable || narrows(source, v, value)) {
			bound[name] = value
		}
	}
	apart := term.Subst{}
	for _, value := range bound {
		for _, v := range term.FreeVars(value) {
			if bound[v.Name()] != nil || !vars.Has(v.Name()) {
				apart[v.Name()] = term.Var(v.Name()+"'"+strconv.Itoa(index+1), v.Sort())
			}
		}
	}
	rename := apart.Applier()
	var preds []*term.Term
	for _, name := range bound.Names() {
		preds = append(preds, term.Equals(vars.Get(name), rename(bound[name])))
	}
	return term.And(term.Conjuncts(append(preds, term.Each(branch.Constraints, rename)...)...)...)
}

// narrows reports whether a variable of a state is given a sort that it does not have there.
func narrows(state term.CTerm, v, other *term.Term) bool {
	return v != other && v.Sort() != "" && other.Sort() != "" && !slices.Contains(state.Occurrences(other.Name()), other)
}

// isExhaustiveWhereDefined reads each partial term of the conditions as having some value.
// K splits on P and notBool P without asking whether P is defined.
func (c *checker) isExhaustiveWhereDefined(premises, conditions []*term.Term) bool {
	premises = slices.Clone(premises)
	standIns := map[*term.Term]*term.Term{}
	var total func(t *term.Term) *term.Term
	total = func(t *term.Term) *term.Term {
		switch {
		case standIns[t] != nil:
		case c.IsTotal(t) || t.IsQuantifier() || t.Is("#Ceil", 1):
			return t
		case smt.TotalityOf(c.Definition(), t) <= smt.AssumedTotal:
			standIns[t] = t.Map(total)
		default:
			standIns[t] = term.Var("value of\x00"+strconv.Itoa(len(premises)), c.Definition().SortOf(t))
			premises = append(premises, term.Implies(term.Ceil(t), smt.Equal(standIns[t], t)))
		}
		return standIns[t]
	}
	conditions = term.Each(conditions, total)
	return len(standIns) > 0 && c.Exhaustive(premises, conditions).Verdict == smt.Proved
}

// checkBranch demands that a branch's node holds every state that the branch selects.
func (c *checker) checkBranch(source *kcfg.Node, vars term.Vars, branch kcfg.Branch) {
	const fault = "it lacks states that its branch selects"
	target, narrowed := c.Graph.Node(branch.Target), branch.CSubst.Apply(source.CTerm)
	if target.CTerm.Equal(narrowed) {
		return
	}
	// Apply leaves out what changes only a variable's sort.
	narrowed = term.CTerm{Config: branch.CSubst.Subst.Apply(source.Config), Constraints: narrowed.Constraints}
	if branch.CSubst.IsCondition() {
		narrowed = narrowed.And(branch.CSubst.Condition(vars)...)
	}
	if target.IsBottom() {
		c.demandEmpty(target.ID, fault, c.NeedsLemmas(narrowed.Constraints...), narrowed)
		return
	}
	a, premises := c.argue(source.ID), c.Premises(narrowed)
	a.implies(target.ID, fault, premises, target.Constraints...)
	a.sameTerms(target.ID, "is not that of its split's source", premises, "the configuration", target.Config, narrowed.Config)
	c.checkSorts(a, target.ID, fault, term.FreeVars(target.Config), nil, narrowed, narrowed.Vars())
	a.record()
}
