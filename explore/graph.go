package explore

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/search"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/internal/exploration"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// MaxGraphStates is the largest search for which FullGraph builds a graph.
const MaxGraphStates = 100_000

// Graph returns the schedules of all outcomes and findings as a KCFG: an edge
// for each step, and an ndbranch wherever they part. A node's cells are <k>, the
// step that an ndbranch chose, and <objects>; then <pending>, <time> and <faults>
// after a search, or <steps> after sampling. The aliases are init, outcome-1,
// finding-1 and so on. Its JSON also holds the verdict.
//
// Graph and FullGraph run no user code, and are not safe for concurrent use.
func (r *Result) Graph() (*kcfg.Graph, error) { return r.graph(false) }

// FullGraph is Graph with every state and step of a search's last pass.
func (r *Result) FullGraph() (*kcfg.Graph, error) {
	if r.searched != nil && r.Stats.States > MaxGraphStates {
		return nil, fmt.Errorf("%d states are too many for a graph: the limit is %d", r.Stats.States, MaxGraphStates)
	}
	return r.graph(r.searched != nil)
}

func (r *Result) graph(full bool) (*kcfg.Graph, error) {
	if r.searched != nil && r.searched.found.First == nil {
		return nil, errors.New("the search was stopped before its first state")
	}
	b := &graphBuilder{graph: kcfg.New(), ids: map[nodeKey]kcfg.NodeID{}, steps: map[kcfg.NodeID][]graphStep{}}
	// follow returns the node before each step, and the last.
	follow := func(_ search.Path, steps Schedule) []kcfg.NodeID { return b.followRun(r.start, steps) }
	start := search.Path{}
	if s := r.searched; s != nil {
		follow = func(path search.Path, _ Schedule) []kcfg.NodeID { return b.followPath(s.model, path) }
		start.States = []state.Row{s.found.First}
	}
	b.graph.Aliases["init"] = follow(start, nil)[0]
	for i, o := range r.Outcomes {
		id := follow(o.path, o.Schedule)[len(o.Schedule)]
		b.graph.Aliases[outcomeAlias(i)] = id
		b.markEnd(id, len(o.Stuck) > 0)
	}
	for i, f := range r.Findings {
		if o := f.outcome; o != nil {
			f = Finding{Schedule: o.Schedule, path: o.path}
		}
		b.graph.Aliases[findingAlias(i)] = follow(f.path, slices.Concat(f.Schedule, f.Cycle))[len(f.Schedule)]
	}
	if full {
		if err := b.addAll(r.searched); err != nil {
			return nil, err
		}
	}
	b.link()
	return b.graph, r.record().Attach(b.graph)
}

func outcomeAlias(i int) string { return fmt.Sprint("outcome-", i+1) }
func findingAlias(i int) string { return fmt.Sprint("finding-", i+1) }

func (r *Result) record() *exploration.Record {
	record := &exploration.Record{Coverage: string(r.coverage()), Reasons: slices.Concat(r.Sampled, r.Cuts),
		States: r.Stats.States, Runs: r.Stats.Runs, Assumptions: r.Assumptions}
	for i, o := range r.Outcomes {
		record.Outcomes = append(record.Outcomes, exploration.Outcome{Alias: outcomeAlias(i), Schedule: o.Schedule.Names()})
	}
	for i, f := range r.Findings {
		record.Findings = append(record.Findings, exploration.Finding{Alias: findingAlias(i),
			Problem: string(f.Problem), Message: f.Message, Schedule: f.Schedule.Names(), Cycle: f.Cycle.Names()})
	}
	return record
}

type graphBuilder struct {
	graph *kcfg.Graph
	ids   map[nodeKey]kcfg.NodeID
	steps map[kcfg.NodeID][]graphStep
}

// A nodeKey is a configuration. In a sampled run that is not the whole state, so the way there counts too.
type nodeKey struct {
	config *term.Term
	via    graphStep
}

type graphStep struct {
	name string
	node kcfg.NodeID
}

func (b *graphBuilder) node(via graphStep, objects Objects, cells ...*term.Term) kcfg.NodeID {
	key := nodeKey{term.Apply("<generatedTop>", append([]*term.Term{term.Apply("<k>", term.Seq()), objectsCell(objects)}, cells...)...), via}
	id, ok := b.ids[key]
	if !ok {
		id = b.graph.Add(term.CTerm{Config: key.config})
		b.ids[key] = id
	}
	return id
}

func (b *graphBuilder) state(m *model.Model, s state.Row) kcfg.NodeID {
	d := m.Describe(s)
	var pending []*term.Term
	for _, name := range d.Pending {
		pending = append(pending, term.Apply(kSet.Element, Encode(name)))
	}
	return b.node(graphStep{}, m.Store.Objects(s),
		term.Apply("<pending>", kSet.Join(pending)),
		term.Apply("<time>", Encode(map[string]any{"now": d.Now.String(), "advances": d.Advances})),
		term.Apply("<faults>", Encode(d.Other)))
}

func (b *graphBuilder) step(from kcfg.NodeID, name string, to kcfg.NodeID) {
	if to != from && !slices.ContainsFunc(b.steps[from], func(s graphStep) bool { return s.node == to }) {
		b.steps[from] = append(b.steps[from], graphStep{name, to})
	}
}

func (b *graphBuilder) markEnd(id kcfg.NodeID, stuck bool) {
	b.graph.Mark(id, kcfg.Attrs{Terminal: !stuck, Stuck: stuck})
}

func (b *graphBuilder) followPath(m *model.Model, path search.Path) []kcfg.NodeID {
	ids := []kcfg.NodeID{b.state(m, path.States[0])}
	for i, mv := range path.Moves {
		ids = append(ids, b.state(m, path.States[i+1]))
		b.step(ids[i], mv.Name, ids[i+1])
	}
	return ids
}

func (b *graphBuilder) followRun(start Objects, steps Schedule) []kcfg.NodeID {
	objects := Objects{}
	maps.Copy(objects, start)
	ids := []kcfg.NodeID{b.node(graphStep{}, objects, term.Apply("<steps>", Encode(0)))}
	for i, step := range steps {
		for _, c := range step.Changes {
			if objects[c.Key] = c.New; c.New == nil {
				delete(objects, c.Key)
			}
		}
		ids = append(ids, b.node(graphStep{step.Name, ids[i]}, objects, term.Apply("<steps>", Encode(i+1))))
		b.step(ids[i], step.Name, ids[i+1])
	}
	return ids
}

func (b *graphBuilder) addAll(s *searched) error {
	g := s.found.Graph
	ids := make([]kcfg.NodeID, g.Len())
	for id := range g.Len() {
		ids[id] = b.state(s.model, g.Row(id))
	}
	for id := range g.Len() {
		targets, _ := g.Targets(id)
		for _, to := range targets {
			mv, err := s.model.Between(g.Row(id), g.Row(to&^state.FaultEdge))
			if err != nil {
				return err
			}
			b.step(ids[id], mv.Name, ids[to&^state.FaultEdge])
		}
		if stuck, ends := s.found.Ends[id]; ends {
			b.markEnd(ids[id], stuck)
		}
	}
	return nil
}

func (b *graphBuilder) link() {
	for _, id := range b.graph.IDs() {
		steps := b.steps[id]
		if len(steps) == 1 {
			b.graph.Link(id, kcfg.NewEdge(steps[0].node, 1, steps[0].name))
		}
		if len(steps) < 2 {
			continue
		}
		config, branch := b.graph.Node(id).Config, &kcfg.NDBranch{}
		for _, step := range steps {
			cells := slices.Clone(config.Args())
			cells[0] = term.Apply("<k>", term.Seq(Encode(step.name)))
			choice := b.graph.Add(term.CTerm{Config: config.WithArgs(cells...)})
			b.graph.Link(choice, kcfg.NewEdge(step.node, 1, step.name))
			branch.Choices, branch.Rules = append(branch.Choices, choice), append(branch.Rules, step.name)
		}
		b.graph.Link(id, branch)
	}
}
