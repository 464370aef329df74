package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A notice is an event that a reconciler's watch has yet to see.
type notice struct {
	to    *reconciler
	event watchKey
}

type watchKey struct {
	write   store.Write
	initial bool
}

func (r *reconciler) sees(kind string) bool {
	return r.spec.Watch != nil && (r.spec.Kinds == nil || slices.Contains(r.spec.Kinds, kind))
}

func (s *step) notify(r *reconciler, w store.Write) {
	if s.shared != nil && r.sees(w.Slot.Key.Kind) {
		s.notices = append(s.notices, notice{r, watchKey{write: w}})
	}
}

// start gives r what it gets whenever its process starts.
func (s *step) start(r *reconciler) {
	for _, key := range r.spec.Pending {
		s.enqueue(s.m.reconcileTask(r, key))
	}
	s.relist(r)
}

// relist shows r every object that it can see as a creation.
func (s *step) relist(r *reconciler) {
	if r.spec.Watch == nil {
		return
	}
	kinds := r.spec.Kinds
	if kinds == nil {
		kinds = []string{""}
	}
	for _, kind := range kinds {
		for _, it := range (view{s, r}).matching(s.m.Store.Query(store.Selector{Kind: kind})) {
			s.notices = append(s.notices, notice{r, watchKey{store.Write{Slot: it.Slot, New: it.Value}, true}})
		}
	}
}

// dispatch runs the watches, which see the state as the step leaves it.
func (s *step) dispatch() error {
	for _, n := range s.notices {
		if s.isDown(n.to.process) {
			continue
		}
		end, err := view{s, n.to}.observe(n.to.watch(n.event))
		if err != nil {
			return err
		}
		for _, e := range end.Result.Keys {
			if t := s.m.reconcileTask(n.to, e.Key); e.After > 0 {
				s.setTimer(t, e.After, false)
			} else {
				s.enqueue(t)
			}
		}
		if s.task != nil && s.task.Kind == GlobalTask {
			s.m.groupEvent(n, end)
		}
	}
	s.notices = nil
	return nil
}

func (r *reconciler) watch(event watchKey) *memo.Program {
	p := r.watches[event]
	if p == nil {
		change := event.write.Change()
		change.Initial = event.initial
		p = &memo.Program{Name: "the watch of " + r.spec.Name, ReadOnly: true, Sampler: r.watchSampler, Code: func(run *memo.Run) memo.Result {
			r.spec.Watch(run, change)
			return memo.Result{}
		}}
		r.watches[event] = p
	}
	return p
}
