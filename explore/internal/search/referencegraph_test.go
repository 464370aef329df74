package search_test

import (
	"fmt"
	"maps"
	"slices"

	. "github.com/kcfgtool/kcfgtool/explore"
)

// A summary is what all searches of a system must agree on.
type summary struct {
	// Outcomes holds the length of a shortest schedule to each.
	Outcomes map[string]int
	// Findings holds violations, panics and livelocks.
	Findings map[string]bool
	// Looping holds the tasks that lie on any cycle.
	Looping map[Task]bool
}

func newSummary() summary { return summary{map[string]int{}, map[string]bool{}, map[Task]bool{}} }

func spell(objects Objects, merge bool, without ...Key) (text string) {
	for _, key := range objects.Keys() {
		if !slices.Contains(without, key) && (!merge || key != toyKey(hiddenObject)) {
			text += fmt.Sprintf("%s=%s ", key, objects[key])
		}
	}
	return text
}

func spellOutcome(objects Objects, stuck []Task, merge bool) string {
	slices.SortFunc(stuck, Task.Compare)
	return spell(objects, merge) + fmt.Sprint(stuck)
}

type plainGraph struct {
	*toy
	states []plainState
	depths []int
	ids    map[plainState]int
	edges  [][]plainStep
	ends   []int
	// summaries caches summary.
	summaries map[bool]summary
}

// plainSearch returns nil if there are more states than the limit.
func (t *toy) plainSearch(limit int) *plainGraph {
	first := plainStep{toy: t, at: plainState{objects: t.objects}}
	for i := range t.reconcilers {
		first.start(i)
	}
	for i, a := range t.actions {
		first.at.actions[i].pending = !a.after
	}
	start := first.finished().at
	g := &plainGraph{toy: t, states: []plainState{start}, depths: []int{0}, ids: map[plainState]int{start: 0}, summaries: map[bool]summary{}}
	for id := 0; id < len(g.states); id++ {
		if len(g.states) > limit {
			return nil
		}
		steps, converged := t.steps(g.states[id])
		if g.edges = append(g.edges, steps); converged {
			g.ends = append(g.ends, id)
		}
		for _, s := range steps {
			if _, seen := g.ids[s.at]; !seen {
				g.ids[s.at] = len(g.states)
				g.states, g.depths = append(g.states, s.at), append(g.depths, g.depths[id]+1)
			}
		}
	}
	return g
}

func (g *plainGraph) summary(merge bool) summary {
	sum := newSummary()
	for id, at := range g.states {
		var stuck, spinning []Task
		var spun []Key
		for _, s := range g.edges[id] {
			for _, finding := range s.findings {
				sum.Findings[finding] = true
			}
			if !s.disturbed && s.woken {
				spinning, spun = append(spinning, s.task), append(spun, s.changed...)
			} else if !s.disturbed && (s.exit == fail || s.exit == panics) {
				stuck = append(stuck, s.task)
			}
		}
		converged := slices.Contains(g.ends, id)
		check := plainStep{toy: g.toy, at: at}
		check.checkInvariants(converged && spinning == nil)
		for _, finding := range check.findings {
			sum.Findings[finding] = true
		}
		if converged && spinning != nil {
			slices.SortFunc(spinning, Task.Compare)
			slices.SortFunc(spun, Key.Compare)
			sum.Findings[spellLivelock(spinning, slices.Compact(spun), toyStore(at.objects), merge)] = true
			for _, task := range spinning {
				sum.Looping[task] = true
			}
		} else if converged {
			name := spellOutcome(toyStore(at.objects), append(stuck, at.gaveUp()...), merge)
			if _, seen := sum.Outcomes[name]; !seen {
				sum.Outcomes[name] = g.depths[id]
			}
		}
	}
	g.addCycles(sum, merge)
	return sum
}

// addCycles finds strongly connected components as Kosaraju does.
func (g *plainGraph) addCycles(sum summary, merge bool) {
	var order []int
	seen, into := make([]bool, len(g.states)), make([][]int, len(g.states))
	var forward func(id int)
	forward = func(id int) {
		seen[id] = true
		for _, s := range g.edges[id] {
			to := g.ids[s.at]
			if into[to] = append(into[to], id); !seen[to] {
				forward(to)
			}
		}
		order = append(order, id)
	}
	forward(0)
	for _, root := range slices.Backward(order) {
		var members []int
		for work := []int{root}; len(work) > 0; work = work[1:] {
			if id := work[0]; seen[id] {
				seen[id], members, work = false, append(members, id), append(work, into[id]...)
			}
		}
		if len(members) < 2 || g.states[root].underWay() {
			continue
		}
		tasks, changed, trap := map[Task]bool{}, map[Key]bool{}, true
		for _, id := range members {
			for _, s := range g.edges[id] {
				if to := g.ids[s.at]; !slices.Contains(members, to) {
					trap = trap && s.disturbed
				} else if to != id {
					tasks[s.task] = true
					for _, key := range s.changed {
						changed[key] = true
					}
				}
			}
		}
		if maps.Copy(sum.Looping, tasks); trap {
			keys := slices.SortedFunc(maps.Keys(changed), Key.Compare)
			sum.Findings[spellLivelock(slices.SortedFunc(maps.Keys(tasks), Task.Compare), keys, toyStore(g.states[root].objects), merge)] = true
		}
	}
}

func spellLivelock(tasks []Task, changing []Key, objects Objects, merge bool) string {
	return fmt.Sprint("livelock of ", tasks, " on ", changing, " beside ", spell(objects, merge, changing...))
}
