package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// The kinds of arrow.
const (
	edgeArrow     = "edge"
	mergedArrow   = "merged"
	splitArrow    = "split"
	coverArrow    = "cover"
	ndbranchArrow = "ndbranch"
)

// arrow is one way out of a node, in words.
type arrow struct {
	Kind   string      `json:"kind"`
	Target kcfg.NodeID `json:"target"`
	// Cases has one entry for a plain edge or a choice.
	Cases       []arrowCase `json:"cases,omitempty"`
	Subst       []binding   `json:"subst,omitempty"`
	Constraints []string    `json:"constraints,omitempty"`
	// Variables are those of a merged node that have a value in each case.
	Variables []caseVariable `json:"variables,omitempty"`

	shared []string // the conjuncts that the conditions of all cases have
}

type arrowCase struct {
	Depth int `json:"depth"`
	// Rule names the rule of a single step.
	Rule      string    `json:"rule,omitempty"`
	Condition string    `json:"condition,omitempty"`
	Values    []binding `json:"values,omitempty"`
	// Also holds the constraints that only some cases have.
	Also []string `json:"also,omitempty"`

	rules []string
	own   []string // the other conjuncts of the condition
}

func (d *describer) arrows(source kcfg.NodeID) []arrow {
	arrows := []arrow{}
	switch s := d.graph.Successor(source).(type) {
	case *kcfg.Edge:
		a := arrow{Kind: edgeArrow, Target: s.Target}
		for _, c := range s.Cases {
			described := newCase(c.Depth, c.Rules)
			if s.IsMerged() {
				a.Kind, described.Condition = mergedArrow, d.condition(c.Condition)
			}
			a.Cases = append(a.Cases, described)
		}
		arrows = append(arrows, a)
	case *kcfg.Cover:
		arrows = append(arrows, d.narrowing(coverArrow, s.Target, s.CSubst))
	case *kcfg.Split:
		for _, branch := range s.Branches {
			arrows = append(arrows, d.narrowing(splitArrow, branch.Target, branch.CSubst))
		}
	case *kcfg.NDBranch:
		for i, target := range s.Choices {
			rules := s.Rules
			if len(rules) == len(s.Choices) {
				rules = rules[i : i+1]
			}
			arrows = append(arrows, arrow{Kind: ndbranchArrow, Target: target, Cases: []arrowCase{newCase(1, rules)}})
		}
	}
	return arrows
}

const notRecorded = "(not recorded)"

func (d *describer) condition(t *term.Term) string {
	if t == nil {
		return notRecorded
	}
	return d.text(t, briefCondition)
}

func newCase(depth int, rules []string) arrowCase {
	c := arrowCase{Depth: depth, rules: rules}
	if depth == 1 && len(rules) == 1 {
		c.Rule = ruleName(rules[0])
	}
	return c
}

// ruleName drops the directories from pyk's LABEL:/path/file.k:(place).
func ruleName(rule string) string {
	if label, path, ok := strings.Cut(rule, ":/"); ok && strings.HasSuffix(path, ")") {
		rule = label + ":" + path[strings.LastIndexByte(path, '/')+1:]
	}
	return term.Printable(rule)
}

func (d *describer) narrowing(kind string, target kcfg.NodeID, csubst term.CSubst) arrow {
	a := arrow{Kind: kind, Target: target}
	subst := csubst.Subst.Trim()
	for _, name := range subst.Names() {
		a.Subst = append(a.Subst, binding{term.Printable(name), d.text(subst[name], briefValue)})
	}
	for _, constraint := range csubst.Constraints {
		a.Constraints = append(a.Constraints, d.text(constraint, briefCondition))
	}
	return a
}

// steps says how long an edge is: "1 step", "651 steps" or "651|606 steps".
func (a arrow) steps() string {
	const mostListed = 8
	if len(a.Cases) > mostListed {
		return plural(len(a.Cases), "case")
	}
	if len(a.Cases) == 1 {
		return plural(a.Cases[0].Depth, "step")
	}
	depths := make([]string, len(a.Cases))
	for i, c := range a.Cases {
		depths[i] = strconv.Itoa(c.Depth)
	}
	return strings.Join(depths, "|") + " steps"
}

// label returns the lines to write on an arrow in a drawing.
func (a arrow) label() []string {
	switch {
	case a.Kind == coverArrow:
		return nil
	case a.Kind == splitArrow:
		return slices.Concat(a.Constraints, a.assignments())
	case a.Kind != mergedArrow && a.Cases[0].Rule != "":
		return []string{a.Cases[0].Rule}
	}
	return []string{a.steps()}
}

func (a arrow) assignments() []string {
	lines := make([]string, len(a.Subst))
	for i, b := range a.Subst {
		lines[i] = b.Name + " <- " + b.Value
	}
	return lines
}

func (c arrowCase) String() string { return plural(c.Depth, "step") + " if " + c.Condition }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
