// Frontend is a user's program, in a module of its own: frontend PROOF FOLDER.
package main

import (
	"context"
	"log"
	"os"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
)

func main() {
	p, err := proof.Load(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	result, err := pushdown.Run(context.Background(), p, pushdown.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := result.Proof.Save(os.Args[2], proof.SaveOptions{}); err != nil {
		log.Fatal(err)
	}
}
