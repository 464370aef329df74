package explore_test

import (
	"context"
	"fmt"

	"github.com/kcfgtool/kcfgtool/explore"
)

// Two schedulers each give a job to their machine, unless the other was first.
func Example() {
	job := explore.Key{Kind: "Job", Name: "backup"}
	type jobState struct{ Machine string }
	scheduler := func(machine string) explore.Reconciler {
		return explore.Reconciler{
			Name:    machine,
			Pending: []string{"backup"},
			Reconcile: func(tx *explore.Tx, _ string) (explore.Requeue, error) {
				if explore.Decode[jobState](tx.Get(job)).Machine == "" {
					tx.Put(job, explore.Encode(jobState{machine}))
				}
				return explore.Requeue{}, nil
			},
		}
	}
	result, err := explore.Search(context.Background(), explore.System{
		Objects:     explore.Objects{job: explore.Encode(jobState{})},
		Reconcilers: []explore.Reconciler{scheduler("east"), scheduler("west")},
	}, explore.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Print(result)
	// Output:
	// 2 outcomes, 0 findings; the search is complete (26 states)
	//
	// fields that depend on the order:
	//   Job backup Machine
	//     outcome 1: "east"
	//     outcome 2: "west"
	//
	// outcome 1:
	//   1. east backup  <- decides the outcome
	//       Job backup: Machine "" -> "east"
	//   2. west backup
	//   replay: []string{"east backup", "west backup"}
	//
	// outcome 2:
	//   1. west backup  <- decides the outcome
	//       Job backup: Machine "" -> "west"
	//   2. east backup
	//   replay: []string{"west backup", "east backup"}
	//
	// idempotent in the runs sampled: east, west
	//
	// assumptions:
	//   reconciles are deterministic and have no private memory
	//   a schedule has at most 1 delay: a cache lags for up to 5 writing steps, other steps run between two calls, lists are reversed or rotated, a second passes, or a timer fires early
	//   otherwise reconciles are atomic, reads are fresh, and time passes only when no reconciler has work
}
