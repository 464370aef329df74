package simulate

import (
	"math"
	"math/rand/v2"
)

// random draws a character for the run, and then each choice within it.
//
// Uniform choices keep all actors abreast, so they never leave a cache twenty events behind. So
// each actor gets a weight that is log-uniform. In half of the runs the heaviest always goes, and
// now and then gets a new weight, as in PCT (Burckhardt et al., 2010).
type random struct {
	prompt
	*rand.Rand
	strict bool
	// byKey makes each key of a controller an actor of its own.
	byKey   bool
	demotes float64
	weights map[actor]float64
	odds    map[occasion]float64
}

type actor struct {
	kind    moveKind
	by, key string
}

type occasion struct {
	*deviation
	who string
}

func newRandom(seed uint64) *random {
	p := &random{Rand: rand.New(rand.NewPCG(seed, seed*0x9e3779b97f4a7c15)), weights: map[actor]float64{}, odds: map[occasion]float64{}}
	p.strict, p.byKey, p.demotes = p.IntN(2) == 0, p.IntN(2) == 0, p.logUniform(0.02, 0.5)
	return p
}

func (p *random) logUniform(low, high float64) float64 { return low * math.Pow(high/low, p.Float64()) }

func (p *random) actorOf(m *move) actor {
	a := actor{kind: m.kind, by: m.by}
	if m.kind == lateEvent {
		a.kind = catchUp
	}
	if p.byKey || a.kind == userAction || a.kind == catchUp {
		a.key = m.task.Key
	}
	return a
}

func (p *random) weight(m *move) float64 {
	a := p.actorOf(m)
	if p.weights[a] == 0 {
		p.weights[a] = p.logUniform(1, 1000)
		// A third of the caches stay behind for as long as anything else can happen.
		if a.kind == catchUp && p.IntN(3) == 0 {
			p.weights[a] = 0.01
		}
	}
	return p.weights[a]
}

func (p *random) pick(moves []*move) (*move, error) {
	chosen, _ := p.prompt.pick(moves)
	if chosen == nil {
		return nil, nil
	}
	var best, sum float64
	for _, m := range moves {
		switch {
		case m.overdue:
			return m, nil
		case m.kind == fault || m.kind == delay:
			// These are possible at each step, and can be taken only so often.
			if p.Float64() < p.oddsOf(occasion{who: m.name}, 0.004, 0.4) {
				return m, nil
			}
		case p.strict:
			// The jitter picks among the keys of one actor.
			if w := p.weight(m) * (1 + p.Float64()/1e6); w > best {
				best, chosen = w, m
			}
		default:
			w := p.weight(m)
			if sum += w; p.Float64()*sum < w {
				chosen = m
			}
		}
	}
	if p.strict && p.Float64() < p.demotes {
		p.weights[p.actorOf(chosen)] = p.logUniform(0.1, best)
	}
	return chosen, nil
}

// oddsOf returns how likely something is each time in this run. A third of the runs go without it.
func (p *random) oddsOf(o occasion, low, high float64) float64 {
	odds, drawn := p.odds[o]
	if !drawn {
		if p.IntN(3) > 0 {
			odds = p.logUniform(low, high)
		}
		p.odds[o] = odds
	}
	return odds
}

func (p *random) deviates(d *deviation, who string, _ int) bool {
	low, high := 0.01, 0.5
	switch d {
	case seenLate:
		low, high = 0.1, 2
	case interrupted:
		low, high = 0.03, 1
	}
	return p.Float64() < p.oddsOf(occasion{d, who}, low, high)
}

func (p *random) draw(d *deviation, who string) int {
	low, high := 0.3, 2.0
	if d == otherNames {
		low, high = 0.2, 0.2
	}
	if p.Float64() < p.oddsOf(occasion{d, who}, low, high) {
		return d.sizes[p.IntN(len(d.sizes))]
	}
	return 0
}

// reorder puts items in their order number n: 0 is as they are, 1 is reversed, and the others are shuffles.
func reorder(n, items int, swap func(i, j int)) {
	if n == 1 || n > 1 && items == 2 {
		for i := range items / 2 {
			swap(i, items-1-i)
		}
	} else if n > 1 {
		rand.New(rand.NewPCG(uint64(n), uint64(items))).Shuffle(items, swap)
	}
}
