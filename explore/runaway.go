package explore

import (
	"cmp"
	"fmt"
	"slices"
)

// checkRunaway looks at the schedule of a state that needed new runs of user
// code, as endless states do. It looks only when the depth has grown by a
// quarter, which keeps its cost linear.
func (p *pass) checkRunaway(id uint32) error {
	limit, depth := cmp.Or(p.opts.MaxNovelWrites, 50), p.depth(id)
	if depth < max(limit, p.checkedDepth+p.checkedDepth/4+1) {
		return nil
	}
	p.checkedDepth, p.reuseAll = depth, true
	defer func() { p.reuseAll = false }()
	path, watch := p.path(id), p.newGrowthWatch()
	for i := 1; i < len(path); i++ {
		mv, err := p.solo.between(path[i-1], path[i])
		if err != nil {
			return err
		}
		if message := watch.exceeds(mv, limit); message != "" {
			f := Finding{Problem: Divergence, Message: message, Tasks: []Task{mv.task.Task}}
			if err := p.locate(&f, path[:i+1], i); err != nil {
				return err
			}
			p.runaway = []Finding{f}
			return interruption{fmt.Errorf("the system seems to grow for ever (Options.MaxNovelWrites is %d)", limit)}
		}
	}
	return nil
}

// A growthWatch follows one schedule. A system grows either by a task that keeps
// writing new things, or by objects that each lead to a new one.
type growthWatch struct {
	*model
	written map[Object]bool
	novel   map[*task]int
	// ancestors counts the creations that led to each task. A reconciler's first
	// key adds nothing, since a chain of different reconcilers must end.
	ancestors map[int]int
	started   map[*reconciler]bool
}

func (m *model) newGrowthWatch() *growthWatch {
	w := &growthWatch{m, map[Object]bool{}, map[*task]int{}, map[int]int{}, map[*reconciler]bool{}}
	w.trace(m.initial, 0)
	return w
}

func (w *growthWatch) trace(mv *move, ancestors int) {
	creates := slices.ContainsFunc(mv.step.Changes, func(c Change) bool { return c.Old == nil })
	for id := range mv.enqueues.all() {
		if _, seen := w.ancestors[id]; seen {
			continue
		}
		owner := w.tasks[id].owner
		if w.ancestors[id] = ancestors; creates && w.started[owner] {
			w.ancestors[id]++
		}
		w.started[owner] = true
	}
}

// exceeds takes the next move, and says how it reaches the limit, if it does.
func (w *growthWatch) exceeds(mv *move, limit int) string {
	if mv.task == nil { // time passes
		clear(w.novel)
		return ""
	}
	w.trace(mv, w.ancestors[mv.task.id])
	known := len(w.written)
	for _, c := range mv.step.Changes {
		w.written[Object{c.Key, c.New}] = true
	}
	if len(w.written) == known {
		return ""
	}
	if w.novel[mv.task]++; w.novel[mv.task] >= limit {
		return fmt.Sprintf("%s has written something new %s in one schedule", mv.task.Task, count(limit, "time"))
	}
	if mv.task.kind == reconcileTask && w.ancestors[mv.task.id] >= limit {
		return fmt.Sprintf("%s ends a chain of %s, each of which created the next one's object", mv.task.Task, count(limit, "reconcile"))
	}
	return ""
}
