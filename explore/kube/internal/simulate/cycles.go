package simulate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

const (
	// States are compared once a task has written in this many steps with no time passing.
	suspectWrites = 12
	// A state that recurs may be the work of delays, so the run goes on without them.
	calmAfter = 3
	// It is a livelock if it still recurs this often.
	livelockAfter = 20
)

// cycles watches the steps since time last passed.
type cycles struct {
	steps  int
	writes map[explore.Task]int
	// state is the sum of the objects' hashes, less what it was when visits was made.
	state  uint64
	visits map[uint64][]int
	calm   bool
}

func (c *cycles) changed(old, new *apiserver.Object) {
	if c.visits != nil {
		c.state += shape(new) - shape(old)
	}
}

// shape hashes an object without what differs in each turn of a cycle.
func shape(o *apiserver.Object) uint64 {
	if o == nil {
		return 0
	}
	fields, m := maps.Clone(o.Fields()), o.Meta()
	fields["metadata"] = []any{m.Namespace, cmp.Or(m.GenerateName, m.Name), m.Labels, m.Annotations, m.Finalizers, len(m.OwnerReferences), m.DeletionTimestamp != nil}
	if status, ok := fields["status"].(map[string]any); ok {
		status = maps.Clone(status)
		delete(status, "observedGeneration")
		fields["status"] = status
	}
	data, _ := json.Marshal(fields) // they came from JSON
	return xxhash.Sum64(data)
}

func (r *run) watchForCycles() {
	c, step := &r.cycles, r.step()
	if c.steps++; c.steps > r.sim.stepLimit() {
		r.reportCycle(explore.Divergence, r.now()-20, 0, fmt.Sprintf("%%s still run after %d steps with no time passing", r.sim.stepLimit()))
	}
	if len(step.Changes) == 0 {
		return
	}
	if c.writes == nil {
		c.writes = map[explore.Task]int{}
	}
	if c.writes[step.Task]++; c.writes[step.Task] == suspectWrites && c.visits == nil {
		c.visits = map[uint64][]int{}
	}
	if c.visits == nil {
		return
	}
	visits := append(c.visits[c.state], r.now())
	c.visits[c.state] = visits
	if len(visits) == calmAfter {
		c.calm = true
	}
	if len(visits) == calmAfter+livelockAfter {
		period := visits[len(visits)-1] - visits[len(visits)-2]
		steps, start := r.trace.Steps, r.now()-period
		for start > 1 && steps[start-1].Name() == steps[start-1+period].Name() && len(steps[start-1].Changes) == len(steps[start-1+period].Changes) {
			start--
		}
		// The first turn may start from other objects than it ends with.
		start = min(start+period, r.now()-period)
		r.reportCycle(explore.Livelock, start, period, "%s keep writing for ever")
	}
}

// reportCycle ends the run with a finding about the tasks that run from step start on.
func (r *run) reportCycle(problem explore.Problem, start, period int, format string) {
	f := Finding{Problem: problem, Steps: r.now(), Cycle: period}
	if period > 0 {
		f.Steps = start
	}
	var tasks []string
	for _, step := range r.trace.Steps[max(start, 1) : f.Steps+period] {
		if name := step.Task.String(); step.Task.Reconciler != "" && (period == 0 || len(step.Changes) > 0) && !slices.Contains(tasks, name) {
			tasks, f.Tasks = append(tasks, name), append(f.Tasks, step.Task)
		}
	}
	f.Message = fmt.Sprintf(format, strings.Join(tasks[:min(len(tasks), 4)], ", "))
	r.report(f)
	r.over = true
}

// calmed is the policy within a suspected cycle: prompt, but each action is tried, as it may end the cycle.
type calmed struct {
	prompt
	r *run
}

func (c calmed) pick(moves []*move) (*move, error) {
	for _, m := range moves {
		if _, tried := c.r.failing[m.task]; m.kind == userAction && !tried {
			return m, nil
		}
	}
	return prompt{}.pick(moves)
}

func (r *run) chooser() policy {
	if r.cycles.calm && !r.job.Exact {
		return calmed{r: r}
	}
	return r.policy
}
