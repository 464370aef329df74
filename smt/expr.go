package smt

import (
	"cmp"
	"strings"
)

// expr is a translated term.
type expr struct {
	text string
	sort sort
	// domain is the condition under which the term has a value: "" for always.
	domain string
	// opaque is set if a model could give the term a value that K does not.
	opaque bool
	// opaqueDomain is set if a model could also be wrong about whether it has one.
	opaqueDomain bool
}

func application(name string, args []string) string {
	if len(args) == 0 {
		return name
	}
	return "(" + name + " " + strings.Join(args, " ") + ")"
}

// combine fills a template. The result is defined where all arguments are.
func combine(template string, result sort, args ...expr) expr {
	e := derived(result, args)
	e.text = fill(template, texts(args)...)
	return e
}

func derived(result sort, args []expr) expr {
	e := expr{sort: result}
	for _, arg := range args {
		e.domain, e.opaque = both(e.domain, arg.domain), e.opaque || arg.opaque
		e.opaqueDomain = e.opaqueDomain || arg.opaqueDomain
	}
	return e
}

func texts(args []expr) []string {
	all := make([]string, len(args))
	for i, arg := range args {
		all[i] = arg.text
	}
	return all
}

func both(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return "(and " + a + " " + b + ")"
}

// within narrows the domain to where a condition holds.
func (e expr) within(condition expr) expr {
	e.domain = both(e.domain, condition.text)
	e.opaque, e.opaqueDomain = e.opaque || condition.opaque, e.opaqueDomain || condition.opaque
	return e
}

// ceil is the predicate that the term has a value.
func (e expr) ceil() expr {
	return expr{text: cmp.Or(e.domain, "true"), sort: sortBool, opaque: e.opaqueDomain}
}

// as converts between K and the sorts that it includes.
func (e expr) as(want sort) expr {
	switch {
	case e.sort == want:
	case want == sortK:
		e.text = "(" + strings.ToLower(string(e.sort)) + " " + e.text + ")"
	default:
		e.text, e.opaque = "(to"+string(want)+" "+e.as(sortK).text+")", true
	}
	e.sort = want
	return e
}

func alike(a, b expr) []expr {
	if a.sort != b.sort {
		a, b = a.as(sortK), b.as(sortK)
	}
	return []expr{a, b}
}

// equals is matching logic's equality, which also holds of two undefined terms.
func equals(a, b expr) expr {
	e := combine("(= #1 #2)", sortBool, alike(a, b)...)
	switch {
	case a.domain != "" && b.domain != "":
		e.text = fill("(ite #1 (and #2 #3) (not #2))", a.domain, b.domain, e.text)
	case e.domain != "":
		e.text = both(e.domain, e.text)
	}
	e.domain, e.opaqueDomain = "", false
	return e
}
