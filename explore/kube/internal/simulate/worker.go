package simulate

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/kcfgtool/kcfgtool/explore"
)

// A runner makes runs, one after the other.
type runner interface {
	// run returns a trace for each job, or fewer if the last is abandoned or ctx has ended.
	run(ctx context.Context, jobs []Job) []*Trace
	close()
}

// inProcess makes runs on the caller's own process, which a fatal error in user code then ends.
type inProcess struct{ *simulator }

func (p inProcess) run(ctx context.Context, jobs []Job) (traces []*Trace) {
	defer takeOverProcess()()
	for _, job := range jobs {
		trace := p.do(ctx, job, nil)
		if traces = append(traces, trace); trace.Abandoned || ctx.Err() != nil {
			break
		}
	}
	return traces
}

// A message comes from a worker: the first is empty, and the others have one thing each.
type message struct {
	Trace *Trace
	// Spent says that the worker ends after this trace.
	Spent bool

	Start []string
	Step  *Step
	Index int
}

// maxLeftovers is how many goroutines the runs may leave in a worker before a new one takes over.
const maxLeftovers = 2000

// Serve does nothing unless this process is a worker for this call. Then it makes the runs that its
// parent asks for, and ends the test, so that its cleanups run.
func (c *Call) Serve(sys *System) {
	if c.test == nil || c.id != awaitedCall {
		return
	}
	defer c.test.SkipNow()
	in, out := gob.NewDecoder(os.NewFile(3, "jobs")), gob.NewEncoder(os.NewFile(4, "traces"))
	send := func(m message) {
		if out.Encode(m) != nil {
			os.Exit(1) // The parent is gone.
		}
	}
	send(message{})
	debug.SetMaxStack(64 << 20) // Endless recursion then ends before it is taken for a hang.
	sim, sent, goroutines := newSimulator(sys), map[string]int{}, runtime.NumGoroutine()
	defer sim.close()
	restore := takeOverProcess()
	defer func() { restore() }()
	for {
		var jobs []Job
		if in.Decode(&jobs) != nil {
			return
		}
		for _, job := range jobs {
			if job.Trial {
				restore()
				sys.Trial()
				restore = takeOverProcess()
				send(message{Trace: &Trace{}})
				continue
			}
			var announce func(message)
			if job.Announce {
				announce = send
			}
			trace := sim.do(context.Background(), job, announce)
			if job.Seed != 0 && !trace.Abandoned {
				trace.abridge(sent)
			}
			spent := trace.Abandoned || runtime.NumGoroutine()-goroutines > maxLeftovers
			if send(message{Trace: trace, Spent: spent}); spent {
				return
			}
		}
	}
}

// abridge drops the steps, unless they are the shortest way yet to one of the trace's goals.
func (t *Trace) abridge(shortest map[string]int) {
	t.Brief = true
	for _, goal := range t.goals() {
		if n, known := shortest[goal]; known && size(t.upTo(goal)) < n || !known && len(shortest) < 1<<12 {
			shortest[goal], t.Brief = size(t.upTo(goal)), false
		}
	}
	if t.Brief {
		t.Start, t.Steps = nil, nil
	}
}

// A worker is another process that makes runs. It is started when needed, and again if it has ended.
type worker struct {
	call *Call
	cmd  *exec.Cmd
	jobs *os.File
	out  *gob.Encoder
	// messages is closed once the process has ended.
	messages chan message
	// log is a file, and not a pipe, so that the worker can outlive this process.
	log *os.File
}

var errNoWorker = errors.New("the test did not come to the same call in a worker process")

func (w *worker) start(ctx context.Context) (err error) {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	jobs, toWorker, err := os.Pipe()
	if err != nil {
		return err
	}
	defer jobs.Close()
	fromWorker, traces, err := os.Pipe()
	if err != nil {
		return errors.Join(err, toWorker.Close())
	}
	defer traces.Close()
	cmd := exec.Command(path, w.call.arguments()...)
	cmd.Dir, cmd.ExtraFiles = startDir, []*os.File{jobs, traces}
	cmd.Env = append(slices.Clone(startEnv), workerVariable+"="+w.call.id, "GORACE=halt_on_error=1 "+os.Getenv("GORACE"))
	if w.log, err = os.CreateTemp("", "kcfgtool-worker"); err == nil {
		cmd.Stderr = w.log
		err = errors.Join(os.Remove(w.log.Name()), cmd.Start())
	}
	if err != nil {
		return errors.Join(err, toWorker.Close(), fromWorker.Close())
	}
	_ = traces.Close() // so that the end of the worker is the end of the pipe
	messages := make(chan message, 64)
	w.cmd, w.jobs, w.out, w.messages = cmd, toWorker, gob.NewEncoder(toWorker), messages
	go func() {
		defer close(messages)
		defer fromWorker.Close()
		for in := gob.NewDecoder(fromWorker); ; {
			var m message
			if in.Decode(&m) != nil {
				_ = cmd.Wait() // Its log says how it ended.
				return
			}
			messages <- m
		}
	}()
	select {
	case _, arrived := <-messages:
		if arrived {
			return nil
		}
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	w.stop(0)
	return errNoWorker
}

func (w *worker) run(ctx context.Context, jobs []Job) (traces []*Trace) {
	for len(traces) < len(jobs) && ctx.Err() == nil {
		if w.cmd == nil {
			if err := w.start(ctx); err != nil {
				if ctx.Err() == nil {
					traces = append(traces, &Trace{Abandoned: true, Cut: err.Error()})
				}
				return traces
			}
		}
		_ = w.out.Encode(jobs[len(traces):]) // If it has died, its messages end.
		for w.cmd != nil && len(traces) < len(jobs) {
			trace := w.next(ctx)
			if trace == nil {
				return traces
			}
			if traces = append(traces, trace); trace.Abandoned {
				return traces
			}
		}
	}
	return traces
}

// next returns the trace of the job that the worker is at, or nil if ctx ends first.
func (w *worker) next(ctx context.Context) *Trace {
	var partial Trace
	for {
		select {
		case <-ctx.Done():
			w.stop(0)
			return nil
		case m, alive := <-w.messages:
			switch {
			case !alive:
				partial.Abandoned = true
				partial.Findings = []Finding{w.death(len(partial.Steps))}
				w.stop(0)
				return &partial
			case m.Trace != nil:
				if m.Spent {
					w.close()
				}
				return m.Trace
			case m.Step != nil:
				partial.Steps = append(partial.Steps[:m.Index], *m.Step)
			default:
				partial.Start = m.Start
			}
		}
	}
}

var lastWords = regexp.MustCompile(`(?m)^(panic: |fatal error: |WARNING: DATA RACE).*`)

// death makes a finding of what the worker wrote last.
func (w *worker) death(steps int) Finding {
	const kept, shownLines = 1 << 20, 60
	end, _ := w.log.Seek(0, io.SeekEnd)
	data, _ := io.ReadAll(io.NewSectionReader(w.log, max(0, end-kept), kept)) // A part will do.
	f := Finding{Problem: explore.Fatal, Message: "the process ends: " + w.cmd.ProcessState.String(), Steps: steps}
	lines := strings.SplitAfter(string(data), "\n")
	if at := lastWords.FindIndex(data); at != nil {
		f.Message = "the process ends: " + string(data[at[0]:at[1]])
		// The first goroutine is the one that failed.
		before, after, _ := strings.Cut(string(data[at[1]:]), "\ngoroutine ")
		if first, _, _ := strings.Cut(after, "\n\n"); first != "" {
			before = "goroutine " + first
		}
		lines = strings.SplitAfter(before, "\n")
		lines = lines[:min(len(lines), shownLines)]
	}
	f.Stack = strings.Join(lines[max(0, len(lines)-shownLines):], "")
	return f
}

func (w *worker) close() { w.stop(Patience) }

// stop closes the worker's input, on which it ends its test, and kills it if that takes too long.
func (w *worker) stop(patience time.Duration) {
	if w.cmd == nil {
		return
	}
	_, _ = w.jobs.Close(), w.log.Close()
	process, messages := w.cmd.Process, w.messages
	if w.cmd = nil; patience == 0 {
		_ = process.Kill() // It may have ended.
	}
	timer := time.AfterFunc(patience, func() { _ = process.Kill() })
	go func() {
		for range messages {
		}
		timer.Stop()
	}()
}
