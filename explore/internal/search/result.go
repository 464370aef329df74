package search

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A Result is what a search found.
type Result struct {
	Outcomes   []Outcome
	Findings   []Finding
	Cuts       []string
	Idempotent []string
	// Groups is how many groups were searched one at a time, if that sufficed.
	Groups int
	Passes int
	Counts Counts

	// First is the first state. It is nil if the search was stopped before that.
	First state.Row
	// Graph is that of the last pass, and Ends says for each of its converged states whether anything is stuck there.
	Graph *state.Graph
	Ends  map[uint32]bool
}

// Counts measure the last pass, or those of all groups. The memo's cover the whole search.
type Counts struct {
	States, Duplicates, Lineages, Commuted, Equivalent int
	NoOpHits, WritingHits                              int
	Agreed, Capped, Broken                             int
}

func (c *Counts) add(o Counts) {
	c.States, c.Duplicates, c.Lineages = c.States+o.States, c.Duplicates+o.Duplicates, c.Lineages+o.Lineages
	c.Commuted, c.Equivalent = c.Commuted+o.Commuted, c.Equivalent+o.Equivalent
}

// A Path is a series of states, with the moves between them.
type Path struct {
	States []state.Row
	Moves  []*model.Move
}

// Last returns the state in which the path ends.
func (p Path) Last() state.Row { return p.States[len(p.States)-1] }

func (s *searcher) path(states []state.Row) (Path, error) {
	path := Path{States: slices.Clip(states), Moves: make([]*model.Move, len(states)-1)}
	for i := range path.Moves {
		var err error
		if path.Moves[i], err = s.m.Between(states[i], states[i+1]); err != nil {
			return Path{}, err
		}
	}
	return path, nil
}

// An Outcome is a class of states that neither a pending task nor time changes.
type Outcome struct {
	Path Path
	// Decisive is the number, from 1, of the move after which no other outcome is possible.
	Decisive int
	Stuck    []*model.Move
	GaveUp   []model.Failure
	Polling  []model.Name
}

// A Finding is a problem at the state Path.States[At]. The rest of the path is its cycle.
type Finding struct {
	Problem, Message, Stack string
	Tasks                   []model.Name
	Changing                []store.Key
	Path                    Path
	At                      int
}

// The problems that are not those of one step.
const (
	Livelock       = "livelock"
	MayNotConverge = "may not converge"
	Divergence     = "suspected divergence"
	AlwaysWrites   = "always writes"
)
