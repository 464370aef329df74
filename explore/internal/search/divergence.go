package search

import (
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A divergence is a state that repeats an earlier one of its path but for counters.
type divergence struct {
	states []state.Row
	// loop is the index of the earlier state.
	loop int
}

// checkDivergence ends the search at a new state if it has the shape of an ancestor.
func (p *pass) checkDivergence(id uint32) {
	g := p.graph
	s, steps := g.Row(id), 0
	for ancestor := id; ancestor != 0; {
		ancestor = g.Parent(ancestor)
		if steps++; p.m.SameShape(s, g.Row(ancestor)) {
			g.Link(id, nil, state.Diverging)
			p.expansions++
			if len(p.divergences) < maxKept {
				states := g.Path(id)
				p.divergences = append(p.divergences, divergence{states, len(states) - 1 - steps})
			}
			return
		}
	}
}

func (p *pass) divergenceFindings() (findings []Finding, err error) {
	seen := map[string]bool{}
	for _, d := range p.divergences {
		if p.m.UnderWay(d.states[d.loop]) {
			continue
		}
		path, err := p.s.path(d.states)
		if err != nil {
			return nil, err
		}
		f := repeating(Divergence, "%s bring %s back to an earlier state, but for a counter such as the generation", path.Moves[d.loop:])
		if f.Path, f.At = path, d.loop; !seen[f.Message] {
			seen[f.Message], findings = true, append(findings, f)
		}
	}
	return findings, nil
}
