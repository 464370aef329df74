package explain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// paths holds a shortest way from init to each node, with the states on it.
type paths struct {
	*proof.Proof
	parents map[kcfg.NodeID]kcfg.NodeID
	states  map[kcfg.NodeID]term.CTerm
	known   map[kcfg.NodeID]*path
}

// path is what the way to a node says, beyond the node's own state.
type path struct {
	// conditions are those of the branches taken.
	conditions []*term.Term
	// forgotten holds what was assumed on the way, and the node does not repeat.
	forgotten []*term.Term
	merges    []merged
	// variables are those of the nodes on the way. If an edge brings back a name that had
	// been lost, it is a new variable, and the old one is renamed.
	variables term.Vars
	// abstractions are the variables that merged nodes made up.
	abstractions term.Vars
}

// merged is a merged edge on a path.
type merged struct {
	source     kcfg.NodeID
	conditions []*term.Term
}

func readPaths(p *proof.Outline, ends []kcfg.NodeID) (*paths, error) {
	all := &paths{Proof: p.Proof, parents: map[kcfg.NodeID]kcfg.NodeID{p.Init: 0}, states: map[kcfg.NodeID]term.CTerm{}, known: map[kcfg.NodeID]*path{}}
	for queue := []kcfg.NodeID{p.Init}; len(queue) > 0; queue = queue[1:] {
		if _, isCover := p.Graph.Successor(queue[0]).(*kcfg.Cover); isCover && p.Graph.Targets(queue[0])[0] == p.Target {
			continue
		}
		for _, next := range p.Graph.Targets(queue[0]) {
			if _, seen := all.parents[next]; !seen {
				all.parents[next], queue = queue[0], append(queue, next)
			}
		}
	}
	needed := map[kcfg.NodeID]bool{0: true, p.Init: true}
	for _, id := range append(slices.Clone(ends), p.Target) {
		for ; !needed[id]; id = all.parents[id] {
			needed[id] = true
		}
	}
	ids := slices.Sorted(maps.Keys(needed))[1:]
	states, err := p.States(ids)
	for i, state := range states {
		all.states[ids[i]] = state
	}
	return all, err
}

// to returns the path to a node. That of a node which init does not lead to is empty.
func (p *paths) to(end kcfg.NodeID) *path {
	var way []kcfg.NodeID
	for id := end; id != 0 && p.known[id] == nil; id = p.parents[id] {
		way = append(way, id)
	}
	for _, id := range slices.Backward(way) {
		if parent := p.parents[id]; parent == 0 {
			p.known[id] = &path{variables: p.states[id].Vars()}
		} else {
			p.known[id] = p.step(*p.known[parent], parent, id)
		}
	}
	return p.known[end]
}

// step extends a path by one arrow.
func (p *paths) step(on path, from, to kcfg.NodeID) *path {
	source, target := p.states[from], p.states[to]
	sourceVars, targetVars := source.Vars(), target.Vars()
	stays := term.SetOf(target.Constraints)
	// renew makes room for new variables with the names of earlier ones.
	renew := func(vars term.Vars) term.Subst {
		earlier := term.Subst{}
		for _, v := range vars.Common(on.variables) {
			earlier[v.Name()] = term.Var(fmt.Sprintf("%s@%d", v.Name(), from), on.variables.Get(v.Name()).Sort())
		}
		if len(earlier) > 0 {
			on.rename(earlier.Applier())
		}
		return earlier
	}
	assume := func(preds ...*term.Term) { on.forgotten = slices.Concat(on.forgotten, stays.Outside(preds)) }
	var earlier term.Subst
	renew(targetVars.Minus(sourceVars))

	switch successor := p.Graph.Successor(from).(type) {
	case *kcfg.Split:
		branch := successor.Branches[slices.Index(successor.Targets(), to)].CSubst
		subst := branch.Subst.Trim()
		if !branch.IsCondition() { // X := X + 1 names a new X
			earlier = renew(slices.DeleteFunc(slices.Clone(sourceVars), func(v *term.Term) bool { return subst[v.Name()] == nil }))
		}
		var bindings []*term.Term
		for _, name := range subst.Names() {
			if v := sourceVars.Get(name); v != nil {
				bindings = append(bindings, term.Equals(earlier.Apply(v), subst[name]))
				if !on.abstractions.Has(name) {
					on.conditions = slices.Concat(on.conditions, bindings[len(bindings)-1:])
				}
			}
		}
		on.conditions = term.Conjuncts(slices.Concat(on.conditions, branch.Constraints)...)
		assume(slices.Concat(bindings, branch.Constraints)...)
	case *kcfg.Cover: // into a loop's head, whose variables are all new
		earlier = renew(targetVars)
		for _, v := range targetVars {
			if value := successor.CSubst.Subst[v.Name()]; value != nil || sourceVars.Has(v.Name()) {
				assume(term.Equals(v, earlier.Apply(successor.CSubst.Subst.Apply(v))))
			}
		}
	case *kcfg.Edge:
		if conditions := successor.Conditions(); successor.IsMerged() && conditions != nil {
			on.merges = slices.Concat(on.merges, []merged{{from, conditions}})
			assume(term.Or(conditions...))
			if m := kcfg.ReadMerge(source, successor, target, p.Graph.Successor(to)); m != nil {
				on.abstractions = on.abstractions.Union(term.FreeVars(m.Variables...))
			}
		}
	}
	assume(term.Each(source.Constraints, earlier.Applier())...)
	on.variables = on.variables.Union(targetVars)
	return &on
}

func (on *path) rename(apply func(*term.Term) *term.Term) {
	on.conditions, on.forgotten = term.Each(on.conditions, apply), term.Each(on.forgotten, apply)
	on.variables = term.FreeVars(term.Each(on.variables, apply)...)
	on.merges = slices.Clone(on.merges)
	for i, m := range on.merges {
		on.merges[i].conditions = term.Each(m.conditions, apply)
	}
}

// premises returns what values must satisfy to reach a state.
func (e *explainer) premises(state term.CTerm, on *path) []*term.Term {
	if state.IsBottom() {
		return []*term.Term{term.Bottom}
	}
	// K reached the state, so an unknown function in its configuration is no reason to doubt the values.
	domain := slices.DeleteFunc(e.Reached(term.CTerm{Config: state.Config}), func(pred *term.Term) bool { return pred.Is("#Ceil", 1) })
	return slices.DeleteFunc(term.Conjuncts(slices.Concat(on.forgotten, state.Constraints, domain)...), kcfg.IsNumbering)
}

// casesTaken returns the merged edges of which no later branch picks a case.
func (e *explainer) casesTaken(on *path, values *smt.Evaluator) (merges []Merge) {
	facts := e.Facts(on.conditions...)
	for _, m := range on.merges {
		if len(facts.Unsettled(m.conditions)) < len(m.conditions) {
			continue
		}
		merge := Merge{Source: m.source, Cases: len(m.conditions)}
		if i := slices.IndexFunc(m.conditions, func(c *term.Term) bool { v, _ := values.Value(c); return v == term.True }); i >= 0 {
			merge.Taken, merge.Condition = i+1, e.condition(m.conditions[i])
		}
		merges = append(merges, merge)
	}
	return merges
}
