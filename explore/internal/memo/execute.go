package memo

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// A Stop ends a search early, and keeps what it found.
type Stop struct{ Cause error }

func (s Stop) Error() string { return s.Cause.Error() }
func (s Stop) Unwrap() error { return s.Cause }

// execute runs user code, on a goroutine of its own so that code that hangs
// cannot keep the search from stopping.
func (m *Memo) execute(p *Program, from *Trace, env Env) ([]event, Result, error) {
	if m.ctx.Err() != nil {
		return nil, Result{}, Stop{context.Cause(m.ctx)}
	}
	p.Sampler.Runs++
	r := &Run{store: m.store, program: p, env: env.Scratch(), prefix: from.Since(&p.Root)}
	done := make(chan Result, 1)
	go func() {
		result := Result{Again: true, Failed: true, Panicked: true, Message: "runtime.Goexit, as from t.FailNow"}
		defer func() {
			if value := recover(); value != nil {
				result.Message, result.Stack = fmt.Sprint(value), string(debug.Stack())
				if relayed, ok := value.(interface{ Stack() string }); ok {
					result.Stack = relayed.Stack()
				}
			}
			done <- result
		}()
		result = p.Code(r)
	}()

	result, err := m.await(p, done)
	r.locked(func() { r.closed = true })
	if err != nil {
		return nil, Result{}, err
	}
	if len(r.events) < len(r.prefix) {
		r.fail(errReordered)
	}
	if r.err != nil {
		return nil, Result{}, fmt.Errorf("%s: %w", p.Name, r.err)
	}
	slices.SortFunc(r.later, func(a, b Enqueue) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.After, b.After)) })
	result.Keys = slices.CompactFunc(r.later, func(a, b Enqueue) bool { return a.Key == b.Key })
	return r.events, result, nil
}

// slowRun is how long a run must have taken to be named in progress reports and cuts.
const slowRun = 200 * time.Millisecond

func (m *Memo) await(p *Program, done <-chan Result) (Result, error) {
	ticks := time.NewTicker(slowRun)
	defer ticks.Stop()
	for slow := false; ; {
		select {
		case result := <-done:
			// A run that may have seen the cancellation has a result that is not the program's.
			if m.ctx.Err() == nil {
				return result, nil
			}
		case <-ticks.C:
			if slow = true; m.OnSlowRun != nil {
				m.OnSlowRun(p.Name)
			}
			continue
		case <-m.ctx.Done():
		}
		if slow {
			return Result{}, Stop{fmt.Errorf("%w while waiting for %s", context.Cause(m.ctx), p.Name)}
		}
		return Result{}, Stop{context.Cause(m.ctx)}
	}
}
