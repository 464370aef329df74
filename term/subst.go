package term

import (
	"maps"
	"slices"
)

// Subst maps names of variables to terms.
type Subst map[string]*Term

// Names returns the variables that the substitution maps, sorted.
func (s Subst) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Trim returns the substitution without variables that map to themselves.
func (s Subst) Trim() Subst {
	var trimmed Subst
	for name, value := range s {
		if value.kind != KVariable || value.name != name {
			if trimmed == nil {
				trimmed = Subst{}
			}
			trimmed[name] = value
		}
	}
	return trimmed
}

// Apply replaces the free variables of t, all at once.
func (s Subst) Apply(t *Term) *Term { return s.Applier()(t) }

// Applier returns Apply as a function that shares its work between calls.
func (s Subst) Applier() func(*Term) *Term {
	if len(s) == 0 {
		return func(t *Term) *Term { return t }
	}
	var mask uint64
	for name := range s {
		mask |= varBit(name)
	}
	done := map[*Term]*Term{}
	var apply func(*Term) *Term
	apply = func(t *Term) *Term {
		if t.varMask&mask == 0 {
			return t
		}
		if t.kind == KVariable {
			if value, ok := s[t.name]; ok {
				return value
			}
			return t
		}
		result, ok := done[t]
		if !ok {
			if t.IsQuantifier() {
				result = s.applyUnderBinder(t)
			} else {
				result = t.Map(apply)
			}
			done[t] = result
		}
		return result
	}
	return apply
}

// applyUnderBinder renames the bound variable if it would capture a value's.
func (s Subst) applyUnderBinder(t *Term) *Term {
	bound, body := t.args[0], t.args[1]
	inner, taken := Subst{}, t.freeVars()
	for _, v := range t.freeVars() {
		if value, ok := s[v.name]; ok {
			inner[v.name] = value
			taken = taken.Union(value.freeVars())
		}
	}
	renamed := bound
	for taken.Has(renamed.name) {
		renamed = Var(renamed.name+"'", bound.sort)
		inner[bound.name] = renamed
	}
	return t.WithArgs(renamed, inner.Apply(body))
}

// Match returns the substitution that turns pattern into t, symbol for symbol.
func Match(pattern, t *Term) (Subst, bool) {
	subst := Subst{}
	var match func(pattern, t *Term) bool
	match = func(pattern, t *Term) bool {
		switch {
		case pattern.IsGround():
			return pattern == t
		case pattern.kind == KVariable:
			if bound, ok := subst[pattern.name]; ok {
				return bound == t
			}
			subst[pattern.name] = t
			return true
		case pattern.kind == KSequence:
			items, last := t.Items(), len(pattern.args)-1
			if tail := pattern.args[last]; tail.kind == KVariable && len(items) >= last && len(items) != last+1 {
				items = append(slices.Clip(items[:last]), Seq(items[last:]...))
			}
			return slices.EqualFunc(pattern.args, items, match)
		}
		return pattern.SameHead(t) && slices.EqualFunc(pattern.args, t.args, match)
	}
	if !match(pattern, t) {
		return nil, false
	}
	return subst, true
}
