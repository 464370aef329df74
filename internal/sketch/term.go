// Package sketch is a small notation for terms and graphs, so that a test or a
// generated proof reads like its picture. It panics on a malformed sketch.
package sketch

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"unicode"

	"github.com/kcfgtool/kcfgtool/term"
)

var infix = map[token.Token]string{
	token.ADD: "_+Int_", token.SUB: "_-Int_", token.MUL: "_*Int_", token.QUO: "_/Int_", token.REM: "_%Int_",
	token.AND: "_&Int_", token.XOR: "_^Int_", token.SHL: "_<<Int_",
	token.LSS: "_<Int_", token.LEQ: "_<=Int_", token.GTR: "_>Int_", token.GEQ: "_>=Int_",
	token.EQL: "_==Int_", token.NEQ: "_=/=Int_", token.LAND: "_andBool_", token.LOR: "_orBool_",
}

// Term reads a term written as a Go expression.
//
//	X + 1 < f(Y)      Int and Bool operators; a capitalised name is an Int variable
//	M.Map             a variable of another sort
//	halt, seq(a, b)   a constant, and a K sequence
//	Map{1: X, M.Map}  a map; Set{…} and List{…} likewise
//	cells{pc: 0}      the cell <cells>, which holds the cell <pc>
//	Not(p), Ceil(t)   the connectives #Not, #Ceil, #And, #Or, #Implies, #Equals, #Forall, #Exists
func Term(text string) *term.Term {
	expression, err := parser.ParseExpr(text)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	return build(expression)
}

// Predicates reads a list of predicates. A Bool term p stands for #Equals(true, p).
func Predicates(text string) []*term.Term {
	return term.Each(Term("list("+text+")").Args(), predicate)
}

func predicate(t *term.Term) *term.Term {
	if strings.HasPrefix(t.Name(), "#") {
		return t
	}
	return term.Holds(t)
}

func build(expression ast.Expr) *term.Term {
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return build(e.X)
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			return term.Token("b"+e.Value, "Bytes")
		}
		return term.Token(e.Value, term.SortInt)
	case *ast.Ident:
		return name(e.Name)
	case *ast.SelectorExpr:
		return term.Var(e.X.(*ast.Ident).Name, term.Sort(e.Sel.Name))
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return term.Apply("notBool_", build(e.X))
		}
		return term.Token("-"+e.X.(*ast.BasicLit).Value, term.SortInt)
	case *ast.BinaryExpr:
		return term.Apply(infix[e.Op], build(e.X), build(e.Y))
	case *ast.CallExpr:
		args := make([]*term.Term, len(e.Args))
		for i, arg := range e.Args {
			args[i] = build(arg)
		}
		return call(e.Fun.(*ast.Ident).Name, args)
	case *ast.CompositeLit:
		return composite(e.Type.(*ast.Ident).Name, e.Elts)
	}
	panic(fmt.Sprintf("a sketch has no %T", expression))
}

func name(text string) *term.Term {
	switch {
	case text == "true" || text == "false":
		return term.Token(text, term.SortBool)
	case unicode.IsUpper(rune(text[0])):
		return term.Var(text, term.SortInt)
	}
	return term.Apply(text)
}

func call(label string, args []*term.Term) *term.Term {
	preds := term.Each(args, predicate)
	switch label {
	case "seq":
		return term.Seq(args...)
	case "And":
		return term.And(preds...)
	case "Or":
		return term.Or(preds...)
	case "Not":
		return term.Not(preds[0])
	case "Implies":
		return term.Implies(preds[0], preds[1])
	case "Equals":
		return term.Equals(args[0], args[1])
	case "Ceil":
		return term.Ceil(args[0])
	case "Forall", "Exists":
		return term.ApplyAt("#"+label, []term.Sort{args[0].Sort(), term.SortTop}, args[0], preds[1])
	}
	return term.Apply(label, args...)
}

func composite(kind string, elements []ast.Expr) *term.Term {
	collection, isCollection := term.StandardCollection("." + kind)
	parts := make([]*term.Term, len(elements))
	for i, element := range elements {
		entry, isEntry := element.(*ast.KeyValueExpr)
		switch {
		case isEntry && isCollection:
			parts[i] = term.Apply(collection.Element, build(entry.Key), build(entry.Value))
		case isEntry:
			parts[i] = term.Apply("<"+entry.Key.(*ast.Ident).Name+">", build(entry.Value))
		default:
			parts[i] = build(element)
			if isCollection && collection.Kind != term.MapKind && parts[i].Sort() != collection.Sort {
				parts[i] = term.Apply(collection.Element, parts[i])
			}
		}
	}
	if isCollection {
		return collection.Join(parts)
	}
	return term.Apply("<"+kind+">", parts...)
}
