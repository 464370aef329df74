package toy

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// move takes a concrete state along one arrow of a graph.
type move struct {
	to kcfg.NodeID
	instance
	steps int
	rules []string
}

// moves returns where the graph takes one state of a node, or how that is wrong.
func (a *auditor) moves(id kcfg.NodeID, at instance) (moves []move, err error) {
	node := a.Graph.Node(id)
	switch successor := a.Graph.Successor(id).(type) {
	case *kcfg.Edge:
		moves, err = a.alongEdge(successor, at)
	case *kcfg.Split:
		moves, err = a.alongSplit(successor, node, at)
	case *kcfg.NDBranch:
		moves, err = a.alongChoice(successor, at)
	case *kcfg.Cover:
		moves, err = a.alongCover(successor, at)
	default:
		if want, got := a.endingOf(at.machine), a.endingAt(id); want != got {
			err = fmt.Errorf("the run is %s, and the leaf is %s", want, got)
		}
	}
	if edge := a.mergedEdgeTo[id]; err == nil && edge != nil && !at.in.allows(term.Or(edge.Conditions()...)) {
		err = errors.New("no case of the merged edge leads to this state")
	}
	if err != nil {
		return nil, fmt.Errorf("node %d at %v: %w", id, at.in, err)
	}
	return moves, nil
}

// enter returns the states of a node that agree with a valuation, which must be the wanted ones.
func (a *auditor) enter(id kcfg.NodeID, given valuation, wanted []machine, more ...*term.Term) (moves []move, err error) {
	want, got, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, m := range wanted {
		want[m.String()] = true
	}
	for _, found := range instancesOf(a.Graph.Node(id).And(more...), given) {
		if undefined := found.in.undefinedIn(a.original.Outside(a.Graph.Node(id).Constraints)); undefined != nil {
			return nil, fmt.Errorf("in node %d, %w: %v", id, ErrUndefined, undefined)
		}
		got[found.String()] = true
		if key := fmt.Sprint(found.in); !seen[key] {
			seen[key], moves = true, append(moves, move{to: id, instance: found})
		}
	}
	if !maps.Equal(want, got) {
		return nil, fmt.Errorf("it leads to %v, and node %d holds %v", slices.Sorted(maps.Keys(want)), id, slices.Sorted(maps.Keys(got)))
	}
	return moves, nil
}

func (a *auditor) alongEdge(edge *kcfg.Edge, at instance) (moves []move, err error) {
	if edge.Conditions() == nil {
		return nil, errors.New("its merged edge has no conditions")
	}
	var taken []int
	for i, c := range edge.Cases {
		if at.in.allows(c.Condition) {
			taken = append(taken, i)
		}
	}
	if taken == nil {
		return nil, errors.New("no case of its edge holds")
	}
	for _, i := range taken {
		c := edge.Cases[i]
		if c.Depth != len(c.Rules) {
			return nil, fmt.Errorf("%d rules do not take %d steps", len(c.Rules), c.Depth)
		}
		reached, err := a.follow(at.machine, c.Rules)
		if err != nil {
			return nil, err
		}
		var own []*term.Term
		if len(taken) > 1 {
			own = disjunctOfCase(a.Graph.Node(edge.Target), i, len(edge.Cases))
		}
		arrivals, err := a.enter(edge.Target, at.in, reached, own...)
		if err != nil {
			return nil, err
		}
		moves = append(moves, taking(arrivals, c.Rules)...)
	}
	return moves, nil
}

func taking(moves []move, rules []string) []move {
	for i := range moves {
		moves[i].steps, moves[i].rules = len(rules), rules
	}
	return moves
}

// disjunctOfCase tells apart the states of overlapping cases: case i is disjunct i
// of the constraint whose disjuncts end in #Top.
func disjunctOfCase(merged *kcfg.Node, i, cases int) []*term.Term {
	for _, c := range merged.Constraints {
		if parts := term.Disjuncts(c, cases); slices.ContainsFunc(parts, endsInTop) {
			return parts[i : i+1]
		}
	}
	return nil
}

func endsInTop(t *term.Term) bool { return t.IsTop() || t.Is("#And", 2) && endsInTop(t.Args()[1]) }

func (a *auditor) alongSplit(split *kcfg.Split, source *kcfg.Node, at instance) (moves []move, err error) {
	var vars []*term.Term
	var values []value
	for _, v := range source.Vars() {
		if known := at.in[v.Name()]; known != nil {
			vars, values = append(vars, v), append(values, known)
		}
	}
	for _, branch := range split.Branches {
		// The branch's variables are new: X := X + 1 gives it an X that is less by one.
		s := search{in: valuation{}}
		images := term.Each(vars, branch.CSubst.Subst.Applier())
		s.unifyAll(images, values, func() bool {
			return s.satisfy(branch.CSubst.Constraints, func() bool {
				var arrivals []move
				arrivals, err = a.enter(branch.Target, s.in, []machine{at.machine})
				moves = append(moves, arrivals...)
				return err != nil
			})
		})
		if err != nil {
			return nil, err
		}
	}
	if moves == nil {
		return nil, errors.New("no branch of its split holds")
	}
	return moves, nil
}

func (a *auditor) alongChoice(choice *kcfg.NDBranch, at instance) (moves []move, err error) {
	steps := a.step(at.machine)
	if !slices.Equal(slices.Sorted(maps.Keys(steps)), choice.Rules) || len(choice.Choices) != len(steps) {
		return nil, fmt.Errorf("its choices are not those of %v", at.machine)
	}
	// The order of the choices says nothing, so a rule may lead to any that is left.
	left := slices.Clone(choice.Choices)
	for _, rule := range choice.Rules {
		var arrivals []move
		i := slices.IndexFunc(left, func(id kcfg.NodeID) bool {
			arrivals, err = a.enter(id, at.in, steps[rule])
			return err == nil
		})
		if i < 0 {
			return nil, err
		}
		left, moves = slices.Delete(left, i, i+1), append(moves, taking(arrivals, []string{rule})...)
	}
	return moves, nil
}

func (a *auditor) alongCover(cover *kcfg.Cover, at instance) ([]move, error) {
	if !at.in.allows(cover.CSubst.Constraints...) {
		return nil, errors.New("a constraint of its cover fails")
	}
	keys, renamed := a.Graph.Node(cover.Target).Vars(), maps.Clone(at.in)
	for name, v := range cover.CSubst.Subst {
		switch own := at.in[name]; {
		case keys.Has(name) || own == nil:
		case v.Kind() == term.KVariable && renamed[v.Name()] == nil:
			renamed[v.Name()] = own
		case !same(own, renamed.evaluate(v)):
			return nil, fmt.Errorf("its cover narrows %s", name)
		}
	}
	s := search{in: valuation{}}
	for _, key := range keys {
		if cover.CSubst.Subst[key.Name()] == nil && at.in[key.Name()] == nil {
			continue // an existential, which K leaves out
		}
		if s.in[key.Name()] = renamed.evaluate(cover.CSubst.Subst.Apply(key)); s.in[key.Name()] == nil && !a.onlyStates {
			return nil, fmt.Errorf("its cover gives %s no value", key.Name())
		}
	}
	given := maps.Clone(s.in)
	s.match(a.Graph.Node(cover.Target).Config, at.machine, func() bool {
		given = maps.Clone(s.in)
		return true
	})
	return a.enter(cover.Target, given, []machine{at.machine})
}
