package proof

import "github.com/kcfgtool/kcfgtool/term"

// Implication returns the claim of a proof without a graph, such as a refutation, if it has one that can be read.
func (p *Proof) Implication() (antecedent, consequent *term.Term, ok bool) {
	antecedent, antecedentErr := term.Parse(p.carried["antecedent"])
	consequent, consequentErr := term.Parse(p.carried["consequent"])
	return antecedent, consequent, p.Graph == nil && antecedentErr == nil && consequentErr == nil
}
