package search

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// explain turns an occurrence into a finding whose schedule holds only steps that bear on it.
func (s *searcher) explain(seen *occurrence) (Finding, error) {
	f := Finding{Problem: seen.finding.Problem, Message: seen.finding.Message, Stack: seen.finding.Stack, Tasks: []model.Name{seen.task.Name}}
	start, moves, err := s.causes(seen)
	if err == nil {
		f.Path, err = s.path(seen.route.states[:start+1])
	}
	if err != nil {
		return f, err
	}
	if seen.move != nil {
		moves = append(moves, seen.move)
	}
	for _, mv := range moves {
		f.Path = Path{append(f.Path.States, s.m.Layout.After(f.Path.Last(), mv.Patches)), append(f.Path.Moves, mv)}
	}
	f.At = len(f.Path.Moves)
	return f, nil
}

// causes walks an occurrence's path backwards as far as its last state of rest,
// whose index it returns. It keeps each move that wrote what a kept one read, or
// that ran or enqueued a kept task, so the kept ones replay as they were.
func (s *searcher) causes(seen *occurrence) (start int, kept []*model.Move, err error) {
	states := seen.route.states
	start = len(states) - 1
	if seen.finding.Problem == AlwaysWrites || seen.task.AtRest || seen.task.Kind == model.FinalTask {
		return start, nil, nil
	}
	var reads, tasks state.Set
	need := func(t *model.Task, at state.Row) error {
		tr, err := s.m.Transition(t, at)
		if err == nil {
			tasks.Add(t.ID)
			for _, v := range tr.Reads {
				reads.Add(v.ID)
			}
		}
		return err
	}
	for err = need(seen.task, states[start]); start > 0 && err == nil; start-- {
		var mv *model.Move
		if mv, err = s.m.Between(states[start-1], states[start]); err != nil || mv.Task == nil || mv.Task.AtRest {
			break
		}
		if tasks.Has(mv.Task.ID) || tasks.Common(mv.Enqueues) > 0 || slices.ContainsFunc(mv.Sets, func(v *state.Variable) bool { return reads.Has(v.ID) }) {
			kept, err = append(kept, mv), need(mv.Task, states[start-1])
		}
	}
	slices.Reverse(kept)
	return start, kept, err
}
