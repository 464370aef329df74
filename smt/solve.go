package smt

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Feasibility says whether some constraints have a solution.
type Feasibility string

// The answers of Solve, from the best to the worst.
const (
	// Checked values make every constraint true, by evaluation.
	Checked Feasibility = "checked"
	// Unchecked values make no constraint false, but some have a function that is not known.
	Unchecked Feasibility = "unchecked"
	// NotFound means that there may be a solution, and may be none.
	NotFound Feasibility = "not found"
	// Infeasible constraints are proved to have no solution.
	Infeasible Feasibility = "infeasible"
)

var feasibilities = []Feasibility{Checked, Unchecked, NotFound, Infeasible}

// Solution is what Solve found.
type Solution struct {
	Feasibility Feasibility
	// Values has ground terms, by the name of the variable.
	Values term.Subst
	// Unknown holds the functions and variables that evaluation could not get past.
	Unknown []*term.Term
	// Conflict holds constraints that are Infeasible together.
	Conflict []*term.Term
	// Reason says why a solution was NotFound.
	Reason string

	// unsat is the conflict as the solver was given it.
	unsat []*term.Term
}

// Solve looks for values that make all the constraints true. Unlike Implies, it interprets
// bit operators, and KEVM's words, bytes and storage. It does not take the solver's word
// for a solution, but evaluates the constraints.
func (p *Prover) Solve(constraints []*term.Term) Solution {
	all := Solution{Feasibility: Checked, Values: term.Subst{}}
	for _, group := range independent(term.Conjuncts(constraints...)) {
		one := p.solveGroup(group)
		if one.Feasibility == Infeasible {
			return one
		}
		if slices.Index(feasibilities, one.Feasibility) > slices.Index(feasibilities, all.Feasibility) {
			all.Feasibility, all.Reason = one.Feasibility, one.Reason
		}
		maps.Copy(all.Values, one.Values)
		all.Unknown = append(all.Unknown, one.Unknown...)
	}
	return all
}

func (p *Prover) solveGroup(group []*term.Term) Solution {
	key := term.And(group...)
	solution, ok := p.solutions[key]
	if !ok {
		if solution = p.newSearch(group).run(); solution.Feasibility == Infeasible {
			solution.Conflict = group
		}
		p.solutions[key] = solution
	}
	return solution
}

// search solves constraints that variables link to each other.
type search struct {
	*lowering
	constraints []*term.Term
	variables   []*term.Term
	// defined holds the variables that an equation gives a value that is not Int or Bool.
	defined term.Subst
}

func (p *Prover) newSearch(group []*term.Term) *search {
	s := &search{lowering: p.newLowering(), constraints: group, defined: term.Subst{}}
	seen := map[string]bool{}
	for _, c := range group {
		for _, v := range term.FreeVars(c) {
			if !seen[v.Name()] {
				seen[v.Name()], s.variables = true, append(s.variables, v)
			}
		}
	}
	for _, literal := range p.Literals(group...) {
		if literal.Is("#Equals", 2) {
			s.define(literal.Args()[0], literal.Args()[1])
			s.define(literal.Args()[1], literal.Args()[0])
		}
	}
	return s
}

func (s *search) define(v, value *term.Term) {
	if v.Kind() != term.KVariable || sortOf(v.Sort()) != sortK || s.defined[v.Name()] != nil || IsLogical(value) {
		return
	}
	value = s.defined.Apply(value)
	if !term.FreeVars(value).Has(v.Name()) && s.isTotal(value) && !s.definition.Excludes(v.Sort(), value) {
		replace := term.Subst{v.Name(): value}.Applier()
		for name, earlier := range s.defined {
			s.defined[name] = replace(earlier)
		}
		s.defined[v.Name()] = value
	}
}

// run asks the solver, evaluates its answer, and corrects it where it guessed a function's
// value wrongly. Products of variables are such functions at first, which keeps most queries linear.
func (s *search) run() Solution {
	best := Solution{Feasibility: NotFound, Reason: "no values that Z3 offered made the constraints true"}
	for _, guess := range s.guesses() {
		if solution, _ := s.evaluate(nil, guess); solution.Feasibility == Checked {
			return solution
		}
	}
	lowered := term.Each(term.Each(term.Each(s.constraints, s.defined.Applier()), s.normalizer.Normal), s.lower)
	const rounds = 6
	for _, linear := range []bool{true, false} {
		if !linear && !slices.ContainsFunc(s.inexact, func(t *term.Term) bool { return isNonlinear(s.lower(t)) }) {
			break
		}
		var pins []*term.Term
		for round := range rounds {
			preds := slices.Concat(lowered, s.facts)
			values, reply := s.model(preds, linear, slices.Concat(s.wishes, pins), s.wishes, nil)
			if reply == "unsat" {
				return Solution{Feasibility: Infeasible, unsat: preds}
			} else if reply != "sat" {
				best.Reason = reply
				break
			}
			solution, e := s.evaluate(values, zero)
			if solution.Feasibility != NotFound {
				return solution
			}
			best.Unknown, pins = solution.Unknown, nil
			for _, t := range s.inexact {
				if linear || !isNonlinear(s.lower(t)) {
					pins = append(pins, s.pin(t, e, round%2)...)
				}
			}
			if pins == nil {
				break
			}
		}
	}
	return best
}

// guesses spares the solver most questions. A lone variable is tried at the edges of its bounds.
func (s *search) guesses() []*term.Term {
	const mostGuesses = 50
	guesses := []*term.Term{zero, one}
	if len(s.variables) == 1 && s.variables[0].Sort() == term.SortInt {
		term.Walk(func(t *term.Term) bool {
			if n, ok := intValue(t); ok && len(guesses) < mostGuesses {
				guesses = append(guesses, integer(n), integer(new(big.Int).Add(n, big.NewInt(1))), integer(new(big.Int).Sub(n, big.NewInt(1))))
			}
			return true
		}, s.constraints...)
	}
	return guesses
}

// model returns the solver's values under the first of some assumptions that has any.
// The reply is "sat", "unsat", or why it is neither.
func (s *search) model(preds []*term.Term, linear bool, assumptions ...[]*term.Term) (values term.Subst, reply string) {
	for _, assumed := range slices.CompactFunc(assumptions, slices.Equal) {
		script, _ := s.newScript(slices.Concat(preds, assumed), linear)
		err := cmp.Or(script.err, s.Err())
		if err == nil {
			err = s.withProcess(func(z3 *process) (err error) {
				if reply, err = z3.check(s.ctx, script.text.String()); reply == "sat" {
					values, err = s.values(z3, script, script.variables)
				}
				return err
			})
		}
		switch {
		case err != nil:
			return nil, err.Error()
		case reply == "unknown":
			return nil, gaveUp
		case reply == "sat":
			return values, reply
		}
	}
	return nil, reply
}

// evaluate completes the solver's values, and tries them. An Int that has none gets the guess.
func (s *search) evaluate(found term.Subst, guess *term.Term) (Solution, *Evaluator) {
	solution := Solution{Feasibility: Checked, Values: term.Subst{}}
	for _, v := range s.variables {
		if value := s.valueOf(v, found, guess); value != nil && s.defined[v.Name()] == nil {
			solution.Values[v.Name()] = value
		}
	}
	e := NewEvaluator(s.definition, solution.Values)
	for name, t := range s.defined {
		if value, _ := e.Value(t); value != nil {
			solution.Values[name] = value
		}
	}
	apply := s.defined.Applier()
	for _, c := range s.constraints {
		value, unknown := e.Value(apply(c))
		if !IsLogical(c) {
			value, unknown = nil, c
		}
		switch {
		case value == term.False:
			solution.Feasibility = NotFound
		case value == nil && solution.Feasibility == Checked:
			solution.Feasibility = Unchecked
		}
		if unknown != nil {
			solution.Unknown = append(solution.Unknown, unknown)
		}
	}
	return solution, e
}

func (s *search) valueOf(v *term.Term, found term.Subst, guess *term.Term) *term.Term {
	value, sort := found[v.Name()], v.Sort()
	c, isCollection := s.definition.Collection("." + string(sort))
	switch {
	case sort == "Bytes":
		return bytesIn(found, v)
	case sort == "Map":
		return s.mapIn(found, v)
	case isCollection:
		return term.Apply(c.Unit)
	case value == nil && sort == term.SortBool:
		return boolean(guess != zero)
	case value == nil:
		value = guess
	}
	if sort != "" && s.definition.Join(value.Sort(), sort) != sort {
		return nil
	}
	return value
}

// InterpretKEVM makes the prover turn to Solve for what it would leave undecided.
func (p *Prover) InterpretKEVM() { p.interprets = true }

// bySolving decides a claim by looking for a counterexample.
func (p *Prover) bySolving(premises, goals []*term.Term, undecided Result) Result {
	denial := term.Not(term.And(goals...))
	result := p.solveGroup(groupOfLast(append(term.Conjuncts(premises...), denial))).against(premises, goals)
	if result.Verdict == Undecided {
		return undecided
	}
	return result
}

// Unsatisfiable decides, by Solve, whether constraints have no solution.
func (p *Prover) Unsatisfiable(constraints []*term.Term) Result {
	return p.Solve(constraints).against(constraints, []*term.Term{term.Bottom})
}

// against reads a solution as a counterexample to a claim.
func (s Solution) against(premises, goals []*term.Term) Result {
	switch s.Feasibility {
	case Infeasible:
		return Result{Verdict: Proved, Premises: s.unsat, Goals: []*term.Term{term.Bottom}}
	case Checked:
		return Result{Verdict: Refuted, Premises: premises, Goals: goals, Model: s.Spelled()}
	}
	return Result{Premises: premises, Goals: goals, Reason: cmp.Or(s.Reason, leansOnUnknown)}
}

// Spelled returns the values in K syntax, with long ones cut.
func (s Solution) Spelled() map[string]string {
	const longest = 200
	spelled := map[string]string{}
	for name, value := range s.Values {
		spelled[name] = value.Brief(longest)
	}
	return spelled
}

// NeedsLemmas reports whether a term has a function of which the prover knows nothing
// but its sorts, so that only K's own rules can tell its value.
func (p *Prover) NeedsLemmas(terms ...*term.Term) (found bool) {
	l := p.newLowering()
	term.Walk(func(t *term.Term) bool {
		_, isCollection := p.definition.Collection(t.Name())
		found = found || t.Kind() == term.KApply && !IsLogical(t) && !isEquality(t) && !t.Is("ite", 3) && !isCollection &&
			!IsConstructor(p.definition, t) && operatorOf(p.definition, t).value == ""
		return !found
	}, term.Each(term.Each(terms, p.normalizer.Normal), l.lower)...)
	return found
}
