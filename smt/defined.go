package smt

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Domain returns predicates that together hold exactly where all the terms have a
// value: Y =/=Int 0 for X /Int Y, notBool K in_keys(M) for K |-> V M, and a #Ceil for a
// function of which nothing is known. Of a predicate it takes all the terms inside.
func (p *Prover) Domain(terms ...*term.Term) []*term.Term {
	var conditions []*term.Term
	p.eachPartial(terms, func(t *term.Term) { conditions = append(conditions, p.ownDomain(t)...) })
	return term.Conjuncts(conditions...)
}

// eachPartial visits the subterms that may be undefined, each once and after those inside it.
func (p *Prover) eachPartial(terms []*term.Term, visit func(*term.Term)) {
	seen := term.Set{}
	var descend func(terms []*term.Term)
	descend = func(terms []*term.Term) {
		for _, t := range terms {
			if p.isTotal(t) || seen[t] {
				continue
			}
			if seen[t] = true; !t.IsQuantifier() {
				descend(p.operands(t))
			}
			visit(t)
		}
	}
	descend(terms)
}

func (p *Prover) ownDomain(t *term.Term) []*term.Term {
	conditions, ok := p.domains[t]
	if ok {
		return conditions
	}
	if t.IsQuantifier() {
		conditions = []*term.Term{term.ApplyAt("#Forall", t.Params(), t.Args()[0], term.And(p.Domain(t.Args()[1])...))}
	} else if conditions, ok = headDomain(p.definition, t); !ok {
		conditions = []*term.Term{term.Ceil(t)}
	}
	p.domains[t] = conditions
	return conditions
}

// Premises returns all that holds in a state: its constraints, and that its
// configuration is defined.
func (p *Prover) Premises(state term.CTerm) []*term.Term {
	return slices.Concat(state.Constraints, p.Domain(state.Config))
}

// IsCeilOfUnknown reports whether a predicate says only that a label of which nothing is
// known is defined. Without a definition, every constructor of a language is such a label.
func (p *Prover) IsCeilOfUnknown(pred *term.Term) bool {
	if !pred.Is("#Ceil", 1) {
		return false
	}
	_, isKnown := p.definition.LabelOf(pred.Args()[0])
	return !isKnown
}

// Reached is Premises for a state that K has reached, when values are looked for. The constants
// in such a state have values, and its constant keys differ, even if no definition says so.
func (p *Prover) Reached(state term.CTerm) []*term.Term {
	domain := slices.DeleteFunc(p.Domain(state.Config), func(pred *term.Term) bool { return pred.IsGround() && p.NeedsLemmas(pred) })
	return slices.Concat(state.Constraints, domain)
}

// Definedness answers which terms have a value in every state of a CTerm.
type Definedness struct {
	prover   *Prover
	premises []*term.Term
	facts    Facts
}

// DefinedIn prepares to answer for one state.
func (p *Prover) DefinedIn(state term.CTerm) *Definedness {
	premises := p.Premises(state)
	return &Definedness{p, premises, p.Facts(slices.Concat(premises, p.Domain(p.asserted(state.Constraints)...))...)}
}

// asserted returns terms that are defined wherever the constraints hold. One under #Not
// or #Or need not be, and #Equals also holds of two that are not.
func (p *Prover) asserted(constraints []*term.Term) (terms []*term.Term) {
	for _, c := range term.Conjuncts(constraints...) {
		args := c.Args()
		if (c.Is("#Ceil", 1) || c.Is("#Equals", 2) && slices.ContainsFunc(args, p.isTotal)) && !slices.ContainsFunc(args, IsLogical) {
			terms = append(terms, args...)
		}
	}
	return terms
}

// Decide answers whether the terms are defined. Z3 is asked only about subterms that the
// state does not have itself.
func (d *Definedness) Decide(terms ...*term.Term) Result {
	return d.prover.impliedBy(d.facts, d.premises, d.prover.Domain(terms...))
}

// Unsettled returns the part of the terms' Domain that syntax does not show to hold.
func (d *Definedness) Unsettled(terms ...*term.Term) []*term.Term {
	return d.facts.Unsettled(d.prover.Domain(terms...))
}

// Has reports whether the terms are proved to be defined.
func (d *Definedness) Has(terms ...*term.Term) bool { return d.Decide(terms...).Verdict == Proved }

// Doubt returns an innermost subterm that is not proved to be defined, or nil.
func (d *Definedness) Doubt(terms ...*term.Term) (found *term.Term) {
	d.prover.eachPartial(terms, func(t *term.Term) {
		if found == nil && d.prover.impliedBy(d.facts, d.premises, d.prover.ownDomain(t)).Verdict != Proved {
			found = t
		}
	})
	return found
}
