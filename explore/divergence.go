package explore

import "slices"

// A divergence is a state that repeats an earlier one of its path but for counters.
type divergence struct {
	path []state
	// loop is the index in path of the earlier state.
	loop int
}

// checkDivergence ends the search at a new state if it has the shape of an ancestor.
func (p *pass) checkDivergence(id uint32) {
	s, steps := p.state(id), 0
	for ancestor := id; ancestor != 0; {
		ancestor = p.node(ancestor).parent
		if steps++; p.sameShape(s, p.state(ancestor)) {
			p.link(id, nil, diverging)
			p.expansions++
			if len(p.divergences) < maxKept {
				path := p.path(id)
				p.divergences = append(p.divergences, divergence{path, len(path) - 1 - steps})
			}
			return
		}
	}
}

// sameShape overlooks the logs of stale caches, which hold the counters too.
func (m *model) sameShape(a, b state) bool {
	for _, word := range m.pending {
		if a[word] != b[word] {
			return false
		}
	}
	var differences patches
	for _, s := range m.slotList {
		x, y := s.in(a), s.in(b)
		if s.shapes[x] != s.shapes[y] {
			return false
		}
		if x != y {
			m.assign(&differences, s.variable, y)
		}
	}
	if len(differences) == 0 {
		return false
	}
	for _, c := range m.caches {
		if c.logs.values[c.log.in(a)].behind != c.logs.values[c.log.in(b)].behind {
			return false
		}
		m.assign(&differences, c.log, c.log.in(b))
	}
	return slices.Equal(m.after(a, differences), b)
}
