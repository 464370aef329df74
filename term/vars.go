package term

import (
	"slices"
	"strings"
)

// Vars is a set of variables, ordered by name. A variable is its name: of
// several occurrences the set keeps one, with a sort if any has one.
type Vars []*Term

// FreeVars returns the variables that are free in any of the terms.
func FreeVars(terms ...*Term) Vars {
	// Adding thousands of new variables one by one would copy the set for each.
	const few = 64
	if half := len(terms) / 2; half > few {
		return FreeVars(terms[:half]...).Union(FreeVars(terms[half:]...))
	}
	var vars Vars
	for _, t := range terms {
		vars = vars.Union(t.freeVars())
	}
	return vars
}

func (t *Term) freeVars() Vars {
	if t.IsGround() {
		return nil
	}
	if cached := t.vars.Load(); cached != nil {
		return *cached
	}
	var vars Vars
	switch {
	case t.kind == KVariable:
		vars = Vars{t}
	case t.IsQuantifier():
		vars = t.args[1].freeVars().Minus(Vars{t.args[0]})
	default:
		vars = FreeVars(t.args...)
	}
	t.vars.Store(&vars)
	return vars
}

// Get returns the variable of that name, or nil.
func (v Vars) Get(name string) *Term {
	i, found := slices.BinarySearchFunc(v, name, func(t *Term, name string) int { return strings.Compare(t.name, name) })
	if !found {
		return nil
	}
	return v[i]
}

// Has reports whether the set has a variable of that name.
func (v Vars) Has(name string) bool { return v.Get(name) != nil }

// Union returns the variables of both sets. It may return either set itself.
func (v Vars) Union(other Vars) Vars {
	if len(v) < len(other) {
		v, other = other, v
	}
	adds := func(t *Term) bool {
		have := v.Get(t.name)
		return have == nil || have.sort == "" && t.sort != ""
	}
	if !slices.ContainsFunc(other, adds) {
		return v
	}
	union := make(Vars, 0, len(v)+len(other))
	for len(v) > 0 && len(other) > 0 {
		order := strings.Compare(v[0].name, other[0].name)
		if order < 0 || order == 0 && v[0].sort != "" {
			union = append(union, v[0])
		} else {
			union = append(union, other[0])
		}
		if order <= 0 {
			v = v[1:]
		}
		if order >= 0 {
			other = other[1:]
		}
	}
	return append(append(union, v...), other...)
}

// Minus returns the variables that the other set lacks.
func (v Vars) Minus(other Vars) Vars {
	var rest Vars
	for _, t := range v {
		for len(other) > 0 && other[0] != t && other[0].name < t.name {
			other = other[1:]
		}
		if len(other) == 0 || other[0].name != t.name {
			rest = append(rest, t)
		}
	}
	return rest
}

// Common returns the variables that the other set has too.
func (v Vars) Common(other Vars) Vars { return v.Minus(v.Minus(other)) }
