package gate

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
	"github.com/kcfgtool/kcfgtool/proof"
)

// exception is one entry of Options.Allow.
type exception struct {
	text string
	// state is "" for any, and name is nil for any.
	state State
	name  *proof.Pattern
	used  atomic.Bool
}

func parseException(text string) (*exception, error) {
	e := &exception{text: text}
	word, name, hasBoth := strings.Cut(text, "=")
	switch isState := slices.Contains(states, State(word)); {
	case isState && !hasBoth:
		e.state = State(word)
		return e, nil
	case isState:
		e.state = State(word)
	case hasBoth:
		return nil, fmt.Errorf("cannot allow %q: the states are %v", text, states)
	default:
		name = text
	}
	if name == "" {
		return nil, fmt.Errorf("cannot allow %q: it names no proof", text)
	}
	pattern := proof.NewPattern(name)
	e.name = &pattern
	return e, nil
}

// judge finds the reasons against proofs, and looks at each subproof once.
type judge struct {
	exceptions []*exception
	ofSubproof func(*proof.Proof) []Reason
}

func newJudge(exceptions []*exception) *judge {
	j := &judge{exceptions: exceptions}
	j.ofSubproof = parallel.Once(func(sub *proof.Proof) []Reason { return j.reasons(sub.Outline()) })
	return j
}

// reasons returns the proof's own, and for each state the first subproof that is in it.
func (j *judge) reasons(p *proof.Outline) []Reason {
	reasons := ownReasons(p)
	own := len(reasons)
	for i := 0; i < len(p.Subproofs) && !p.Admitted; i++ {
		for _, r := range j.ofSubproof(p.Subproofs[i]) {
			if r.Subproof == "" {
				r.Subproof = p.Subproofs[i].ID
			}
			if !slices.ContainsFunc(reasons[own:], func(other Reason) bool { return other.State == r.State && other.Allowed == r.Allowed }) {
				reasons = append(reasons, r)
			}
		}
	}
	return j.allow(p.ID, reasons)
}

func (j *judge) allow(id string, reasons []Reason) []Reason {
	for i, r := range reasons {
		for _, e := range j.exceptions {
			if (e.state == "" || e.state == r.State) && (e.name == nil || e.name.Names(id)) {
				reasons[i].Allowed = true
				e.used.Store(true)
			}
		}
	}
	return reasons
}
