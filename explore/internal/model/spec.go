package model

import (
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
	"github.com/kcfgtool/kcfgtool/term"
)

// A Spec is a valid explore.System with its bounds, and with no value left to a default.
type Spec struct {
	Objects     store.Objects
	Reconcilers []Reconciler
	Actions     []Action
	Invariants  []Invariant
	Shape       func(*term.Term) *term.Term
	Words       func(*term.Term) []string

	Delays, Advances int
	// Horizon is zero for none.
	Horizon time.Duration
	Memo    memo.Options
}

// A Reconciler is explore's, with its faults.
type Reconciler struct {
	Name, Process        string
	Reconcile            func(run *memo.Run, key string) memo.Result
	Watch                func(*memo.Run, store.Change)
	Kinds, Pending       []string
	Concurrent, NoDelays bool

	Crashes, Interleavings, APIErrors, Stalls int
	StaleCaches                               []StaleCache
}

// A StaleCache is explore's.
type StaleCache struct {
	Kind                  string
	Lags, Restarts, Depth int
}

// An Action is explore's.
type Action struct {
	Name, After string
	Do          func(*memo.Run) memo.Result
	AtRest      bool
}

// An Invariant is explore's. It has Check, CheckWrite or both.
type Invariant struct {
	Name       string
	Check      func(*memo.Run) memo.Result
	CheckWrite func(Name, store.Change) memo.Result
	Final      bool
}
