package explore

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNondeterministic is wrapped by the error for user code that got the same
// answers twice and did different things.
var ErrNondeterministic = errors.New("not deterministic")

var errReordered = fmt.Errorf("%w: given the same answers it made other calls, or the same calls in another order, which matters under faults", ErrNondeterministic)

// A sampler picks the runs to repeat: each that takes a new way through the
// code, as far as its calls show, and one in every so many of the others.
type sampler struct {
	repeats, every       int
	ways                 map[string]bool
	seen, runs, rechecks int
}

func newSampler(repeats, every int) *sampler {
	return &sampler{repeats: repeats, every: every, ways: map[string]bool{}}
}

func (s *sampler) isNewWay(end *trace) bool {
	way := fmt.Append(nil, end.end.failed, end.end.Again, len(end.end.keys))
	for t := end; t.parent != nil; t = t.parent {
		if way = append(way, byte(t.op.kind)); t.op.slot != nil {
			way = append(way, t.op.slot.key.Kind...)
		}
	}
	isNew := !s.ways[string(way)]
	s.ways[string(way)] = true
	return isNew
}

func (m *model) recheck(p *program, from, end *trace, w *world, reordered bool) error {
	s := p.sampler
	s.seen++
	repeats := 0
	switch {
	case s.isNewWay(end) || reordered:
		repeats = s.repeats
	case s.seen%s.every == 0:
		repeats = 1
	}
	for range repeats {
		if err := m.repeat(p, from, end, w); err != nil {
			return err
		}
	}
	return nil
}

func (m *model) repeat(p *program, from, end *trace, w *world) error {
	events, result, err := m.execute(p, from, w)
	if err != nil {
		return err
	}
	return m.compare(p, end, events, result)
}

// compare checks a new run against the remembered one. Error messages may differ.
func (m *model) compare(p *program, end *trace, events []event, result verdict) error {
	p.sampler.rechecks++
	var earlier []event
	for _, t := range end.since(&p.root) {
		earlier = append(earlier, t.event)
	}
	before, now := m.effects(p, earlier), m.effects(p, events)
	if slices.Equal(before, now) && end.end.equal(&result) {
		return nil
	}
	detail := fmt.Sprintf("first it %s, then it %s", describeRun(before, end.end), describeRun(now, &result))
	for i := range min(len(before), len(now)) {
		if a, b := before[i], now[i]; a.slot == b.slot && a != b {
			detail += "; the writes differ in " + change{a.slot, a.value, b.value}.export().String()
			break
		}
	}
	return fmt.Errorf("%s: %w: given the same objects and time, %s (replace what is random or remembered with a fixed value in the test)", p.name, ErrNondeterministic, detail)
}

// effects returns the writes of a run, in a canonical order unless a fault can observe theirs.
func (m *model) effects(p *program, events []event) []item {
	var writes []item
	ordered := p.owner != nil && p.owner.Faults.Crashes+p.owner.Faults.Interleavings > 0
	for _, e := range events {
		if e.op.kind == putOp {
			writes = append(writes, item{e.op.slot, e.op.value})
			ordered = ordered || slices.ContainsFunc(m.caches, func(c *cache) bool { return c.Kind == e.op.slot.key.Kind })
		}
	}
	if !ordered {
		slices.SortStableFunc(writes, func(a, b item) int { return compareSlots(a.slot, b.slot) })
	}
	return writes
}

func (v *verdict) equal(o *verdict) bool {
	return v.Requeue == o.Requeue && v.failed == o.failed && v.panicked == o.panicked && slices.Equal(v.keys, o.keys)
}

func describeRun(writes []item, v *verdict) string {
	var keys []string
	for _, w := range writes {
		keys = append(keys, w.slot.key.String())
	}
	text := "wrote [" + strings.Join(keys, ", ") + "]"
	switch {
	case v.failed:
		text += " and failed with " + v.message
	case v.Again:
		text += " and asked to run again after " + v.After.String()
	case len(v.keys) > 0:
		text = fmt.Sprintf("enqueued %q", v.keys)
	}
	return text
}

// A witness is a state in which a reconcile took a new way.
type witness struct {
	task  *task
	state state
}

// audit repeats the witnessed runs of r now that all others have happened, which
// exposes private memory. It reports whether each run that wrote left nothing
// for an immediate second run to write.
func (m *model) audit(r *reconciler) (idempotent bool, err error) {
	idempotent = true
	for _, seen := range r.witnesses {
		p, w := seen.task.program, &world{model: m, base: seen.state}
		if end := m.recall(p, &p.root, w.scratch()); end != nil {
			if err := m.repeat(p, &p.root, end, w); err != nil {
				return false, err
			}
		}
		next, changes, err := m.probe(seen.task, seen.state)
		if len(changes) > 0 {
			_, changes, err = m.probe(seen.task, next)
		}
		if err != nil {
			return false, err
		}
		idempotent = idempotent && len(changes) == 0
	}
	return idempotent, nil
}
