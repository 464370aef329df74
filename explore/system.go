package explore

import (
	"errors"
	"fmt"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
	"github.com/kcfgtool/kcfgtool/term"
)

// A System is what Search explores. Only Reconcilers is required.
//
// Every function in it must be deterministic and must learn about the world
// through its arguments alone. Search calls one of them at a time.
type System struct {
	// Objects is the store at the start. Each is shown to every Watch as a creation.
	Objects     Objects
	Reconcilers []Reconciler
	Actions     []Action
	Invariants  []Invariant

	// Canonical drops from converged objects whatever does not make an outcome
	// different, such as timestamps. It affects the report only.
	Canonical func(Objects) Objects
	// Inspect returns what is wrong with the objects of an outcome. Each finding needs only its Problem and Message.
	Inspect func(Objects) []Finding
	// Shape drops from a value the counters that only ever grow. A state that
	// has the same shape as an earlier one of its schedule is a Divergence.
	Shape func(*term.Term) *term.Term
	// Words returns those by which Selector.Word finds a value.
	Words func(*term.Term) []string
	// Assumptions are added to those that every result states.
	Assumptions []string
}

// A Key names a stored object. It is a struct of two strings, Kind and Name.
type Key = store.Key

// Objects is the content of the store: a map from Key to a term that Encode makes. Its method Keys sorts the keys.
type Objects = store.Objects

// A Task is a pending reconcile. It is a struct of two strings: the Reconciler,
// and one Key of its queue. Actions, invariants and caches appear as tasks too.
type Task = model.Name

// A Change is one effective write. Old is nil for a creation, New for a deletion.
type Change struct {
	Key      Key
	Old, New *term.Term
	// Initial is set if a Watch is shown an object that was there when its process started.
	Initial bool
}

// A Reconciler is a control loop with a queue of keys.
type Reconciler struct {
	Name string
	// Reconcile handles one key. If it fails, the key stays pending, and the
	// writes that it made before stay too.
	Reconcile func(tx *Tx, key string) (Requeue, error)
	// Watch returns the keys that a change enqueues. It may read but not write.
	Watch func(tx *Tx, change Change) []string
	// Kinds, if not nil, are the only ones whose changes Watch is shown.
	Kinds []string
	// Pending lists the keys that are enqueued whenever its process starts.
	Pending []string
	// Concurrent lets other keys of this reconciler run while one is interrupted.
	Concurrent bool
	// Process names the reconcilers that share their caches and crash together. The default is Name.
	Process string
	// NoDelays keeps Options.Delays from striking it, as suits a simple model of a controller that is not under test.
	// The search also runs its keys at once when they have nothing to do, if that can be shown to lose nothing.
	NoDelays bool
	Faults   Faults
}

// Requeue says whether a key is reconciled again. The zero value says no.
type Requeue struct {
	// Again keeps the key pending.
	Again bool
	// After sets a timer for the key instead. Any earlier run of the key clears it.
	After time.Duration
}

// Terminal wraps an error after which the key does not stay pending. It is a finding unless the key runs again.
func Terminal(err error) error { return terminalError{err} }

type terminalError struct{ error }

func (e terminalError) Unwrap() error { return e.error }

// Faults are the budgets of one reconciler. Search tries every way to spend them.
type Faults struct {
	// Crashes is how often its process may die, between two steps or two writes. It
	// loses its queues, timers and events, and starts again. A process has the
	// largest budget of its reconcilers.
	Crashes int
	// Interleavings is how often other steps may run between two calls of a reconcile, beyond Options.Delays.
	Interleavings int
	// APIErrors is how often a Tx.Request may fail, or take effect and report a timeout.
	APIErrors int
	// Stalls is how often the reconciler may do nothing while time passes.
	Stalls      int
	StaleCaches []StaleCache
}

// A StaleCache lets a reconciler read, and get events for, one kind late.
type StaleCache struct {
	Kind string
	// Lags is how often the cache may fall behind. It catches up one write at a step.
	Lags int
	// Restarts is how often the reconciler may restart onto an older view.
	Restarts int
	// Depth is the most writes that the cache can be behind. The default is 3.
	Depth int
}

// An Action is something a user does, once. If Do fails it stays pending, so an
// error also serves to wait for a condition.
type Action struct {
	Name string
	Do   func(tx *Tx) error
	// After names an earlier action that must succeed first.
	After string
	// AtRest makes the action wait until the reconcilers have nothing left to do.
	// Otherwise it is tried at every point. Either kind comes before or after any timer.
	AtRest bool
}

// An Invariant must hold after every write. It needs Check, CheckWrite or both.
type Invariant struct {
	Name string
	// Check may read but not write.
	Check func(tx *Tx) error
	// CheckWrite is shown each write, and who made it.
	CheckWrite func(by Task, change Change) error
	// Final restricts Check to outcomes.
	Final bool
}

// maxStaleCaches is per kind, since any subset of them can miss a write.
const maxStaleCaches = 12

func (s *System) validate() error {
	if len(s.Reconcilers) == 0 {
		return errors.New("the system has no reconcilers")
	}
	names, stale := map[string]bool{}, map[string]int{}
	for i, r := range s.Reconcilers {
		if r.Name == "" || r.Reconcile == nil {
			return fmt.Errorf("reconciler %d needs a Name and a Reconcile function", i)
		}
		if names[r.Name] {
			return fmt.Errorf("two reconcilers are named %q", r.Name)
		}
		names[r.Name] = true
		if err := r.Faults.validate(); err != nil {
			return fmt.Errorf("reconciler %q: %w", r.Name, err)
		}
		for _, c := range r.Faults.StaleCaches {
			if stale[c.Kind]++; stale[c.Kind] > maxStaleCaches {
				return fmt.Errorf("more than %d reconcilers have a stale cache for %s", maxStaleCaches, c.Kind)
			}
		}
	}
	clear(names)
	for i, a := range s.Actions {
		switch {
		case a.Name == "" || a.Do == nil:
			return fmt.Errorf("action %d needs a Name and a Do function", i)
		case names[a.Name]:
			return fmt.Errorf("two actions are named %q", a.Name)
		case a.After != "" && !names[a.After]:
			return fmt.Errorf("action %q runs after %q, which is not an earlier action", a.Name, a.After)
		}
		names[a.Name] = true
	}
	for i, inv := range s.Invariants {
		if inv.Name == "" || inv.Check == nil && inv.CheckWrite == nil {
			return fmt.Errorf("invariant %d needs a Name and a Check function", i)
		}
	}
	return nil
}

func (f Faults) validate() error {
	least := min(f.Crashes, f.Interleavings, f.APIErrors, f.Stalls)
	kinds := map[string]bool{}
	for _, c := range f.StaleCaches {
		switch {
		case c.Kind == "":
			return errors.New("a stale cache needs a Kind")
		case kinds[c.Kind]:
			return fmt.Errorf("two stale caches are for %s", c.Kind)
		case c.Lags == 0 && c.Restarts == 0:
			return fmt.Errorf("the stale cache for %s needs Lags or Restarts", c.Kind)
		}
		kinds[c.Kind] = true
		least = min(least, c.Lags, c.Restarts, c.Depth)
	}
	if least < 0 {
		return errors.New("a fault budget is negative")
	}
	return nil
}
