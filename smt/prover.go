package smt

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// Prover answers the questions of one job, and remembers the answers. It is not
// safe for concurrent use.
type Prover struct {
	ctx        context.Context
	solver     *Solver
	ownsSolver bool
	process    *process
	definition *kdef.Definition

	normalizer      *term.Normalizer
	separateBinders func(*term.Term) *term.Term
	literals        map[*term.Term][]*term.Term
	disjuncts       map[*term.Term]*term.SubsetIndex
	total           map[*term.Term]bool
	domains         map[*term.Term][]*term.Term
	answers         map[*term.Term]answer
	valid           term.Set
	solvable        term.Set
	solutions       map[*term.Term]Solution
	interprets      bool

	queries        int
	lemmas         map[string]bool
	failure        error
	failuresInARow int
	fatal          error
}

// Result is the answer to whether premises imply goals.
type Result struct {
	Verdict Verdict
	// Reason says why a result is undecided.
	Reason string
	// Model gives a refutation's values, by the name of the variable.
	Model map[string]string
	// Premises are those that the answer rests on. Goals are what was claimed or,
	// unless it is proved, the part that was in doubt.
	Premises, Goals []*term.Term
}

// NewProver returns a prover that stops when ctx is done. With a nil solver it
// runs a Z3 of its own. Close it when the job is done.
func NewProver(ctx context.Context, solver *Solver, definition *kdef.Definition) *Prover {
	p := &Prover{
		ctx: ctx, solver: solver, definition: definition,
		normalizer:      term.NewNormalizer(definition),
		separateBinders: term.BottomUp(separateBinders),
		solutions:       map[*term.Term]Solution{},
		literals:        map[*term.Term][]*term.Term{},
		disjuncts:       map[*term.Term]*term.SubsetIndex{},
		total:           map[*term.Term]bool{},
		domains:         map[*term.Term][]*term.Term{},
		answers:         map[*term.Term]answer{},
		valid:           term.Set{},
		solvable:        term.Set{},
		lemmas:          map[string]bool{},
	}
	if solver == nil {
		p.solver, p.ownsSolver = NewSolver(Options{}), true
	}
	return p
}

// Close hands the prover's process back to the solver.
func (p *Prover) Close() {
	if p.process != nil {
		p.process.reset()
		p.solver.release(p.process)
		p.process = nil
	}
	if p.ownsSolver {
		p.solver.Close()
	}
}

// Definition returns the definition that the prover was made with.
func (p *Prover) Definition() *kdef.Definition { return p.definition }

// Normalizer returns the normal forms that the prover takes as equal.
func (p *Prover) Normalizer() *term.Normalizer { return p.normalizer }

// Err returns what keeps the job from going on: cancellation, or a missing Z3.
func (p *Prover) Err() error {
	if p.fatal != nil {
		return p.fatal
	}
	return p.ctx.Err()
}

// Failure returns the last way in which Z3 hung, died or misbehaved, if it did.
func (p *Prover) Failure() error { return p.failure }

// Queries returns how often Z3 was asked.
func (p *Prover) Queries() int { return p.queries }

// Lemmas returns the names of the definition's lemmas that proofs assumed.
func (p *Prover) Lemmas() []string { return slices.Sorted(maps.Keys(p.lemmas)) }

// Proves reports whether Implies proves the goals.
func (p *Prover) Proves(premises []*term.Term, goals ...*term.Term) bool {
	return p.Implies(premises, goals...).Verdict == Proved
}

// Implies decides whether the premises imply all the goals.
func (p *Prover) Implies(premises []*term.Term, goals ...*term.Term) Result {
	return p.impliedBy(p.Facts(premises...), premises, goals)
}

// impliedBy is Implies with facts that follow from the premises.
func (p *Prover) impliedBy(facts Facts, premises, goals []*term.Term) Result {
	open := facts.Unsettled(goals)
	if len(open) == 0 || facts.contradictory() {
		return Result{Verdict: Proved, Premises: premises, Goals: goals}
	}
	result := p.solve(premises, open)
	if result.Verdict == Proved && len(open) < len(goals) {
		result.Premises, result.Goals = slices.Concat(result.Premises, premises), goals
	}
	return result
}

// solve goes from the easiest form of a question to the hardest. Real premises are often
// nonlinear, slow to reason about, and beside the point. So it first leaves out those on
// other variables, and first asks without knowing what a product of variables is.
func (p *Prover) solve(premises, goals []*term.Term) Result {
	vars := namesIn(goals)
	near := slices.DeleteFunc(slices.Clone(premises), func(premise *term.Term) bool {
		return slices.ContainsFunc(term.FreeVars(premise), func(v *term.Term) bool { return !vars[v.Name()] })
	})
	var a answer
	for _, linear := range []bool{true, false} {
		if !linear && (!a.abstracted || a.Verdict == Refuted) {
			break
		}
		if a = p.ask(near, goals, linear); a.Verdict != Proved && !a.failed && len(near) < len(premises) {
			a = p.ask(premises, goals, linear)
		}
		if a.Verdict == Proved || a.failed {
			return a.Result
		}
	}
	if a.Verdict == Refuted {
		return a.Result
	}
	if instances, names := p.lemmaInstances(slices.Concat(premises, goals)); len(instances) > 0 {
		if result, _ := p.decide(slices.Concat(premises, instances), goals); result.Verdict == Proved {
			for _, name := range names {
				p.lemmas[name] = true
			}
			return result
		}
	}
	if p.interprets {
		return p.bySolving(premises, goals, a.Result)
	}
	return a.Result
}

// answer is a remembered reply of the solver.
type answer struct {
	Result
	failed bool
	// abstracted is set if the question has nonlinear terms, and was asked without their meaning.
	abstracted bool
}

func (p *Prover) decide(premises, goals []*term.Term) (result Result, failed bool) {
	a := p.ask(premises, goals, true)
	if a.abstracted && a.Verdict == Undecided && !a.failed {
		a = p.ask(premises, goals, false)
	}
	return a.Result, a.failed
}

func (p *Prover) ask(premises, goals []*term.Term, linear bool) answer {
	question := term.Apply("question", term.Apply("premises", premises...), term.Apply("goals", goals...), boolean(linear))
	a, ok := p.answers[question]
	if !ok {
		a = p.query(premises, goals, linear)
		a.Premises, a.Goals = premises, goals
		p.answers[question] = a
	}
	return a
}

const gaveUp = "Z3 gave up"

func (p *Prover) query(premises, goals []*term.Term, linear bool) answer {
	preds := append(slices.Clone(premises), term.Not(term.And(goals...)))
	s, opaque := p.newScript(preds, linear)
	if s.err != nil {
		return answer{Result: Result{Reason: s.err.Error()}}
	}
	var result Result
	err := p.withProcess(func(z3 *process) error {
		reply, err := z3.check(p.ctx, s.text.String())
		switch {
		case err != nil:
		case reply == "unsat":
			result.Verdict = Proved
		case reply == "unknown":
			result.Reason = gaveUp
		default:
			result, err = p.refutation(z3, s, preds, opaque)
		}
		return err
	})
	if err != nil {
		return answer{Result: Result{Reason: err.Error()}, failed: true}
	}
	return answer{Result: result, abstracted: s.abstracted}
}

// withProcess replaces a process that fails, and gives up on a solver that keeps failing.
func (p *Prover) withProcess(use func(*process) error) error {
	const mostFailures = 3
	if err := p.Err(); err != nil {
		return err
	}
	if p.failuresInARow == mostFailures {
		return p.failure
	}
	if p.process == nil {
		if p.process, p.fatal = p.solver.acquire(); p.fatal != nil {
			return p.fatal
		}
	}
	p.queries++
	err := use(p.process)
	if err == nil {
		p.failuresInARow = 0
		return nil
	}
	p.process.kill()
	p.process, p.failure = nil, err
	p.failuresInARow++
	return err
}

// Script returns a result's claim as a standalone SMT-LIB file, which is unsat
// if the claim holds.
func (p *Prover) Script(r Result, title string) string {
	s, _ := p.newScript(append(term.Conjuncts(r.Premises...), term.Not(term.And(r.Goals...))), false)
	return fmt.Sprintf("; %+q\n; %s\n%s(set-logic ALL)\n%s%s(check-sat)\n", title, r.Verdict, s.legend(), prelude, &s.text)
}
