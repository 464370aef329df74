package search

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"

	"github.com/kcfgtool/kcfgtool/term"
)

// A loop is a strongly connected component with more than one state.
type loop struct {
	// entry is the member that was found first.
	entry   uint32
	members map[uint32]bool
	moves   map[*model.Move]bool
	// trap is set if nothing but a delay or fault leads out of it.
	trap bool
}

func (p *pass) describeLoop(members []uint32, exact bool) (*loop, error) {
	l := &loop{entry: slices.Min(members), members: map[uint32]bool{}, moves: map[*model.Move]bool{}, trap: true}
	for _, id := range members {
		l.members[id] = true
	}
	for _, id := range members {
		targets, flags := p.graph.Targets(id)
		if !exact && flags&state.FullyExpanded == 0 ||
			slices.ContainsFunc(targets, func(to uint32) bool { return to&state.FaultEdge == 0 && !l.members[to] }) {
			l.trap = false
		}
		at, err := p.solo.prepare(p.graph.Row(id), true)
		if err != nil {
			return nil, err
		}
		for _, mv := range p.solo.moves(nil) {
			if to, ok := p.graph.Lookup(p.m.Layout.After(at, mv.Patches)); ok && l.members[to] {
				l.moves[mv] = true
			}
		}
	}
	return l, nil
}

// cycle returns the states of a shortest way from the entry back to it.
func (p *pass) cycle(l *loop) []state.Row {
	parents := map[uint32]uint32{}
	for queue := []uint32{l.entry}; ; queue = queue[1:] {
		targets, _ := p.graph.Targets(queue[0])
		for _, to := range targets {
			if _, seen := parents[to]; !seen && l.members[to] {
				parents[to], queue = queue[0], append(queue, to)
			}
		}
		if last, closed := parents[l.entry]; closed {
			states := []state.Row{p.graph.Row(l.entry)}
			for ; last != l.entry; last = parents[last] {
				states = append(states, p.graph.Row(last))
			}
			slices.Reverse(states)
			return states
		}
	}
}

// repeating begins the finding for some moves that can be taken again and again.
func repeating(problem, format string, moves []*model.Move) Finding {
	f := Finding{Problem: problem, Tasks: tasksOf(moves)}
	for _, mv := range moves {
		for _, w := range mv.Writes {
			f.Changing = append(f.Changing, w.Slot.Key)
		}
	}
	f.Changing = slices.Compact(slices.SortedFunc(slices.Values(f.Changing), store.Key.Compare))
	f.Message = fmt.Sprintf(format, english.List(f.Tasks), english.List(f.Changing))
	return f
}

// A cycleFilter keeps each livelock, and each other loop that holds a task which
// no earlier finding names. Stubborn sets keep exactly that much: they may show
// a loop only after an unrelated step, and not also before it.
type cycleFilter struct {
	s         *searcher
	named     map[model.Name]bool
	livelocks map[livelock]bool
}

type livelock struct {
	message string
	beside  *term.Term
}

func (c *cycleFilter) admits(f Finding, at state.Row) bool {
	if f.Problem == Livelock {
		fixed := c.s.m.Store.Objects(at)
		maps.DeleteFunc(fixed, func(key store.Key, _ *term.Term) bool { return slices.Contains(f.Changing, key) })
		identity := livelock{f.Message, c.s.opts.Identify(fixed)}
		if c.livelocks[identity] {
			return false
		}
		c.livelocks[identity] = true
	} else if !slices.ContainsFunc(f.Tasks, func(t model.Name) bool { return !c.named[t] }) {
		return false
	}
	for _, t := range f.Tasks {
		c.named[t] = true
	}
	return true
}

func (p *pass) loopFindings(loops []*loop) (findings []Finding, err error) {
	filter := &cycleFilter{p.s, map[model.Name]bool{}, map[livelock]bool{}}
	for _, traps := range []bool{true, false} {
		for _, l := range loops {
			if l.trap != traps {
				continue
			}
			moves := slices.Collect(maps.Keys(l.moves))
			f := repeating(Livelock, "%s change %s for ever", moves)
			if !l.trap {
				f = repeating(MayNotConverge, "%s can keep changing %s for as long as other steps wait", moves)
			}
			if !filter.admits(f, p.graph.Row(l.entry)) {
				continue
			}
			states := p.graph.Path(l.entry)
			f.At = len(states) - 1
			if f.Path, err = p.s.path(append(states, p.cycle(l)...)); err != nil {
				return nil, err
			}
			findings = append(findings, f)
		}
	}
	spins, err := p.s.spinFindings(filter)
	return append(findings, spins...), err
}

// spinFindings reports the livelocks that never leave their state.
func (s *searcher) spinFindings(filter *cycleFilter) (findings []Finding, err error) {
	for _, e := range s.found.endings {
		if e.key.spinning == "" || e.route.states == nil {
			continue
		}
		_, moves, err := s.unfinished(e.route.last())
		if err != nil {
			return nil, err
		}
		f := repeating(Livelock, "%s runs for ever, woken by its own writes to %s, which cancel out", moves)
		if !filter.admits(f, e.route.last()) {
			continue
		}
		if f.Path, err = s.path(e.route.states); err != nil {
			return nil, err
		}
		f.At = len(f.Path.Moves)
		for _, mv := range moves {
			f.Path = Path{append(f.Path.States, e.route.last()), append(f.Path.Moves, mv)}
		}
		findings = append(findings, f)
	}
	return findings, nil
}
