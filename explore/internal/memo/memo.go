// Package memo runs user code, and remembers each run by the answers that it
// got. It holds answers, not states, so a run is never reused where the code
// would have seen something else. A sample of the runs is repeated, to check
// that the code is deterministic.
package memo

import (
	"context"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A Program is a piece of user code, with the trie of its runs.
type Program struct {
	Name     string
	Code     func(*Run) Result
	ReadOnly bool
	// Reconcile is set if the switches of the memo apply to it.
	Reconcile bool
	// Fallible is set if its requests can fail.
	Fallible bool
	Sampler  *Sampler
	Root     Trace
}

// An Env answers the operations of a program.
type Env interface {
	Perform(Op) int64
	// Scratch returns a copy whose reads and effects count for nothing.
	Scratch() Env
}

// Options say how far a memo is trusted.
type Options struct {
	// RerunNoOps and RerunWrites run a remembered reconcile again, and compare.
	RerunNoOps, RerunWrites bool
	// Replaying runs everything that writes, once, and checks no sample.
	Replaying bool
	// Ordered is set if the order of a run's writes can be observed.
	Ordered bool
}

// A Memo holds the runs of all programs of one system.
type Memo struct {
	// OnSlowRun, if set, is called again and again while one run goes on.
	OnSlowRun func(name string)

	ctx      context.Context
	store    *store.Store
	opts     Options
	trusted  bool
	branches map[branch]*Trace
}

type branch struct {
	from  *Trace
	event event
}

// New returns a memo that runs no more code once ctx is done.
func New(ctx context.Context, st *store.Store, opts Options) *Memo {
	return &Memo{ctx: ctx, store: st, opts: opts, branches: map[branch]*Trace{}}
}

// Trust overrides the options that rerun code, until the returned function is
// called. It serves to look at steps that were already taken.
func (m *Memo) Trust() (restore func()) {
	before := m.trusted
	m.trusted = true
	return func() { m.trusted = before }
}

// Complete returns the end of the run of p that continues from the given node
// in env. It runs the code only if it has no such run or may not use it.
func (m *Memo) Complete(p *Program, from *Trace, env Env) (*Trace, error) {
	end := m.recall(from, env.Scratch())
	if end != nil && m.mayReuse(p, end.Puts > 0) {
		return end, nil
	}
	events, result, err := m.execute(p, from, env)
	if err != nil {
		return nil, err
	}
	if end != nil {
		return end, m.compare(p, end, events, result)
	}
	end, reordered := m.remember(p, events, result)
	if !m.opts.Replaying {
		err = m.recheck(p, from, end, env, reordered)
	}
	return end, err
}

// Observe is Complete for a program that only reads, and also performs its operations on env.
func (m *Memo) Observe(p *Program, env Env) (*Trace, error) {
	// What a remembered run has read up to a new answer, the new run reads too.
	at := &p.Root
	for at != nil && at.Result == nil && len(at.next) == 1 {
		at = m.branches[branch{at, event{at.next[0], env.Perform(at.next[0])}}]
	}
	if at != nil && at.Result != nil {
		return at, nil
	}
	end, err := m.Complete(p, &p.Root, env)
	if err != nil {
		return nil, err
	}
	for _, t := range end.Since(&p.Root) {
		env.Perform(t.Op)
	}
	return end, nil
}

func (m *Memo) mayReuse(p *Program, writes bool) bool {
	switch {
	case m.trusted || p.ReadOnly:
		return true
	case m.opts.Replaying:
		return false
	case writes:
		return !p.Reconcile || !m.opts.RerunWrites
	}
	return !p.Reconcile || !m.opts.RerunNoOps
}

// recall plays remembered operations on env, which it spoils.
func (m *Memo) recall(at *Trace, env Env) *Trace {
	for at != nil && at.Result == nil {
		if len(at.next) == 1 {
			o := at.next[0]
			at = m.branches[branch{at, event{o, env.Perform(o)}}]
			continue
		}
		for _, o := range at.next {
			attempt := env.Scratch()
			if end := m.recall(m.branches[branch{at, event{o, attempt.Perform(o)}}], attempt); end != nil {
				return end
			}
		}
		return nil
	}
	return at
}

// remember also reports whether the run left an earlier one although all answers were equal.
func (m *Memo) remember(p *Program, events []event, result Result) (end *Trace, reordered bool) {
	at := &p.Root
	for _, e := range events {
		next := m.branches[branch{at, e}]
		if next == nil {
			if !slices.Contains(at.next, e.op) {
				reordered = reordered || len(at.next) > 0
				at.next = append(at.next, e.op)
			}
			next = &Trace{Op: e.op, Answer: e.answer, Parent: at, Calls: at.Calls, Puts: at.Puts}
			if e.op.StartsCall {
				next.Calls++
			}
			if e.op.Kind == Put {
				next.Puts++
			}
			m.branches[branch{at, e}] = next
		}
		at = next
	}
	at.Result = &result
	return at, reordered || len(at.next) > 0
}
