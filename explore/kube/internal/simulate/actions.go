package simulate

import (
	"slices"
	"time"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

type action struct {
	Action
	done bool
	// An action that has failed is tried again once the store has changed, or time has passed.
	failed        bool
	failedVersion uint64
	failedAt      time.Duration
}

func (r *run) actionMoves(moves []*move, busy bool) []*move {
	for i, a := range r.actions {
		if a.done || a.failed && a.failedVersion == r.store.Version() && elapsed()-a.failedAt < time.Second ||
			a.After != "" && !slices.ContainsFunc(r.actions, func(o *action) bool { return o.done && o.Name == a.After }) ||
			a.AtRest && (busy || !r.atRest()) {
			continue
		}
		task := explore.Task{Reconciler: "user:", Key: a.Name}
		if a.AtRest {
			i += len(r.actions)
		}
		moves = append(moves, &move{name: task.String(), task: task, by: "user", kind: userAction, since: i, take: func() {
			err := r.atomically(func() error { return a.Do(r.ctx, r.store.Client(transport.Session{})) })
			a.done, a.failed, a.failedVersion, a.failedAt = err == nil, err != nil, r.store.Version(), elapsed()
			r.finished(task, err, false)
			if a.done {
				r.clock.disturb(r.now())
				r.clock.slackUsed, r.cycles = 0, cycles{}
			}
		}})
	}
	return moves
}

// atRest reports whether the controllers, which have no work now, are only waiting for their
// timers. The retry after a conflict is no such timer, and a program's timers cannot be seen, so
// either must have had a second to show.
func (r *run) atRest() bool {
	retries := false
	for task, step := range r.failing {
		retries = retries || !step.Terminal && task.Reconciler != "user:"
	}
	unseen := slices.ContainsFunc(r.processes, func(p *process) bool {
		return p.program != nil || p.live == nil || p.live.hasRunnables || len(p.live.activities) > 0
	})
	return len(r.budgets.stalled) == 0 && (!retries && !unseen || r.clock.quietFor() >= time.Second)
}

func (r *run) awaitsRest() bool {
	return slices.ContainsFunc(r.actions, func(a *action) bool { return a.AtRest && !a.done && !a.failed })
}
