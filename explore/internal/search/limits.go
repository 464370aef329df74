package search

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
)

var errStateLimit = errors.New("the limit on states was reached")

type limits struct {
	ctx                   context.Context
	opts                  *Options
	heapAtStart, heapUsed int64
	// earlierReconciles were run for groups that are done. Each group has the whole limit.
	earlierReconciles int

	started, lastReport, lastMeasured time.Time
}

func newLimits(ctx context.Context, opts *Options) limits {
	now := time.Now()
	return limits{ctx: ctx, opts: opts, heapAtStart: liveHeap(), started: now, lastReport: now, lastMeasured: now}
}

// poll reports progress, and stops the search at a limit.
func (p *pass) poll() error {
	l := &p.s.limits
	if l.ctx.Err() != nil {
		return memo.Stop{Cause: context.Cause(l.ctx)}
	}
	if runs, _ := p.m.Reconciles(); l.opts.MaxReconciles > 0 && runs-l.earlierReconciles > l.opts.MaxReconciles {
		return memo.Stop{Cause: errors.New("the limit on reconciles was reached")}
	}
	p.report("")
	return l.checkMemory(p.graph.Bytes())
}

func (p *pass) report(waitingFor string) {
	if l := &p.s.limits; l.opts.Progress != nil && time.Since(l.lastReport) >= l.opts.ProgressInterval {
		l.lastReport = time.Now()
		runs, _ := p.m.Reconciles()
		states := int(p.graph.Len())
		l.opts.Progress(Progress{p.s.passes, states, states - p.expansions, runs, time.Since(l.started), waitingFor})
	}
}

// checkMemory takes the size of the search's tables, which is exact, and the
// growth of the live heap, which lags but includes objects and the memo.
func (l *limits) checkMemory(tables int64) error {
	if now := time.Now(); now.Sub(l.lastMeasured) > 50*time.Millisecond {
		l.lastMeasured, l.heapUsed = now, liveHeap()-l.heapAtStart
	}
	if max(tables, l.heapUsed) > l.opts.MaxMemory {
		return memo.Stop{Cause: fmt.Errorf("the memory limit of %d bytes was reached", l.opts.MaxMemory)}
	}
	return nil
}

func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
