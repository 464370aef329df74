package proof

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Validate checks a proof that was built in memory, with its graph and its
// subproofs. Proofs that were loaded are valid.
func (p *Proof) Validate() error { return p.validateExcept(nil) }

func (p *Proof) validateExcept(skip func(id string) bool) error {
	done := map[string]*Proof{}
	for _, q := range append(p.DependenciesExcept(skip), p) {
		err := q.validateOwn(done, skip)
		if err != nil && q != p {
			err = fmt.Errorf("subproof %q: %w", q.ID, err)
		}
		if err != nil {
			return err
		}
		done[q.ID] = q
	}
	return nil
}

func (p *Proof) validateOwn(done map[string]*Proof, skip func(id string) bool) error {
	if done[p.ID] != nil {
		return fmt.Errorf("two proofs have the id %q", p.ID)
	}
	for _, sub := range p.Subproofs {
		if sub == nil {
			return errors.New("a subproof is nil")
		}
		if done[sub.ID] != sub && (skip == nil || !skip(sub.ID)) {
			return fmt.Errorf("subproof %q depends on itself", sub.ID)
		}
	}
	if p.Graph != nil {
		for _, id := range p.Graph.IDs() {
			if p.Graph.Node(id).Config == nil {
				return fmt.Errorf("node %d has no configuration", id)
			}
		}
		if err := p.Graph.Validate(); err != nil {
			return err
		}
	}
	return p.validateNames()
}

// validateNames checks that the nodes and subproofs that the proof names exist.
func (p *Proof) validateNames() error {
	switch {
	case p.Graph == nil:
		return nil
	case p.Graph.Len() == 0:
		return errors.New("the graph has no nodes")
	case p.Graph.Node(p.Init) == nil:
		return danglingError("init", p.Init)
	case p.Target != 0 && p.Graph.Node(p.Target) == nil:
		return danglingError("target", p.Target)
	}
	for _, id := range p.Bounded {
		if p.Graph.Node(id) == nil {
			return danglingError("bounded", id)
		}
	}
	refutes := map[string]bool{}
	for _, sub := range p.Subproofs {
		refutes[sub.ID] = sub.Graph == nil && sub.kind != equalityKind
	}
	for _, id := range slices.Sorted(maps.Keys(p.Refutations)) {
		if p.Graph.Node(id) == nil {
			return danglingError("node_refutations", id)
		}
		if name := p.Refutations[id]; !refutes[name] {
			return fmt.Errorf("node %d is refuted by %q, which is not a refutation among the subproofs", id, name)
		}
	}
	return nil
}
