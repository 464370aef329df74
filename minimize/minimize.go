package minimize

import (
	"context"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

// Options configure Run. The zero value is ready.
type Options struct{ verify.Options }

// Run returns the minimized proof, verified. It leaves p as it is.
func Run(ctx context.Context, p *proof.Proof, options Options) (*transform.Result, error) {
	return transform.Run(ctx, p, options.Options, Rewrite)
}

// Rewrite minimizes a draft.
func Rewrite(d *transform.Draft) error {
	rebuild := Regions(d)
	done, isMergedNode := map[kcfg.NodeID]bool{}, map[kcfg.NodeID]bool{}
	for _, id := range d.Graph.IDs() {
		if edge, ok := d.Graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() {
			isMergedNode[edge.Target] = true
		}
	}
	for queue := d.Roots(); len(queue) > 0 && d.Prover.Err() == nil; queue = queue[1:] {
		top := queue[0]
		if done[top] {
			continue
		}
		done[top] = true
		// The split below a merged node keeps one branch for each case.
		if _, isSplit := d.Graph.Successor(top).(*kcfg.Split); isSplit && isMergedNode[top] {
			queue = append(queue, d.Graph.Targets(top)...)
		} else {
			queue = append(queue, rebuild(top, nil)...)
		}
	}
	return d.Prover.Err()
}
