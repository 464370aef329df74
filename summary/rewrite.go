package summary

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// rewrite returns from => to, with the arrows around only what changes:
//
//	<k> a ~> K </k> => <k> b ~> K </k>    becomes    <k> (a => b) ~> K </k>
func (b *builder) rewrite(from, to *term.Term) *term.Term {
	switch {
	case from == to:
		return from
	case from.IsCell() && from.SameHead(to):
		return b.rewriteArgs(from, to)
	case from.Kind() == term.KSequence || to.Kind() == term.KSequence:
		return rewriteSequence(from.Items(), to.Items())
	}
	for _, t := range []*term.Term{from, to} {
		if c, ok := b.signature.Collection(t.Name()); ok && t.Kind() == term.KApply && c.Kind != term.ListKind {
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
	shorter := min(len(from), len(to))
	head, tail := 0, 0
	for head < shorter && from[head] == to[head] {
		head++
	}
	for head+tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	if head == len(from) && head == len(to) {
		return term.Seq(from...)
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
		return c.Join(kept)
	case len(kept) == 0:
		return term.Rewrite(from, to)
	}
	return c.Join(append(kept, term.Rewrite(c.Join(removed), c.Join(added))))
}
