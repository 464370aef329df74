package explore

import (
	"math"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// discoveries are the outcomes and the findings of steps. Each is real whichever
// pass met it, so they are kept across passes, for a search that is cut short.
type discoveries struct {
	endings   []*ending
	endingOf  map[endingKey]*ending
	sightings []*sighting
	sighted   map[finding]*sighting
}

// maxKept bounds what is kept of a pass that will be repeated.
const maxKept = 1000

const keepAll = math.MaxInt

// A route is the best way that is known to a discovery.
type route struct {
	path []state
	pass int
}

// improve prefers the latest pass, in which ids mean something, and then the shortest path.
func (r *route) improve(p *pass, id uint32) bool {
	if r.pass == p.passes && p.depth(id)+1 >= len(r.path) {
		return false
	}
	r.path, r.pass = p.path(id), p.passes
	return true
}

// An ending is a class of converged states.
type ending struct {
	route
	endingKey
	fate fate
}

type endingKey struct {
	objects *term.Term
	stuck   string
}

type finding struct {
	problem        Problem
	message, stack string
}

type sighting struct {
	route
	finding
	// move is the step that has the finding. It is nil if the last state has it.
	move *move
	task *task
}

// ending returns the class of a converged state.
func (s *search) ending(at state) (*ending, error) {
	stuck, _, err := s.unfinished(at)
	if err != nil {
		return nil, err
	}
	var tasks []Task
	for _, step := range stuck {
		tasks = append(tasks, step.Task)
	}
	key := endingKey{s.canonical(s.objects(at)).cell(), join(tasks)}
	e := s.found.endingOf[key]
	if e == nil {
		e = &ending{endingKey: key, fate: fate(len(s.found.endings) + 1)}
		s.found.endingOf[key], s.found.endings = e, append(s.found.endings, e)
	}
	return e, nil
}

// unfinished returns the pending tasks of a converged state that fail, and those that ask to run again.
func (s *search) unfinished(at state) (stuck []Step, polling []Task, err error) {
	for id := range s.pendingIn(at).all() {
		t := s.tasks[id]
		if t.kind != reconcileTask && t.kind != actionTask {
			continue
		}
		tr, err := s.transition(t, at)
		if err != nil {
			return nil, nil, err
		}
		if tr.plain.step.Failed {
			stuck = append(stuck, tr.plain.step)
		} else {
			polling = append(polling, t.Task)
		}
	}
	slices.SortFunc(stuck, func(a, b Step) int { return a.Task.compare(b.Task) })
	slices.SortFunc(polling, Task.compare)
	return stuck, polling, nil
}

func (d *discoveries) sighting(f finding) *sighting {
	key := finding{problem: f.problem, message: f.message}
	seen := d.sighted[key]
	if seen == nil {
		seen = &sighting{finding: f}
		d.sighted[key], d.sightings = seen, append(d.sightings, seen)
	}
	return seen
}

func (p *pass) sight(f finding, id uint32, t *task, mv *move) {
	if seen := p.found.sighting(f); seen.improve(p, id) {
		seen.task, seen.move = t, mv
	}
}

// sightOn records a finding on a route of an earlier pass, unless it has one.
func (p *pass) sightOn(f finding, t *task, r route) {
	if seen := p.found.sighting(f); seen.path == nil {
		seen.task, seen.route = t, r
	}
}

// keepDiscoveries goes through the notable states, and runs no user code.
func (p *pass) keepDiscoveries(limit int) error {
	p.reuseAll = true
	defer func() { p.reuseAll = false }()
	if !p.inOrder {
		p.shortenPaths()
	}
	p.ownFates = map[uint32]fate{}
	for _, id := range p.notable[:min(limit, len(p.notable))] {
		if p.has(id, converged) {
			e, err := p.ending(p.state(id))
			if err != nil {
				return err
			}
			e.improve(p, id)
			p.ownFates[id] = e.fate
		}
		if !p.has(id, withFindings) {
			continue
		}
		if _, err := p.solo.prepare(p.state(id), true); err != nil {
			return err
		}
		for task := range p.solo.evaluated.all() {
			for _, mv := range p.solo.at[task].moves {
				for _, f := range mv.findings {
					if mv.task.kind == invariantTask {
						p.sight(f, id, mv.task, nil)
					} else {
						p.sight(f, id, mv.task, mv)
					}
				}
			}
		}
	}
	return nil
}
