package summary

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

var (
	variableName  = regexp.MustCompile(`^[A-Z][\w']*$`)
	notInVariable = regexp.MustCompile(`[^\w']`)
)

// named renames variables as K wants them in a rule: ?X if the left side does not bind
// it, and _X if and only if it is used once. No variable gets another's name, or a reserved one.
func (r Rule) named(isBound func(name string) bool, reserved map[string]bool) Rule {
	uses, all := countUses(r.terms()), term.FreeVars(r.terms()...)
	renaming, taken := term.Subst{}, map[string]bool{}
	for _, v := range all {
		name, isSet := strings.CutPrefix(strings.TrimLeft(v.Name(), "?"), "@")
		if name = strings.TrimLeft(name, "_"); !variableName.MatchString(name) {
			name = "V" + notInVariable.ReplaceAllString(name, "_")
		}
		if uses[v.Name()] == 1 {
			name = "_" + name
		}
		if !isBound(v.Name()) {
			name = "?" + name
		} else if isSet {
			name = "@" + name
		}
		if name == v.Name() && !reserved[name] {
			continue
		}
		for stem, n := name, 1; taken[name] || all.Has(name) || reserved[name]; n++ {
			name = stem + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		renaming[v.Name()] = term.Var(name, v.Sort())
	}
	return r.mapTerms(renaming.Applier())
}

// newVariable returns a variable whose name is not among the taken ones, and takes it.
func newVariable(stem string, sort term.Sort, taken *term.Vars) *term.Term {
	name := stem
	for n := 1; taken.Has(name); n++ {
		name = stem + strconv.Itoa(n)
	}
	v := term.Var(name, sort)
	*taken = taken.Union(term.Vars{v})
	return v
}

// countUses tells the variables that occur once from those that occur more often.
func countUses(roots []*term.Term) map[string]int {
	uses, visits := map[string]int{}, make(map[*term.Term]int, 512)
	var visit func(terms []*term.Term)
	visit = func(terms []*term.Term) {
		for _, t := range terms {
			if t.IsGround() || visits[t] == 2 {
				continue
			}
			visits[t]++
			if t.Kind() == term.KVariable {
				uses[t.Name()]++
			}
			visit(t.Args())
		}
	}
	visit(roots)
	return uses
}
