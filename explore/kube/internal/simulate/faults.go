package simulate

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// budgets count the faults that a run has had.
type budgets struct {
	// delays is how many of a healthy cluster's delays are left.
	delays int
	spent  map[expense]int
	// stalled holds the time until which a controller or process does nothing.
	stalled map[string]time.Duration
}

type expense struct {
	fault *deviation
	by    string
}

func newBudgets(sys *System) budgets {
	delays := cmp.Or(sys.MaxDelays, math.MaxInt)
	if sys.Options.Delays < 0 {
		delays = 0
	}
	return budgets{delays: delays, spent: map[expense]int{}, stalled: map[string]time.Duration{}}
}

func (b *budgets) affords(e expense, budget int) bool { return b.spent[e] < budget }

// strikes asks the policy for a fault that the budget still allows.
func (r *run) strikes(d *deviation, e expense, budget, call int) bool {
	if !r.budgets.affords(e, budget) || !r.deviates(d, "", call) {
		return false
	}
	r.budgets.spent[e]++
	return true
}

// delays asks the policy for a delay. If the healthy cluster's are spent, the budget may still allow it.
func (r *run) delays(d *deviation, who string, n int, e expense, budget int) bool {
	if r.budgets.delays == 0 && !r.budgets.affords(e, budget) || !r.deviates(d, who, n) {
		return false
	}
	if r.budgets.delays > 0 {
		r.budgets.delays--
	} else {
		r.budgets.spent[e]++
	}
	return true
}

// order asks the policy for another order of a list or a queue.
func (r *run) order(d *deviation, who string) int {
	if r.budgets.delays == 0 {
		return 0
	}
	n := r.draw(d, who)
	r.budgets.delays -= min(n, 1)
	return n
}

var (
	errInjected = apierrors.NewInternalError(errors.New("a fault of the simulation"))
	errTimedOut = apierrors.NewTimeoutError("a fault of the simulation", 0)
)

// apiError returns the error, if any, that the n-th call of a step is to get, and whether the call is still made.
func (r *run) apiError(call apiserver.Call, n int, by string, faults Faults) (made bool, err error) {
	e := expense{callFails, by}
	switch {
	case r.strikes(callFails, e, faults.APIErrors, n):
		return false, errInjected
	case call.Writes() && r.strikes(callIsLost, e, faults.APIErrors, n):
		return true, errTimedOut
	}
	return true, nil
}

// withStalls takes out the moves of those who are stalled, and lets those who have work stall.
func (r *run) withStalls(moves []*move) []*move {
	if len(r.sim.Faults) == 0 {
		return moves
	}
	for name, until := range r.budgets.stalled {
		if until <= elapsed() {
			delete(r.budgets.stalled, name)
		}
	}
	moves = slices.DeleteFunc(moves, func(m *move) bool { return m.kind <= work && r.budgets.stalled[m.by] > 0 })
	var offered []string
	for _, m := range moves {
		by, e := m.by, expense{stallsFor, m.by}
		if m.kind != work && m.kind != resumption || slices.Contains(offered, by) ||
			!r.budgets.affords(e, r.sim.faultsOf(by, r.isBuiltin(by)).Stalls) || r.job.PromptCalls && r.holdsCalls() {
			continue
		}
		offered = append(offered, by)
		moves = append(moves, &move{name: by + " stalls", by: by, kind: fault, take: func() {
			r.budgets.spent[e]++
			r.pause(by, max(1, r.draw(stallsFor, "")))
		}})
	}
	return moves
}

func (r *run) pause(name string, seconds int) {
	r.budgets.stalled[name] = elapsed() + time.Duration(seconds)*time.Second
}
