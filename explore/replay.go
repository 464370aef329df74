package explore

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"
)

// A Frame is a replayed step, with the store as the step left it.
type Frame struct {
	Step
	Objects Objects
}

// Replay takes the named steps, as from Schedule.Names, one for each turn of the
// loop. It uses no memo, so a breakpoint in a reconciler is hit at each of its
// steps. A step with a fault runs the whole reconcile, and keeps only what the
// fault lets through. After an error the loop ends.
func Replay(ctx context.Context, sys System, names []string) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		m := newModel(ctx, &sys, Options{Disable: memoMechanisms})
		m.replaying = "the start"
		var s state
		err := sys.validate()
		if err == nil {
			s, err = m.start()
		}
		for i := 0; i < len(names) && err == nil; i++ {
			var mv *move
			if mv, err = m.replay(s, names[i]); err != nil {
				err = fmt.Errorf("step %d: %w", i+1, err)
			} else if s = m.after(s, mv.patches); !yield(Frame{mv.step, m.objects(s)}, nil) {
				return
			}
		}
		if err != nil {
			yield(Frame{}, err)
		}
	}
}

func (m *model) replay(s state, name string) (*move, error) {
	if text, ok := strings.CutPrefix(name, tickPrefix); ok {
		if by, err := time.ParseDuration(text); err == nil && by > 0 {
			return m.tickMove(tick{m.clock.in(m.pad(s)), by}), nil
		}
	}
	m.replaying = name
	m.forgetTransitions()
	var possible []string
	for id := range m.pendingIn(s).all() {
		t := m.tasks[id]
		if plain := t.String(); name != plain && !strings.HasPrefix(name, plain+" [") {
			if t.kind != invariantTask {
				possible = append(possible, plain)
			}
			continue
		}
		tr, err := m.transition(t, s)
		if err != nil {
			return nil, err
		}
		for _, mv := range tr.moves {
			if mv.step.Name == name {
				return mv, nil
			}
			possible = append(possible, mv.step.Name)
		}
	}
	return nil, fmt.Errorf("%q cannot run here; pending are %q", name, possible)
}
