package search

import (
	"math"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A future is where a state can end up: the number of one ending, or
// manyEndings if there are several, or if it may never get to one.
type future uint32

const (
	noEnding    future = 0
	manyEndings future = math.MaxUint32
)

func (f future) single() bool { return f != noEnding && f != manyEndings }

func (f *future) join(other future) {
	if *f == noEnding {
		*f = other
	} else if other != noEnding && other != *f {
		*f = manyEndings
	}
}

// survey walks the finished graph once, for its loops and, if asked, for each state's future.
// exact says that the pass left out nothing but what stubborn sets allow.
func (p *pass) survey(exact, withFutures bool) (loops []*loop, futures []future, err error) {
	g := p.graph
	if withFutures {
		futures = make([]future, g.Len())
	} else if !g.MayCycle() {
		return nil, nil, nil
	}
	err = g.Components(func(members []uint32) error {
		endless := len(members) > 1 && !p.m.UnderWay(g.Row(members[0]))
		if endless {
			l, err := p.describeLoop(members, exact)
			if err != nil {
				return err
			}
			loops = append(loops, l)
		}
		if futures == nil {
			return nil
		}
		joint := noEnding
		for _, id := range members {
			targets, flags := g.Targets(id)
			if flags&state.Converged != 0 {
				joint.join(p.ends[id].number)
			}
			for _, to := range targets {
				joint.join(futures[to&^state.FaultEdge])
			}
		}
		if joint == noEnding || endless {
			joint = manyEndings
		}
		for _, id := range members {
			futures[id] = joint
		}
		return nil
	})
	slices.SortFunc(loops, func(a, b *loop) int { return int(a.entry) - int(b.entry) })
	return loops, futures, err
}
