package smt

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"
)

// ErrNotFound reports that a question needs Z3 and it cannot be run.
var ErrNotFound = errors.New("z3 was not found")

// DefaultTimeout is how long one query may take unless Options say otherwise.
const DefaultTimeout = 10 * time.Second

// Options configure a Solver. The zero value runs the z3 on PATH.
type Options struct {
	// Path names the Z3 binary.
	Path string
	// Timeout is the time after which a query's process is killed.
	Timeout time.Duration
}

// Solver is a pool of Z3 processes, started when first needed. It is safe for
// concurrent use.
type Solver struct {
	options Options

	mu     sync.Mutex
	idle   []*process
	closed bool
}

// NewSolver returns a solver. Close it to end its processes.
func NewSolver(options Options) *Solver {
	return &Solver{options: Options{cmp.Or(options.Path, "z3"), cmp.Or(options.Timeout, DefaultTimeout)}}
}

// Warm starts a process, so that it gets ready while the caller loads a proof. A
// failure shows when the process is needed.
func (s *Solver) Warm() {
	if p, err := s.start(); err == nil {
		s.release(p)
	}
}

// Close ends the solver's processes.
func (s *Solver) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.idle {
		p.kill()
	}
	s.idle, s.closed = nil, true
}

func (s *Solver) start() (*process, error) {
	path, err := exec.LookPath(s.options.Path)
	if err != nil {
		return nil, fmt.Errorf("%w (%w): install it with `pip install z3-solver`, `apt install z3` or `brew install z3`, "+
			"or name it with --z3", ErrNotFound, err)
	}
	return startProcess(path, s.options.Timeout)
}

func (s *Solver) acquire() (*process, error) {
	s.mu.Lock()
	if n := len(s.idle); n > 0 {
		p := s.idle[n-1]
		s.idle = s.idle[:n-1]
		s.mu.Unlock()
		return p, nil
	}
	s.mu.Unlock()
	return s.start()
}

func (s *Solver) release(p *process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		p.kill()
	} else {
		s.idle = append(s.idle, p)
	}
}
