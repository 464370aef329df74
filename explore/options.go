package explore

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Options tune a search. The zero value prunes with every exact mechanism and no other.
type Options struct {
	// Disable switches exact mechanisms off.
	Disable Mechanism

	// Delays is how many delays of a healthy cluster one schedule may hold: a
	// cache that lags, other steps between two calls, a list in another order, a
	// second that passes, or a timer that fires early. The default is 1, and a
	// negative number means none.
	Delays int
	// Horizon is how much time a schedule covers: a timer that is due later never fires. Zero means no bound.
	Horizon time.Duration
	// Runs is how many schedules package kube simulates. Zero leaves it the choice,
	// and a negative number means that it only searches. Search ignores it.
	Runs int

	// AgreeingOrderings skips a state's other choices once this many lead to
	// one and the same outcome. It can miss outcomes.
	AgreeingOrderings int
	// MaxOrderings tries at most this many reconciles in each state. It can miss outcomes.
	MaxOrderings int
	// Priority ranks the choices for MaxOrderings, highest first. Ties go to
	// the reconcile with most conflicts, then to the least tried.
	Priority func(Task) int
	// BreakAfter stops the search when one outcome has been reached this many
	// times in a row. It can miss outcomes.
	BreakAfter int

	// MaxTime, and MaxStates in one pass, end the search early. Zero means no limit.
	MaxTime   time.Duration
	MaxStates int
	// MaxReconciles ends the search when it has run this many reconciles for one group
	// of independent ones. Zero means no limit.
	MaxReconciles int
	// MaxMemory ends the search when it has added this many bytes to the heap.
	// The default is 4 GiB.
	MaxMemory int64
	// MaxNovelWrites ends the search, with a Divergence, when one reconcile has
	// written something new this many times in a schedule without time passing,
	// or as many objects have each led to the creation of the next. It stops
	// systems that grow for ever. The default is 500.
	MaxNovelWrites int
	// TimeAdvances is how often the clock may move to a timer or retry that has an
	// effect, in one schedule. The default is 20, or no limit with a Horizon. A
	// negative number means never.
	TimeAdvances int

	// Workers is the number of goroutines. The default is GOMAXPROCS. The result does not depend on it.
	Workers int
	// Progress is called every ProgressInterval, by default every second.
	Progress         func(Progress)
	ProgressInterval time.Duration
}

// Progress describes a running search.
type Progress struct {
	Pass, States, Unexpanded, Reconciles int
	Elapsed                              time.Duration
	// WaitingFor names the user code that the search is waiting for, if one run takes long.
	WaitingFor string
}

func (p Progress) String() string {
	text := fmt.Sprintf("%s: pass %d, %d states, %d to expand, %d reconciles run",
		p.Elapsed.Round(time.Second), p.Pass, p.States, p.Unexpanded, p.Reconciles)
	if p.WaitingFor != "" {
		text += ", waiting for " + p.WaitingFor
	}
	return text
}

// A Mechanism is a way to save work. Several are joined with |.
// The comment on each says what Stats.Saved counts for it.
type Mechanism uint16

const (
	// DuplicateStates counts steps that led to a state already visited. It is always on.
	DuplicateStates Mechanism = 1 << iota
	// Lineages counts the pending choices of those states, which were not branched on again. It is always on.
	Lineages
	// KnownConvergence is subsumed by DuplicateStates, which already visits no state twice. It counts nothing.
	KnownConvergence
	// NoOpCache counts reconciles that were known to write nothing without being run.
	NoOpCache
	// SuccessorMemo counts reconciles whose writes were known without running them.
	SuccessorMemo
	// StableReconcilers counts memoised answers that were trusted. When it is off, each is run again and compared.
	StableReconcilers
	// CommutingReconcilers counts steps that a stubborn set left out.
	CommutingReconcilers
	// EquivalentOutcomes counts converged states that System.Canonical merged with another.
	EquivalentOutcomes
	// AgreeingOrderings counts the choices that Options.AgreeingOrderings skipped.
	AgreeingOrderings
	// OrderingCap counts the choices that Options.MaxOrderings skipped.
	OrderingCap
	// CircuitBreaker counts the states that Options.BreakAfter left unexpanded.
	CircuitBreaker
)

// NoPruning, as Options.Disable, keeps the visited set and the memo and nothing else.
const NoPruning = KnownConvergence | CommutingReconcilers | EquivalentOutcomes

const memoMechanisms = NoOpCache | SuccessorMemo | StableReconcilers

var mechanismNames = [...]string{
	"duplicate states", "lineages", "known convergence", "no-op cache", "successor memo",
	"stable reconcilers", "commuting reconcilers", "equivalent outcomes",
	"agreeing orderings", "ordering cap", "circuit breaker",
}

func (m Mechanism) String() string {
	var names []string
	for i, name := range mechanismNames {
		if m&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// MarshalText makes the keys of Stats.Saved readable in JSON.
func (m Mechanism) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func (o *Options) uses(m Mechanism) bool { return o.Disable&m == 0 }

func (o *Options) validate() error {
	if fixed := o.Disable &^ (NoPruning | memoMechanisms); fixed != 0 {
		return fmt.Errorf("Options.Disable cannot switch off: %s", fixed)
	}
	if min(o.AgreeingOrderings, o.MaxOrderings, o.BreakAfter, o.MaxStates, o.MaxReconciles, o.MaxNovelWrites, o.Workers) < 0 || o.MaxTime < 0 || o.Horizon < 0 || o.MaxMemory < 0 {
		return errors.New("a limit in Options is negative")
	}
	return nil
}
