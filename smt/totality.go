package smt

import (
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// Totality says whether a term has a value whenever its arguments do.
type Totality uint8

// The degrees of totality.
const (
	Total Totality = iota
	// AssumedTotal is any label that only a definition could tell about, when there is none.
	AssumedTotal
	// Division is defined where its second argument is not zero.
	Division
	Partial
)

// TotalityOf classifies the head of a term. Collections count as total.
func TotalityOf(definition *kdef.Definition, t *term.Term) Totality {
	if t.Kind() != term.KApply || t.IsCell() || IsLogical(t) || isEquality(t) || t.Is("ite", 3) {
		return Total
	}
	if op, ok := builtinOperator(t); ok {
		return builtinTotality(op, t)
	}
	_, isCollection := definition.Collection(t.Name())
	switch {
	case isCollection || definition.IsTotal(t.Name()):
		return Total
	case !definition.IsLoaded():
		return AssumedTotal
	}
	return Partial
}

func builtinTotality(op operator, t *term.Term) Totality {
	if op.domain == "" {
		return Total
	}
	last, isLiteral := intValue(t.Args()[len(op.args)-1])
	switch {
	case op.domain == nonZeroDivisor && isLiteral && last.Sign() != 0, op.domain == "(>= #2 0)" && isLiteral && last.Sign() >= 0:
		return Total
	case op.domain == nonZeroDivisor:
		return Division
	}
	return Partial
}

// isTotal reports whether a term has a value for all values of its variables.
func (p *Prover) isTotal(t *term.Term) bool {
	if len(t.Args()) == 0 && t.Kind() != term.KApply {
		return true
	}
	total, ok := p.total[t]
	if !ok {
		total = TotalityOf(p.definition, t) <= AssumedTotal
		for _, arg := range t.Args() {
			total = total && p.isTotal(arg)
		}
		p.total[t] = total
	}
	return total
}
