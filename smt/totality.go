package smt

import (
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// Totality says whether a term has a value whenever its arguments do.
type Totality uint8

// The degrees of totality.
const (
	Total Totality = iota
	// AssumedTotal is a label that is total only on the user's word.
	AssumedTotal
	// Division is defined where its second argument is not zero.
	Division
	// Partial is all else, and so any label that is not known.
	Partial
)

// TotalityOf classifies the head of a term. It looks at the arguments only where
// they are literals: X /Int 2 is total, and so is a map with the keys 1 and 2.
func TotalityOf(definition *kdef.Definition, t *term.Term) Totality {
	conditions, known := headDomain(definition, t)
	switch op, _ := builtinOperator(t); {
	case known && len(conditions) == 0 && t.Kind() == term.KApply && !t.IsCell() && definition.IsAssumedTotal(t.Name()):
		return AssumedTotal
	case known && len(conditions) == 0:
		return Total
	case op.domain == nonZeroDivisor:
		return Division
	}
	return Partial
}

// IsConstructor reports whether a term is a cell, or applies a known constructor.
func IsConstructor(definition *kdef.Definition, t *term.Term) bool {
	if label, ok := definition.LabelOf(t); ok {
		return label.Kind == kdef.Constructor
	}
	return isCell(t)
}

// isCell leaves out a label such as <_,_>, which a language may give to a function.
func isCell(t *term.Term) bool { return t.IsCell() && !strings.Contains(t.Name(), "_") }

// headDomain returns predicates that hold exactly where a term is defined, given that
// its arguments are. It fails if only the term's own #Ceil can say so.
func headDomain(definition *kdef.Definition, t *term.Term) (conditions []*term.Term, known bool) {
	if t.Kind() != term.KApply || IsLogical(t) || isEquality(t) || t.Is("ite", 3) || IsConstructor(definition, t) {
		return nil, true
	}
	if op, ok := builtinOperator(t); ok {
		return op.domain.conditions(t), op.domain != unknownDomain
	}
	if c, ok := concatenation(definition, t); ok {
		return disjointness(definition, c, t)
	}
	if t.Is("Map:lookup", 2) {
		return needs(membershipByCases(definition, term.Apply(inKeys, t.Args()[1], t.Args()[0]))), true
	}
	if _, _, ok := membership(t); ok {
		return nil, true
	}
	_, fits := definition.LabelOf(t)
	_, isDeclared := definition.Label(t.Name())
	return nil, definition.IsAssumedTotal(t.Name()) || fits == isDeclared && definition.IsTotal(t.Name())
}

// needs returns the predicates that some Bool terms are true.
func needs(conditions ...*term.Term) []*term.Term {
	return term.Each(slices.DeleteFunc(conditions, func(c *term.Term) bool { return c == term.True }), term.Holds)
}

func (b bound) conditions(t *term.Term) []*term.Term {
	if b.comparison == "" {
		return nil
	}
	arg := t.Args()[b.arg]
	if sort, isTest := strings.CutPrefix(b.comparison, "is"); isTest {
		if items := arg.Items(); len(items) == 1 && items[0].Sort() == term.Sort(sort) {
			return nil
		}
		return needs(term.Apply(b.comparison, arg))
	}
	if n, ok := intValue(arg); ok &&
		(n.Sign() > 0 || n.Sign() == 0 && b.comparison == "_>=Int_" || n.Sign() < 0 && b.comparison == "_=/=Int_") {
		return nil
	}
	return needs(term.Apply(b.comparison, arg, term.Int(0)))
}

// IsTotal reports whether a term has a value for all values of its variables.
func (p *Prover) IsTotal(t *term.Term) bool { return p.isTotal(t) }

func (p *Prover) isTotal(t *term.Term) bool {
	if len(t.Args()) == 0 && t.Kind() != term.KApply {
		return true
	}
	total, ok := p.total[t]
	if !ok {
		total = TotalityOf(p.definition, t) <= AssumedTotal &&
			!slices.ContainsFunc(p.operands(t), func(operand *term.Term) bool { return !p.isTotal(operand) })
		p.total[t] = total
	}
	return total
}

// operands returns a term's arguments, or all the parts of a concatenation.
func (p *Prover) operands(t *term.Term) []*term.Term {
	if c, ok := concatenation(p.definition, t); ok {
		return c.Parts(t)
	}
	return t.Args()
}

// Advice says how a user can have the head of a partial term taken as total, or "" if they cannot.
func Advice(definition *kdef.Definition, t *term.Term) string {
	if !definition.AssumeTotal(t.Name()).IsAssumedTotal(t.Name()) || TotalityOf(definition, t) != Partial {
		return ""
	}
	advice := "--assume-total " + shellWord(t.Name())
	if _, isKnown := definition.LabelOf(t); !isKnown {
		return "the label is unknown: give its --definition, or " + advice
	}
	return "it is declared partial: if it is total, say " + advice
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
