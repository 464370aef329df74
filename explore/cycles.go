package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// A loop is a strongly connected component with more than one state.
type loop struct {
	// entry is the member that was found first.
	entry   uint32
	members map[uint32]bool
	tasks   map[Task]bool
	changed map[Key]bool
	// trap is set if nothing but a fault leads out of it.
	trap bool
}

// survey walks the finished graph once, for its loops and for each state's fate.
// exact says that the pass left out nothing but what stubborn sets allow.
func (p *pass) survey(own map[uint32]fate, exact bool) (loops []*loop, fates []fate, err error) {
	if p.opts.uses(KnownConvergence) {
		fates = make([]fate, p.count)
	} else if !p.goesBack {
		return nil, nil, nil
	}
	reuses := 0
	err = p.components(func(members []uint32) error {
		if len(members) > 1 {
			l, err := p.describeLoop(members, exact)
			if err != nil {
				return err
			}
			loops = append(loops, l)
		}
		if fates == nil {
			return nil
		}
		joint := noFate
		for _, id := range members {
			targets, flags := p.targets(id)
			if flags&converged != 0 {
				joint.join(own[id])
			}
			for _, to := range targets {
				joint.join(fates[to&^faultEdge])
			}
			reuses += len(targets)
		}
		if joint == noFate || len(members) > 1 {
			joint = mixedFate
		}
		for _, id := range members {
			fates[id] = joint
		}
		return nil
	})
	// Each state but the first has one edge by which it had to be visited.
	p.saved[KnownConvergence] = max(0, reuses-int(p.count-1))
	slices.SortFunc(loops, func(a, b *loop) int { return int(a.entry) - int(b.entry) })
	return loops, fates, err
}

// walkFate finds a state's fate without the help of finished components.
func (p *pass) walkFate(start uint32, own map[uint32]fate, loops []*loop) (joint fate) {
	seen := map[uint32]bool{start: true}
	for stack := []uint32{start}; len(stack) > 0 && joint != mixedFate; {
		id := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if slices.ContainsFunc(loops, func(l *loop) bool { return l.members[id] }) {
			return mixedFate
		}
		joint.join(own[id])
		targets, _ := p.targets(id)
		for _, to := range targets {
			if to &^= faultEdge; !seen[to] {
				seen[to], stack = true, append(stack, to)
			}
		}
	}
	return joint
}

func (p *pass) describeLoop(members []uint32, exact bool) (*loop, error) {
	l := &loop{entry: slices.Min(members), members: map[uint32]bool{}, tasks: map[Task]bool{}, changed: map[Key]bool{}, trap: true}
	for _, id := range members {
		l.members[id] = true
	}
	for _, id := range members {
		targets, flags := p.targets(id)
		if !exact && flags&fullyExpanded == 0 ||
			slices.ContainsFunc(targets, func(to uint32) bool { return to&faultEdge == 0 && !l.members[to] }) {
			l.trap = false
		}
		arrows, err := p.solo.arrows(p.state(id))
		if err != nil {
			return nil, err
		}
		for _, a := range arrows {
			if to, ok := p.lookup(a.to); ok && l.members[to] {
				l.tasks[a.task.Task] = true
				for _, c := range a.step.Changes {
					l.changed[c.Key] = true
				}
			}
		}
	}
	return l, nil
}

// cycle returns the states of a shortest way from the entry back to it.
func (p *pass) cycle(l *loop) []state {
	parents := map[uint32]uint32{}
	for queue := []uint32{l.entry}; ; queue = queue[1:] {
		targets, _ := p.targets(queue[0])
		for _, to := range targets {
			if _, seen := parents[to]; !seen && l.members[to] {
				parents[to], queue = queue[0], append(queue, to)
			}
		}
		if last, closed := parents[l.entry]; closed {
			states := []state{p.state(l.entry)}
			for ; last != l.entry; last = parents[last] {
				states = append(states, p.state(last))
			}
			slices.Reverse(states)
			return states
		}
	}
}

// loopFindings reports each livelock, and each other loop that holds a task
// which no earlier finding names. Stubborn sets keep exactly that much: they
// may show a loop only after an unrelated step, and not also before it.
func (p *pass) loopFindings(loops []*loop) (findings []Finding, err error) {
	named, seen := map[Task]bool{}, map[string]bool{}
	for _, traps := range []bool{true, false} {
		for _, l := range loops {
			if l.trap != traps {
				continue
			}
			tasks := slices.SortedFunc(maps.Keys(l.tasks), Task.compare)
			changed := slices.SortedFunc(maps.Keys(l.changed), Key.compare)
			f := Finding{Problem: MayNotConverge, Tasks: tasks, Changing: changed,
				Message: fmt.Sprintf("%s can keep changing %s for as long as other steps wait", join(tasks), join(changed))}
			if l.trap {
				f.Problem, f.Message = Livelock, fmt.Sprintf("%s change %s for ever", join(tasks), join(changed))
				fixed := p.objects(p.state(l.entry))
				maps.DeleteFunc(fixed, func(key Key, _ *term.Term) bool { return l.changed[key] })
				identity := f.Message + p.canonical(fixed).cell().String()
				if seen[identity] {
					continue
				}
				seen[identity] = true
			} else if !slices.ContainsFunc(tasks, func(t Task) bool { return !named[t] }) {
				continue
			}
			maps.Copy(named, l.tasks)
			path := p.path(l.entry)
			if err := p.locate(&f, append(path, p.cycle(l)...), len(path)-1); err != nil {
				return nil, err
			}
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func (p *pass) divergenceFindings() (findings []Finding, err error) {
	seen := map[string]bool{}
	for _, d := range p.divergences {
		f := Finding{Problem: Divergence}
		if err := p.locate(&f, d.path, d.loop); err != nil {
			return nil, err
		}
		for _, step := range f.Cycle {
			f.Tasks = append(f.Tasks, step.Task)
			for _, c := range step.Changes {
				f.Changing = append(f.Changing, c.Key)
			}
		}
		f.Tasks = slices.Compact(slices.SortedFunc(slices.Values(f.Tasks), Task.compare))
		f.Changing = slices.Compact(slices.SortedFunc(slices.Values(f.Changing), Key.compare))
		f.Message = fmt.Sprintf("%s bring %s back to an earlier state, but for a counter such as the generation", join(f.Tasks), join(f.Changing))
		if !seen[f.Message] {
			seen[f.Message], findings = true, append(findings, f)
		}
	}
	return findings, nil
}

func join[T fmt.Stringer](items []T) string {
	var names []string
	for _, item := range items {
		names = append(names, item.String())
	}
	return strings.Join(names, ", ")
}
