package simulate

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// A system is made of closures, so it cannot be sent to another process. A worker is the test
// binary, run for the one test, and it serves from within the same call as its parent is in.

const (
	workerVariable = "KCFGTOOL_WORKER"
	// A worker repeats the earlier calls of its test, which is only worth it if they were quick.
	maxRepeated = 5 * time.Second
)

// A Call is one call of the explorer in a test.
type Call struct {
	test testing.TB
	// id is the same for the same call in a worker.
	id string
	// Repeatable says that a worker can come to this call.
	Repeatable bool
	calls      *testCalls
	place      uint64
	began      time.Time
}

type testCalls struct {
	count int
	spent time.Duration
	// doubts holds, for each place that a call came from, what to do if another does.
	doubts map[uint64]func(testing.TB)
}

var (
	callsOfTests sync.Map // from testing.TB to *testCalls
	// A test may change its directory and environment, and does so again in the worker.
	startDir, _ = os.Getwd()
	awaitedCall = takeVariable(workerVariable)
	startEnv    = os.Environ()
)

func takeVariable(name string) string {
	defer os.Unsetenv(name)
	return os.Getenv(name)
}

// NewCall registers a call on the caller's goroutine, for a system with the given description.
// Outside a test it returns a call that is not repeatable.
func NewCall(description string) *Call {
	test := currentTest()
	if test == nil {
		return &Call{}
	}
	stored, known := callsOfTests.LoadOrStore(test, &testCalls{doubts: map[uint64]func(testing.TB){}})
	if !known {
		test.Cleanup(func() { callsOfTests.Delete(test) })
	}
	c := &Call{test: test, calls: stored.(*testCalls), place: xxhash.Sum64String(callers() + description), began: time.Now()}
	c.calls.count++
	c.id = fmt.Sprint(test.Name(), " ", c.calls.count, " ", c.place)
	doubt, again := c.calls.doubts[c.place]
	if c.calls.doubts[c.place] = nil; doubt != nil {
		doubt(test)
	}
	c.Repeatable = !again && c.calls.spent < maxRepeated && awaitedCall == ""
	if strings.HasPrefix(awaitedCall, fmt.Sprint(test.Name(), " ", c.calls.count, " ")) && c.id != awaitedCall {
		test.SkipNow() // This worker has taken another way than its parent.
	}
	return c
}

// End must follow the call. A loop over a map may give a worker another system from the same
// place and with the same description, so doubt is called if the place turns out to be in a loop.
func (c *Call) End(doubt func(testing.TB)) {
	if c.test != nil {
		c.calls.spent += time.Since(c.began)
		c.calls.doubts[c.place] = doubt
	}
}

func callers() (places string) {
	pcs := make([]uintptr, 64)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		places += fmt.Sprintln(frame.Function, frame.Line)
	}
	return places
}

var runnerFrame = regexp.MustCompile(`\ntesting\.(tRunner|\(\*B\)\.runN)\(0x([0-9a-f]+),`)

// currentTest returns the test or benchmark whose goroutine this is, or nil. Package testing has no
// way to ask, but it is the first argument of the goroutine's outermost frame, which keeps it alive.
// A stack marks with "?" an argument that it is not sure of.
func currentTest() testing.TB {
	stack := make([]byte, 1<<16)
	match := runnerFrame.FindSubmatch(stack[:runtime.Stack(stack, false)])
	if match == nil {
		return nil
	}
	number, err := strconv.ParseUint(string(match[2]), 16, strconv.IntSize)
	if err != nil {
		return nil
	}
	address := uintptr(number)
	if string(match[1]) != "tRunner" {
		return *(**testing.B)(unsafe.Pointer(&address))
	}
	if t := *(**testing.T)(unsafe.Pointer(&address)); strings.HasPrefix(t.Name(), "Test") {
		return t
	}
	return nil
}

// arguments are those of this process, but for running the one test and writing no files.
func (c *Call) arguments() []string {
	var levels []string
	for level := range strings.SplitSeq(c.test.Name(), "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
	}
	run, bench := strings.Join(levels, "/"), ""
	if _, ok := c.test.(*testing.B); ok {
		run, bench = "^$", run
	}
	own := []string{"-test.run=" + run, "-test.bench=" + bench, "-test.benchtime=1x", "-test.count=1", "-test.timeout=0", "-test.v=false"}
	for _, name := range []string{"cpu", "fuzz", "testlogfile", "gocoverdir", "coverprofile", "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace"} {
		own = append(own, "-test."+name+"=")
	}
	return slices.Insert(slices.Clone(os.Args[1:]), len(os.Args)-1-flag.NArg(), own...)
}
