package explore

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// A run is one execution of a program.
type run struct {
	model   *model
	program *program
	world   *world
	// prefix holds the operations that were answered before an interruption.
	prefix []*trace

	oneCall sync.Mutex
	mu      sync.Mutex // guards the model and the fields below
	events  []event
	newCall bool
	closed  bool
	err     error
}

// locked gives f the model, unless the search has moved on.
func (r *run) locked(f func(*run)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() {
		// This leaves the model half updated, so it cannot be explored as a finding.
		if value := recover(); value != nil {
			r.fail(fmt.Errorf("panic in a Selector, an index or System.Shape: %v\n%s", value, debug.Stack()))
		}
	}()
	if !r.closed {
		f(r)
	}
}

func (r *run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *run) query(sel Selector) *query {
	if (sel.Match == nil) != (sel.ID == "") {
		r.fail(errors.New("a Selector needs both Match and ID, or neither"))
	}
	return r.model.query(sel)
}

// maxOperations ends a run that polls. Nothing else runs meanwhile, so it would poll for ever.
const maxOperations = 250_000

func (r *run) do(o op) (answer int64) {
	if len(r.events) >= maxOperations {
		r.fail(fmt.Errorf("it made %d reads and writes in one run, as if it waited for something: return and ask to run again instead", maxOperations))
		runtime.Goexit()
	}
	if o.kind != nowOp {
		o.startsCall, r.newCall = r.newCall, false
	}
	switch n := len(r.events); {
	case n >= len(r.prefix):
		answer = r.world.perform(o, r.program.owner)
	case r.prefix[n].op == o:
		answer = r.prefix[n].answer
	default:
		r.fail(errReordered)
	}
	r.events = append(r.events, event{o, answer})
	return answer
}

// execute runs user code, on a goroutine of its own so that code that hangs
// cannot keep the search from stopping.
func (m *model) execute(p *program, from *trace, w *world) ([]event, verdict, error) {
	if m.ctx.Err() != nil {
		return nil, verdict{}, interruption{context.Cause(m.ctx)}
	}
	p.sampler.runs++
	r := &run{model: m, program: p, world: w.scratch(), prefix: from.since(&p.root)}
	done := make(chan verdict, 1)
	go func() {
		result := verdict{Requeue: Requeue{Again: true}, failed: true, panicked: true, message: "runtime.Goexit, as from t.FailNow"}
		defer func() {
			if value := recover(); value != nil {
				result.message, result.stack = fmt.Sprint(value), string(debug.Stack())
				if relayed, ok := value.(interface{ Stack() string }); ok {
					result.stack = relayed.Stack()
				}
			}
			done <- result
		}()
		result = p.code(&Tx{run: r})
	}()

	result, err := m.await(p, done)
	r.locked(func(r *run) { r.closed = true })
	if err != nil {
		return nil, verdict{}, err
	}
	if len(r.events) < len(r.prefix) {
		r.fail(errReordered)
	}
	if r.err != nil {
		return nil, verdict{}, fmt.Errorf("%s: %w", p.name, r.err)
	}
	return r.events, result, nil
}

// slowRun is how long a run must have taken to be named in progress reports and cuts.
const slowRun = 200 * time.Millisecond

func (m *model) await(p *program, done <-chan verdict) (verdict, error) {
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
			if slow = true; m.onSlowRun != nil {
				m.onSlowRun(p.name)
			}
			continue
		case <-m.ctx.Done():
		}
		if slow {
			return verdict{}, interruption{fmt.Errorf("%w while waiting for %s", context.Cause(m.ctx), p.name)}
		}
		return verdict{}, interruption{context.Cause(m.ctx)}
	}
}
