package sketch

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

var statement = regexp.MustCompile(`^(?:(\d+) (-\d+->|splits|chooses|covered by) )?(\d+)` +
	`(?: (\{.*\}))?(?: with (\w+) = (.*?))?(?: (only )?if (.*?))?(?: is (\w+))?$`)

// Proof reads a graph, one arrow or node on each line. Node 1 is init.
//
//	1 {pc: 0, x: X} if X < 9       a root
//	1 -5-> 3 {pc: 1}               an edge of depth 5
//	3 splits 4 if X > 0            a branch; also "with X = 0"
//	4 chooses 6 {x: 0} is stuck    a choice of an ndbranch; also "terminal" and "vacuous"
//	6 covered by 2                 a cover, by matching
//
// A new node is its source with the cells in braces changed and the constraints
// added, or with "only if", replaced. An edge applies one rule, named for its ends.
func Proof(text string) *proof.Proof {
	g := kcfg.New()
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); line == "" {
			continue
		}
		parts := statement.FindStringSubmatch(line)
		if parts == nil {
			panic("not a line of a sketch: " + line)
		}
		add(g, parts)
	}
	return proof.FromGraph(g)
}

func add(g *kcfg.Graph, parts []string) {
	source, arrow, target, cells := id(parts[1]), parts[2], id(parts[3]), parts[4]
	csubst := term.CSubst{Constraints: Predicates(parts[8])}
	if parts[5] != "" {
		csubst.Subst = term.Subst{parts[5]: Term(parts[6])}
	}
	if g.Node(target) == nil {
		state := term.CTerm{Config: Term("generatedTop{}")}
		if source != 0 {
			state = g.Node(source).CTerm
		}
		if parts[7] != "" {
			state.Constraints = nil
		}
		if state = csubst.Apply(state); cells != "" {
			state.Config = WithCells(state.Config, Term("changed"+cells).Args()...)
		}
		mark := parts[9]
		g.Put(kcfg.Node{ID: target, CTerm: state, Attrs: kcfg.Attrs{Terminal: mark == "terminal", Stuck: mark == "stuck", Vacuous: mark == "vacuous"}})
	}
	switch arrow {
	case "":
	case "splits":
		split := &kcfg.Split{}
		if earlier, ok := g.Successor(source).(*kcfg.Split); ok {
			split = earlier
		}
		g.Link(source, &kcfg.Split{Branches: append(split.Branches, kcfg.Branch{Target: target, CSubst: csubst})})
	case "chooses":
		g.Link(source, &kcfg.NDBranch{Choices: append(g.Targets(source), target), Rules: []string{"choice"}})
	case "covered by":
		subst, ok := term.Match(g.Node(target).Config, g.Node(source).Config)
		if !ok {
			panic(fmt.Sprintf("node %d does not cover node %d", target, source))
		}
		g.Link(source, &kcfg.Cover{Target: target, CSubst: term.CSubst{Subst: subst}})
	default:
		g.Link(source, kcfg.NewEdge(target, int(id(strings.Trim(arrow, "->"))), fmt.Sprintf("r%d_%d", source, target)))
	}
}

func id(text string) kcfg.NodeID {
	n, _ := strconv.Atoi(text)
	return kcfg.NodeID(n)
}

// WithCells returns a configuration with some cells replaced. One that it lacks is added at the top.
func WithCells(config *term.Term, cells ...*term.Term) *term.Term {
	for _, cell := range cells {
		found := false
		var replace func(t *term.Term) *term.Term
		replace = func(t *term.Term) *term.Term {
			switch {
			case found || t.Kind() != term.KApply:
				return t
			case t.Name() == cell.Name():
				found = true
				return cell
			}
			return t.Map(replace)
		}
		if config = replace(config); !found {
			config = config.WithArgs(append(slices.Clone(config.Args()), cell)...)
		}
	}
	return config
}
