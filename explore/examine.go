package explore

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kcfgtool/kcfgtool/term"
)

// examine runs the checks that need more of the user's code.
func (p *pass) examine(r *Result) error {
	for _, id := range p.notable {
		if !p.has(id, converged) {
			continue
		}
		if err := p.examineOutcome(id); err != nil {
			return err
		}
	}
	// Those of an earlier pass that this one did not get to.
	for _, e := range p.found.endings {
		if e.pass != p.passes && e.path != nil {
			if err := p.checkFinals(e.path[len(e.path)-1], func(f finding, t *task) { p.sightOn(f, t, e.route) }); err != nil {
				return err
			}
		}
	}
	for _, rec := range p.reconcilers {
		idempotent, err := p.audit(rec)
		if err != nil {
			return err
		}
		if idempotent && len(rec.witnesses) > 0 {
			r.Idempotent = append(r.Idempotent, rec.Name)
		}
	}
	return nil
}

func (p *pass) checkFinals(s state, found func(finding, *task)) error {
	for _, t := range p.finals {
		tr, err := p.transition(t, s)
		if err != nil {
			return err
		}
		for _, f := range tr.plain.findings {
			found(f, t)
		}
	}
	return nil
}

func (p *pass) examineOutcome(id uint32) error {
	s := p.state(id)
	if err := p.checkFinals(s, func(f finding, t *task) { p.sight(f, id, t, nil) }); err != nil {
		return err
	}
	pending := p.pendingIn(s)
	for _, t := range p.tasks {
		if t.kind != reconcileTask {
			continue
		}
		stamped, err := p.stampedFields(t, s)
		if err != nil {
			return err
		}
		if len(stamped) > 0 {
			message := fmt.Sprintf("%s writes again whenever a second has passed: %s", t.Task, strings.Join(stamped, ", "))
			p.sight(finding{problem: AlwaysWrites, message: message}, id, t, nil)
		}
		if pending.has(t.id) {
			if err := p.checkTimer(t, s, stamped); err != nil {
				return err
			}
		}
	}
	return nil
}

// stampedFields looks for what a fixed clock hides: t writes a second later, is
// then content, and writes again after another second.
func (m *model) stampedFields(t *task, s state) ([]string, error) {
	s, first, err := m.probe(t, m.later(s, time.Second))
	if len(first) == 0 {
		return nil, err
	}
	if _, again, err := m.probe(t, s); len(again) > 0 || err != nil {
		return nil, err
	}
	_, stamps, err := m.probe(t, m.later(s, time.Second))
	return changedFields(stamps), err
}

// muchLater stands for "whenever its timer fires".
const muchLater = 10 * 365 * 24 * time.Hour

// checkTimer marks the search incomplete if, given time, t would do more than stamp it.
func (p *pass) checkTimer(t *task, s state, stamped []string) error {
	_, changes, err := p.probe(t, p.later(s, muchLater))
	if len(changes) == 0 || len(stamped) > 0 && slices.Equal(changedFields(changes), stamped) {
		return err
	}
	now, err := p.transition(t, s)
	if err != nil {
		return err
	}
	limit := "Options.TimeAdvances lets the clock advance " + count(p.solo.maxAdvances, "time")
	if now.plain.wait == 0 {
		limit = "it retries without a delay, and only RequeueAfter moves the clock"
	}
	p.cut(fmt.Sprintf("%s would write again if more time passed (%s)", t.Task, limit))
	return nil
}

func changedFields(changes []Change) (fields []string) {
	for _, c := range changes {
		for _, d := range differ(c.Key, []*term.Term{c.Old, c.New}) {
			fields = append(fields, d.place())
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// probe runs t without faults, pending or not.
func (m *model) probe(t *task, s state) (next state, changes []Change, err error) {
	tr, err := m.transition(t, s)
	if err != nil || tr.plain == nil {
		return s, nil, err
	}
	return m.after(s, tr.plain.patches), tr.plain.step.Changes, nil
}
