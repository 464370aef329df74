package explore

import (
	"cmp"
	"fmt"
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
	path := p.path(id)
	steps, err := p.schedule(path)
	if err != nil {
		return err
	}
	written, novel := map[Object]bool{}, map[Task]int{}
	for i, step := range steps {
		if step.Task == (Task{}) {
			clear(novel)
		}
		known := len(written)
		for _, c := range step.Changes {
			written[Object{c.Key, c.New}] = true
		}
		if len(written) == known {
			continue
		}
		if novel[step.Task]++; novel[step.Task] == limit {
			p.runaway = []Finding{{
				Problem: Divergence, Tasks: []Task{step.Task}, Schedule: steps[:i+1], Objects: p.objects(path[i+1]), path: path[:i+2],
				Message: fmt.Sprintf("%s has written something new %s in one schedule", step.Task, count(limit, "time")),
			}}
			return interruption{fmt.Errorf("the system seems to grow for ever (Options.MaxNovelWrites is %d)", limit)}
		}
	}
	return nil
}
