package kcfg

import (
	"strconv"

	"github.com/kcfgtool/kcfgtool/term"
)

// Decision is a tree of tests with one leaf for each case of a merge. A case's
// condition is the tests that it passes.
type Decision struct {
	// Test has sort Bool. It is nil at a leaf.
	Test *term.Term
	// Else is nil if no case fails the test.
	Then, Else *Decision
	// Case is a leaf's index among the merge's cases.
	Case int
}

// paths returns, for each of n cases, the tests that it passes on its way, and if
// asked the negations of those that it fails.
func (d *Decision) paths(n int, withFailed bool) []*term.Term {
	paths := make([]*term.Term, n)
	var descend func(d *Decision, path []*term.Term)
	descend = func(d *Decision, path []*term.Term) {
		for ; d != nil && d.Test != nil; d = d.Else {
			descend(d.Then, append(path, term.Holds(d.Test)))
			if withFailed {
				path = append(path, term.Holds(term.NotBool(d.Test)))
			}
		}
		if d != nil {
			paths[d.Case] = term.And(path...)
		}
	}
	descend(d, nil)
	return paths
}

// choose returns the #if that gives each case its value. It leaves out every test
// that the value does not depend on.
func (d *Decision) choose(sort term.Sort, value func(i int) *term.Term) *term.Term {
	if d.Test == nil {
		return value(d.Case)
	}
	if d.Else == nil {
		return d.Then.choose(sort, value)
	}
	a, b := d.Then.choose(sort, value), d.Else.choose(sort, value)
	if a == b {
		return a
	}
	return term.If(sort, d.Test, a, b)
}

// follow undoes choose: it gives each case its arm of an #if.
func (d *Decision) follow(t *term.Term, found func(i int, value *term.Term)) {
	switch {
	case d == nil:
	case d.Test == nil:
		found(d.Case, t)
	case t.IsIf() && t.Args()[0] == d.Test:
		d.Then.follow(t.Args()[1], found)
		d.Else.follow(t.Args()[2], found)
	default:
		d.Then.follow(t, found)
		d.Else.follow(t, found)
	}
}

// guard returns constraints that say each case's own. What both sides of a test
// say, nested implications included, is said once.
func (d *Decision) guard(own [][]*term.Term) []*term.Term {
	if d.Test == nil {
		return own[d.Case]
	}
	if d.Else == nil {
		return d.Then.guard(own)
	}
	a, b := d.Then.guard(own), d.Else.guard(own)
	if len(a)+len(b) == 0 {
		return nil
	}
	common := term.SetOf(b).Inside(a)
	isCommon := term.SetOf(common)
	for i, test := range []*term.Term{d.Test, term.NotBool(d.Test)} {
		if rest := isCommon.Outside([][]*term.Term{a, b}[i]); len(rest) > 0 {
			common = append(common, term.Implies(term.Holds(test), term.And(rest...)))
		}
	}
	return common
}

// unguard undoes guard: it fills in what the constraints say in each case.
func (d *Decision) unguard(constraints []*term.Term, own [][]*term.Term) {
	if d == nil || len(constraints) == 0 {
		return
	}
	if d.Test == nil {
		own[d.Case] = constraints
		return
	}
	passes, fails := term.Holds(d.Test), term.Holds(term.NotBool(d.Test))
	var a, b []*term.Term
	for _, c := range constraints {
		switch args := c.Args(); {
		case c.Is("#Implies", 2) && args[0] == passes:
			a = append(a, term.Conjuncts(args[1])...)
		case c.Is("#Implies", 2) && args[0] == fails:
			b = append(b, term.Conjuncts(args[1])...)
		default:
			a, b = append(a, c), append(b, c)
		}
	}
	d.Then.unguard(a, own)
	d.Else.unguard(b, own)
}

// pyk drops the conditions of a merged edge when it saves a proof, and a reduced #if
// does not show them. So the node keeps the whole tree, in a constraint that always
// holds and that pyk leaves out of rules:
//
//	#Ceil(#if X <Int 0 #then 1 #else #if X >=Int 0 #then 2 #else 0 #fi #fi)
//
// The cases count from 1, and 0 stands where there is none.

func (d *Decision) numbering() *term.Term {
	return term.ApplyAt("#Ceil", []term.Sort{term.SortInt, term.SortTop}, d.numbers())
}

func (d *Decision) numbers() *term.Term {
	switch {
	case d == nil:
		return term.Int(0)
	case d.Test == nil:
		return term.Int(d.Case + 1)
	}
	return term.If(term.SortInt, d.Test, d.Then.numbers(), d.Else.numbers())
}

// readNumbering returns the tree in a constraint that numbers cases from 1, and how
// many there are. It returns nil for any other constraint.
func readNumbering(constraint *term.Term) (*Decision, int) {
	if !constraint.Is("#Ceil", 1) || !constraint.Args()[0].IsIf() {
		return nil, 0
	}
	seen, most := map[int]bool{}, 0
	var read func(t *term.Term) *Decision
	read = func(t *term.Term) *Decision {
		if t.IsIf() {
			d := &Decision{Test: t.Args()[0]}
			if d.Then = read(t.Args()[1]); d.Then == nil {
				return nil
			}
			if d.Else = read(t.Args()[2]); d.Else == nil && t.Args()[2] != term.Int(0) {
				return nil
			}
			return d
		}
		number, err := strconv.Atoi(t.Name())
		if err != nil || t != term.Int(number) || number < 1 || seen[number] {
			return nil
		}
		seen[number], most = true, max(most, number)
		return &Decision{Case: number - 1}
	}
	if d := read(constraint.Args()[0]); d != nil && most == len(seen) && most > 1 {
		return d, most
	}
	return nil, 0
}
