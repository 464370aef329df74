package explore

import "slices"

// explain turns a sighting into a finding whose schedule holds only steps that bear on it.
func (s *search) explain(seen *sighting) (Finding, error) {
	f := Finding{Problem: seen.problem, Message: seen.message, Stack: seen.stack, Tasks: []Task{seen.task.Task}}
	start, moves, err := s.causes(seen)
	if err == nil {
		err = s.locate(&f, seen.path[:start+1:start+1], start)
	}
	if err != nil {
		return f, err
	}
	if seen.move != nil {
		moves = append(moves, seen.move)
	}
	for _, mv := range moves {
		f.Schedule, f.path = append(f.Schedule, mv.step), append(f.path, s.after(f.path[len(f.path)-1], mv.patches))
	}
	f.Objects = s.objects(f.path[len(f.path)-1])
	return f, nil
}

// causes walks a sighting's path backwards as far as its last state of rest,
// whose index it returns. It keeps each move that wrote what a kept one read, or
// that ran or enqueued a kept task, so the kept ones replay as they were.
func (s *search) causes(seen *sighting) (start int, kept []*move, err error) {
	start = len(seen.path) - 1
	if seen.problem == AlwaysWrites || seen.task.atRest || slices.Contains(s.finals, seen.task) {
		return start, nil, nil
	}
	reads, tasks := map[*variable]bool{}, taskSet{}
	need := func(t *task, at state) error {
		tr, err := s.transition(t, at)
		if err == nil {
			tasks.add(t.id)
			for _, v := range tr.reads {
				reads[v] = true
			}
		}
		return err
	}
	for err = need(seen.task, seen.path[start]); start > 0 && err == nil; start-- {
		var mv *move
		if mv, err = s.solo.between(seen.path[start-1], seen.path[start]); err != nil || mv.task == nil || mv.task.atRest {
			break
		}
		if tasks.has(mv.task.id) || tasks.common(mv.enqueues) > 0 || slices.ContainsFunc(mv.writes, func(v *variable) bool { return reads[v] }) {
			kept, err = append(kept, mv), need(mv.task, seen.path[start-1])
		}
	}
	slices.Reverse(kept)
	return start, kept, err
}
