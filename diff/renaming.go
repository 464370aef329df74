package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/term"
)

// renaming gives variables of the old proof the names that they have in the new
// one. It is one to one, so it can never hide a change.
type renaming struct {
	*termdiff.Comparer
	newName, oldName map[string]string
}

func newRenaming(c *termdiff.Comparer) *renaming {
	return &renaming{c, map[string]string{}, map[string]string{}}
}

func (r *renaming) clone() *renaming {
	return &renaming{r.Comparer, maps.Clone(r.newName), maps.Clone(r.oldName)}
}

func (r *renaming) bind(old, renamed string) {
	if r.newName[old] == "" && r.oldName[renamed] == "" {
		r.newName[old], r.oldName[renamed] = renamed, old
	}
}

// applier renames old terms. A variable with no partner keeps its name, with a mark
// if the name is another's now.
func (r *renaming) applier() func(*term.Term) *term.Term {
	return renamer(func(name string) string {
		if r.newName[name] == "" && r.oldName[name] != "" {
			return name + "·old"
		}
		return cmp.Or(r.newName[name], name)
	})
}

func renamer(rename func(string) string) func(*term.Term) *term.Term {
	done := map[*term.Term]*term.Term{}
	var apply func(*term.Term) *term.Term
	apply = func(t *term.Term) *term.Term {
		switch {
		case t.IsGround():
			return t
		case t.Kind() == term.KVariable:
			return term.Var(rename(t.Name()), t.Sort())
		case done[t] == nil:
			done[t] = t.Map(apply)
		}
		return done[t]
	}
	return apply
}

// learn pairs the variables that stand at the same places of two states. A map's
// entries can be paired only once their keys are, so it goes on while it finds more.
func (r *renaming) learn(old, renewed term.CTerm) {
	for _, guess := range []bool{false, true} {
		for known := -1; known < len(r.newName) && r.isOpen(old.Vars()); {
			known = len(r.newName)
			a := alignment{renaming: r, rename: r.applier(), guess: guess, seen: map[[2]*term.Term]bool{}, votes: map[[2]string]int{}}
			a.align(old.Config, renewed.Config)
			a.alignUnordered(old.Constraints, renewed.Constraints)
			a.elect()
		}
	}
}

func (r *renaming) isOpen(vars term.Vars) bool {
	return slices.ContainsFunc(vars, func(v *term.Term) bool { return r.newName[v.Name()] == "" })
}

// alignment counts how often each old variable stands where each new one does.
type alignment struct {
	*renaming
	rename func(*term.Term) *term.Term
	// guess lets parts be paired by their shape alone.
	guess bool
	seen  map[[2]*term.Term]bool
	votes map[[2]string]int
}

func (a *alignment) align(old, renewed *term.Term) {
	if old.IsGround() || renewed.IsGround() || a.seen[[2]*term.Term{old, renewed}] {
		return
	}
	if old.Kind() == term.KVariable && renewed.Kind() == term.KVariable {
		a.votes[[2]string{old.Name(), renewed.Name()}]++
		return
	}
	a.seen[[2]*term.Term{old, renewed}] = true
	if c, ok := a.Collection(old, renewed); ok && c.Kind != term.ListKind && (old.Is(c.Concat, 2) || renewed.Is(c.Concat, 2)) {
		a.alignEntries(c, c.Parts(old), c.Parts(renewed))
	} else if old.SameHead(renewed) {
		for i, arg := range old.Args() {
			a.align(arg, renewed.Args()[i])
		}
	}
}

func (a *alignment) alignEntries(c term.Collection, old, renewed []*term.Term) {
	byKey := map[*term.Term]*term.Term{}
	for _, part := range renewed {
		byKey[a.Normal(c.Key(part))] = part
	}
	var unpaired []*term.Term
	paired := term.Set{}
	for _, part := range old {
		if partner := byKey[a.Normal(a.rename(c.Key(part)))]; partner != nil && !a.isOpen(term.FreeVars(c.Key(part))) {
			paired[partner] = true
			a.align(part, partner)
		} else {
			unpaired = append(unpaired, part)
		}
	}
	a.alignUnordered(unpaired, paired.Outside(renewed))
}

// alignUnordered pairs terms that are the same but for variables without a partner:
// first those that keep their names too, and then the others in order.
func (a *alignment) alignUnordered(old, renewed []*term.Term) {
	if !a.guess {
		return
	}
	oldShape := renamer(func(name string) string { return cmp.Or(a.newName[name], "?") })
	newShape := renamer(func(name string) string {
		if a.oldName[name] == "" {
			return "?"
		}
		return name
	})
	kept := term.SetOf(term.SetOf(old).Inside(renewed))
	byShape := map[*term.Term][]*term.Term{}
	for _, t := range renewed {
		if kept[t] = kept[t] && oldShape(t) == newShape(t); !kept[t] {
			shape := a.Normal(newShape(t))
			byShape[shape] = append(byShape[shape], t)
		}
	}
	for _, t := range old {
		if shape := a.Normal(oldShape(t)); kept[t] {
			a.align(t, t)
		} else if partners := byShape[shape]; len(partners) > 0 {
			a.align(t, partners[0])
			byShape[shape] = partners[1:]
		}
	}
}

// elect binds the pairs with the most votes first, and of those the ones that keep their name.
func (a *alignment) elect() {
	weight := func(pair [2]string) int {
		if pair[0] == pair[1] {
			return 2*a.votes[pair] + 1
		}
		return 2 * a.votes[pair]
	}
	for _, pair := range slices.SortedFunc(maps.Keys(a.votes), func(x, y [2]string) int {
		return cmp.Or(weight(y)-weight(x), slices.Compare(x[:], y[:]))
	}) {
		a.bind(pair[0], pair[1])
	}
}

// numbered renames a path's conditions for comparing them with the other proof's.
// A variable that shared gives no name, such as a fresh one, is named for its place
// in the order of appearance. Those are returned too.
func numbered(conditions []*term.Term, shared func(string) string) ([]*term.Term, []string) {
	var locals []string
	return term.Each(conditions, renamer(func(name string) string {
		if renamed := shared(name); renamed != "" {
			return renamed
		}
		if !slices.Contains(locals, name) {
			locals = append(locals, name)
		}
		return "?local" + strconv.Itoa(slices.Index(locals, name))
	})), locals
}
