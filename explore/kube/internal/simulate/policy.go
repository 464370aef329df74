package simulate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A policy makes the choices of a run.
type policy interface {
	// pick returns the next move, or nil to end the run. The moves are in the order of the prompt schedule.
	pick(moves []*move) (*move, error)
	// deviates says whether the step leaves the prompt schedule at its n-th call or write.
	deviates(d *deviation, who string, n int) bool
	// draw returns a number for a deviation that has a size, or 0 for none.
	draw(d *deviation, who string) int
	// sleep returns how long the step that lets time pass may last at most.
	sleep() time.Duration
}

// A deviation is a choice within a step. A schedule shows it in brackets.
type deviation struct {
	// text has # for the number, and @ for the name of a cache.
	text string
	// sizes are the numbers that can be drawn.
	sizes []int
}

var (
	interrupted = &deviation{text: "interrupted after call #"}
	seenLate    = &deviation{text: "@ sees write # late"}
	listOrder   = &deviation{"lists in order #", []int{1, 1, 2, 3, 4, 5}}
	queueOrder  = &deviation{"@ queues its keys in order #", []int{1, 1, 2, 3, 4, 5}}
	otherNames  = &deviation{"names #", []int{1, 2, 3, 4, 5, 6, 7, 8}}
	otherSeed   = &deviation{"seed #", []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}}

	crashes     = &deviation{text: "crashes after call #"}
	callFails   = &deviation{text: "call # fails"}
	callIsLost  = &deviation{text: "call # takes effect and times out"}
	stallsFor   = &deviation{"for #s", []int{2, 60, 3600}}
	startsStale = &deviation{"@ starts # writes behind", []int{1, 2, 3, 5, 8, 13, 21}}
)

func (d *deviation) format(who string, n int) string {
	return strings.Replace(strings.Replace(d.text, "#", strconv.Itoa(n), 1), "@", who, 1)
}

func newPolicy(job Job) policy {
	switch {
	case job.Seed != 0:
		return newRandom(job.Seed)
	case len(job.Input) > 0:
		return &fuzzed{input: job.Input}
	}
	return &scripted{steps: job.Steps, exact: job.Exact}
}

func (r *run) deviates(d *deviation, who string, n int) bool {
	if r.over || !r.chooser().deviates(d, who, n) {
		return false
	}
	r.noteDeviation(d, who, n)
	return true
}

func (r *run) draw(d *deviation, who string) int {
	n := r.chooser().draw(d, who)
	if n > 0 {
		r.noteDeviation(d, who, n)
	}
	return n
}

func (r *run) noteDeviation(d *deviation, who string, n int) {
	if text := d.format(who, n); !slices.Contains(r.step().Deviations, text) {
		r.step().Deviations = append(r.step().Deviations, text)
		r.announceStep()
	}
}

const forever = time.Duration(1 << 62)

// prompt is the schedule with no delay or fault: whoever has waited longest goes first.
type prompt struct{}

func (prompt) pick(moves []*move) (*move, error) {
	if len(moves) == 0 || moves[0].kind > waiting {
		return nil, nil
	}
	return moves[0], nil
}

func (prompt) deviates(*deviation, string, int) bool { return false }
func (prompt) draw(*deviation, string) int           { return 0 }
func (prompt) sleep() time.Duration                  { return forever }

// scripted follows the names of steps, and then the prompt schedule.
type scripted struct {
	steps []string
	exact bool
	taken int
	// rest is what follows the move in the name of the present step.
	rest string
}

func (s *scripted) pick(moves []*move) (*move, error) {
	for ; s.taken < len(s.steps); s.taken++ {
		name := s.steps[s.taken]
		for _, m := range moves {
			if isStepOf(name, m.name) || m.name == timePasses && strings.HasPrefix(name, timePasses) {
				s.rest = name[len(m.name):]
				s.taken++
				return m, nil
			}
		}
		if s.exact {
			var possible []string
			for _, m := range moves {
				possible = append(possible, strings.TrimSuffix(m.name, ": "))
			}
			return nil, fmt.Errorf("step %d: %q cannot run here; possible are %q", s.taken+1, name, possible)
		}
	}
	if s.rest = ""; s.exact {
		return nil, nil
	}
	return prompt{}.pick(moves)
}

func (s *scripted) deviates(d *deviation, who string, n int) bool {
	return s.rest != "" && strings.Contains(s.rest, "["+d.format(who, n)+"]")
}

func (s *scripted) draw(d *deviation, who string) int {
	if i := slices.IndexFunc(d.sizes, func(n int) bool { return s.deviates(d, who, n) }); i >= 0 {
		return d.sizes[i]
	}
	return 0
}

func (s *scripted) sleep() time.Duration {
	text, _, _ := strings.Cut(s.rest, " ")
	if limit, err := time.ParseDuration(text); err == nil && limit > 0 {
		return limit
	}
	return forever
}

// fuzzed spends a byte of a fuzzer's input on each choice. Low bytes, and the end of the input,
// give the prompt schedule, so that a smaller input is a simpler run.
type fuzzed struct {
	prompt
	input []byte
}

// next returns a number below 256-usual, or -1 for the prompt choice.
func (f *fuzzed) next(usual int) int {
	if len(f.input) == 0 {
		return -1
	}
	n := int(f.input[0]) - usual
	f.input = f.input[1:]
	return max(n, -1)
}

func (f *fuzzed) pick(moves []*move) (*move, error) {
	m, _ := f.prompt.pick(moves)
	if m == nil || len(moves) == 1 {
		return m, nil
	}
	if n := f.next(64); n >= 0 {
		return moves[n%len(moves)], nil
	}
	return m, nil
}

func (f *fuzzed) deviates(*deviation, string, int) bool { return f.next(208) >= 0 }

func (f *fuzzed) draw(d *deviation, _ string) int {
	if n := f.next(160); n >= 0 {
		return d.sizes[n%len(d.sizes)]
	}
	return 0
}
