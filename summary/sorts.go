package summary

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/term"
)

// oneSortEach gives each variable of an edge one sort, as a rule must. A variable that
// the target narrows is a new one there, which equals the old:
//
//	X:KItem => X:Int    becomes    X:KItem => ?X:Int ensures ?X ==K X
func (b *builder) oneSortEach(source, target term.CTerm) (from, to term.CTerm, err error) {
	before, isMixed, err := b.narrowest(source)
	if err != nil {
		return from, to, err
	}
	after, isTargetMixed, err := b.narrowest(target)
	if err != nil {
		return from, to, err
	}
	var equations []*term.Term
	taken := source.Vars().Union(target.Vars())
	for _, name := range after.Names() {
		old, v := before[name], after[name]
		switch {
		case old == nil || old == v:
			continue
		case old.Sort() == "": // a claim leaves it to the backend to say a cell's sort
			before[name] = v
		case v.Sort() == "" || b.includes(v.Sort(), old.Sort()):
			after[name] = old
		default:
			after[name] = newVariable(name, v.Sort(), &taken)
			equations = append(equations, term.Holds(term.Apply("_==K_", after[name], old)))
		}
		isMixed = true
	}
	if !isMixed && !isTargetMixed {
		return source, target, nil
	}
	return source.Map(before.Applier()), target.Map(after.Applier()).And(equations...), nil
}

func (b *builder) includes(wide, narrow term.Sort) bool {
	return b.definition.Join(wide, narrow) == wide
}

// narrowest returns each free variable of a state at the narrowest sort that it has
// there, and whether any has two.
func (b *builder) narrowest(state term.CTerm) (vars term.Subst, isMixed bool, err error) {
	vars = term.Subst{}
	term.Walk(func(t *term.Term) bool {
		if t.Kind() != term.KVariable {
			return !t.IsGround() && !t.IsQuantifier()
		}
		known := vars[t.Name()]
		isMixed = isMixed || known != nil
		switch {
		case known == nil, known.Sort() == "", b.includes(known.Sort(), t.Sort()):
			vars[t.Name()] = t
		case t.Sort() != "" && !b.includes(t.Sort(), known.Sort()):
			err = fmt.Errorf("the variable %v has the sorts %s and %s in one node", t, term.Printable(known.Sort().String()), term.Printable(t.Sort().String()))
		}
		return false
	}, append([]*term.Term{state.Config}, state.Constraints...)...)
	return vars, isMixed, err
}
