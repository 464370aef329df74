package explore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/exploration"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// MaxGraphStates is the largest search for which FullGraph builds a graph.
const MaxGraphStates = 100_000

// Graph returns the schedules of all outcomes and findings as a KCFG: an edge
// for each step, and an ndbranch wherever they part. A node's cells are <k>,
// the step that an ndbranch chose, <objects>, <pending>, <time> and <faults>.
// The aliases are init, outcome-1, finding-1 and so on.
//
// Graph and FullGraph run no user code, and are not safe for concurrent use.
func (r *Result) Graph() (*kcfg.Graph, error) { return r.graph(false) }

// FullGraph is Graph with every state and step of the last pass.
func (r *Result) FullGraph() (*kcfg.Graph, error) {
	if r.Stats.States > MaxGraphStates {
		return nil, fmt.Errorf("%d states are too many for a graph: the limit is %d", r.Stats.States, MaxGraphStates)
	}
	return r.graph(true)
}

func (r *Result) graph(full bool) (*kcfg.Graph, error) {
	p := r.pass
	if p == nil && len(r.Sampled) > 0 {
		return r.sampledGraph()
	}
	if p == nil {
		return nil, errors.New("the search was stopped before its first state")
	}
	b := graphBuilder{pass: p, graph: kcfg.New(), ids: map[*term.Term]kcfg.NodeID{}, steps: map[kcfg.NodeID][]graphStep{}}
	b.graph.Aliases = map[string]kcfg.NodeID{"init": b.node(p.first)}
	for i, o := range r.Outcomes {
		path := o.path[:len(o.Schedule)+1]
		if full {
			path = o.path
		}
		id := b.follow(path, o.Schedule)
		b.graph.Aliases[fmt.Sprint("outcome-", i+1)] = id
		b.graph.Mark(id, kcfg.Attrs{Terminal: len(o.Stuck) == 0, Stuck: len(o.Stuck) > 0})
	}
	for i, f := range r.Findings {
		if f.outcome != nil {
			b.graph.Aliases[fmt.Sprint("finding-", i+1)] = b.node(f.path[len(f.outcome.Schedule)])
			continue
		}
		b.follow(f.path, slices.Concat(f.Schedule, f.Cycle))
		b.graph.Aliases[fmt.Sprint("finding-", i+1)] = b.node(f.path[len(f.Schedule)])
	}
	for id := uint32(0); full && id < p.count; id++ {
		targets, flags := p.targets(id)
		for _, to := range targets {
			b.follow([]state{p.state(id), p.state(to &^ faultEdge)}, nil)
		}
		if flags&converged != 0 {
			stuck := p.found.endings[p.ownFates[id]-1].stuck != ""
			b.graph.Mark(b.node(p.state(id)), kcfg.Attrs{Terminal: !stuck, Stuck: stuck})
		}
	}
	b.link()
	return b.graph, errors.Join(b.err, r.record().Attach(b.graph))
}

func (r *Result) record() *exploration.Record {
	record := &exploration.Record{Coverage: string(r.coverage()), Reasons: slices.Concat(r.Sampled, r.Cuts),
		States: r.Stats.States, Runs: r.Stats.Runs, Assumptions: r.Assumptions}
	for i, o := range r.Outcomes {
		record.Outcomes = append(record.Outcomes, exploration.Outcome{Alias: fmt.Sprint("outcome-", i+1), Schedule: o.Schedule.Names()})
	}
	for i, f := range r.Findings {
		record.Findings = append(record.Findings, exploration.Finding{Alias: fmt.Sprint("finding-", i+1),
			Problem: string(f.Problem), Message: f.Message, Schedule: f.Schedule.Names(), Cycle: f.Cycle.Names()})
	}
	return record
}

// sampledGraph is the tree of the schedules. A run's state is unknown but for its objects, so no two paths meet.
func (r *Result) sampledGraph() (*kcfg.Graph, error) {
	b := graphBuilder{graph: kcfg.New(), steps: map[kcfg.NodeID][]graphStep{}}
	config := func(objects Objects, steps int) term.CTerm {
		return term.CTerm{Config: term.Apply("<generatedTop>", term.Apply("<k>", term.Seq()), objects.cell(), term.Apply("<steps>", Encode(steps)))}
	}
	root := b.graph.Add(config(r.start, 0))
	follow := func(schedule Schedule) kcfg.NodeID {
		at, objects := root, Objects{}
		maps.Copy(objects, r.start)
		for n, step := range schedule {
			for _, c := range step.Changes {
				if objects[c.Key] = c.New; c.New == nil {
					delete(objects, c.Key)
				}
			}
			next := config(objects, n+1)
			i := slices.IndexFunc(b.steps[at], func(s graphStep) bool { return s.name == step.Name && b.graph.Node(s.to).Config == next.Config })
			if i < 0 {
				i, b.steps[at] = len(b.steps[at]), append(b.steps[at], graphStep{step.Name, b.graph.Add(next)})
			}
			at = b.steps[at][i].to
		}
		return at
	}
	b.graph.Aliases["init"] = root
	for i, o := range r.Outcomes {
		id := follow(o.Schedule)
		b.graph.Aliases[fmt.Sprint("outcome-", i+1)] = id
		b.graph.Mark(id, kcfg.Attrs{Terminal: len(o.Stuck) == 0, Stuck: len(o.Stuck) > 0})
	}
	for i, f := range r.Findings {
		schedule := f.Schedule
		if f.outcome != nil {
			schedule = f.outcome.Schedule
		}
		b.graph.Aliases[fmt.Sprint("finding-", i+1)] = follow(schedule)
		follow(slices.Concat(schedule, f.Cycle))
	}
	b.link()
	return b.graph, r.record().Attach(b.graph)
}

type graphBuilder struct {
	*pass
	graph *kcfg.Graph
	ids   map[*term.Term]kcfg.NodeID
	steps map[kcfg.NodeID][]graphStep
	err   error
}

type graphStep struct {
	name string
	to   kcfg.NodeID
}

func (b *graphBuilder) node(s state) kcfg.NodeID {
	config := b.config(b.pad(s))
	id, ok := b.ids[config]
	if !ok {
		id = b.graph.Add(term.CTerm{Config: config})
		b.ids[config] = id
	}
	return id
}

// follow adds a path, whose first steps may be known, and returns its last node.
func (b *graphBuilder) follow(path []state, known Schedule) kcfg.NodeID {
	from := b.node(path[0])
	for i, s := range path[1:] {
		to := b.node(s)
		if to != from && !slices.ContainsFunc(b.steps[from], func(s graphStep) bool { return s.to == to }) {
			if i < len(known) {
				b.steps[from] = append(b.steps[from], graphStep{known[i].Name, to})
			} else if mv, err := b.solo.between(path[i], s); err == nil {
				b.steps[from] = append(b.steps[from], graphStep{mv.step.Name, to})
			} else {
				b.err = err
			}
		}
		from = to
	}
	return from
}

func (b *graphBuilder) link() {
	for _, id := range b.graph.IDs() {
		steps := b.steps[id]
		if len(steps) == 1 {
			b.graph.Link(id, kcfg.NewEdge(steps[0].to, 1, steps[0].name))
		}
		if len(steps) < 2 {
			continue
		}
		config, branch := b.graph.Node(id).Config, &kcfg.NDBranch{}
		for _, step := range steps {
			cells := slices.Clone(config.Args())
			cells[0] = term.Apply("<k>", term.Seq(Encode(step.name)))
			choice := b.graph.Add(term.CTerm{Config: config.WithArgs(cells...)})
			b.graph.Link(choice, kcfg.NewEdge(step.to, 1, step.name))
			branch.Choices, branch.Rules = append(branch.Choices, choice), append(branch.Rules, step.name)
		}
		b.graph.Link(id, branch)
	}
}

// config writes out a whole state, so that different states get different nodes.
func (m *model) config(s state) *term.Term {
	var names []string
	for id := range m.pendingIn(s).all() {
		if t := m.tasks[id]; t.kind != invariantTask && t.kind != restartTask {
			names = append(names, t.String())
		}
	}
	slices.Sort(names)
	var pending []*term.Term
	for _, name := range names {
		pending = append(pending, term.Apply(kSet.Element, Encode(name)))
	}
	clock := m.times.values[m.clock.in(s)]
	return term.Apply("<generatedTop>",
		term.Apply("<k>", term.Seq()),
		m.objects(s).cell(),
		term.Apply("<pending>", kSet.Join(pending)),
		term.Apply("<time>", Encode(map[string]any{"now": clock.now.String(), "advances": clock.advances})),
		term.Apply("<faults>", Encode(m.faultsIn(s))))
}

func (m *model) faultsIn(s state) map[string]any {
	faults := map[string]any{}
	note := func(v *variable, name ...string) {
		if v != nil && v.in(s) != 0 {
			faults[strings.Join(name, " ")] = int(v.in(s))
		}
	}
	for _, r := range m.reconcilers {
		note(r.crashes, r.Name, "crashes")
		note(r.interleavings, r.Name, "interruptions")
		note(r.paused, r.Name, "waits at point")
	}
	for _, c := range m.caches {
		note(c.lags, c.owner.Name, c.Kind, "lags")
		note(c.restarts, c.owner.Name, c.Kind, "restarts")
		if log := c.logs.values[c.log.in(s)]; len(log.changes) > 0 {
			var writes []any
			for _, ch := range log.changes {
				writes = append(writes, fmt.Sprintf("%s: version %d to %d", ch.slot.key.Name, ch.old, ch.new))
			}
			faults[c.owner.Name+" "+c.Kind+" cache"] = map[string]any{"behind": log.behind, "latest writes": writes}
		}
	}
	return faults
}
