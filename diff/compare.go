package diff

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
)

// Options configure a comparison. The zero value is ready.
type Options struct {
	// Options gives Z3, which is asked only about conditions that are written differently.
	verify.Options
	// Full turns off the cutting of long values.
	Full bool
}

// Proofs compares two proofs. A proof from proof.Open will do, and is quicker, unless it has merged edges.
func Proofs(ctx context.Context, old, renewed *proof.Proof, options Options) (*Proof, error) {
	d := &Proof{Old: versionOf(old, old.ShownStatus()), New: versionOf(renewed, renewed.ShownStatus())}
	return d, d.compare(ctx, old, renewed, options)
}

func versionOf(p *proof.Proof, status proof.Status) *Version {
	v := &Version{ID: p.ID, Status: string(status)}
	if p.Admitted {
		v.Status += " (admitted)"
	}
	return v
}

func (d *Proof) compare(ctx context.Context, old, renewed *proof.Proof, options Options) error {
	defer func() {
		d.Changed = d.Old.Status != d.New.Status || d.Claim || d.Init != nil || d.Target != nil || d.Branches != nil
	}()
	if old.Graph == nil || renewed.Graph == nil {
		d.Claim = old.Graph != renewed.Graph || !old.SameClaim(renewed)
		return nil
	}
	before, err := read(ctx, old, options)
	if err != nil {
		return err
	}
	after, err := read(ctx, renewed, options)
	if err != nil {
		return err
	}
	c := &comparison{Comparer: termdiff.New(options.Definition), prover: smt.NewProver(ctx, options.Solver, options.Definition)}
	defer c.prover.Close()
	c.inHex = termdiff.InHex()
	if c.printer.Syntax = options.Definition; !options.Full {
		c.printer.MaxToken, c.printer.MaxLen, c.Printer.MaxToken = term.LongToken, longestValue, term.LongToken
	}
	c.run(d, before, after)
	return c.prover.Err()
}

// side is what is compared of one proof.
type side struct {
	init, target term.CTerm
	ends         []*end
}

func read(ctx context.Context, p *proof.Proof, options Options) (*side, error) {
	if p.Graph.Size().MergedEdges > 0 {
		whole, err := p.Outline().Whole()
		if err != nil {
			return nil, err
		}
		expanded, err := pushdown.Expand(ctx, whole.Without(func(*proof.Proof) bool { return true }), options.Options)
		if err != nil {
			return nil, err
		}
		p = expanded.Proof
	}
	ends, err := endsOf(ctx, p)
	if err != nil {
		return nil, err
	}
	ids := []kcfg.NodeID{p.Init, cmp.Or(p.Target, p.Init)}
	for _, e := range ends {
		ids = append(ids, e.node)
	}
	states, err := p.Outline().States(ids)
	if err != nil {
		return nil, err
	}
	for i, e := range ends {
		e.state = states[2+i]
	}
	if p.Target == 0 {
		states[1] = term.CTerm{Config: term.Top}
	}
	return &side{states[0], states[1], ends}, nil
}

const longestValue = 120

type comparison struct {
	*termdiff.Comparer
	prover  *smt.Prover
	printer term.Printer
	inHex   func(*term.Term) *term.Term
	// assumed are the constraints that both inits have.
	assumed []*term.Term
	// inherited are the changes to init, which every end would repeat.
	inherited map[[2]*term.Term]bool
}

func (c *comparison) run(d *Proof, before, after *side) {
	names := newRenaming(c.Comparer)
	names.learn(before.init, after.init)
	oldInit := before.init.Map(names.applier())
	c.assumed = term.SetOf(oldInit.Constraints).Inside(after.init.Constraints)
	c.inherited = map[[2]*term.Term]bool{}
	var found [][2]*term.Term
	d.Init, found = c.states(oldInit, after.init, nil)
	for _, change := range found {
		c.inherited[change] = true
	}
	inTarget := names.clone()
	inTarget.learn(before.target, after.target)
	d.Target, _ = c.states(before.target.Map(inTarget.applier()), after.target, nil)

	old := branchesOf(before.ends, func(name string) string { return names.newName[name] })
	renewed := branchesOf(after.ends, func(name string) string {
		if names.oldName[name] == "" {
			return ""
		}
		return name
	})
	c.pair(old, renewed)
	for _, b := range unpaired(old) {
		d.Branches = append(d.Branches, Branch{Condition: c.lines(term.Each(b.path.list(), names.applier())), Old: b.describe()})
	}
	for _, b := range renewed {
		changed := Branch{New: b.describe()}
		if b.partner != nil {
			changed.Old, changed.State = b.partner.describe(), c.ends(b.partner, b, names.clone())
			if changed.State == nil && changed.Old.Status == b.status && changed.Old.Depth == b.depth {
				d.Unchanged++
				continue
			}
		}
		changed.Condition = c.lines(b.path.list())
		d.Branches = append(d.Branches, changed)
	}
}

func (e *end) describe() *End { return &End{e.node, e.status, e.depth} }

func (c *comparison) ends(old, renewed *branch, names *renaming) *State {
	if old.status == string(proof.LeafVacuous) && renewed.status == old.status {
		return nil // both hold no state
	}
	for i := range min(len(old.locals), len(renewed.locals)) {
		names.bind(old.locals[i], renewed.locals[i])
	}
	names.learn(old.state, renewed.state)
	rename := names.applier()
	state, _ := c.states(old.state.Map(rename), renewed.state, slices.Concat(term.Each(old.path.list(), rename), renewed.path.list()))
	return state
}

// states returns how two states differ, or nil, and each change as a pair of terms.
// The constraints that are given are known to be no change.
func (c *comparison) states(old, renewed term.CTerm, given []*term.Term) (*State, [][2]*term.Term) {
	var s State
	var found [][2]*term.Term
	isNews := func(from, to *term.Term) bool {
		found = append(found, [2]*term.Term{from, to})
		return !c.inherited[[2]*term.Term{from, to}]
	}
	for _, d := range c.Compare(old.Config, renewed.Config) {
		at := func(t *term.Term) *term.Term { // one value may be lost or gained at several places
			return term.Apply(d.Path.String(), cmp.Or(t, term.Bottom))
		}
		if isNews(at(d.Values[0]), at(d.Values[1])) {
			s.Cells = append(s.Cells, c.change(d))
		}
	}
	lacking := func(from, in []*term.Term, isNews func(*term.Term) bool) []string {
		has := term.SetOf(term.Each(in, c.Normal), term.Each(given, c.Normal))
		return c.lines(slices.DeleteFunc(slices.Clone(from), func(t *term.Term) bool {
			return has[c.Normal(t)] || !isNews(t) || c.prover.Proves(in, t)
		}))
	}
	s.Removed = lacking(old.Constraints, renewed.Constraints, func(t *term.Term) bool { return isNews(t, nil) })
	s.Added = lacking(renewed.Constraints, old.Constraints, func(t *term.Term) bool { return isNews(nil, t) })
	if s.Cells == nil && s.Removed == nil && s.Added == nil {
		return nil, found
	}
	return &s, found
}

// change shows bytes in hex, and of two long values the place where they part.
func (c *comparison) change(d termdiff.Difference) Change {
	for i, t := range d.Values {
		if t != nil {
			d.Values[i] = c.inHex(t)
		}
	}
	change := c.Describe(d, c.printer.Line)
	if d.Values[0] != nil && d.Values[1] != nil && strings.Contains(change.Before+change.After, "…") {
		texts := termdiff.Excerpts(longestValue, c.Contrast(d.Values[0], d.Values[1])...)
		change.Before, change.After = texts[0], texts[1]
	}
	return change
}

func (c *comparison) lines(terms []*term.Term) []string {
	printer := term.Printer{Syntax: c.printer.Syntax, MaxToken: c.printer.MaxToken, MaxLen: 8 * c.printer.MaxLen}
	var lines []string
	for _, t := range terms {
		lines = append(lines, printer.Line(t))
	}
	return lines
}

func byHash(a, b *term.Term) int { return cmp.Compare(a.Hash(), b.Hash()) }
