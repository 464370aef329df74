package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
)

// Search explores every order in which the system's pending reconciles can run.
//
// A limit or the cancellation of ctx is no error: the result holds what was
// found, and says that it is incomplete. An error means that the system is not
// valid or not deterministic, or that its code called Tx.Abort.
func Search(ctx context.Context, sys System, opts Options) (*Result, error) {
	return newSearch(&sys, opts).run(ctx)
}

// A search is a series of passes over one model. Stubborn sets rest on the
// footprints learned so far, so only a pass in which none grows is exact.
type search struct {
	*model
	limits
	sys  *System
	opts Options

	first   state
	workers []*worker
	solo    *expander
	passes  int
	hits    [3]int
	found   discoveries

	// Tests replace these, to show that each part of the scheme is needed.
	reduce                  func(*expander)
	singlePass, noCycleRule bool
	scoutBudget             int
}

func newSearch(sys *System, opts Options) *search {
	s := &search{sys: sys, opts: opts, scoutBudget: scoutStates}
	s.found = discoveries{endingOf: map[endingKey]*ending{}, sighted: map[finding]*sighting{}}
	if opts.uses(CommutingReconcilers) {
		s.reduce = (*expander).stubborn
	}
	return s
}

func (s *search) run(ctx context.Context) (*Result, error) {
	if err := errors.Join(s.sys.validate(), s.opts.validate()); err != nil {
		return nil, err
	}
	if s.opts.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.opts.MaxTime, fmt.Errorf("the time limit of %s was reached", s.opts.MaxTime))
		defer cancel()
	}
	s.limits = newLimits(&s.opts)
	s.model = newModel(ctx, s.sys, s.opts)
	x := expander{model: s.model, reduce: s.reduce, maxAdvances: max(0, cmp.Or(s.opts.TimeAdvances, 8))}
	s.solo = &x
	for range cmp.Or(s.opts.Workers, runtime.GOMAXPROCS(0)) {
		s.workers = append(s.workers, &worker{expander: x})
	}

	var err error
	if s.first, err = s.start(); errors.As(err, new(interruption)) {
		return &Result{Cuts: []string{err.Error()}, Assumptions: s.assumptions()}, nil
	} else if err != nil {
		return nil, err
	}
	for {
		p := s.newPass()
		s.onSlowRun = p.report
		err := p.explore()
		if cut := (interruption{}); errors.As(err, &cut) {
			p.cuts = append(p.cuts, cut.Error())
		} else if err != nil && !errors.Is(err, errSearchAgain) {
			return nil, err
		}
		if !errors.Is(err, errSearchAgain) {
			return p.conclude(err == nil)
		}
		if err := p.keepDiscoveries(maxKept); err != nil {
			return nil, err
		}
	}
}

var (
	errSearchAgain = errors.New("this pass is not the last")
	errLostStep    = errors.New("internal error: a step of the search cannot be repeated")
)

// A pass is one search of the state space.
type pass struct {
	*search
	*space
	expansions, duplicates, lineages int
	// notable lists the states that have converged or have findings.
	notable      []uint32
	divergences  []divergence
	runaway      []Finding
	checkedDepth int
	// ownFates holds the outcome of each converged state.
	ownFates map[uint32]fate
	saved    map[Mechanism]int
	cuts     []string

	growthsAtStart, growthsSeen int
	statesAtGrowth              uint32
	// inOrder holds while states have been expanded breadth first, so that parents lie on shortest paths.
	inOrder bool
}

func (s *search) newPass() *pass {
	s.passes++
	return &pass{search: s, space: newSpace(s.pad(s.first)), saved: map[Mechanism]int{},
		growthsAtStart: s.growths, growthsSeen: s.growths}
}

// scoutStates bounds the first pass. It goes depth first, so that it learns most
// footprints cheaply, and so that a search that is cut short has outcomes to show.
const scoutStates = 1000

func (p *pass) explore() error {
	if p.passes == 1 && !p.singlePass && !p.opts.heuristic() {
		err := newDive(p, p.scoutBudget).from(0)
		if err == nil || errors.Is(err, errStateLimit) {
			err = errSearchAgain
		}
		return err
	}
	drive := p.breadthFirst
	if p.inOrder = !p.opts.heuristic(); !p.inOrder {
		drive = newDive(p, capacity).from
	}
	for from := uint32(0); from < p.count; {
		if err := drive(from); err != nil {
			return err
		}
		next := p.count
		if err := p.guardCycles(from); err != nil {
			return err
		}
		from = next
	}
	if p.outdated() {
		return errSearchAgain
	}
	return nil
}

func (p *pass) outdated() bool {
	return p.reduce != nil && p.growths != p.growthsAtStart && !p.singlePass
}

func (p *pass) breadthFirst(next uint32) (err error) {
	for next < p.count && err == nil {
		end := min(p.count, next+batchStates)
		if p.opts.uses(memoMechanisms) {
			err = p.expandBatch(next, end)
		} else {
			end, err = next+1, p.expandOne(next, false, nil)
		}
		if next = end; err == nil {
			err = p.poll()
		}
		// An outdated pass goes on only while it is still learning.
		if p.growthsSeen != p.growths {
			p.growthsSeen, p.statesAtGrowth = p.growths, p.count
		} else if err == nil && p.outdated() && p.count > 2*p.statesAtGrowth+batchStates {
			err = errSearchAgain
		}
	}
	return err
}

func (p *pass) poll() error {
	if p.ctx.Err() != nil {
		return interruption{context.Cause(p.ctx)}
	}
	if limit := p.opts.MaxReconciles; limit > 0 && p.reconciles() > limit {
		return interruption{errors.New("the limit on reconciles was reached")}
	}
	p.report("")
	return p.checkMemory(p.bytes(), time.Now())
}

func (p *pass) report(waitingFor string) {
	if p.opts.Progress != nil && time.Since(p.lastReport) >= p.reportEvery {
		p.lastReport = time.Now()
		p.opts.Progress(Progress{p.passes, int(p.count), int(p.count) - p.expansions, p.reconciles(), time.Since(p.started), waitingFor})
	}
}
