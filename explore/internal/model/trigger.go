package model

// A task is level-triggered if it is pending whenever it would do anything.
// While it has nothing to do, it then makes no difference whether it is pending.
//
// The simple reconcilers that no delay or fault strikes are presumed to be so,
// from their first idle run until a state shows otherwise.

func (t *Task) undisturbed() bool {
	r := t.owner
	return t.Kind == ReconcileTask && r.spec.NoDelays && r.process.cache == nil && r.process.down == nil &&
		r.spec.Interleavings+r.spec.APIErrors+r.spec.Stalls+len(r.stale) == 0
}

func (m *Model) learnTrigger(t *Task, tr *Transition) {
	mv := tr.Plain
	tr.Idle = mv != nil && len(tr.Moves) == 1 && len(mv.Sets)+len(mv.Findings) == 0 && mv.Enqueues.First() < 0
	if tr.Idle && t.undisturbed() && !t.edgeTriggered && m.LevelTriggered.Add(t.ID) {
		m.TriggerChanges++
	}
}

// NoteEdgeTriggered records that t has had work while it was not pending.
func (m *Model) NoteEdgeTriggered(t *Task) {
	t.edgeTriggered = true
	m.LevelTriggered.Remove(t.ID)
	m.TriggerChanges++
}
