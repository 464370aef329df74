package toy_test

import (
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/term"
)

// neighbours are the operators that one could be mistaken for.
var neighbours = [][]string{
	{"_+Int_", "_-Int_", "_*Int_"},
	{"_/Int_", "_%Int_", "_divInt_", "_modInt_"},
	{"_<Int_", "_<=Int_", "_>Int_", "_>=Int_", "_==Int_", "_=/=Int_"},
	{"_andBool_", "_orBool_"},
	{"#And", "#Or", "#Implies"},
}

func replacing(old, replacement *term.Term) func(*term.Term) *term.Term {
	return term.BottomUp(func(t *term.Term) *term.Term {
		if t == old {
			return replacement
		}
		return t
	})
}

// alter makes one small change somewhere in a term, and keeps its sort.
func (m *mutator) alter(t *term.Term) *term.Term {
	altered := m.alterInside(t)
	if altered != t {
		m.respelled[t] = altered
	}
	return altered
}

func (m *mutator) alterInside(t *term.Term) *term.Term {
	args := slices.Clone(t.Args())
	if len(args) == 0 || m.IntN(3) == 0 {
		return m.alterHead(t)
	}
	i := m.IntN(len(args))
	args[i] = m.alterInside(args[i])
	return t.WithArgs(args...)
}

func (m *mutator) alterHead(t *term.Term) *term.Term {
	args := t.Args()
	switch {
	case t.Kind() == term.KSequence && len(args) > 0:
		return term.Seq(args[1:]...)
	case t.Kind() == term.KVariable && t.Sort() == term.SortInt:
		return pick(m.Rand, m.integer(), term.Apply("_+Int_", t, term.Int(1)))
	case t.Kind() == term.KVariable && t.Sort() == "Map", t.Is("_|->_", 2):
		return term.Apply(".Map")
	case t == term.True:
		return term.False
	case t == term.False:
		return term.True
	case t.Kind() == term.KToken && t.Sort() == term.SortInt:
		n, _ := strconv.Atoi(t.Name())
		return term.Int(n + pick(m.Rand, -1, 1))
	case t.Kind() == term.KToken:
		return term.Token("0", t.Sort())
	case t.Is("#Equals", 2):
		return pick(m.Rand, term.Not(t), term.Top)
	case t.Is("#Not", 1), t.Is("notBool_", 1):
		return args[0]
	case t.Is("ite", 3):
		return args[1]
	}
	for _, labels := range neighbours {
		if slices.Contains(labels, t.Name()) && t.Name()[0] == '#' && m.IntN(2) == 0 {
			return pick(m.Rand, args...)
		} else if slices.Contains(labels, t.Name()) {
			return term.ApplyAt(pick(m.Rand, labels...), t.Params(), args...)
		}
	}
	return t
}

// integer returns a variable of the node, or of init, which the node may have lost.
func (m *mutator) integer() *term.Term {
	vars := m.node.Vars().Union(m.Graph.Node(m.Init).Vars())
	return pick(m.Rand, slices.DeleteFunc(slices.Clone(vars), func(v *term.Term) bool { return v.Sort() != term.SortInt })...)
}
