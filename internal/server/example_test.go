package server_test

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/server"
)

func Example() {
	request := `{"jsonrpc":"2.0","id":1,"method":"check","params":{"proof":"../../testdata/kcfg/cases/lift_edge_alias_attr.json"}}`
	if err := server.Serve(context.Background(), strings.NewReader(request), os.Stdout, server.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: {"jsonrpc":"2.0","id":1,"result":{"verdict":"proved","obligations":0,"solver_queries":0}}
}
