package memo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// ErrNondeterministic is wrapped by the error for user code that got the same
// answers twice and did different things.
var ErrNondeterministic = errors.New("not deterministic")

var errReordered = fmt.Errorf("%w: given the same answers it made other calls, or the same calls in another order, which matters under delays and faults", ErrNondeterministic)

// A Mismatch is the error for two runs that got the same answers and differ.
type Mismatch struct {
	Program, First, Then string
	// Write, if it is set, leads from what the first run wrote to what the second did.
	Write *store.Change
}

func (e *Mismatch) Error() string {
	return fmt.Sprintf("%s: %v: given the same objects and time, first it %s, then it %s", e.Program, ErrNondeterministic, e.First, e.Then)
}

func (e *Mismatch) Unwrap() error { return ErrNondeterministic }

// A Sampler picks the runs to repeat: each that takes a new way through the
// code, as far as its calls show, and one in every so many of the others.
type Sampler struct {
	// Runs counts all executions, the Rechecks included.
	Runs, Rechecks int

	repeats, every, seen int
	ways                 map[string]bool
}

// NewSampler repeats a new way so many times, and one in every so many other runs once.
func NewSampler(repeats, every int) *Sampler {
	return &Sampler{repeats: repeats, every: every, ways: map[string]bool{}}
}

// Ways counts the ways through the code so far.
func (s *Sampler) Ways() int { return len(s.ways) }

func (s *Sampler) isNewWay(end *Trace) bool {
	way := fmt.Append(nil, end.Result.Failed, end.Result.Again, end.Result.After > 0, len(end.Result.Keys))
	for t := end; t.Parent != nil; t = t.Parent {
		if way = append(way, byte(t.Op.Kind)); t.Op.Slot != nil {
			way = append(way, t.Op.Slot.Key.Kind...)
		}
	}
	isNew := !s.ways[string(way)]
	s.ways[string(way)] = true
	return isNew
}

// denseSample is how many runs are sampled at the full rate. Later ones are sampled an eighth as often.
const denseSample = 1000

func (m *Memo) recheck(p *Program, from, end *Trace, env Env, reordered bool) error {
	s := p.Sampler
	s.seen++
	repeats := 0
	switch {
	case s.isNewWay(end) || reordered:
		repeats = s.repeats
	case s.seen%s.every == 0 && (s.seen < denseSample || s.seen%(8*s.every) == 0):
		repeats = 1
	}
	for range repeats {
		if err := m.repeat(p, from, end, env); err != nil {
			return err
		}
	}
	return nil
}

// Audit runs p again in env, if it has run there before, and compares.
func (m *Memo) Audit(p *Program, env Env) error {
	if end := m.recall(&p.Root, env.Scratch()); end != nil {
		return m.repeat(p, &p.Root, end, env)
	}
	return nil
}

func (m *Memo) repeat(p *Program, from, end *Trace, env Env) error {
	events, result, err := m.execute(p, from, env)
	if err != nil {
		return err
	}
	return m.compare(p, end, events, result)
}

func (m *Memo) compare(p *Program, end *Trace, events []event, result Result) error {
	p.Sampler.Rechecks++
	var earlier []event
	for _, t := range end.Since(&p.Root) {
		earlier = append(earlier, event{t.Op, t.Answer})
	}
	before, now := m.writes(earlier), m.writes(events)
	if slices.Equal(before, now) && end.Result.Equal(&result) {
		return nil
	}
	mismatch := &Mismatch{Program: p.Name, First: describe(before, end.Result), Then: describe(now, &result)}
	for i := range min(len(before), len(now)) {
		if a, b := before[i], now[i]; a.Slot == b.Slot && a != b {
			change := store.Write{Slot: a.Slot, Old: a.Value, New: b.Value}.Change()
			mismatch.Write = &change
			break
		}
	}
	return mismatch
}

// writes returns those of a run, in a canonical order unless theirs can be observed.
func (m *Memo) writes(events []event) (writes []store.Item) {
	for _, e := range events {
		if e.op.Kind == Put {
			writes = append(writes, store.Item{Slot: e.op.Slot, Value: e.op.Value})
		}
	}
	if !m.opts.Ordered {
		slices.SortStableFunc(writes, func(a, b store.Item) int { return a.Slot.Compare(b.Slot) })
	}
	return writes
}

func describe(writes []store.Item, r *Result) string {
	var keys []string
	for _, w := range writes {
		keys = append(keys, w.Slot.Key.String())
	}
	text := "wrote [" + strings.Join(keys, ", ") + "]"
	switch {
	case r.Failed:
		text += " and failed with " + r.Message
	case r.Again || r.After > 0:
		text += " and asked to run again after " + r.After.String()
	case len(r.Keys) > 0:
		text = fmt.Sprintf("enqueued %v", r.Keys)
	}
	return text
}
