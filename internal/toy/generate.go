package toy

import (
	_ "embed"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
)

// Program is a random program, with the proof that a prover would make of it.
type Program struct {
	Proof *proof.Proof
	// Definition declares the subsorts, and a partial function with a lemma. It may be nil.
	Definition *kdef.Definition
	// IsDeterministic is set if no statement gives a new value.
	IsDeterministic bool

	statements []statement
	main       []int
	// unrolls is set if loops are bounded, and not covered by invariants.
	unrolls bool
}

// DefinitionJSON is the compiled.json of a program that has a Definition.
//
//go:embed definition.json
var DefinitionJSON []byte

var definition = sync.OnceValue(func() *kdef.Definition {
	d, err := kdef.Parse(DefinitionJSON)
	if err != nil {
		panic(err)
	}
	return d
})

// Generate returns the program for a seed. Its proof has at most that many nodes.
func Generate(seed uint64, mostNodes int) *Program {
	random := rand.New(rand.NewPCG(seed, 0))
	for {
		g := generator{random, &Program{unrolls: random.IntN(2) == 0, Definition: pick(random, nil, definition())}}
		g.main = g.block(2+g.IntN(5), 2, true)
		if g.Proof = g.execute(random, mostNodes); g.Proof != nil && g.Proof.Graph.Size().Splits > 0 {
			g.IsDeterministic = !slices.ContainsFunc(g.statements, func(s statement) bool {
				return s.kind == havoc || s.kind == anyInt || s.kind == anyBool
			})
			return g.Program
		}
	}
}

type generator struct {
	*rand.Rand
	*Program
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (g generator) add(s statement) int {
	g.statements = append(g.statements, s)
	return len(g.statements) - 1
}

func (g generator) block(length, nesting int, mayLoop bool) (body []int) {
	for range length {
		if nesting > 0 && g.IntN(5) < 1+nesting {
			body = append(body, g.compound(nesting-1, mayLoop)...)
		} else {
			body = append(body, g.simple()...)
		}
	}
	return body
}

func (g generator) simple() []int {
	s := statement{kind: assign, target: g.IntN(userVariables), value: g.sum()}
	switch g.IntN(24) {
	case 0, 1:
		s.kind, s.key = store, g.key()
	case 2:
		s.kind, s.key = load, g.key()
	case 3:
		s.kind = havoc
	case 4:
		s.kind, s.value = assume, g.test()
	case 5, 6:
		s.value = g.constant()
	case 7, 8:
		divisor := pick(g.Rand, g.variable(), g.variable(), g.sum())
		s.value = binary(g.sum(), pick(g.Rand, "/", "%", "div", "mod"), divisor)
		if g.IntN(3) > 0 {
			return g.guarded(binary(divisor, "!=", constant(0)), binary(divisor, "==", constant(0)), s)
		}
		return g.unguarded(s)
	case 9:
		s.value = unary(half, g.variable())
		isEven := binary(binary(s.value.left, "mod", constant(2)), "==", constant(0))
		return g.guarded(isEven, not(isEven), s)
	case 10:
		s.value = unary(fetch, g.operand())
		return g.guarded(unary(has, s.value.left), not(unary(has, s.value.left)), s)
	case 11:
		s.kind, s.key = store, g.variable()
		overwrite := g.add(s)
		s.kind = insert
		return []int{g.add(statement{kind: branch, arms: []arm{
			{guard: not(unary(has, s.key)), body: []int{g.add(s)}},
			{guard: unary(has, s.key), body: []int{overwrite}},
		}})}
	case 12:
		s.kind, s.value = box, pick(g.Rand, s.value, g.test())
	case 13:
		s.kind = pick(g.Rand, anyInt, anyBool)
	case 14, 15: // the variable dies, so that a node may forget the assumption, or a new value take its name
		s.value = g.constant()
		assumption := statement{kind: assume, value: binary(variable(s.target), "<", constant(1))}
		return pick(g.Rand, []int{g.add(assumption), g.add(s)}, []int{g.add(s), g.add(statement{kind: havoc, target: s.target})})
	}
	return []int{g.add(s)}
}

// guarded returns a partial operation, in the arm where it is defined.
func (g generator) guarded(defined, undefined *expr, s statement) []int {
	return []int{g.add(statement{kind: branch, arms: []arm{
		{guard: defined, body: []int{g.add(s)}},
		{guard: undefined, isStuck: g.IntN(3) == 0},
	}})}
}

// unguarded returns a division, and then arms that cover only the states in which it was defined.
func (g generator) unguarded(s statement) []int {
	divisor := variable((s.target + 1) % userVariables)
	s.kind, s.value.right = divide, divisor
	if g.IntN(2) == 0 {
		return []int{g.add(s), g.add(statement{kind: assign, target: s.target, value: g.constant()})}
	}
	return []int{g.add(s), g.add(statement{kind: branch, arms: []arm{
		{guard: binary(divisor, "<", constant(0))},
		{guard: binary(divisor, ">", constant(0)), body: g.simple()},
	}})}
}

func (g generator) compound(nesting int, mayLoop bool) []int {
	body := func() []int { return g.block(g.IntN(3), nesting, mayLoop) }
	left, right := pick(g.Rand, g.variable(), g.sum()), g.constant()
	comparing := func(ops ...string) int {
		s := statement{kind: branch}
		for _, op := range ops {
			s.arms = append(s.arms, arm{guard: binary(left, op, right), body: body()})
		}
		return g.add(s)
	}
	test := g.test()
	arms := []arm{{guard: test}, {guard: not(test)}}
	switch choice := g.IntN(17); {
	case choice == 0:
		return []int{comparing("<=", ">=")}
	case choice == 1:
		return []int{comparing("<", "==", ">")}
	case choice == 2: // these arms cover only what is assumed
		return []int{g.add(statement{kind: assume, value: binary(left, ">=", right)}), comparing("==", ">")}
	case choice == 3:
		return []int{g.add(statement{kind: either, arms: []arm{{body: body()}, {body: body()}}})}
	case choice == 4:
		arms[0].body = []int{g.add(statement{kind: fail})}
	case choice <= 6 && mayLoop:
		return g.loop(nesting)
	case choice == 7 || choice == 8:
		take := g.add(statement{kind: assign, target: g.IntN(userVariables), value: unary(unbox, nil)})
		arms = []arm{{guard: unary(isInt, nil), body: append([]int{take}, body()...)}, {guard: unary(isBool, nil), body: body()}}
	case choice == 9: // one new name may get two sorts
		arms[0].body, arms[1].body = []int{g.add(statement{kind: anyInt})}, []int{g.add(statement{kind: anyBool})}
	default:
		arms[0].body, arms[1].body = body(), body()
	}
	return []int{g.add(statement{kind: branch, arms: arms})}
}

func (g generator) loop(nesting int) []int {
	start := g.add(statement{kind: assign, target: counter, value: binary(g.sum(), "%", constant(counterLimit))})
	countDown := g.add(statement{kind: assign, target: counter, value: binary(variable(counter), "-", constant(1))})
	body := append(g.block(1+g.IntN(2), nesting, false), countDown)
	return []int{start, g.add(statement{kind: loop, arms: []arm{
		{guard: binary(variable(counter), ">", constant(0)), body: append(body, len(g.statements))},
		{guard: binary(variable(counter), "<=", constant(0))},
	}})}
}

func (g generator) constant() *expr { return constant(g.IntN(3) - 1) }
func (g generator) variable() *expr { return variable(g.IntN(userVariables)) }
func (g generator) operand() *expr  { return pick(g.Rand, g.variable(), g.constant()) }

func (g generator) key() *expr {
	return pick(g.Rand, g.constant(), g.constant(), g.constant(), g.variable())
}

func (g generator) sum() *expr {
	return pick(g.Rand, g.variable(), binary(g.variable(), pick(g.Rand, "+", "-"), g.operand()), binary(g.variable(), "*", constant(2)))
}

func (g generator) test() *expr {
	comparison := binary(pick(g.Rand, g.variable(), g.sum()), pick(g.Rand, "<", "<=", "==", "==", "!="), g.operand())
	if g.IntN(6) == 0 {
		return binary(comparison, pick(g.Rand, "and", "or"), g.test())
	}
	return comparison
}
