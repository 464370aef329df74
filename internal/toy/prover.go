package toy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// prover executes a program symbolically. It has no solver, so it also explores
// branches that no state takes.
type prover struct {
	*Program
	*rand.Rand
	proof     *proof.Proof
	graph     *kcfg.Graph
	mostNodes int
	// arrivals has the nodes that edges lead to, so that paths can join.
	arrivals   map[*term.Term]kcfg.NodeID
	invariants map[*term.Term]invariant
	havocs     int
	// start and final are the states of init and of the target.
	start, final state

	// Provers differ in these habits.
	forgets, substitutes, reusesNames, unifies, renames bool
}

const unchosen = -1

// execute returns the program's proof, or nil if it would have too many nodes.
func (p *Program) execute(random *rand.Rand, mostNodes int) *proof.Proof {
	g := kcfg.New()
	x := &prover{
		Program: p, Rand: random, graph: g, mostNodes: mostNodes,
		arrivals: map[*term.Term]kcfg.NodeID{}, invariants: map[*term.Term]invariant{},
		forgets: random.IntN(3) == 0, substitutes: random.IntN(2) == 0, reusesNames: random.IntN(2) == 0, unifies: random.IntN(2) == 0,
		renames: random.IntN(5) == 0,
		// K leaves a target's existentials out of a cover's substitution.
		final: generalState(nil, pick(random, "", "", "?"), "_FINAL"),
	}
	start := generalState(p.main, "", "")
	start.variables[counter], start.variables[rounds] = term.Int(0), term.Int(0)
	start.memory = pick(random, start.memory, memories.Join(nil))
	x.start = start
	x.proof = &proof.Proof{ID: "toy", Graph: g, Init: g.Add(start.cterm()), Target: g.Add(x.final.cterm())}
	if x.explore(x.proof.Init, start, unchosen); g.Len() > mostNodes {
		return nil
	}
	if random.IntN(5) == 0 {
		g.Aliases["landmark"] = pick(random, g.IDs()...)
	}
	return x.proof
}

// explore extends a node. The chosen arm is the one that a split has just taken.
func (x *prover) explore(id kcfg.NodeID, s state, chosen int) {
	if x.graph.Len() > x.mostNodes {
		return
	}
	if len(s.todo) == 0 {
		x.coverByTarget(id, s)
		return
	}
	switch next := x.statements[s.todo[0]]; {
	case chosen != unchosen && next.arms[chosen].isStuck:
		x.graph.Mark(id, kcfg.Attrs{Stuck: true})
	case chosen != unchosen || next.arms == nil && next.kind != fail:
		x.edge(id, s, chosen)
	case next.kind == fail:
		x.graph.Mark(id, kcfg.Attrs{Terminal: true})
	case next.kind == either:
		x.choice(id, s, next)
	case next.kind == loop && !x.unrolls:
		x.coverByInvariant(id, s)
	case next.kind == loop && s.variables[rounds] == term.Int(mostRounds):
		x.proof.Bounded = append(x.proof.Bounded, id)
	case x.onlyArm(s) != unchosen && x.IntN(4) > 0:
		x.explore(id, s, x.onlyArm(s))
	default:
		x.split(id, s)
	}
}

// onlyArm returns the arm that the state plainly takes, if there is one.
func (x *prover) onlyArm(s state) int {
	only := unchosen
	for i, a := range x.statements[s.todo[0]].arms {
		switch guard := s.value(a.guard); {
		case guard == term.True && only == unchosen:
			only = i
		case guard != term.False:
			return unchosen
		}
	}
	return only
}

func (x *prover) enter(s state, arm int) (state, string) {
	next := x.statements[s.todo[0]]
	if next.kind == loop && arm == 0 && x.unrolls {
		s.variables[rounds] = s.value(binary(variable(rounds), "+", constant(1)))
	}
	s.todo = slices.Concat(next.arms[arm].body, s.todo[1:])
	return s, armRule(next.kind, arm)
}

func (x *prover) choice(id kcfg.NodeID, s state, next statement) {
	choice := &kcfg.NDBranch{}
	x.graph.Link(id, choice)
	for i := range next.arms {
		entered, rule := x.enter(s, i)
		child := x.graph.Add(entered.cterm())
		choice.Choices, choice.Rules = append(choice.Choices, child), append(choice.Rules, rule)
		x.explore(child, entered, unchosen)
	}
}

func (x *prover) split(id kcfg.NodeID, s state) {
	split := &kcfg.Split{}
	x.graph.Link(id, split)
	for i, a := range x.statements[s.todo[0]].arms {
		guard := s.value(a.guard)
		csubst, narrowed := x.narrow(s, guard)
		child := x.graph.Add(narrowed.cterm())
		split.Branches = append(split.Branches, kcfg.Branch{Target: child, CSubst: csubst})
		if guard == term.False || s.knows(term.Equals(term.False, guard)) {
			x.graph.Mark(child, kcfg.Attrs{Vacuous: true})
		} else {
			x.explore(child, narrowed, i)
		}
	}
}

func (x *prover) narrow(s state, guard *term.Term) (term.CSubst, state) {
	if sort, ok := strings.CutPrefix(guard.Name(), "is"); ok {
		item := guard.Args()[0]
		subst := term.Subst{item.Name(): term.Var(item.Name()+pick(x.Rand, "", "", "_NARROW"), term.Sort(sort))}
		return term.CSubst{Subst: subst}, s.mapTerms(subst.Applier())
	}
	if vars := term.FreeVars(guard); x.renames && len(vars) > 0 && vars[0].Sort() == term.SortInt && x.IntN(2) == 0 {
		v := vars[0]
		subst := term.Subst{v.Name(): pick(x.Rand, term.Apply("_+Int_", v, term.Int(1)), term.Var(fmt.Sprint(v.Name(), "_", x.graph.Next()), v.Sort()))}
		holds := x.spell(subst.Apply(guard))
		return term.CSubst{Subst: subst, Constraints: term.Conjuncts(holds)}, s.mapTerms(subst.Applier()).and(holds, fromBranch)
	}
	if args := guard.Args(); x.substitutes && guard.Is("_==Int_", 2) && args[0].Kind() == term.KVariable && !term.FreeVars(args[1]).Has(args[0].Name()) {
		subst := term.Subst{args[0].Name(): args[1]}
		if s = s.mapTerms(subst.Applier()); x.IntN(2) == 0 {
			s = s.mapTerms(term.BottomUp(fold))
		}
		return term.CSubst{Subst: subst}, s
	}
	return term.CSubst{Constraints: term.Conjuncts(x.spell(guard))}, s.and(x.spell(guard), fromBranch)
}

// spell returns one of the ways to say that a test holds.
func (x *prover) spell(test *term.Term) *term.Term {
	switch args := test.Args(); {
	case x.IntN(3) > 0:
	case test.Is("notBool_", 1):
		return pick(x.Rand, term.Equals(term.False, args[0]), term.Not(term.Holds(args[0])))
	case test.Is("_==Int_", 2):
		return term.Equals(args[0], args[1])
	case test.Is("_<Int_", 2):
		return term.Holds(term.Apply("_>Int_", args[1], args[0]))
	case test.Is("_orBool_", 2):
		return term.Or(term.Holds(args[0]), term.Holds(args[1]))
	}
	return term.Holds(test)
}

func (x *prover) edge(id kcfg.NodeID, s state, chosen int) {
	var rules []string
	if chosen != unchosen {
		rules = make([]string, 1)
		s, rules[0] = x.enter(s, chosen)
	}
	for length := 1 + x.IntN(4); len(s.todo) > 0; {
		next := x.statements[s.todo[0]]
		// A partial operation cannot wait, lest its state forget its guard.
		isPartial := next.kind == insert || next.kind == assign && next.value.isPartial()
		if next.arms != nil || next.kind == fail || len(rules) >= length && !isPartial {
			break
		}
		s, rules = x.run(next, s, x.graph.Node(id).Vars()), append(rules, string(next.kind))
		if next.kind == assume && x.IntN(2) == 0 {
			length = 0
		}
	}
	s = x.simplify(s, x.graph.Node(id).Constraints)
	arrival := s.cterm()
	key := term.And(append([]*term.Term{arrival.Config}, arrival.Constraints...)...)
	if x.arrivals[key] == 0 {
		x.arrivals[key] = x.graph.Add(arrival)
		if s.knows(term.Holds(term.False)) {
			x.graph.Mark(x.arrivals[key], kcfg.Attrs{Vacuous: true})
		} else {
			x.explore(x.arrivals[key], s, unchosen)
		}
	}
	x.graph.Link(id, kcfg.NewEdge(x.arrivals[key], len(rules), rules...))
}
