package search

import (
	"math"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"

	"github.com/kcfgtool/kcfgtool/term"
)

// discoveries are the endings and the findings of steps. Each is real whichever
// pass met it, so they are kept across passes, for a search that is cut short.
type discoveries struct {
	endings      []*ending
	endingOf     map[endingKey]*ending
	occurrences  []*occurrence
	occurrenceOf map[model.Finding]*occurrence
}

func newDiscoveries() *discoveries {
	return &discoveries{endingOf: map[endingKey]*ending{}, occurrenceOf: map[model.Finding]*occurrence{}}
}

const (
	// maxKept bounds what is kept of a pass that will be repeated.
	maxKept = 1000
	keepAll = math.MaxInt
)

// A route is the best way that is known to a discovery.
type route struct {
	states []state.Row
	round  int
}

// improve prefers the latest round, and then the shortest path.
func (r *route) improve(p *pass, id uint32) bool {
	if r.round == p.s.round && p.graph.Depth(id)+1 >= len(r.states) {
		return false
	}
	r.states, r.round = p.graph.Path(id), p.s.round
	return true
}

func (r *route) last() state.Row { return r.states[len(r.states)-1] }

// An ending is a class of converged states. It is an outcome, unless a reconcile spins there.
type ending struct {
	route  route
	key    endingKey
	number future
}

type endingKey struct {
	objects         *term.Term
	stuck, spinning string
}

// An occurrence is where a finding of a step or an invariant was met.
type occurrence struct {
	route   route
	finding model.Finding
	task    *model.Task
	// move is the step that has the finding. It is nil if the last state has it.
	move *model.Move
}

// ending returns the class of a converged state.
func (s *searcher) ending(at state.Row) (*ending, error) {
	o, spinning, err := s.unfinished(at)
	if err != nil {
		return nil, err
	}
	stuck := tasksOf(o.Stuck)
	for _, f := range o.GaveUp {
		stuck = append(stuck, f.Task)
	}
	slices.SortFunc(stuck, model.Name.Compare)
	key := endingKey{s.opts.Identify(s.m.Store.Objects(at)), english.List(stuck), english.List(tasksOf(spinning))}
	e := s.found.endingOf[key]
	if e == nil {
		e = &ending{key: key, number: future(len(s.found.endings) + 1)}
		s.found.endingOf[key], s.found.endings = e, append(s.found.endings, e)
	}
	return e, nil
}

func tasksOf(moves []*model.Move) (names []model.Name) {
	for _, mv := range moves {
		names = append(names, mv.Task.Name)
	}
	return slices.Compact(slices.SortedFunc(slices.Values(names), model.Name.Compare))
}

// unfinished sorts the tasks that are not done in a converged state. One that spins wakes itself with writes that cancel out.
func (s *searcher) unfinished(at state.Row) (o Outcome, spinning []*model.Move, err error) {
	o.Polling, o.GaveUp = s.m.Waiting(at)
	for id := range s.m.Layout.PendingIn(at).All() {
		t := s.m.Tasks[id]
		if t.Kind != model.ReconcileTask && t.Kind != model.ActionTask {
			continue
		}
		tr, err := s.m.Transition(t, at)
		switch {
		case err != nil:
			return o, nil, err
		case tr.Plain.Woken:
			spinning = append(spinning, tr.Plain)
		case tr.Plain.Result.Failed:
			o.Stuck = append(o.Stuck, tr.Plain)
		default:
			o.Polling = append(o.Polling, t.Name)
		}
	}
	slices.SortFunc(o.Stuck, func(a, b *model.Move) int { return a.Task.Name.Compare(b.Task.Name) })
	slices.SortFunc(o.GaveUp, func(a, b model.Failure) int { return a.Task.Compare(b.Task) })
	slices.SortFunc(o.Polling, model.Name.Compare)
	return o, spinning, nil
}

func (d *discoveries) occurrence(f model.Finding) *occurrence {
	key := model.Finding{Problem: f.Problem, Message: f.Message}
	seen := d.occurrenceOf[key]
	if seen == nil {
		seen = &occurrence{finding: f}
		d.occurrenceOf[key], d.occurrences = seen, append(d.occurrences, seen)
	}
	return seen
}

func (p *pass) record(f model.Finding, id uint32, t *model.Task, mv *model.Move) {
	if seen := p.s.found.occurrence(f); seen.route.improve(p, id) {
		seen.task, seen.move = t, mv
	}
}

// keepDiscoveries goes through the notable states, and runs no user code.
func (p *pass) keepDiscoveries(limit int) error {
	defer p.m.Memo.Trust()()
	if !p.inOrder {
		p.graph.ShortenPaths()
	}
	p.ends = map[uint32]*ending{}
	for _, id := range p.notable[:min(limit, len(p.notable))] {
		at := p.graph.Row(id)
		if p.graph.Has(id, state.Converged) {
			e, err := p.s.ending(at)
			if err != nil {
				return err
			}
			e.route.improve(p, id)
			p.ends[id] = e
		}
		if p.graph.Has(id, state.OutOfTime) {
			p.cut(p.m.KnownRest(at).OutOfTime.Name.String() + " would go on if more time passed (see Options.Horizon and Options.TimeAdvances)")
		}
		if p.graph.Has(id, state.WithFindings) {
			if err := p.recordFindings(id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) recordFindings(id uint32) error {
	x := p.solo
	if _, err := x.prepare(p.graph.Row(id), true); err != nil {
		return err
	}
	for task := range x.evaluated.All() {
		for _, mv := range x.at[task].Moves {
			for _, f := range mv.Findings {
				if mv.Task.Kind == model.InvariantTask {
					p.record(f, id, mv.Task, nil)
				} else {
					p.record(f, id, mv.Task, mv)
				}
			}
		}
	}
	return nil
}
