package search

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// checkRunaway looks at the schedule of a state that needed new runs of user
// code, as endless states do. It looks only when the depth has grown by a
// quarter, which keeps its cost linear.
func (p *pass) checkRunaway(id uint32) error {
	if p.unchecked--; p.unchecked > 0 {
		return nil
	}
	limit, depth := p.s.opts.MaxNovelWrites, p.graph.Depth(id)
	p.unchecked = depth / 32 // measuring the depth takes time too
	if depth < max(limit, p.s.checkedDepth+p.s.checkedDepth/4+1) {
		return nil
	}
	p.s.checkedDepth = depth
	defer p.m.Memo.Trust()()
	path, err := p.s.path(p.graph.Path(id))
	if err != nil {
		return err
	}
	g := &growth{p.m, map[store.Item]bool{}, map[*model.Task]int{}, map[int]int{}, map[string]bool{}}
	g.trace(p.s.start, 0)
	for i, mv := range path.Moves {
		if message := g.exceeds(mv, limit); message != "" {
			// A cache would catch up, and an error would back off, which may well end it.
			if !p.m.UnderWay(path.States[i]) && (!mv.Result.Failed || mv.Woken) {
				p.runaway = []Finding{{Problem: Divergence, Message: message, Tasks: []model.Name{mv.Task.Name},
					Path: Path{path.States[:i+2], path.Moves[:i+1]}, At: i + 1}}
			}
			return memo.Stop{Cause: fmt.Errorf("the system seems to grow for ever (Options.MaxNovelWrites is %d)", limit)}
		}
	}
	return nil
}

// A growth follows one schedule. A system grows either by a task that keeps
// writing new things, or by objects that each lead to a new one.
type growth struct {
	m       *model.Model
	written map[store.Item]bool
	novel   map[*model.Task]int
	// ancestors counts the creations that led to each task. A reconciler's first
	// key adds nothing, since a chain of different reconcilers must end.
	ancestors map[int]int
	started   map[string]bool
}

func (g *growth) trace(mv *model.Move, ancestors int) {
	creates := slices.ContainsFunc(mv.Writes, func(w store.Write) bool { return w.Old == 0 })
	for id := range mv.Enqueues.All() {
		if _, seen := g.ancestors[id]; seen {
			continue
		}
		owner := g.m.Tasks[id].Reconciler()
		if g.ancestors[id] = ancestors; creates && g.started[owner] {
			g.ancestors[id]++
		}
		g.started[owner] = true
	}
}

// exceeds takes the next move, and says how it reaches the limit, if it does.
func (g *growth) exceeds(mv *model.Move, limit int) string {
	if mv.Task == nil { // time passes
		clear(g.novel)
		return ""
	}
	g.trace(mv, g.ancestors[mv.Task.ID])
	known := len(g.written)
	for _, w := range mv.Writes {
		g.written[store.Item{Slot: w.Slot, Value: w.New}] = true
	}
	if len(g.written) == known {
		return ""
	}
	if g.novel[mv.Task]++; g.novel[mv.Task] >= limit {
		return fmt.Sprintf("%s has written something new %s in one schedule", mv.Task.Name, english.Count(limit, "time"))
	}
	if mv.Task.Kind == model.ReconcileTask && g.ancestors[mv.Task.ID] >= limit {
		return fmt.Sprintf("%s ends a chain of %s, each of which created the next one's object", mv.Task.Name, english.Count(limit, "reconcile"))
	}
	return ""
}
