package search

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A dfs searches depth first. The three heuristics live here, since they need
// to see whole orderings to their end before they try the next.
type dfs struct {
	p *pass
	// budget bounds the expansions, but not those of the first ordering, which shows a system that grows for ever.
	budget      int
	backtracked bool
	// futures holds that of each finished state, and manyEndings for those on the stack.
	futures []future
	tries   map[int]int
	// streak counts how often in a row the ending last was reached.
	last   future
	streak int
}

func newDFS(p *pass, budget int) *dfs { return &dfs{p: p, budget: budget, tries: map[int]int{}} }

type frame struct {
	id     uint32
	next   int
	future future
}

// from searches from each state that has the given id or a later one now.
func (d *dfs) from(first uint32) error {
	for root, end := first, d.p.graph.Len(); root < end; root++ {
		if err := d.visit(root); err != nil {
			return err
		}
	}
	return nil
}

func (d *dfs) visit(root uint32) error {
	p := d.p
	stack, err := d.enter(nil, root)
	for len(stack) > 0 && err == nil && (p.expansions < d.budget || !d.backtracked && p.expansions < 8*d.budget) {
		top := &stack[len(stack)-1]
		targets, _ := p.graph.Targets(top.id)
		if k := p.s.opts.AgreeingOrderings; k > 0 && top.next >= k && top.future.single() {
			p.counts.Agreed += len(targets) - top.next
			top.next = len(targets)
		}
		if top.next < len(targets) {
			top.next++
			stack, err = d.enter(stack, targets[top.next-1]&^state.FaultEdge)
			continue
		}
		done := *top
		d.futures[done.id], d.backtracked = cmp.Or(done.future, manyEndings), true
		if stack = stack[:len(stack)-1]; len(stack) > 0 {
			stack[len(stack)-1].future.join(d.futures[done.id])
		}
	}
	return err
}

// enter expands a state and pushes it, unless its future is known.
func (d *dfs) enter(stack []frame, id uint32) ([]frame, error) {
	p := d.p
	d.futures = append(d.futures, make([]future, int(p.graph.Len())-len(d.futures))...)
	if known := d.futures[id]; known != noEnding {
		if len(stack) > 0 {
			stack[len(stack)-1].future.join(known)
		}
		return stack, d.arrive(known)
	}
	d.futures[id] = manyEndings
	if err := p.expandOne(id, false, d.narrow); err != nil {
		return nil, err
	}
	if err := p.poll(); err != nil {
		return nil, err
	}
	f := frame{id: id}
	if p.graph.Has(id, state.Converged) && p.s.opts.heuristic() {
		end, err := p.s.ending(p.graph.Row(id))
		if err != nil {
			return nil, err
		}
		f.future = end.number
	}
	return append(stack, f), d.arrive(f.future)
}

// arrive trips the circuit breaker.
func (d *dfs) arrive(at future) error {
	p := d.p
	if p.s.opts.BreakAfter == 0 || !at.single() {
		return nil
	}
	if at != d.last {
		d.last, d.streak = at, 0
	}
	d.streak++
	if left := int(p.graph.Len()) - p.expansions; d.streak >= p.s.opts.BreakAfter && left > 0 {
		p.counts.Broken = left
		return memo.Stop{Cause: errors.New("the circuit breaker stopped at a repeated outcome")}
	}
	return nil
}

// narrow keeps the most promising tasks.
func (d *dfs) narrow(x *expander) {
	opts := &d.p.s.opts
	k := opts.MaxOrderings
	if k == 0 || x.chosen.Len() <= k {
		return
	}
	ranks := map[int][]int{}
	for id := range x.chosen.All() {
		t, priority, active := x.m.Tasks[id], 0, 0
		if opts.Priority != nil {
			priority = opts.Priority(t.Name)
		}
		if x.active.Has(id) {
			active = 1
		}
		x.m.Refresh(t, x.at[id])
		conflicts, _ := x.m.Dependents(x.at[id])
		ranks[id] = []int{active, priority, conflicts.Common(x.chosen), -d.tries[id]}
	}
	ids := slices.SortedStableFunc(x.chosen.All(), func(a, b int) int { return slices.Compare(ranks[b], ranks[a]) })
	clear(x.chosen)
	for _, id := range ids[:k] {
		x.chosen.Add(id)
		d.tries[id]++
	}
	d.p.counts.Capped += len(ids) - k
	x.flags &^= state.FullyExpanded
}
