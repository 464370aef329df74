package transform_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

// A rewrite that changes the meaning yields no result.
func ExampleRun() {
	p, err := proof.Load("../testdata/kcfg/cases/lift_edge_alias_attr.json")
	if err != nil {
		log.Fatal(err)
	}
	_, err = transform.Run(context.Background(), p, verify.Options{}, func(d *transform.Draft) error {
		d.Graph.Link(1, kcfg.NewEdge(3, 4, "r1_3"))
		return nil
	})
	fmt.Println(err)
	// Output:
	// the result could not be proved: refuted: 0 obligations proved, with 0 solver queries
	// refuted: node 3: no path from node 1 of the earlier proof ends after the same 4 steps, by the same rules
}

const twoRegions = `
	1 {pc: 0}
	1 -1-> 3 {pc: 1}
	3 -1-> 4 {pc: 2}
	4 chooses 5 {pc: 3}
	4 chooses 6 {pc: 4}
	5 -1-> 7 {pc: 5}
	7 -1-> 8 {pc: 6}`

func TestAStepThatIsNotProvedIsLeftOutAndTheRestKept(t *testing.T) {
	spoil := func(d *transform.Draft) error {
		if d.Graph.Node(7) == nil {
			d.Graph.Link(5, kcfg.NewEdge(8, 2, "r5_7", "another"))
		}
		return nil
	}
	result, err := transform.Run(t.Context(), sketch.Proof(twoRegions), verify.Options{}, minimize.Rewrite, spoil)
	require.NoError(t, err)
	assert.Equal(t, "1 -2-> 4; 4 chooses 5 6; 5 -1-> 7; 7 -1-> 8", sketch.Shape(result.Proof.Graph))
	require.Len(t, result.Apart, 1)
	assert.Equal(t, []kcfg.NodeID{7}, result.Apart[0].Nodes)
	assert.Contains(t, result.Apart[0].Reason, "verify did not prove it")
}

func TestAnUnprovedErrorHoldsTheFindings(t *testing.T) {
	_, err := transform.Run(t.Context(), sketch.Proof(twoRegions), verify.Options{}, minimize.Rewrite, func(d *transform.Draft) error {
		d.Graph.Mark(6, kcfg.Attrs{Terminal: true})
		return nil
	})
	var unproved *transform.UnprovedError
	require.ErrorAs(t, err, &unproved)
	assert.ErrorIs(t, err, transform.ErrUnproved)
	assert.Equal(t, smt.Refuted, unproved.Result.Verdict)
}
