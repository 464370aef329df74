package proof_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

func Example() {
	g := kcfg.New()
	start := g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(0))})
	target := g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(2))})
	next := g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(1))})
	g.Link(start, kcfg.NewEdge(next, 1))

	folder, _ := os.MkdirTemp("", "proofs")
	defer os.RemoveAll(folder)
	p := &proof.Proof{ID: "count", Graph: g, Init: start, Target: target}
	if err := p.Save(folder, proof.SaveOptions{}); err != nil {
		log.Fatal(err)
	}

	loaded, err := proof.Load(filepath.Join(folder, "count"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Status(), loaded.Standings())
	// Output: PENDING map[2:target 3:pending]
}
