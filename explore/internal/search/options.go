package search

import (
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"

	"github.com/kcfgtool/kcfgtool/term"
)

// Options are explore's, with no value left to a default.
type Options struct {
	// Reduce lets the search skip orders that commute.
	Reduce bool
	// Rerun is set if the memo must be asked at every step, since it may run code again.
	Rerun bool
	// Identify returns one term for all stores that make the same outcome.
	Identify func(store.Objects) *term.Term
	// Fields names those that some writes change.
	Fields func([]store.Write) string

	AgreeingOrderings, MaxOrderings, BreakAfter int
	Priority                                    func(model.Name) int

	MaxStates, MaxReconciles, MaxNovelWrites int
	MaxMemory                                int64

	Workers          int
	Progress         func(Progress)
	ProgressInterval time.Duration
}

func (o *Options) heuristic() bool {
	return o.AgreeingOrderings > 0 || o.MaxOrderings > 0 || o.BreakAfter > 0
}

// Progress is explore's.
type Progress struct {
	Pass, States, Unexpanded, Reconciles int
	Elapsed                              time.Duration
	WaitingFor                           string
}
