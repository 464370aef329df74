package toy

import (
	"maps"
	"slices"
	"strconv"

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
	_, isInt := v.(int)
	_, isMemory := v.(memory)
	if sort == term.SortInt && !isInt || sort == sortMap && !isMemory || sort == term.SortBool {
		return nil
	}
	return v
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
	var memoryArgs []memory
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			ints = append(ints, arg)
		case bool:
			ints = append(ints, bit(arg))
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
	case label == "notBool_":
		return args[0] == false
	case label == "_==K_":
		return same(args[0], args[1])
	case !isOperator:
		return memoryFunction(label, memoryArgs, ints)
	case len(ints) != 2 || op.divides && ints[1] == 0:
		return nil
	case op.isTest:
		return op.apply(ints[0], ints[1]) == 1
	}
	return op.apply(ints[0], ints[1])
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
	case len(ints) != 2:
		return nil
	case label == lookupLabel:
		if stored, ok := result[ints[0]]; ok {
			return stored
		}
		return ints[1]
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
	if m.todo, ok = cell(0).(statements); ok {
		m.memory, ok = cell(1 + len(m.variables)).(memory)
	}
	return m, ok
}

// undefinedIn returns a subterm that has no value though its variables do, or nil.
func (in valuation) undefinedIn(terms []*term.Term) (undefined *term.Term) {
	term.Walk(func(t *term.Term) bool {
		if operationsByLabel[t.Name()].divides && in.evaluate(t.Args()[1]) == 0 {
			undefined = t
		}
		return undefined == nil
	}, terms...)
	return undefined
}
