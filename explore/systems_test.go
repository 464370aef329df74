package explore_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
)

// The tests' systems store integers under plain names, and 0 is absent.

func key(name string) Key { return Key{Kind: "Int", Name: name} }

func get(tx *Tx, name string) int { return Decode[int](tx.Get(key(name))) }

func put(tx *Tx, name string, value int) {
	if value == 0 {
		tx.Delete(key(name))
	} else {
		tx.Put(key(name), Encode(value))
	}
}

// loop is a reconciler that starts pending, and runs again when a watched name changes.
func loop(name string, body func(tx *Tx), watched ...string) Reconciler {
	return retrying(name, func(tx *Tx) (Requeue, error) {
		body(tx)
		return Requeue{}, nil
	}, watched...)
}

func retrying(name string, body func(tx *Tx) (Requeue, error), watched ...string) Reconciler {
	return Reconciler{
		Name: name, Pending: []string{""},
		Reconcile: func(tx *Tx, _ string) (Requeue, error) { return body(tx) },
		Watch: func(_ *Tx, c Change) []string {
			for _, w := range watched {
				if c.Key == key(w) {
					return []string{""}
				}
			}
			return nil
		},
	}
}

func system(reconcilers ...Reconciler) System { return System{Reconcilers: reconcilers} }

// race has n outcomes: each reconciler writes winner once, and then runs again to no effect.
func race(n int) (sys System) {
	for i := range n {
		name := fmt.Sprint("r", i)
		sys.Reconcilers = append(sys.Reconcilers, loop(name, func(tx *Tx) {
			if get(tx, name) == 0 {
				put(tx, "winner", i+1)
				put(tx, name, 1)
			}
		}, name))
	}
	return sys
}

// tally has one outcome, although no two of its reconcilers are independent.
func tally(n int) (sys System) {
	for i := range n {
		sys.Reconcilers = append(sys.Reconcilers, loop(fmt.Sprint("r", i), func(tx *Tx) { put(tx, "sum", get(tx, "sum")+1) }))
	}
	return sys
}

func fight() System {
	return system(loop("one", func(tx *Tx) { put(tx, "x", 1) }, "x"), loop("two", func(tx *Tx) { put(tx, "x", 2) }, "x"))
}

// search has no delays unless it is given some.
func search(t *testing.T, sys System, opts Options) *Result {
	t.Helper()
	opts.Delays = cmp.Or(opts.Delays, -1)
	result, err := Search(t.Context(), sys, opts)
	require.NoError(t, err)
	return result
}

// ends returns the value of one name in each outcome.
func ends(r *Result, name string) (values []int) {
	for _, o := range r.Outcomes {
		values = append(values, Decode[int](o.Objects[key(name)]))
	}
	return values
}
