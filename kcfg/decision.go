package kcfg

import (
	"slices"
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

// outcomes holds the value of each test that a condition spells out.
type outcomes map[*term.Term]bool

func outcomesOf(condition *term.Term) outcomes {
	o := outcomes{}
	for _, conjunct := range term.Conjuncts(condition) {
		if test := term.AsBool(conjunct); test != nil {
			o[test], o[term.NotBool(test)] = true, false
		}
	}
	return o
}

// value follows an #if as far as its tests are known.
func (o outcomes) value(t *term.Term) *term.Term {
	for t.IsIf() {
		holds, known := o[t.Args()[0]]
		switch {
		case !known:
			return t
		case holds:
			t = t.Args()[1]
		default:
			t = t.Args()[2]
		}
	}
	return t
}

// unguard returns what the constraints say, given the tests that are known.
func (o outcomes) unguard(constraints []*term.Term) (said []*term.Term) {
	for _, c := range constraints {
		var holds, known bool
		if c.Is("#Implies", 2) {
			holds, known = o[term.AsBool(c.Args()[0])]
		}
		if !known {
			said = append(said, c)
		} else if holds {
			said = slices.Concat(said, o.unguard(term.Conjuncts(c.Args()[1])))
		}
	}
	return said
}
