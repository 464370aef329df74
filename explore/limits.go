package explore

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"
)

var errStateLimit = errors.New("the limit on states was reached")

type limits struct {
	maxStates             uint32
	maxMemory             int64
	heapAtStart, heapUsed int64
	reportEvery           time.Duration

	started, lastReport, lastMeasured time.Time
}

func newLimits(opts *Options) limits {
	now := time.Now()
	return limits{
		maxStates:   uint32(min(cmp.Or(opts.MaxStates, capacity), capacity)),
		maxMemory:   cmp.Or(opts.MaxMemory, 4<<30),
		heapAtStart: liveHeap(),
		reportEvery: cmp.Or(opts.ProgressInterval, time.Second),
		started:     now, lastReport: now, lastMeasured: now,
	}
}

// checkMemory takes the size of the search's tables, which is exact, and the
// growth of the live heap, which lags but includes objects and the memo.
func (l *limits) checkMemory(tables int64, now time.Time) error {
	if now.Sub(l.lastMeasured) > 50*time.Millisecond {
		l.lastMeasured, l.heapUsed = now, liveHeap()-l.heapAtStart
	}
	if max(tables, l.heapUsed) > l.maxMemory {
		return interruption{fmt.Errorf("the memory limit of %d bytes was reached", l.maxMemory)}
	}
	return nil
}

func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// An interruption ends the search early and keeps what was found.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }
