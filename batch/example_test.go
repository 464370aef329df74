package batch_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/kcfgtool/kcfgtool/batch"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/transform"
)

func Example() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)

	proofs, err := proof.Select("../testdata/kcfg", "demo")
	if err != nil {
		log.Fatal(err)
	}
	shrink := func(ctx context.Context, p *proof.Proof) (*transform.Result, error) {
		return pushdown.Run(ctx, p, pushdown.Options{})
	}
	options := batch.Options{Output: folder, DropLogs: true}
	err = batch.Transform(context.Background(), proofs, shrink, options, func(r batch.Report) {
		fmt.Println(r.ID, r.Status, r.Written, r.Err)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: demo PASSED true <nil>
}
