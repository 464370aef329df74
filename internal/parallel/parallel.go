// Package parallel works on the proofs of a folder on all cores.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
)

// Each runs work on each item, and hands the results to report in the order of
// the items. Once the context is done it starts no more work, reports what was
// started, and returns the context's error.
func Each[I, R any](ctx context.Context, items []I, work func(I) R, report func(R)) error {
	results, finished := make([]*R, len(items)), make(chan int)
	ready := make([]bool, len(items))
	var fault any // a panic belongs to the caller, who may recover
	var faulted sync.Once
	for started, done, reported := 0, 0, 0; ; done++ {
		for ; started < len(items) && started-done < runtime.GOMAXPROCS(0) && ctx.Err() == nil; started++ {
			go func(i int) {
				defer func() {
					if value := recover(); value != nil {
						faulted.Do(func() { fault = fmt.Sprintf("%v\n\n%s", value, debug.Stack()) })
					}
					finished <- i
				}()
				result := work(items[i])
				results[i] = &result
			}(started)
		}
		if done == started {
			if fault != nil {
				panic(fault)
			}
			return ctx.Err()
		}
		ready[<-finished] = true
		for ; reported < started && ready[reported]; reported++ {
			if results[reported] != nil {
				report(*results[reported])
			}
			results[reported] = nil
		}
	}
}

// Map returns the results of Each.
func Map[I, R any](ctx context.Context, items []I, work func(I) R) ([]R, error) {
	results := make([]R, 0, len(items))
	err := Each(ctx, items, work, func(r R) { results = append(results, r) })
	return results, err
}

// Once returns a function that does the work once for each key, whoever asks
// first. The work may ask for other keys, if it never comes back to its own.
func Once[K comparable, R any](work func(K) R) func(K) R {
	var jobs sync.Map
	return func(key K) R {
		job, _ := jobs.LoadOrStore(key, sync.OnceValue(func() R { return work(key) }))
		return job.(func() R)()
	}
}
