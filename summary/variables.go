package summary

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

var (
	variableName  = regexp.MustCompile(`^_?[A-Z][\w']*$`)
	notInVariable = regexp.MustCompile(`[^\w']`)
)

// ruleVariables renames variables as K wants them in a rule: ?X if the left side
// does not bind it, _X if it is used once. No two variables get the same name.
func ruleVariables(bound term.Vars, body *term.Term, requires, ensures []*term.Term) term.Subst {
	roots := slices.Concat([]*term.Term{body}, requires, ensures)
	uses, all := countUses(roots), term.FreeVars(roots...)
	renaming, taken := term.Subst{}, map[string]bool{}
	for _, v := range all {
		name, isSet := strings.CutPrefix(strings.TrimLeft(v.Name(), "?"), "@")
		if !variableName.MatchString(name) {
			name = "V" + notInVariable.ReplaceAllString(name, "_")
		}
		if uses[v.Name()] == 1 && name[0] != '_' {
			name = "_" + name
		}
		if !bound.Has(v.Name()) {
			name = "?" + name
		} else if isSet {
			name = "@" + name
		}
		if name == v.Name() {
			continue
		}
		for stem, n := name, 1; taken[name] || all.Has(name); n++ {
			name = stem + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		renaming[v.Name()] = term.Var(name, v.Sort())
	}
	return renaming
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
