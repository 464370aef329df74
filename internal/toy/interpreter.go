package toy

import (
	"fmt"
	"maps"
	"slices"
)

// machine is a concrete state.
type machine struct {
	todo      []int
	variables [len(cellNames)]int
	memory    map[int]int
	item      value // an int or a bool
}

func (m machine) String() string { return fmt.Sprint(m.todo, m.variables, m.memory, m.item) }

func bit(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (m machine) value(e *expr) int {
	switch {
	case e.isVariable:
		return m.variables[e.n]
	case e.op == "":
		return e.n
	case e.op == "not":
		return 1 - m.value(e.left)
	case e.op == isInt, e.op == isBool:
		_, holdsInt := m.item.(int)
		return bit(holdsInt == (e.op == isInt))
	case e.op == unbox:
		return m.item.(int)
	case e.op == has:
		_, ok := m.memory[m.value(e.left)]
		return bit(ok)
	case e.op == fetch:
		return m.memory[m.value(e.left)]
	case e.op == half:
		return m.value(e.left) / 2
	}
	return operations[e.op].apply(m.value(e.left), m.value(e.right))
}

// hasValue reports whether an expression's outermost operator is defined. No other is partial.
func (m machine) hasValue(e *expr) bool {
	switch e.op {
	case unbox:
		return m.value(unary(isInt, nil)) == 1
	case fetch:
		return m.value(unary(has, e.left)) == 1
	case half:
		return m.value(e.left)%2 == 0
	}
	return !operations[e.op].divides || m.value(e.right) != 0
}

// operation is a binary operator, with its label in K.
type operation struct {
	label           string
	isTest, divides bool
	apply           func(a, b int) int
}

func euclideanRemainder(a, b int) int { return (a%b + max(b, -b)) % b }

var operations = map[string]operation{
	"+":   {"_+Int_", false, false, func(a, b int) int { return a + b }},
	"-":   {"_-Int_", false, false, func(a, b int) int { return a - b }},
	"*":   {"_*Int_", false, false, func(a, b int) int { return a * b }},
	"/":   {"_/Int_", false, true, func(a, b int) int { return a / b }},
	"%":   {"_%Int_", false, true, func(a, b int) int { return a % b }},
	"div": {"_divInt_", false, true, func(a, b int) int { return (a - euclideanRemainder(a, b)) / b }},
	"mod": {"_modInt_", false, true, euclideanRemainder},
	"<":   {"_<Int_", true, false, func(a, b int) int { return bit(a < b) }},
	"<=":  {"_<=Int_", true, false, func(a, b int) int { return bit(a <= b) }},
	">":   {"_>Int_", true, false, func(a, b int) int { return bit(a > b) }},
	">=":  {"_>=Int_", true, false, func(a, b int) int { return bit(a >= b) }},
	"==":  {"_==Int_", true, false, func(a, b int) int { return bit(a == b) }},
	"!=":  {"_=/=Int_", true, false, func(a, b int) int { return bit(a != b) }},
	"and": {"_andBool_", true, false, func(a, b int) int { return a & b }},
	"or":  {"_orBool_", true, false, func(a, b int) int { return a | b }},
}

// ending is the way in which a run ends.
type ending string

const (
	running ending = "running"
	halted  ending = "halted"
	failed  ending = "failed"
	stuck   ending = "stuck"
	bounded ending = "bounded"
)

func (p *Program) endingOf(m machine) ending {
	if len(m.todo) == 0 {
		return halted
	}
	switch s := p.statements[m.todo[0]]; {
	case s.kind == fail:
		return failed
	case s.kind == loop && m.variables[rounds] == mostRounds:
		return bounded
	case slices.ContainsFunc(s.arms, func(a arm) bool { return a.isStuck && m.value(a.guard) == 1 }):
		return stuck
	}
	return running
}

func armRule(kind statementKind, arm int) string { return fmt.Sprint(kind, "-", arm) }

// step returns, for each rule that applies, the states that it leads to.
func (p *Program) step(m machine) map[string][]machine {
	if p.endingOf(m) != running {
		return nil
	}
	s, next := p.statements[m.todo[0]], m
	next.todo = m.todo[1:]
	var results []machine
	switch s.kind {
	case assign, divide:
		if !m.hasValue(s.value) && s.kind == divide {
			return map[string][]machine{string(s.kind): nil}
		} else if !m.hasValue(s.value) {
			return nil
		}
		next.variables[s.target] = m.value(s.value)
	case load:
		next.variables[s.target] = m.memory[m.value(s.key)]
	case box:
		if next.item = m.value(s.value); operations[s.value.op].isTest {
			next.item = next.item == 1
		}
	case anyInt:
		for value := 1; value < havocValues; value++ {
			next.item = value
			results = append(results, next)
		}
		next.item = 0
	case anyBool:
		next.item = true
		results, next.item = append(results, next), false
	case store, insert:
		if s.kind == insert && m.value(unary(has, s.key)) == 1 {
			return nil
		}
		next.memory = maps.Clone(m.memory)
		next.memory[m.value(s.key)] = m.value(s.value)
	case assume:
		if m.value(s.value) == 0 {
			return map[string][]machine{string(s.kind): nil}
		}
	case havoc:
		for value := 1; value < havocValues; value++ {
			next.variables[s.target] = value
			results = append(results, next)
		}
		next.variables[s.target] = 0
	default:
		return p.enterArms(s, next)
	}
	return map[string][]machine{string(s.kind): append(results, next)}
}

func (p *Program) enterArms(s statement, m machine) map[string][]machine {
	steps := map[string][]machine{}
	for i, a := range s.arms {
		if a.guard == nil || m.value(a.guard) == 1 {
			next := m
			next.todo = slices.Concat(a.body, m.todo)
			next.variables[rounds] += bit(s.kind == loop && i == 0 && p.unrolls)
			steps[armRule(s.kind, i)] = []machine{next}
		}
	}
	return steps
}

// follow returns the states that the rules lead to, one after the other.
func (p *Program) follow(from machine, rules []string) ([]machine, error) {
	states := []machine{from}
	for _, rule := range rules {
		var next []machine
		for _, m := range states {
			results, applies := p.step(m)[rule]
			if !applies {
				return nil, fmt.Errorf("rule %s does not apply to %v", rule, m)
			}
			next = append(next, results...)
		}
		states = next
	}
	return states, nil
}

// outcome is the end of a run.
type outcome struct {
	state  string
	ending ending
	steps  int
	rules  string
}

func (o outcome) after(steps int, rules ...string) outcome {
	o.steps += steps
	for _, rule := range rules {
		o.rules += " " + rule
	}
	return o
}

// interpret adds the outcomes of all runs from a state.
func (p *Program) interpret(m machine, sofar outcome, outcomes map[outcome]bool) {
	if sofar.ending = p.endingOf(m); sofar.ending != running {
		sofar.state = m.String()
		outcomes[sofar] = true
	}
	for rule, results := range p.step(m) {
		for _, next := range results {
			p.interpret(next, sofar.after(1, rule), outcomes)
		}
	}
}
