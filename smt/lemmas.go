package smt

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// lemmaInstances returns the definition's lemmas at the subterms that they speak
// of. Instances keep a query free of quantifiers, and so quick and repeatable.
func (p *Prover) lemmaInstances(preds []*term.Term) (instances []*term.Term, names []string) {
	for _, lemma := range p.definition.Lemmas() {
		// A lemma speaks only of where its sides have values.
		applies := term.And(term.Holds(lemma.Requires), term.Ceil(lemma.Left), term.Ceil(lemma.Right))
		claim := term.Implies(applies, Equal(lemma.Left, lemma.Right))
		trigger := p.trigger(lemma, term.FreeVars(claim))
		if trigger == nil {
			continue
		}
		term.Walk(func(t *term.Term) bool {
			if subst, ok := p.matchSorted(trigger, t); ok {
				instances, names = append(instances, subst.Apply(claim)), append(names, lemma.Name)
			}
			return !t.IsQuantifier()
		}, preds...)
	}
	return instances, names
}

// trigger returns the outermost uninterpreted application in a lemma's left side
// that has all of its variables.
func (p *Prover) trigger(lemma kdef.Lemma, vars term.Vars) *term.Term {
	var trigger *term.Term
	term.Walk(func(t *term.Term) bool {
		isFunction := t.Kind() == term.KApply && !isEquality(t) && operatorOf(p.definition, t).value == ""
		if trigger == nil && isFunction && len(vars.Minus(term.FreeVars(t))) == 0 {
			trigger = t
		}
		return trigger == nil
	}, lemma.Left)
	return trigger
}

// matchSorted matches only where each variable gets a value of its own sort.
func (p *Prover) matchSorted(pattern, t *term.Term) (term.Subst, bool) {
	if !pattern.SameHead(t) {
		return nil, false
	}
	subst, ok := term.Match(pattern, t)
	return subst, ok && !slices.ContainsFunc(term.FreeVars(pattern), func(v *term.Term) bool {
		value := subst[v.Name()]
		return v.Sort() != "" && p.definition.Join(p.definition.SortOf(value), v.Sort()) != v.Sort()
	})
}
