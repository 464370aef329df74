package pushdown

import (
	"cmp"
	"context"
	"errors"

	"github.com/kcfgtool/kcfgtool/internal/lifting"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

// ErrNoSuchCell reports a name in Options.MergeOn that no node has.
var ErrNoSuchCell = errors.New("no node has this cell")

// Options configure Run. The zero value merges only what cannot hurt a caller of the
// summary, or a prover that resumes the proof: branches that end at the same place
// in the same program, and differ only in numbers or in what a caller discards.
//
// The first three replace that rule, and all that are set must agree. The result
// means the same whatever they say, but a caller's lemmas may no longer match it.
type Options struct {
	// MergeOn names the cells that must be equal, such as "pc".
	MergeOn []string
	// Mergeable says whether two states are worth merging. It need not be transitive.
	Mergeable func(a, b term.CTerm) bool
	// MergeableNodes is Mergeable for a heuristic that can fail, or needs node ids.
	// It is asked about each pair at most once.
	MergeableNodes func(a, b *kcfg.Node) (bool, error)

	// MergeOpen also merges branches with a leaf that a prover could go on from or
	// refute. pyk then refuses to refute those leaves, and forgets their loop heads.
	MergeOpen bool
	// Implications writes merged nodes as PC #Implies SUBST, and so can merge
	// conditions that overlap. pyk cannot use the result as a summary.
	Implications bool
	// KeepSplits keeps the split below a merged node even if one node covers all its branches.
	KeepSplits bool
	// NoMinimize merges the graph as it is, so that branches can meet at inner nodes.
	NoMinimize bool

	verify.Options
}

// Run returns the proof with its splits pushed down, verified. It leaves p as it is.
func Run(ctx context.Context, p *proof.Proof, options Options) (*transform.Result, error) {
	h, err := newHeuristic(p, options)
	if err != nil {
		return nil, err
	}
	rewrites := []transform.Rewrite{func(d *transform.Draft) error {
		if options.MergeOpen {
			d.DisregardOpenLeaves()
		}
		// Merged edges of the other form are made anew.
		return editor{d}.expandAll(func(m *kcfg.Merge) bool {
			return m != nil && m.Form != kcfg.BySplit && (m.Form != kcfg.Conditional) != options.Implications
		})
	}}
	if !options.NoMinimize {
		rewrites = append(rewrites, minimize.Rewrite)
	}
	return transform.Run(ctx, p, options.Options, append(rewrites, func(d *transform.Draft) error {
		pass := &pusher{
			editor: editor{d}, Options: options, heuristic: h, rules: lifting.New(d.Prover, d.Graph),
			isOpen: d.AboveOpenLeaves(), seen: map[kcfg.NodeID]bool{},
			minimizeRegion: minimize.Regions(d), meetings: map[kcfg.NodeID]meeting{}, meetingEnds: map[kcfg.NodeID]bool{},
		}
		for _, root := range d.Roots() {
			pass.visit(root, nil)
		}
		return cmp.Or(h.err, d.Prover.Err())
	})...)
}

type pusher struct {
	editor
	Options
	heuristic *heuristic
	rules     *lifting.Rules
	// isOpen holds the nodes that must not be merged for the sake of a leaf below them.
	isOpen map[kcfg.NodeID]bool
	seen   map[kcfg.NodeID]bool
	fresh  func(term.Sort) *term.Term

	minimizeRegion func(top kcfg.NodeID, ends map[kcfg.NodeID]bool) []kcfg.NodeID
	meetings       map[kcfg.NodeID]meeting
	meetingEnds    map[kcfg.NodeID]bool
}

// visit merges at a node on the way down, so that branches meet as early as they
// can, and again on the way up if that changed what follows it. It reports whether
// the node's successor changed.
func (p *pusher) visit(id kcfg.NodeID, from *kcfg.Node) bool {
	if p.seen[id] || p.heuristic.err != nil || p.Prover.Err() != nil {
		return false
	}
	p.seen[id] = true
	node := p.Graph.Node(id)
	if from == nil || !p.hasMergedEdge(from.ID) { // else the split keeps a branch for each case
		p.liftLadder(id)
	}
	changed, changedBelow := p.pushSplit(node, from), false
	for _, target := range p.Graph.Targets(id) {
		if !p.IsPinned(target) || p.IsHeld(target) { // the others are roots
			changedBelow = p.visit(target, node) || changedBelow
		}
	}
	if changedBelow && p.continuesChain(id, from) {
		return true // the top of the chain fuses it in one go
	}
	return changedBelow && (p.fuse(node) || p.pushSplit(node, from)) || changed
}

// continuesChain reports whether plain edges lead to a node and from it.
func (p *pusher) continuesChain(id kcfg.NodeID, from *kcfg.Node) bool {
	hasPlainEdge := func(id kcfg.NodeID) bool {
		edge, ok := p.Graph.Successor(id).(*kcfg.Edge)
		return ok && !edge.IsMerged()
	}
	return from != nil && !p.IsPinned(id) && hasPlainEdge(from.ID) && hasPlainEdge(id)
}
