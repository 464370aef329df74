package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// mostFindings keeps a report on two unrelated proofs short, and quick.
const mostFindings = 100

// ledger records what one run proved, and what it did not.
type ledger struct {
	*smt.Prover
	emitDir  string
	subproof string
	proved   int
	emitted  int
	findings []Finding
	err      error
}

func newLedger(prover *smt.Prover, emitDir string) *ledger {
	return &ledger{Prover: prover, emitDir: emitDir, err: prepareEmitDir(emitDir)}
}

// argument is a run of obligations that counts only as a whole. After one fails,
// the others are not tried.
type argument struct {
	*ledger
	from        kcfg.NodeID
	obligations []obligation
	failure     *Finding
}

type obligation struct {
	smt.Result
	node kcfg.NodeID
	// fault says what is wrong if it does not hold.
	fault string
}

func (l *ledger) argue(from kcfg.NodeID) *argument { return &argument{ledger: l, from: from} }

func (a *argument) holds() bool { return a.failure == nil }

// implies demands that the premises imply the goals.
func (a *argument) implies(node kcfg.NodeID, fault string, premises []*term.Term, goals ...*term.Term) {
	if a.holds() && len(goals) > 0 {
		a.demand(node, fault, a.Implies(premises, goals...))
	}
}

func (a *argument) demand(node kcfg.NodeID, fault string, result smt.Result) {
	if !a.holds() {
		return
	}
	a.obligations = append(a.obligations, obligation{result, node, fault})
	switch result.Verdict {
	case smt.Proved:
		return
	case smt.Refuted:
		a.fail(smt.Refuted, node, "%s", fault)
	default:
		a.fail(smt.Undecided, node, "could not rule out that %s (%s)", fault, result.Reason)
	}
	a.failure.Obligation, a.failure.Counterexample = implication(result), result.Model
}

func (a *argument) fail(verdict smt.Verdict, node kcfg.NodeID, format string, args ...any) {
	if a.holds() {
		a.failure = &Finding{Verdict: verdict, Proof: a.subproof, Node: node, From: a.from, Message: fmt.Sprintf(format, args...)}
	}
}

// record enters the argument in the ledger, and reports whether it holds.
func (a *argument) record() bool {
	for _, o := range a.obligations {
		if o.Verdict == smt.Proved {
			a.proved++
		}
		a.emit(o)
	}
	if f := a.failure; f != nil && !slices.ContainsFunc(a.findings, func(known Finding) bool {
		return known.Proof == f.Proof && known.Node == f.Node && known.Message == f.Message
	}) {
		a.findings = append(a.findings, *f)
	}
	return a.holds()
}

func (l *ledger) report(verdict smt.Verdict, node kcfg.NodeID, format string, args ...any) {
	a := l.argue(node)
	a.fail(verdict, node, format, args...)
	a.record()
}

func (l *ledger) stopped() bool {
	return len(l.findings) >= mostFindings || l.err != nil || l.Err() != nil
}

// implication prints a claim with the premises that share a variable with its goals.
func implication(r smt.Result) string {
	const longest = 600
	vars := term.FreeVars(r.Goals...)
	premises := slices.DeleteFunc(term.Conjuncts(r.Premises...), func(premise *term.Term) bool {
		return len(vars) > 0 && len(term.FreeVars(premise).Common(vars)) == 0
	})
	return "(" + term.And(premises...).Brief(longest) + ") #Implies (" + term.And(r.Goals...).Brief(longest) + ")"
}

func (l *ledger) result() (*Result, error) {
	if err := cmp.Or(l.Err(), l.err); err != nil {
		return nil, err
	}
	r := &Result{
		Verdict: smt.Proved, Obligations: l.proved, SolverQueries: l.Queries(),
		Findings: l.findings, Lemmas: l.Lemmas(), SolverFailed: l.Failure() != nil,
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.Verdict, a.Verdict) })
	for _, finding := range r.Findings {
		r.Verdict = r.Verdict.And(finding.Verdict)
	}
	return r, nil
}
