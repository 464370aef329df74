package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"strings"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/search"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
	"github.com/kcfgtool/kcfgtool/term"
)

// ErrNondeterministic is wrapped by the error for user code that got the same
// answers twice and did different things.
var ErrNondeterministic = memo.ErrNondeterministic

// Search explores every schedule of the system within its budgets of delays and faults.
//
// A limit or the cancellation of ctx is no error: the result holds what was
// found, and says that it is incomplete. An error means that the system is not
// valid or not deterministic, or that its code called Tx.Abort.
func Search(ctx context.Context, sys System, opts Options) (*Result, error) {
	if err := errors.Join(sys.validate(), opts.validate()); err != nil {
		return nil, err
	}
	if opts.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, opts.MaxTime, fmt.Errorf("the time limit of %s was reached", opts.MaxTime))
		defer cancel()
	}
	if sys.Canonical == nil || !opts.uses(EquivalentOutcomes) {
		sys.Canonical = func(objects Objects) Objects { return objects }
	}
	started, spec := time.Now(), sys.spec(&opts)
	m := model.New(ctx, spec)
	found, err := search.Run(ctx, m, opts.forSearch(&sys))
	if mismatch := new(memo.Mismatch); errors.As(err, &mismatch) && mismatch.Write != nil {
		err = fmt.Errorf("%w; the writes differ in %s", err, Change(*mismatch.Write))
	}
	if err != nil {
		return nil, err
	}
	r := newResult(m, &sys, found)
	r.Assumptions, r.Stats.Elapsed = assumptions(&sys, spec, found), time.Since(started)
	return r, nil
}

func (o *Options) forSearch(sys *System) search.Options {
	opts := search.Options{
		Reduce: o.uses(CommutingReconcilers), Rerun: !o.uses(memoMechanisms),
		Identify:          func(objects Objects) *term.Term { return objectsCell(sys.Canonical(objects)) },
		Fields:            func(writes []store.Write) string { return strings.Join(changedFields(changesOf(writes)), ", ") },
		AgreeingOrderings: o.AgreeingOrderings, MaxOrderings: o.MaxOrderings, BreakAfter: o.BreakAfter, Priority: o.Priority,
		MaxStates: min(cmp.Or(o.MaxStates, state.Capacity), state.Capacity), MaxReconciles: o.MaxReconciles,
		MaxNovelWrites: cmp.Or(o.MaxNovelWrites, 500), MaxMemory: cmp.Or(o.MaxMemory, 4<<30),
		Workers: cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), ProgressInterval: cmp.Or(o.ProgressInterval, time.Second),
	}
	if o.Progress != nil {
		opts.Progress = func(p search.Progress) { o.Progress(Progress(p)) }
	}
	return opts
}

// A Frame is a replayed step, with the store as the step left it.
type Frame struct {
	Step
	Objects Objects
}

// Replay takes the named steps, as from Schedule.Names, one for each turn of the
// loop. It uses no memo, so a breakpoint in a reconciler is hit at each of its
// steps. A step with a delay or fault runs the whole reconcile first, to find
// where that strikes. After an error the loop ends.
func Replay(ctx context.Context, sys System, names []string) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		if err := sys.validate(); err != nil {
			yield(Frame{}, err)
			return
		}
		spec := sys.spec(&Options{Delays: maxDelays})
		spec.Memo.Replaying = true
		m := model.New(ctx, spec)
		mv, err := m.Start()
		if err != nil {
			yield(Frame{}, err)
			return
		}
		s := m.Layout.After(nil, mv.Patches)
		for i, name := range names {
			if mv, err = m.Replay(s, name); err != nil {
				yield(Frame{}, fmt.Errorf("step %d: %w", i+1, err))
				return
			}
			if s = m.Layout.After(s, mv.Patches); !yield(Frame{stepOf(mv), m.Store.Objects(s)}, nil) {
				return
			}
		}
	}
}
