package term

import "slices"

// CTerm is a symbolic state: a configuration and constraints on its variables.
type CTerm struct {
	Config      *Term
	Constraints []*Term
}

// Vars returns the state's free variables.
func (c CTerm) Vars() Vars { return FreeVars(c.Config).Union(FreeVars(c.Constraints...)) }

// Occurrences returns the variables of a name, one for each sort at which the state has it.
func (c CTerm) Occurrences(name string) (found []*Term) {
	bit := varBit(name)
	Walk(func(t *Term) bool {
		if t.kind == KVariable && t.name == name {
			found = append(found, t)
		}
		return t.varMask&bit != 0 && t.freeVars().Has(name)
	}, append([]*Term{c.Config}, c.Constraints...)...)
	return found
}

// And returns the state with more constraints.
func (c CTerm) And(constraints ...*Term) CTerm {
	return CTerm{c.Config, Conjuncts(slices.Concat(c.Constraints, constraints)...)}
}

// Map returns the state with f applied to the configuration and each constraint.
func (c CTerm) Map(f func(*Term) *Term) CTerm {
	return CTerm{f(c.Config), Conjuncts(Each(c.Constraints, f)...)}
}

// Equal reports whether the states are the same but for the order of constraints.
func (c CTerm) Equal(other CTerm) bool {
	return c.Config == other.Config && sameSet(c.Constraints, other.Constraints)
}

func sameSet(a, b []*Term) bool {
	return slices.Equal(a, b) || len(SetOf(a).Outside(b)) == 0 && len(SetOf(b).Outside(a)) == 0
}

// IsBottom reports whether the state is written as empty.
func (c CTerm) IsBottom() bool {
	return c.Config.IsBottom() || slices.ContainsFunc(c.Constraints, (*Term).IsBottom)
}

// Cells returns the cells with a label, such as "<k>", in order. It looks inside
// cells and cell maps, but not inside a cell's value, such as a saved call state.
func (c CTerm) Cells(label string) []*Term {
	var found []*Term
	var search func(t *Term)
	search = func(t *Term) {
		if t.kind == KApply && t.name == label {
			found = append(found, t)
		} else if t.IsCell() || isCellCollection(t) {
			for _, arg := range t.args {
				search(arg)
			}
		}
	}
	search(c.Config)
	return found
}

// Match returns how the other state is an instance of this one, if its
// configuration matches.
func (c CTerm) Match(other CTerm) (CSubst, bool) {
	subst, ok := Match(c.Config, other.Config)
	if !ok {
		return CSubst{}, false
	}
	subst = subst.Trim()
	return CSubst{subst, SetOf(c.Map(subst.Applier()).Constraints).Outside(other.Constraints)}, true
}

// CSubst narrows a state: it substitutes variables, then adds constraints.
type CSubst struct {
	Subst       Subst
	Constraints []*Term
}

// Apply returns the narrowed state.
func (s CSubst) Apply(c CTerm) CTerm {
	if subst := s.Subst.Trim(); subst != nil {
		c = c.Map(subst.Applier())
	}
	return c.And(s.Constraints...)
}

// Then returns the CSubst that applies s and then next.
func (s CSubst) Then(next CSubst) CSubst {
	subst := next.Subst.Trim()
	if subst == nil {
		return CSubst{s.Subst.Trim(), Conjuncts(slices.Concat(s.Constraints, next.Constraints)...)}
	}
	apply, composed := subst.Applier(), subst.Trim()
	for name, value := range s.Subst.Trim() {
		composed[name] = apply(value)
	}
	return CSubst{composed.Trim(), Conjuncts(append(Each(s.Constraints, apply), next.Constraints...)...)}
}

// Condition returns the whole CSubst as conjuncts: an equality for each variable
// that it changes, then its constraints. The variables' sorts come from scope.
//
// This says the same as the CSubst only if IsCondition holds.
func (s CSubst) Condition(scope Vars) []*Term {
	var preds []*Term
	subst := s.Subst.Trim()
	for _, name := range subst.Names() {
		v := scope.Get(name)
		if v == nil {
			v = Var(name, "")
		}
		preds = append(preds, Equals(v, subst[name]))
	}
	return Conjuncts(append(preds, s.Constraints...)...)
}

// IsCondition reports whether no variable that s replaces is used again in it,
// as X is in X := X + 1. Only then can its bindings be read as equalities.
func (s CSubst) IsCondition() bool {
	subst := s.Subst.Trim()
	if subst == nil {
		return true
	}
	used := FreeVars(s.Constraints...)
	for _, value := range subst {
		used = used.Union(value.freeVars())
	}
	return !slices.ContainsFunc(used, func(v *Term) bool { return subst[v.name] != nil })
}

// Equal reports whether both narrow every state in the same way, as written.
func (s CSubst) Equal(other CSubst) bool {
	mine, theirs := s.Subst.Trim(), other.Subst.Trim()
	for name, value := range mine {
		if theirs[name] != value {
			return false
		}
	}
	return len(mine) == len(theirs) && sameSet(s.Constraints, other.Constraints)
}
