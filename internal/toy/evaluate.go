package toy

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// value is an int, a bool, a memory, a list of statements, or nil for undefined.
type value any

type (
	memory     = map[int]int
	statements = []int
)

// valuation gives values to variables, by name.
type valuation map[string]value

var operationsByLabel = func() map[string]operation {
	byLabel := map[string]operation{}
	for _, op := range operations {
		byLabel[op.label] = op
	}
	return byLabel
}()

func literal(v value) *term.Term {
	if n, isInt := v.(int); isInt {
		return term.Int(n)
	}
	return term.Token(strconv.FormatBool(v.(bool)), term.SortBool)
}

func same(a, b value) bool {
	switch a := a.(type) {
	case memory:
		other, ok := b.(memory)
		return ok && maps.Equal(a, other)
	case statements:
		other, ok := b.(statements)
		return ok && slices.Equal(a, other)
	}
	return a == b
}

// evaluate gives a term its value in K, and a predicate its truth. A term is
// undefined if a part of it is, or is of the wrong sort.
func (in valuation) evaluate(t *term.Term) value {
	switch t.Kind() {
	case term.KVariable:
		return ofSort(in[t.Name()], t.Sort())
	case term.KToken:
		return tokenValue(t)
	}
	args := make([]value, 0, 3)
	for _, arg := range t.Args() {
		args = append(args, in.evaluate(arg))
	}
	switch t.Name() {
	case "#Top", "#Bottom":
		return t.IsTop()
	case "#Not":
		return args[0] != true
	case "#And":
		return args[0] == true && args[1] == true
	case "#Or":
		return args[0] == true || args[1] == true
	case "#Implies":
		return args[0] != true || args[1] == true
	case "#Equals":
		return same(args[0], args[1])
	case "#Ceil":
		return args[0] != nil
	}
	if slices.ContainsFunc(args, func(v value) bool { return v == nil }) {
		return nil
	}
	if t.Kind() == term.KSequence {
		return concatenation(args)
	}
	return function(t.Name(), args)
}

func ofSort(v value, sort term.Sort) value {
	var own term.Sort
	switch v.(type) {
	case int:
		own = term.SortInt
	case bool:
		own = term.SortBool
	case memory:
		own = sortMap
	default:
		own = sortStatement
	}
	isValue := own == term.SortInt || own == term.SortBool
	if sort == own || sort == sortValue && isValue || sort == term.SortKItem || sort == term.SortK || sort == "" {
		return v
	}
	return nil
}

func tokenValue(t *term.Term) value {
	if t.Sort() == term.SortBool {
		return t == term.True
	}
	n, _ := strconv.Atoi(t.Name())
	if t.Sort() == sortStatement {
		return statements{n}
	}
	return n
}

func concatenation(items []value) value {
	if len(items) == 1 {
		return items[0]
	}
	all := statements{}
	for _, item := range items {
		part, ok := item.(statements)
		if !ok {
			return nil
		}
		all = append(all, part...)
	}
	return all
}

func function(label string, args []value) value {
	var ints []int
	var bools []bool
	var memoryArgs []memory
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			ints = append(ints, arg)
		case bool:
			bools = append(bools, arg)
		case memory:
			memoryArgs = append(memoryArgs, arg)
		}
	}
	op, isOperator := operationsByLabel[label]
	switch {
	case label == "ite" && args[0] == true:
		return args[1]
	case label == "ite":
		return args[2]
	case label == "_==K_", label == "_=/=K_":
		return same(args[0], args[1]) == (label == "_==K_")
	case strings.HasPrefix(label, "is"):
		return ofSort(args[0], term.Sort(strings.TrimPrefix(label, "is"))) != nil
	case strings.HasPrefix(label, "project:"):
		return ofSort(args[0], term.Sort(strings.TrimPrefix(label, "project:")))
	case strings.HasSuffix(label, "Bool_") && len(bools) == len(args):
		return connective(label, bools)
	case label == half && len(ints) == 1 && ints[0]%2 == 0:
		return ints[0] / 2
	case !isOperator:
		return memoryFunction(label, memoryArgs, ints)
	case len(ints) != 2 || op.divides && ints[1] == 0:
		return nil
	case op.isTest:
		return op.apply(ints[0], ints[1]) == 1
	}
	return op.apply(ints[0], ints[1])
}

func connective(label string, operands []bool) value {
	first, last := operands[0], operands[len(operands)-1]
	switch label {
	case "notBool_":
		return !first
	case "_andBool_":
		return first && last
	case "_orBool_":
		return first || last
	case "_impliesBool_":
		return !first || last
	}
	return nil
}

func memoryFunction(label string, memoryArgs []memory, ints []int) value {
	result := memory{}
	for _, m := range memoryArgs {
		size := len(result) + len(m)
		if maps.Copy(result, m); len(result) < size {
			return nil
		}
	}
	switch {
	case label == memories.Unit, label == memories.Concat && len(memoryArgs) == 2:
		return result
	case (label == hasLabel || label == fetchLabel) && len(ints) == 1:
		if stored, ok := result[ints[0]]; label == hasLabel {
			return ok
		} else if ok {
			return stored
		}
	case label == lookupLabel && len(ints) == 1:
		return result[ints[0]]
	case len(ints) != 2:
		return nil
	case label == memories.Element || label == updateLabel:
		result[ints[0]] = ints[1]
		return result
	}
	return nil
}

// machineOf returns the value of a configuration, if it has one.
func (in valuation) machineOf(config *term.Term) (m machine, ok bool) {
	cell := func(i int) value { return in.evaluate(config.Args()[i].Args()[0]) }
	for i := range m.variables {
		if m.variables[i], ok = cell(1 + i).(int); !ok {
			return m, false
		}
	}
	m.item = ofSort(cell(2+len(m.variables)), sortValue)
	if m.todo, ok = cell(0).(statements); ok {
		m.memory, ok = cell(1 + len(m.variables)).(memory)
	}
	return m, ok && m.item != nil
}

// cells returns the machine's values, in the order of a configuration's cells.
func (m machine) cells() []value {
	values := []value{m.todo}
	for _, n := range m.variables {
		values = append(values, n)
	}
	return append(values, m.memory, m.item)
}

// undefinedIn returns a subterm that has no value though its arguments do, or nil.
func (in valuation) undefinedIn(terms []*term.Term) (undefined *term.Term) {
	isUndefined := func(t *term.Term) bool { return in.evaluate(t) == nil }
	term.Walk(func(t *term.Term) bool {
		if t.Kind() == term.KApply && isUndefined(t) && !slices.ContainsFunc(t.Args(), isUndefined) {
			undefined = t
		}
		return undefined == nil
	}, terms...)
	return undefined
}
