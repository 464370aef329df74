package explore

import (
	"cmp"
	"errors"
	"slices"
)

// A dive searches depth first. The three heuristics live here, since they need
// to see whole orderings to their end before they try the next.
type dive struct {
	*pass
	budget int
	// fates holds the fate of each finished state, and mixedFate for those on the stack.
	fates []fate
	tries map[int]int
	// streak counts how often in a row the fate last was reached.
	last   fate
	streak int
}

func newDive(p *pass, budget int) *dive { return &dive{pass: p, budget: budget, tries: map[int]int{}} }

type diveFrame struct {
	id   uint32
	next int
	fate fate
}

// from dives from each state that has the given id or a later one now.
func (d *dive) from(first uint32) error {
	for root, end := first, d.count; root < end; root++ {
		if err := d.visit(root); err != nil {
			return err
		}
	}
	return nil
}

func (d *dive) visit(root uint32) error {
	stack, err := d.enter(nil, root)
	for len(stack) > 0 && err == nil && d.expansions < d.budget {
		top := &stack[len(stack)-1]
		targets, _ := d.targets(top.id)
		if k := d.opts.AgreeingOrderings; k > 0 && top.next >= k && top.fate.single() {
			d.saved[AgreeingOrderings] += len(targets) - top.next
			top.next = len(targets)
		}
		if top.next < len(targets) {
			top.next++
			stack, err = d.enter(stack, targets[top.next-1]&^faultEdge)
			continue
		}
		done := *top
		d.fates[done.id] = cmp.Or(done.fate, mixedFate)
		if stack = stack[:len(stack)-1]; len(stack) > 0 {
			stack[len(stack)-1].fate.join(d.fates[done.id])
		}
	}
	return err
}

// enter expands a state and pushes it, unless its fate is known.
func (d *dive) enter(stack []diveFrame, id uint32) ([]diveFrame, error) {
	d.fates = append(d.fates, make([]fate, int(d.count)-len(d.fates))...)
	if known := d.fates[id]; known != noFate {
		if len(stack) > 0 {
			stack[len(stack)-1].fate.join(known)
		}
		return stack, d.arrive(known)
	}
	d.fates[id] = mixedFate
	if err := d.expandOne(id, false, d.narrow); err != nil {
		return nil, err
	}
	if err := d.poll(); err != nil {
		return nil, err
	}
	frame := diveFrame{id: id}
	if d.has(id, converged) && d.opts.heuristic() {
		end, err := d.ending(d.state(id))
		if err != nil {
			return nil, err
		}
		frame.fate = end.fate
	}
	return append(stack, frame), d.arrive(frame.fate)
}

// arrive trips the circuit breaker.
func (d *dive) arrive(at fate) error {
	if d.opts.BreakAfter == 0 || !at.single() {
		return nil
	}
	if at != d.last {
		d.last, d.streak = at, 0
	}
	d.streak++
	if left := int(d.count) - d.expansions; d.streak >= d.opts.BreakAfter && left > 0 {
		d.saved[CircuitBreaker] = left
		return interruption{errors.New("the circuit breaker stopped at a repeated outcome")}
	}
	return nil
}

// narrow keeps the most promising tasks.
func (d *dive) narrow(x *expander) {
	k := d.opts.MaxOrderings
	if k == 0 || x.chosen.len() <= k {
		return
	}
	ranks := map[int][]int{}
	for id := range x.chosen.all() {
		t, priority, active := x.tasks[id], 0, 0
		if d.opts.Priority != nil {
			priority = d.opts.Priority(t.Task)
		}
		if x.active.has(id) {
			active = 1
		}
		x.refresh(t, x.at[id])
		ranks[id] = []int{active, priority, x.at[id].dependents.common(x.chosen), -d.tries[id]}
	}
	ids := slices.SortedStableFunc(x.chosen.all(), func(a, b int) int { return slices.Compare(ranks[b], ranks[a]) })
	clear(x.chosen)
	for _, id := range ids[:k] {
		x.chosen.add(id)
		d.tries[id]++
	}
	d.saved[OrderingCap] += len(ids) - k
	x.flags &^= fullyExpanded
}
