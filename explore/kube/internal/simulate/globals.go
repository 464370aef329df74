package simulate

import (
	"context"
	"math/rand"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Globals is held by whoever has set the libraries' globals for a simulation. A search holds it
// for reading, so that the two do not compete for the one thread that is then left.
var Globals sync.RWMutex

// Quiet has a sink, unlike logr.Discard, so that controller-runtime does not replace it.
var Quiet = logr.New(log.NullLogSink{})

var (
	// ownersLogging is klog's state from before it was silenced, or nil while it is not.
	ownersLogging klog.State
	// strays is set once a run is abandoned. Its goroutines go on reading klog's state, so it must not change again.
	strays atomic.Bool
)

// takeOverProcess sets what the libraries keep in globals, and returns a function that restores it.
func takeOverProcess() func() {
	Globals.Lock()
	threads, godebug := runtime.GOMAXPROCS(1), os.Getenv("GODEBUG")
	registry, registerer, never := metrics.Registry, prometheus.DefaultRegisterer, wait.NeverStop
	onError, onPanic, reallyCrash := utilruntime.ErrorHandlers, utilruntime.PanicHandlers, utilruntime.ReallyCrash

	// The live heap is small, so the default would collect after every few runs.
	gcPercent := debug.SetGCPercent(400)
	_ = os.Setenv("GODEBUG", godebug+",randseednop=0") // it fails only for a bad name
	// Until it is set, the global logger keeps every logger that is derived from it.
	log.SetLogger(Quiet)
	if ownersLogging == nil {
		ownersLogging = klog.CaptureState()
		klog.SetLogger(Quiet)
	}
	// One handler sleeps from the time of the last error, which may be that of another bubble.
	utilruntime.ErrorHandlers, utilruntime.ReallyCrash = nil, false
	return func() {
		seedLibraries(uint64(time.Now().UnixNano()))
		_ = os.Setenv("GODEBUG", godebug)
		if !strays.Load() {
			ownersLogging.Restore()
			ownersLogging = nil
		}
		metrics.Registry, prometheus.DefaultRegisterer, wait.NeverStop = registry, registerer, never
		utilruntime.ErrorHandlers, utilruntime.PanicHandlers, utilruntime.ReallyCrash = onError, onPanic, reallyCrash
		runtime.GOMAXPROCS(threads)
		debug.SetGCPercent(gcPercent)
		Globals.Unlock()
	}
}

func (r *run) enterGlobals() {
	wait.NeverStop = r.ctx.Done()
	utilruntime.PanicHandlers = []func(context.Context, any){r.notePanic}
}

// resetMetrics lets a process that starts register its metrics again.
func resetMetrics() {
	metrics.Registry, prometheus.DefaultRegisterer = prometheus.NewRegistry(), prometheus.NewRegistry()
}

func seedLibraries(seed uint64) {
	rand.Seed(int64(seed)) //nolint:staticcheck // It is the user's code that draws from the global source.
	utilrand.Seed(int64(seed))
}
