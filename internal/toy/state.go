package toy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

const (
	sortMap       term.Sort = "Map"
	sortValue     term.Sort = "Value" // Int and Bool
	sortStatement term.Sort = "Stmt"

	lookupLabel = "read(_,_)_TOY_Int_Map_Int" // 0 at a key that is missing
	updateLabel = "Map:update"
	hasLabel    = "_in_keys(_)_MAP_Bool_KItem_Map"
	fetchLabel  = "Map:lookup"
)

var memories, _ = term.StandardCollection("_Map_")

// state is a symbolic machine.
type state struct {
	todo         []int
	variables    [len(cellNames)]*term.Term
	memory, item *term.Term
	constraints  []constraint
}

// constraint is a predicate, with the reason why it holds.
type constraint struct {
	predicate *term.Term
	origin    origin
}

type origin uint8

const (
	// fromBranch only records the path, so a prover may forget it.
	fromBranch origin = iota
	// fromHavoc may go with its variable.
	fromHavoc
	// fromAssumption may go on a later edge, once all its variables have left the cells.
	fromAssumption
	// fromDefinedness is an assumption that goes without saying while a cell has its term.
	fromDefinedness
)

// generalState returns the state at todo that has a variable in each cell.
func generalState(todo []int, prefix, suffix string) state {
	s := state{todo: todo, memory: term.Var(prefix+"MEMORY"+suffix, sortMap), item: term.Var(prefix+"ITEM"+suffix, sortValue)}
	for i, name := range [...]string{"X", "Y", "Z", counter: "COUNTER", rounds: "ROUNDS"} {
		s.variables[i] = term.Var(prefix+name+suffix, term.SortInt)
	}
	return s
}

func (s state) values() []*term.Term { return append(s.variables[:], s.memory, s.item) }

func (s state) cterm() term.CTerm {
	var todo, predicates []*term.Term
	for _, index := range s.todo {
		todo = append(todo, term.Token(strconv.Itoa(index), sortStatement))
	}
	cells := []*term.Term{term.Apply("<k>", term.Seq(todo...))}
	for i, value := range s.variables {
		cells = append(cells, term.Apply("<"+cellNames[i]+">", value))
	}
	for _, c := range s.constraints {
		if c.origin != fromDefinedness || !slices.Contains(s.values(), c.predicate.Args()[0]) {
			predicates = append(predicates, c.predicate)
		}
	}
	config := term.Apply("<generatedTop>", append(cells, term.Apply("<memory>", s.memory), term.Apply("<item>", s.item))...)
	return term.CTerm{Config: config, Constraints: term.Conjuncts(predicates...)}
}

func (s state) and(predicate *term.Term, origin origin) state {
	s.constraints = append(slices.Clip(s.constraints), constraint{predicate, origin})
	return s
}

func (s state) knows(predicate *term.Term) bool {
	return slices.ContainsFunc(s.constraints, func(c constraint) bool { return c.predicate == predicate })
}

func (s state) mapTerms(f func(*term.Term) *term.Term) state {
	s.memory, s.item, s.constraints = f(s.memory), f(s.item), slices.Clone(s.constraints)
	for i, value := range s.variables {
		s.variables[i] = f(value)
	}
	for i, c := range s.constraints {
		s.constraints[i].predicate = f(c.predicate)
	}
	return s
}

func (s state) value(e *expr) *term.Term {
	switch {
	case e.isVariable:
		return s.variables[e.n]
	case e.op == "":
		return term.Int(e.n)
	case e.op == "not":
		return fold(term.Apply("notBool_", s.value(e.left)))
	case e.op == isInt, e.op == isBool:
		return s.itemIs(term.Sort(strings.TrimPrefix(e.op, "is")))
	case e.op == unbox:
		return s.item
	case e.op == has:
		return fold(term.Apply(hasLabel, s.value(e.left), s.memory))
	case e.op == fetch:
		return fold(term.Apply("project:Int", term.Apply(fetchLabel, s.memory, s.value(e.left))))
	case e.op == half:
		return fold(term.Apply(half, s.value(e.left)))
	}
	return fold(term.Apply(operations[e.op].label, s.value(e.left), s.value(e.right)))
}

func (s state) itemIs(sort term.Sort) *term.Term {
	own := s.item.Sort()
	switch {
	case own == sortValue:
		return term.Apply("is"+string(sort), s.item)
	case operationsByLabel[s.item.Name()].isTest:
		own = term.SortBool
	case own == "":
		own = term.SortInt
	}
	return literal(own == sort)
}

// fold computes a function of literals, if it gives an Int or a Bool.
func fold(t *term.Term) *term.Term {
	if t.IsGround() && t.Kind() == term.KApply && t.Name()[0] != '#' {
		switch v := (valuation{}).evaluate(t); v.(type) {
		case int, bool:
			return literal(v)
		}
	}
	return t
}

// entry finds a key among the memory's entries, if it and all their keys are literals.
func (s state) entry(key *term.Term) (entries []*term.Term, at int, ok bool) {
	entries = memories.Parts(s.memory)
	ok = key.Kind() == term.KToken && !slices.ContainsFunc(entries, func(e *term.Term) bool {
		return !memories.IsElement(e) || memories.Key(e).Kind() != term.KToken
	})
	return entries, slices.IndexFunc(entries, func(e *term.Term) bool { return memories.Key(e) == key }), ok
}

func (s state) lookup(key *term.Term) *term.Term {
	switch entries, at, ok := s.entry(key); {
	case !ok:
		return term.Apply(lookupLabel, s.memory, key)
	case at >= 0:
		return entries[at].Args()[1]
	}
	return term.Int(0)
}

// update puts the entry first, so that equal maps come in different orders.
func (s state) update(key, value *term.Term) *term.Term {
	entries, at, ok := s.entry(key)
	if !ok {
		return term.Apply(updateLabel, s.memory, key, value)
	}
	if at >= 0 {
		entries = slices.Delete(entries, at, at+1)
	}
	return memories.Join(slices.Insert(entries, 0, term.Apply(memories.Element, key, value)))
}
