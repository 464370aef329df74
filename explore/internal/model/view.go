package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A cache is the store, less the writes that have not reached it.
type cache interface {
	// unseen returns those writes. For each object, the oldest comes first.
	unseen(s *step) []store.Write
	// record takes a write, and notifies the watches of whatever reaches the cache.
	record(s *step, w store.Write)
}

func (r *reconciler) cacheOf(kind string) cache {
	if len(r.stale) > 0 && r.stale[kind] != nil {
		return r.stale[kind]
	}
	return r.process.cache
}

// A view is a step as the code of a reconciler sees it. With no reconciler it shows the store.
type view struct {
	step *step
	of   *reconciler
}

func (v view) Scratch() memo.Env { return view{v.step.dry(), v.of} }

func (v view) Perform(o memo.Op) int64 {
	s := v.step
	if o.Live {
		v.of = nil
	}
	switch o.Kind {
	case memo.Get:
		return int64(v.get(o.Slot))
	case memo.List:
		items := v.matching(o.Query)
		if v.of != nil && s.m.hooks.reorder != nil {
			s.m.hooks.reorder(s, v.of.process, items)
		}
		return int64(s.m.Store.List(items))
	case memo.Anywhere:
		if len(view{step: s}.matching(o.Query)) > 0 || slices.ContainsFunc(s.m.hooks.retained, func(retained func(*step) []store.Item) bool {
			return slices.ContainsFunc(retained(s), o.Query.Matches)
		}) {
			return 1
		}
	case memo.Put:
		s.write(o.Slot, o.Value)
	case memo.Now:
		return int64(s.now())
	case memo.Request:
		delivery := s.delivery
		s.delivery = memo.Answered
		return int64(delivery)
	}
	return 0
}

func (v view) get(slot *store.Slot) uint32 {
	if v.of != nil {
		if c := v.of.cacheOf(slot.Key.Kind); c != nil {
			for _, w := range c.unseen(v.step) {
				if w.Slot == slot {
					return w.Old
				}
			}
		}
	}
	return v.step.get(slot.Var)
}

func (v view) matching(q *store.Query) (items []store.Item) {
	if d := v.step.shared; d != nil && !slices.Contains(d.queries, q) {
		d.queries = append(d.queries, q)
	}
	for _, slot := range q.Slots {
		if it := (store.Item{Slot: slot, Value: v.get(slot)}); q.Matches(it) {
			items = append(items, it)
		}
	}
	return items
}

// observe runs a program that only reads.
func (v view) observe(p *memo.Program) (*memo.Trace, error) {
	end, err := v.step.m.Memo.Observe(p, v)
	if err == nil {
		v.step.notePanic(p, end.Result)
	}
	return end, err
}

func (s *step) notePanic(p *memo.Program, r *memo.Result) {
	if r.Panicked {
		s.findings = append(s.findings, Finding{Panic, p.Name + " panics: " + r.Message, r.Stack})
	}
}

func (s *step) write(slot *store.Slot, value uint32) {
	w := store.Write{Slot: slot, Old: s.get(slot.Var), New: value}
	if w.Old == w.New {
		return
	}
	s.set(slot.Var, value)
	s.writes = append(s.writes, w)
	for _, p := range s.m.processes {
		if p.cache != nil {
			p.cache.record(s, w)
		}
		for _, r := range p.reconcilers {
			if c := r.cacheOf(slot.Key.Kind); c == nil {
				s.notify(r, w)
			} else if c != p.cache {
				c.record(s, w)
			}
		}
	}
	s.lagging = nil
}

func olds(writes []store.Write) (items []store.Item) {
	for _, w := range writes {
		items = append(items, store.Item{Slot: w.Slot, Value: w.Old})
	}
	return items
}
