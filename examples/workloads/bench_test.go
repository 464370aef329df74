package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkWorkloads(b *testing.B) {
	for _, args := range []string{"indep -n 50", "chain -n 20", "racewatch -n 8", "race -n 12 -prune none", "race -n 16"} {
		b.Run(strings.ReplaceAll(args, " ", ""), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, run(b.Context(), strings.Fields("-json -w "+args), io.Discard, io.Discard))
			}
		})
	}
}
