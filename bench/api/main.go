// Api does one job through the Go packages, and prints the seconds that it took.
//
//	api (minimize | pushdown | expand) PROOF OUT
//	api verify BEFORE AFTER
//	api (check | rules) PROOF
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/kcfgtool/kcfgtool/diff"
	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/summary"
	"github.com/kcfgtool/kcfgtool/verify"
)

func main() {
	args := append(os.Args[1:], "", "", "")
	start := time.Now()
	if err := do(context.Background(), args[0], args[1], args[2]); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds())
}

func do(ctx context.Context, job, path, other string) error {
	switch job { // these read only the nodes that they need
	case "gate":
		must(gate.Run(ctx, must(proof.Select(path, "")), gate.Options{}))
		return nil
	case "diff":
		must(diff.Run(ctx, must(proof.Select(path, "")), must(proof.Select(other, "")), diff.Options{}))
		return nil
	}
	p := must(proof.Load(path))
	switch job {
	case "minimize":
		return must(minimize.Run(ctx, p, minimize.Options{})).Proof.Save(other, proof.SaveOptions{})
	case "pushdown":
		return must(pushdown.Run(ctx, p, pushdown.Options{})).Proof.Save(other, proof.SaveOptions{})
	case "expand":
		return must(pushdown.Expand(ctx, p, verify.Options{})).Proof.Save(other, proof.SaveOptions{})
	case "verify":
		return proved(must(verify.Equivalent(ctx, p, must(proof.Load(other)), verify.Options{})))
	case "check":
		return proved(must(verify.Check(ctx, p, verify.Options{})))
	case "rules":
		return must(summary.Of(p, summary.Options{})).WriteK(io.Discard)
	}
	return fmt.Errorf("%q is no job", job)
}

func proved(result *verify.Result) error {
	if result.Verdict != smt.Proved {
		return fmt.Errorf("%v", result)
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
