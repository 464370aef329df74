package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/wiring"
)

// A System is what to simulate. Package kube documents its fields on Cluster.
type System struct {
	Server     *apiserver.Server
	Setup      func(manager.Manager) error
	Manager    manager.Options
	Programs   map[string]func(context.Context, *rest.Config) error
	Objects    []client.Object
	Actions    []Action
	Invariants []Invariant
	// Faults are by the name of a controller or program. Those under "" are for all others.
	Faults  map[string]Faults
	Options explore.Options
	// MaxDelays, if positive, bounds the delays of a run, so that runs can be compared with a search.
	MaxDelays int
	// Logger gets the output of the manager and of the programs.
	Logger logr.Logger

	// Digest is equal for two sets of objects that are the same outcome. Gone holds those that were deleted.
	Digest func(objects, gone []*apiserver.Object) uint64
	// Trial is code that may end the process, for [Sampler.Survives] to try.
	Trial func()
}

// An Action is something that a user does once.
type Action struct {
	Name   string
	Do     func(context.Context, client.Client) error
	After  string
	AtRest bool
}

// An Invariant has a Check or a CheckWrite.
type Invariant struct {
	Name       string
	Check      func(context.Context, client.Reader) error
	Final      bool
	CheckWrite func(by string, old, new *apiserver.Object) error
}

// Faults are the budgets of a controller or program in one run.
type Faults struct {
	Crashes, APIErrors, Stalls, Interleavings int
	StaleCaches                               []StaleCache
}

// A StaleCache holds the budgets for the cache of one kind.
type StaleCache struct {
	Kind                  schema.GroupKind
	Lags, Restarts, Depth int
}

// A simulator makes runs in this process.
type simulator struct {
	*System
	seeded   *transport.Store
	standIns *wiring.Wiring
	// settled holds the digests of states in which a run has waited for the long horizon in vain.
	settled map[uint64]bool
	// harmless holds numbers of goroutines that runs have left behind, none of them from a reconcile.
	harmless map[int]bool
	memo     memo
	// digests holds results of Digest, by a hash of the objects that is quicker to take.
	digests map[uint64]uint64
	// outsideGo is how many goroutines are in system calls when a run is quiet.
	outsideGo uint64
	// crowded says that goroutines outside the run were busy when it was last quiet.
	crowded bool
}

func newSimulator(sys *System) *simulator {
	return &simulator{System: sys, settled: map[uint64]bool{}, harmless: map[int]bool{}, memo: memo{}, digests: map[uint64]uint64{}}
}

// do takes the simulator through one job. It tells announce of each step as it begins or changes.
func (s *simulator) do(ctx context.Context, job Job, announce func(message)) *Trace {
	if s.seeded == nil {
		if trace := s.prepare(ctx); s.seeded == nil {
			return trace
		}
	}
	r := newRun(s, job)
	r.announce = announce
	return r.inBubble(ctx, r.play)
}

// prepare calls Setup once, for the webhooks that Objects pass through and for the stand-ins.
func (s *simulator) prepare(ctx context.Context) *Trace {
	r := newRun(s, Job{})
	var m *steeredManager
	trace := r.inBubble(ctx, func() {
		r.store = transport.NewStore(s.Server)
		p := r.newProcess(managerName, nil)
		r.beginStep(firstStep, explore.Task{}, "")
		defer p.stop()
		r.fail(r.atomically(func() (err error) {
			if m, err = p.connect().newManager(); err != nil {
				return err
			}
			if err := r.store.Client(transport.Session{}).Seed(r.ctx, s.Objects...); err != nil {
				return fmt.Errorf("Cluster.%w", err)
			}
			return nil
		}))
	})
	if trace.Err != "" || len(trace.Findings) > 0 || trace.Abandoned {
		return trace
	}
	var err error
	if s.standIns, err = wiring.New(s.Server, m.setUpStandIns); err == nil {
		err = s.checkNames(m.instance)
	}
	if err != nil {
		return &Trace{Err: err.Error()}
	}
	s.seeded = r.store
	return nil
}

func (s *simulator) checkNames(first *instance) error {
	var names []string
	for _, c := range first.controllers {
		names = append(names, c.name)
	}
	for _, c := range s.standIns.Controllers() {
		names = append(names, c.Name)
	}
	for name := range s.Programs {
		if name == "" || name == managerName || slices.Contains(names, name) {
			return fmt.Errorf("Cluster.Programs needs a name of its own for %q", name)
		}
		names = append(names, name)
	}
	if len(names) == 0 && !first.hasRunnables {
		return errors.New("Cluster.Setup registered no controller")
	}
	for name := range s.Faults {
		if name != "" && !slices.Contains(names, name) {
			return fmt.Errorf("Cluster.Faults names the controller %q, but the controllers are %q", name, names)
		}
	}
	return nil
}

// maxRemembered bounds what a simulator keeps from run to run.
const maxRemembered = 1 << 14

func (s *simulator) digest(objects, gone []*apiserver.Object) uint64 {
	var key uint64
	for _, o := range objects {
		// Runs mostly end alike, but for the order of their writes.
		text := strings.Replace(o.JSON(), `"resourceVersion":"`+o.Meta().ResourceVersion+`"`, "", 1)
		key += xxhash.Sum64String(text)
	}
	digest, known := s.digests[key]
	if !known {
		if digest = s.Digest(objects, gone); len(s.digests) < maxRemembered {
			s.digests[key] = digest
		}
	}
	return digest
}

func (s *simulator) close() {
	if s.standIns != nil {
		s.standIns.Close()
	}
}

// faultsOf returns the budgets of a controller or program. A stand-in has none unless it is named.
func (s *System) faultsOf(name string, standIn bool) Faults {
	if faults, named := s.Faults[name]; named || standIn {
		return faults
	}
	return s.Faults[""]
}

// stepLimit is how many steps in a row, with no time passing, count as growth without end.
func (s *System) stepLimit() int {
	return (10 + len(s.Objects)/2) * cmp.Or(s.Options.MaxNovelWrites, 500)
}

// epoch is the time at which every bubble starts.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
