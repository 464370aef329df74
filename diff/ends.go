package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// mostEnds is far above any real proof. Splits that join again can have
// exponentially many paths.
const mostEnds = 200_000

// end is where one path from init stops.
type end struct {
	node   kcfg.NodeID
	status string
	depth  int
	path   *conditions
	state  term.CTerm
}

// conditions is the branch conditions of a path, the last first. Nil has none.
type conditions struct {
	last   *term.Term
	before *conditions
}

func (c *conditions) and(more []*term.Term) *conditions {
	for _, t := range more {
		c = &conditions{t, c}
	}
	return c
}

func (c *conditions) list() []*term.Term {
	var all []*term.Term
	for ; c != nil; c = c.before {
		all = append(all, c.last)
	}
	slices.Reverse(all)
	return term.Conjuncts(all...)
}

// walker finds the ends of a proof. It reads no node's state.
type walker struct {
	*proof.Proof
	ctx       context.Context
	standings map[kcfg.NodeID]proof.Standing
	// entered has the nodes that some path has reached.
	entered map[kcfg.NodeID]bool
	// visits keeps the choices of an ndbranch that meet again, or go round, from being paths of their own.
	visits map[visit]*end
	ends   []*end
	err    error
}

type visit struct {
	node kcfg.NodeID
	path *conditions
}

func endsOf(ctx context.Context, p *proof.Proof) ([]*end, error) {
	w := &walker{Proof: p, ctx: ctx, standings: p.Standings(), entered: map[kcfg.NodeID]bool{}, visits: map[visit]*end{}}
	w.walk(p.Init, nil, 0, map[kcfg.NodeID]bool{})
	return w.ends, w.err
}

func (w *walker) walk(id kcfg.NodeID, path *conditions, depth int, above map[kcfg.NodeID]bool) {
	here, revisited := w.visits[visit{id, path}]
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err != nil || above[id] || revisited && here.depth <= depth {
		return
	}
	if !revisited {
		here = &end{node: id, path: path}
		w.visits[visit{id, path}] = here
	}
	here.depth, w.entered[id], above[id] = depth, true, true
	defer delete(above, id)
	switch s := w.Graph.Successor(id).(type) {
	case nil:
		w.stop(here, leafStatus(w.standings[id], w.Target))
	case *kcfg.Cover:
		switch {
		case s.Target == w.Target:
			w.stop(here, reached)
		case w.entered[s.Target]:
			w.stop(here, "covered")
		default: // a more general state, from which the proof goes on
			w.walk(s.Target, path, depth, above)
		}
	case *kcfg.Edge:
		for _, c := range s.Cases {
			taken := path
			if c.Condition != nil {
				taken = path.and(term.Conjuncts(c.Condition))
			}
			w.walk(s.Target, taken, depth+c.Depth, above)
		}
	case *kcfg.Split:
		for _, branch := range s.Branches {
			w.walk(branch.Target, path.and(branch.CSubst.Condition(nil)), depth, above)
		}
	case *kcfg.NDBranch:
		for _, choice := range s.Choices {
			w.walk(choice, path, depth+1, above)
		}
	}
}

func (w *walker) stop(here *end, status string) {
	if here.status == "" {
		here.status, w.ends = status, append(w.ends, here)
	}
	if len(w.ends) > mostEnds {
		w.err = fmt.Errorf("%q has more paths than the limit of %d", w.ID, mostEnds)
	}
}

const reached = "passed"

func leafStatus(standing proof.Standing, target kcfg.NodeID) string {
	switch {
	case standing == proof.LeafTarget:
		return reached
	case standing == proof.LeafFailing && target == 0:
		return "terminal"
	}
	return string(standing)
}
