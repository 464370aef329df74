package summary

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// rewrite returns from => to, with the arrows around only what changes:
//
//	<k> a ~> K </k> => <k> b ~> K </k>    becomes    <k> (a => b) ~> K </k>
func (b *builder) rewrite(from, to *term.Term) *term.Term {
	switch {
	case from == to, sameBytes(from, to):
		return from
	case from.IsCell() && from.SameHead(to):
		return b.rewriteArgs(from, to)
	case from.Kind() == term.KSequence || to.Kind() == term.KSequence:
		return rewriteSequence(from.Items(), to.Items())
	}
	for _, t := range []*term.Term{from, to} {
		if c, ok := b.definition.Collection(t.Name()); ok && t.Kind() == term.KApply && c.Kind != term.ListKind {
			return b.rewriteUnordered(c, from, to)
		}
	}
	return term.Rewrite(from, to)
}

func (b *builder) rewriteArgs(from, to *term.Term) *term.Term {
	args := make([]*term.Term, len(from.Args()))
	for i, arg := range from.Args() {
		args[i] = b.rewrite(arg, to.Args()[i])
	}
	return from.WithArgs(args...)
}

func rewriteSequence(from, to []*term.Term) *term.Term {
	if slices.Equal(from, to) {
		return term.Seq(from...)
	}
	// A variable for a whole sequence matches only at the end.
	shorter := min(len(from), len(to))
	head, tail := 0, 0
	for head < shorter && from[head] == to[head] && from[head].Sort() != term.SortK {
		head++
	}
	for head+tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	change := term.Rewrite(term.Seq(from[head:len(from)-tail]...), term.Seq(to[head:len(to)-tail]...))
	return term.Seq(slices.Concat(from[:head], []*term.Term{change}, from[len(from)-tail:])...)
}

// rewriteUnordered pairs entries by key, and rewrites those left over as one.
func (b *builder) rewriteUnordered(c term.Collection, from, to *term.Term) *term.Term {
	added := c.Parts(to)
	unpaired := make(map[*term.Term]int, len(added))
	for i, part := range added {
		unpaired[c.Key(part)] = i
	}
	var kept, removed []*term.Term
	for _, part := range c.Parts(from) {
		i, ok := unpaired[c.Key(part)]
		if !ok || !part.SameHead(added[i]) {
			removed = append(removed, part)
			continue
		}
		kept = append(kept, b.rewriteArgs(part, added[i]))
		added[i] = nil
		delete(unpaired, c.Key(part))
	}
	added = slices.DeleteFunc(added, func(part *term.Term) bool { return part == nil })
	switch {
	case len(removed)+len(added) == 0:
		return join(c, kept)
	case len(kept) == 0 && !isCellCollection(c):
		return term.Rewrite(from, to)
	}
	return join(c, append(kept, term.Rewrite(c.Join(removed), c.Join(added))))
}

// join keeps a lone cell under its collection's label, where pyk takes it for an entry.
func join(c term.Collection, parts []*term.Term) *term.Term {
	if len(parts) == 1 && isCellCollection(c) && parts[0].Kind() != term.KVariable {
		return term.Apply(c.Concat, parts[0], term.Apply(c.Unit))
	}
	return c.Join(parts)
}

func isCellCollection(c term.Collection) bool { return holdsCells(c.Sort) }

// holdsCells reports whether K generated a sort for cells with a multiplicity.
func holdsCells(sort term.Sort) bool {
	_, ok := term.StandardCollection("." + string(sort))
	return ok && strings.Contains(string(sort), "Cell")
}

// sameBytes reports whether two literals differ only in their escapes, as a claim's
// and a backend's do.
func sameBytes(a, b *term.Term) bool {
	if a.Kind() != term.KToken || b.Kind() != term.KToken || a.Sort() != "Bytes" || b.Sort() != "Bytes" {
		return false
	}
	first, errA := strconv.Unquote(strings.TrimPrefix(a.Name(), "b"))
	second, errB := strconv.Unquote(strings.TrimPrefix(b.Name(), "b"))
	return errA == nil && errB == nil && first == second
}
