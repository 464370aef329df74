package explore

import (
	"cmp"
	"errors"
	"math"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// maxDelays is as good as no limit, and fits a variable of the state.
const maxDelays = 1 << 20

// spec fills in the defaults, and turns the system's functions into programs of the memo.
func (s *System) spec(o *Options) *model.Spec {
	advances := 20
	if o.Horizon > 0 {
		advances = math.MaxInt
	}
	spec := &model.Spec{Objects: s.Objects, Shape: s.Shape, Words: s.Words, Horizon: o.Horizon,
		Delays: min(max(0, cmp.Or(o.Delays, 1)), maxDelays), Advances: max(0, cmp.Or(o.TimeAdvances, advances)),
		Memo: memo.Options{RerunNoOps: !o.uses(NoOpCache | StableReconcilers), RerunWrites: !o.uses(SuccessorMemo | StableReconcilers)}}
	for _, r := range s.Reconcilers {
		spec.Reconcilers = append(spec.Reconcilers, r.spec())
	}
	for _, a := range s.Actions {
		spec.Actions = append(spec.Actions, model.Action{Name: a.Name, After: a.After, AtRest: a.AtRest, Do: program(a.Do)})
	}
	for _, inv := range s.Invariants {
		invariant := model.Invariant{Name: inv.Name, Final: inv.Final, Check: program(inv.Check)}
		if inv.CheckWrite != nil {
			invariant.CheckWrite = func(by Task, c store.Change) memo.Result { return resultOf(Requeue{}, inv.CheckWrite(by, Change(c))) }
		}
		spec.Invariants = append(spec.Invariants, invariant)
	}
	return spec
}

func (r Reconciler) spec() model.Reconciler {
	f := r.Faults
	spec := model.Reconciler{Name: r.Name, Process: cmp.Or(r.Process, r.Name), Kinds: r.Kinds, Pending: r.Pending, Concurrent: r.Concurrent, NoDelays: r.NoDelays,
		Crashes: f.Crashes, Interleavings: f.Interleavings, APIErrors: f.APIErrors, Stalls: f.Stalls,
		Reconcile: func(run *memo.Run, key string) memo.Result { return resultOf(r.Reconcile(&Tx{run: run}, key)) }}
	if r.Watch != nil {
		spec.Watch = func(run *memo.Run, c store.Change) {
			for _, key := range r.Watch(&Tx{run: run}, Change(c)) {
				run.Enqueue(memo.Enqueue{Key: key})
			}
		}
	}
	for _, c := range f.StaleCaches {
		c.Depth = cmp.Or(c.Depth, 3)
		spec.StaleCaches = append(spec.StaleCaches, model.StaleCache(c))
	}
	return spec
}

func program(f func(*Tx) error) func(*memo.Run) memo.Result {
	if f == nil {
		return nil
	}
	return func(run *memo.Run) memo.Result { return resultOf(Requeue{}, f(&Tx{run: run})) }
}

func resultOf(requeue Requeue, err error) memo.Result {
	if err != nil {
		return memo.Result{Again: !errors.As(err, new(terminalError)), Failed: true, Message: err.Error()}
	}
	return memo.Result{Again: requeue.Again && requeue.After <= 0, After: max(requeue.After, 0)}
}
