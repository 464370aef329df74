package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// A cover says that every state of its source is one of its target. So only the target's
// variables can be given values. K writes the substitution in three ways:
//
//	X_FINAL := X + 1     a value for a variable of the target
//	X := X_FINAL         the same, the other way round, if the value is a variable
//	(nothing)            for some of the variables that only the target has
//
// Anything else in it, such as X := 0 for the source's X, must follow from the source.

// fit is a cover, read as values for its target's variables.
type fit struct {
	*smt.Prover
	sourceVars term.Vars
	values     term.Subst
	// isGuess is set if values that the proof does not record might fit better.
	isGuess bool
}

func (c *checker) checkFit(node *kcfg.Node, cover *kcfg.Cover) {
	if node.IsBottom() {
		return
	}
	target, fault := c.Graph.Node(cover.Target), fmt.Sprintf("does not fit its cover by node %d", cover.Target)
	if target.Config.IsBottom() {
		c.demandEmpty(node.ID, "it "+fault, false, node.CTerm)
		return
	}
	// A loop's head stands for any values of its variables. The proof's target speaks of those that the proof began with.
	var fixed term.Vars
	if cover.Target == c.Target {
		fixed = c.initVars().Common(target.Vars())
	}
	f, premises := &fit{Prover: c.Prover, sourceVars: node.Vars().Union(fixed)}, c.Premises(node.CTerm)
	if len(f.sourceVars) > len(node.Vars()) {
		var isWhole bool
		premises, isWhole = c.withWayTo(node.ID, premises)
		f.isGuess = !isWhole
	}
	claims := f.read(cover.CSubst.Subst, target.Vars(), fixed)
	instance := f.complete(node.CTerm, target.CTerm, cover.CSubst.Constraints)
	own := f.own()

	shape := c.argue(node.ID)
	c.checkSorts(shape, node.ID, "it "+fault, target.Vars(), f.values, node.CTerm, f.sourceVars)
	if !instance.Config.IsTop() {
		shape.sameTerms(node.ID, fault, premises, "the configuration", node.Config, instance.Config)
	}
	shape.implies(node.ID, "it "+fault+", which narrows a variable that is not the target's own", premises, term.Each(claims, own.Applier())...)
	if !shape.holds() {
		f.record(shape)
		return
	}
	shape.record()
	// A value that the source does not have itself may be undefined.
	domain := c.DefinedIn(node.CTerm).Unsettled(term.Each(target.Vars(), f.values.Applier())...)
	goals := slices.Concat(instance.Constraints, term.Each(cover.CSubst.Constraints, own.Applier()), domain)
	f.record(c.argueOrTrust(node.ID, "a constraint "+fault, "constraints of covers that need K's own rules", premises, f.closed(goals)))
}

// withWayTo adds what the nodes and branches above a node assume, which tells of the variables
// that it has lost. It stops where a name changes its meaning or two ways join, or else at init.
func (c *checker) withWayTo(id kcfg.NodeID, premises []*term.Term) (all []*term.Term, reachedInit bool) {
	all = slices.Clone(premises)
	seen := c.Graph.Node(id).Vars()
	for range c.ids {
		if id == c.Init || len(c.sources[id]) != 1 {
			break
		}
		above := c.Graph.Node(c.sources[id][0])
		vars := above.Vars()
		if len(outside(vars, c.Graph.Node(id).Vars()).Common(seen)) > 0 {
			break
		}
		switch successor := c.Graph.Successor(above.ID).(type) {
		case *kcfg.Cover:
			return all, false
		case *kcfg.Split:
			branch := successor.Branches[slices.Index(successor.Targets(), id)].CSubst
			if !branch.IsCondition() {
				return all, false
			}
			all = append(all, branch.Condition(vars)...)
		}
		id, seen, all = above.ID, seen.Union(vars), append(all, c.Premises(above.CTerm)...)
	}
	return term.Conjuncts(all...), id == c.Init
}

// Instance returns a target with values for the variables that a state lacks, as far as
// matching their configurations and solving simple equations finds them.
func Instance(prover *smt.Prover, state, target term.CTerm) term.CTerm {
	return (&fit{Prover: prover, sourceVars: state.Vars(), values: term.Subst{}}).complete(state, target, nil)
}

// complete finds the values that are still open, and returns the target with them.
func (f *fit) complete(source, target term.CTerm, more []*term.Term) term.CTerm {
	f.match(f.values.Apply(target.Config), source.Config, true)
	f.isGuess = f.isGuess || len(f.open(f.values.Apply(target.Config))) > 0
	f.solveEquations(slices.Concat(term.Each(target.Constraints, f.values.Applier()), term.Each(more, f.own().Applier())))
	return target.Map(f.values.Applier())
}

// own returns the values of the variables that only the target has.
func (f *fit) own() term.Subst {
	own := maps.Clone(f.values)
	maps.DeleteFunc(own, func(name string, _ *term.Term) bool { return f.sourceVars.Has(name) })
	return own
}

// record does not blame a cover for values that it does not give.
func (f *fit) record(a *argument) {
	if !a.holds() && f.isGuess {
		a.failure.Verdict = smt.Undecided
		a.failure.Message += ", unless values that the proof does not record make it fit"
	}
	a.record()
}

// read takes the values from a cover's substitution, and returns what else it claims of the source.
func (f *fit) read(subst term.Subst, targetVars, fixed term.Vars) (claims []*term.Term) {
	subst, inverse := subst.Trim(), term.Subst{}
	for _, name := range subst.Names() {
		v, value := f.sourceVars.Get(name), subst[name]
		if v != nil && !targetVars.Has(name) && value.Kind() == term.KVariable &&
			!f.sourceVars.Has(value.Name()) && subst[value.Name()] == nil && inverse[value.Name()] == nil {
			inverse[value.Name()] = v
		}
	}
	f.values = maps.Clone(inverse)
	undo := inverse.Applier()
	for _, name := range subst.Names() {
		v, value := f.sourceVars.Get(name), undo(subst[name])
		if targetVars.Has(name) {
			f.values[name] = value
		}
		if v != nil && v != value && (!targetVars.Has(name) || fixed.Has(name)) {
			claims = append(claims, smt.Equal(v, value))
		}
	}
	return claims
}

// open returns the variables of some terms that have no value yet.
func (f *fit) open(terms ...*term.Term) term.Vars {
	return outside(term.FreeVars(terms...), f.sourceVars)
}

func (f *fit) isOpen(t *term.Term) bool {
	return t.Kind() == term.KVariable && !f.sourceVars.Has(t.Name()) && f.values[t.Name()] == nil
}

func (f *fit) bind(v, value *term.Term) {
	replace := term.Subst{v.Name(): value}.Applier()
	for name, earlier := range f.values {
		f.values[name] = replace(earlier)
	}
	f.values[v.Name()] = value
}

// match gives values to the open variables of a pattern. Below constructors they are forced.
// Whether the rest of the pattern fits is asked afterwards.
func (f *fit) match(pattern, t *term.Term, forced bool) {
	if pattern == t || len(f.open(pattern)) == 0 {
		return
	}
	switch c, isCollection := f.Normalizer().CollectionOf(pattern); {
	case f.isOpen(pattern):
		f.bind(pattern, t)
		f.isGuess = f.isGuess || !forced
	case pattern.Kind() == term.KSequence:
		f.matchInOrder(pattern.Items(), t.Items(), term.SortK, func(items []*term.Term) *term.Term { return term.Seq(items...) }, forced)
	case isCollection && c.Kind == term.ListKind && pattern.Is(c.Concat, 2):
		f.matchInOrder(c.Parts(pattern), c.Parts(t), c.Sort, c.Join, forced)
	case isCollection && pattern.Is(c.Concat, 2):
		f.matchByKey(c, pattern, t, forced)
	case pattern.SameHead(t):
		for i, arg := range pattern.Args() {
			f.match(arg, t.Args()[i], forced && (isCollection || smt.IsConstructor(f.Definition(), t)))
		}
	}
}

// matchInOrder lets the first variable of the whole's own sort take the parts that are left over.
func (f *fit) matchInOrder(patterns, parts []*term.Term, whole term.Sort, join func([]*term.Term) *term.Term, forced bool) {
	isRest := func(t *term.Term) bool { return f.isOpen(t) && (t.Sort() == whole || t.Sort() == "") }
	if at, spare := slices.IndexFunc(patterns, isRest), len(parts)-len(patterns); at >= 0 && spare >= -1 {
		parts = slices.Concat(parts[:at], []*term.Term{join(parts[at : at+spare+1])}, parts[at+spare+1:])
		forced = forced && !slices.ContainsFunc(patterns[at+1:], isRest)
	}
	for i := range min(len(patterns), len(parts)) {
		f.match(patterns[i], parts[i], forced)
	}
}

func (f *fit) matchByKey(c term.Collection, pattern, t *term.Term, forced bool) {
	key := func(part *term.Term) *term.Term { return f.Normalizer().Normal(c.Key(part)) }
	byKey, taken := map[*term.Term]*term.Term{}, term.Set{}
	for _, part := range c.Parts(t) {
		byKey[key(part)] = part
	}
	var elements, rests []*term.Term
	for _, part := range c.Parts(pattern) {
		switch same := byKey[key(part)]; {
		case same != nil:
			taken[same] = true
			f.match(part, same, forced)
		case c.IsElement(part):
			elements = append(elements, part)
		default:
			rests = append(rests, part)
		}
	}
	f.matchInOrder(append(elements, rests...), taken.Outside(c.Parts(t)), c.Sort, c.Join, forced && elements == nil)
}

// solveEquations gives values to open variables that a constraint such as ?R ==Int X +Int 1 fixes.
func (f *fit) solveEquations(constraints []*term.Term) {
	for _, literal := range f.Literals(constraints...) {
		for i := 0; i < 2 && literal.Is("#Equals", 2); i++ {
			if v, value := literal.Args()[i], literal.Args()[1-i]; f.isOpen(v) && len(f.open(value)) == 0 {
				f.bind(v, value)
			}
		}
	}
}

// closed says of the goals that have open variables that some values satisfy them.
func (f *fit) closed(goals []*term.Term) []*term.Term {
	open := slices.DeleteFunc(slices.Clone(goals), func(goal *term.Term) bool { return len(f.open(goal)) == 0 })
	return append(term.SetOf(open).Outside(goals), exists(f.open(open...), term.And(open...)))
}
