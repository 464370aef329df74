package explain

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// argumentName is how Kontrol names a test's arguments: KV0_amount, or VV0_amount_114b9705 in older versions.
var argumentName = regexp.MustCompile(`^[KV]V(\d+)_(.+?)(?:_114b9705)?$`)

// shown returns the variables whose values a reader wants: the test's arguments in their
// order, and then the others that the branches or the output depend on.
func (e *explainer) shown(state term.CTerm, on *path) []*term.Term {
	var arguments []*term.Term
	for _, v := range on.variables {
		if argumentName.MatchString(v.Name()) {
			arguments = append(arguments, v)
		}
	}
	position := func(v *term.Term) int { n, _ := strconv.Atoi(argumentName.FindStringSubmatch(v.Name())[1]); return n }
	slices.SortStableFunc(arguments, func(a, b *term.Term) int { return cmp.Compare(position(a), position(b)) })

	relevant := slices.Clone(on.conditions)
	for _, m := range on.merges {
		relevant = append(relevant, m.conditions...)
	}
	if output := content(state, "<output>"); output != nil && output.Kind() != term.KVariable {
		relevant = append(relevant, output)
	}
	if len(state.Cells("<kevm>")) == 0 {
		// In another language the inputs are in <k>, or else constrained.
		relevant = slices.Concat(relevant, e.states[e.Init].Constraints, state.Constraints, e.states[e.Init].Cells("<k>"))
	}
	others := term.FreeVars(relevant...).Minus(on.abstractions).Minus(term.FreeVars(arguments...))
	return append(arguments, others...)
}

// solve prefers values that also miss the target, since those are the counterexample.
func (e *explainer) solve(leaf *Leaf, premises []*term.Term, misses []miss, shown []*term.Term) smt.Solution {
	premises = slices.Clone(premises)
	for _, v := range shown {
		if v.Sort() == term.SortInt || v.Sort() == term.SortBool || v.Sort() == "Bytes" {
			premises = append(premises, term.Ceil(v)) // gives a value to one that is not constrained
		}
	}
	reaching := e.Solve(premises)
	if reaching.Feasibility == smt.Infeasible || len(misses) == 0 {
		return reaching
	}
	goals := make([]*term.Term, len(misses))
	for i, m := range misses {
		goals[i] = m.goal
	}
	missing := e.Solve(append(premises, term.Not(term.And(goals...))))
	if leaf.Counterexample = missing.Feasibility == smt.Checked; leaf.Counterexample {
		return missing
	}
	return reaching
}

func (e *explainer) describeValues(leaf *Leaf, solution smt.Solution, shown []*term.Term) {
	leaf.Model, leaf.Reason = solution.Feasibility, solution.Reason
	for _, t := range solution.Unknown {
		if name := t.Name(); !slices.Contains(leaf.LeansOn, name) {
			leaf.LeansOn = append(leaf.LeansOn, name)
		}
	}
	if solution.Feasibility == smt.Infeasible {
		for _, c := range e.smallest(solution.Conflict) {
			leaf.Conflict = append(leaf.Conflict, e.condition(c))
		}
	}
	if solution.Feasibility != smt.Checked && solution.Feasibility != smt.Unchecked {
		return
	}
	leaf.Values = map[string]string{}
	for name, value := range solution.Values {
		leaf.Values[name] = e.value(value)
	}
	for _, v := range shown {
		if value, ok := leaf.Values[v.Name()]; ok {
			name := v.Name()
			if parts := argumentName.FindStringSubmatch(name); parts != nil {
				name = parts[2]
			}
			leaf.Arguments = append(leaf.Arguments, Argument{name, v.Name(), value})
		}
	}
}

// smallest drops from a conflict each constraint that it does not need, if they are few enough to try.
func (e *explainer) smallest(conflict []*term.Term) []*term.Term {
	const mostTried = 64
	for i := 0; i < len(conflict) && len(conflict) <= mostTried; {
		if rest := slices.Delete(slices.Clone(conflict), i, i+1); e.Solve(rest).Feasibility == smt.Infeasible {
			conflict = rest
		} else {
			i++
		}
	}
	return conflict
}

// value writes a value whole, and bytes as Solidity's tools take them.
func (e *explainer) value(t *term.Term) string {
	if data, ok := smt.BytesOf(t); ok {
		return fmt.Sprintf("0x%x", data)
	}
	return (&term.Printer{Syntax: e.Definition(), MaxLen: 1 << 20}).Line(t)
}

// shortened writes a number just below a power of two as such, since 78 digits tell a reader less.
func shortened(value string) string {
	n, ok := new(big.Int).SetString(value, 10)
	if !ok || n.BitLen() <= 64 || n.Sign() < 0 {
		return value
	}
	for _, bits := range []int{n.BitLen() - 1, n.BitLen()} {
		switch rest := new(big.Int).Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(bits))); {
		case rest.Sign() == 0:
			return fmt.Sprintf("2**%d", bits)
		case rest.BitLen() <= 16:
			return fmt.Sprintf("2**%d%+d", bits, rest)
		}
	}
	return value
}
