package explore

import (
	"errors"
	"slices"
)

// A program is a piece of user code, with the memo of its runs: a trie in which
// each edge is an operation and its answer. The memo holds answers, not states,
// so it is never reused across views that differ.
type program struct {
	name        string
	code        func(*Tx) verdict
	owner       *reconciler // whose caches it reads
	isReconcile bool
	readOnly    bool
	sampler     *sampler
	root        trace
}

type opKind uint8

const (
	getOp opKind = iota
	listOp
	anywhereOp
	putOp
	nowOp
)

type op struct {
	slot       *slot
	query      *query
	value      uint32
	kind       opKind
	live       bool
	startsCall bool
}

type event struct {
	op     op
	answer int64
}

// A trace is a node of the memo: the events of a run up to some point.
type trace struct {
	event
	parent      *trace
	calls, puts int
	// next holds more than one operation only for code that makes the same
	// calls in varying order, as from goroutines or a range over a map.
	next []op
	end  *verdict
}

type branch struct {
	from *trace
	event
}

// since returns the nodes after from, up to and including t.
func (t *trace) since(from *trace) []*trace {
	var path []*trace
	for ; t != from; t = t.parent {
		path = append(path, t)
	}
	slices.Reverse(path)
	return path
}

// A verdict is what a program returned.
type verdict struct {
	Requeue
	failed, panicked bool
	message, stack   string
	keys             []string
}

func verdictOf(requeue Requeue, err error) verdict {
	if err != nil {
		terminal := errors.As(err, new(terminalError))
		return verdict{Requeue: Requeue{Again: !terminal}, failed: true, message: err.Error()}
	}
	return verdict{Requeue: Requeue{Again: requeue.Again || requeue.After > 0, After: max(requeue.After, 0)}}
}

// complete returns the end of the run of p that continues from the given node
// in w. It runs the code only if the memo has no such run or may not be used.
func (m *model) complete(p *program, from *trace, w *world) (*trace, error) {
	end := m.recall(p, from, w.scratch())
	if end != nil && m.mayReuse(p, end.puts > 0) {
		return end, nil
	}
	events, result, err := m.execute(p, from, w)
	if err != nil {
		return nil, err
	}
	if end != nil {
		return end, m.compare(p, end, events, result)
	}
	end, reordered := m.remember(p, events, result)
	if m.replaying == "" {
		err = m.recheck(p, from, end, w, reordered)
	}
	return end, err
}

func (m *model) mayReuse(p *program, writes bool) bool {
	switch {
	case m.reuseAll || !p.isReconcile && (p.readOnly || m.replaying == ""):
		return true
	case writes:
		return m.opts.uses(SuccessorMemo | StableReconcilers)
	}
	return m.opts.uses(NoOpCache | StableReconcilers)
}

// recall plays remembered operations on w, which it spoils.
func (m *model) recall(p *program, at *trace, w *world) *trace {
	for at != nil && at.end == nil {
		if len(at.next) == 1 {
			o := at.next[0]
			at = m.branches[branch{at, event{o, w.perform(o, p.owner)}}]
			continue
		}
		for _, o := range at.next {
			attempt := w.scratch()
			if end := m.recall(p, m.branches[branch{at, event{o, attempt.perform(o, p.owner)}}], attempt); end != nil {
				return end
			}
		}
		return nil
	}
	return at
}

// remember also reports whether the run left an earlier one although all answers were equal.
func (m *model) remember(p *program, events []event, result verdict) (end *trace, reordered bool) {
	at := &p.root
	for _, e := range events {
		next := m.branches[branch{at, e}]
		if next == nil {
			if !slices.Contains(at.next, e.op) {
				reordered = reordered || len(at.next) > 0
				at.next = append(at.next, e.op)
			}
			next = &trace{event: e, parent: at, calls: at.calls, puts: at.puts}
			if e.op.startsCall {
				next.calls++
			}
			if e.op.kind == putOp {
				next.puts++
			}
			m.branches[branch{at, e}] = next
		}
		at = next
	}
	at.end = &result
	return at, reordered || len(at.next) > 0
}
