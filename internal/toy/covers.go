package toy

import (
	"maps"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// invariant is the node that stands for all states at the head of a loop.
type invariant struct {
	id kcfg.NodeID
	state
}

func matching(general, instance state) term.Subst {
	subst := term.Subst{}
	for i, v := range general.values() {
		if v.Kind() == term.KVariable {
			subst[v.Name()] = instance.values()[i]
		}
	}
	return subst
}

// coverByTarget writes a match or, like K's backend, a unifier that renames the
// source's variables.
func (x *prover) coverByTarget(id kcfg.NodeID, s state) {
	source, renaming := s.cterm(), term.Subst{}
	if x.unifies {
		for _, v := range term.FreeVars(source.Config) {
			renaming[v.Name()] = term.Var(v.Name()+"_RENAMED", v.Sort())
		}
	}
	csubst := term.CSubst{Subst: matching(x.final, s.mapTerms(renaming.Applier()))}
	maps.DeleteFunc(csubst.Subst, func(name string, _ *term.Term) bool { return name[0] == '?' })
	for name, value := range renaming {
		csubst.Subst[name] = value
	}
	if len(source.Constraints) > 0 && x.IntN(3) == 0 {
		csubst.Constraints = []*term.Term{pick(x.Rand, source.Constraints...)}
	}
	x.graph.Mark(id, kcfg.Attrs{Terminal: true})
	x.graph.Link(id, &kcfg.Cover{Target: x.proof.Target, CSubst: csubst})
}

func (x *prover) coverByInvariant(id kcfg.NodeID, s state) {
	place := s.cterm().Cells("<k>")[0]
	head, ok := x.invariants[place]
	if !ok {
		// With the names of init, the cover's values mention its own keys.
		head.state = generalState(s.todo, "", pick(x.Rand, "", "_LOOP"))
		head.variables[rounds] = term.Int(0)
		head.state = head.and(term.Holds(term.Apply("_<Int_", head.variables[counter], term.Int(counterLimit))), fromAssumption)
		head.id = x.graph.Add(head.cterm())
		x.invariants[place] = head
		x.split(head.id, head.state)
	}
	x.graph.Link(id, &kcfg.Cover{Target: head.id, CSubst: term.CSubst{Subst: matching(head.state, s)}})
}
